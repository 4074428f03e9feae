//! The caps on files.

use std::collections::{BTreeSet, HashSet};

use super::Overrun;
use super::capped::{CappedFile, exceeds, is_capped, size};
use super::older_files::OlderFiles;
use crate::gate::description::Need;
use crate::gate::rule::{Age, ChangeInput, Fixer, Giver, Violation, group};
use crate::gate::rules::team::paths;
use crate::gate::violation::{Excess, Quantity};
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::{Kind, Unknown, Why};
use crate::text::{Place, RepoPath};

pub(super) fn check(input: &ChangeInput<'_>, fixer: &Fixer<'_>) -> Vec<Violation> {
    let (snapshot, policy) = (&*input.after.view.snapshot, input.after.policy);
    let (names, gaps) = capped_names(input);
    let mut unknown: Vec<_> = gaps.into_iter().map(|gap| (gap.path.clone(), gap)).collect();
    let mut resolved = Vec::new();
    for name in names {
        match snapshot.file_at(&name) {
            Ok(Some(file)) => resolved.push((file.path, name)),
            Ok(None) => {}
            Err(cause) => unknown.push((name, cause)),
        }
    }
    let (mut over, mut violations) = (Vec::new(), Vec::new());
    for alike in group(resolved, |(path, _)| Some(path.clone())) {
        let path = alike[0].0.clone();
        let names: Vec<_> = alike.into_iter().map(|(_, name)| name).collect();
        let caps: Vec<_> = names.iter().flat_map(|name| policy.budgets.for_file(name)).collect();
        match exceeds(snapshot, &path, &caps) {
            Ok(true) => over.push(CappedFile { path, names, caps }),
            Ok(false) => {}
            Err(cause) => unknown.push((names[0].clone(), cause)),
        }
    }
    let parents = input.map_parents(|baseline| OlderFiles::new(input, baseline, &over));
    for capped in &over {
        for caps in group(capped.caps.iter().copied(), |cap| Some(cap.measure)) {
            match size(snapshot, &capped.path, caps[0].measure) {
                Ok(size) => {
                    let worst = Overrun::worst(&caps, size, &parents, |side, cap| side.excess(capped, size, cap));
                    violations
                        .extend(worst.map(|overrun| violation(input, fixer, capped, &overrun, parents.head.as_ref())));
                }
                Err(cause) => unknown.push((capped.names[0].clone(), cause)),
            }
        }
    }
    // A size that is not known does not pass, unless it was unknown in the same way before, here or where it moved from.
    for (path, cause) in &unknown {
        let age = if parents.had(|side| side.was_unmeasured(path, cause)) { Age::Old } else { Age::New };
        violations.push(Violation { age, ..unmeasured(input, path, cause) });
    }
    violations
}

/// The capped paths whose size the change can affect, with all else that leads to the same files, and any gaps.
fn capped_names(input: &ChangeInput<'_>) -> (BTreeSet<RepoPath>, Vec<Unknown>) {
    let (snapshot, policy) = (&*input.after.view.snapshot, input.after.policy);
    let converts = |path: &RepoPath| path.name() == ATTRIBUTES_FILE.as_bytes();
    let changes = input.changes().filter(|changes| !changes.paths.iter().any(|change| converts(&change.path)));
    // A new budget is worth a word on what is over it already.
    let (Some(changes), false) = (changes, input.policy_is_new) else {
        let mut names = BTreeSet::new();
        let mut keep = |path| names.extend(Some(path).filter(|path| is_capped(policy, path)));
        let mut gaps =
            paths::each_file(snapshot, &RepoPath::root(), &|dir| policy.budgets.can_reach_files(dir), &mut keep);
        gaps.retain(|gap| !policy.exclude.cover(&gap.path) && !input.gaps.contains(gap));
        return (names, gaps);
    };
    let files = changes.paths.iter().filter(|change| matches!(change.after, Some(Kind::File | Kind::Unmerged)));
    let mut names: BTreeSet<_> = files.map(|change| change.path.clone()).collect();
    let links = if changes.paths.is_empty() { Vec::new() } else { paths::links(snapshot) };
    let links: Vec<_> = links.into_iter().filter(|link| is_capped(policy, link)).collect();
    if !links.is_empty() {
        let changed: HashSet<_> = changes.paths.iter().map(|change| &change.path).collect();
        let target = |link| Some(snapshot.file_at(link).ok()??.path);
        let touched = links.iter().filter(|link| paths::leads_through(snapshot, link, |step| changed.contains(step)));
        names.extend(touched.flat_map(|link| [Some(link.clone()), target(link)]).flatten());
        let others = links.iter().filter(|link| target(link).is_some_and(|target| names.contains(&target)));
        names.extend(others.cloned().collect::<Vec<_>>());
    }
    names.retain(|name| is_capped(policy, name));
    (names, Vec::new())
}

fn violation(
    input: &ChangeInput<'_>,
    fixer: &Fixer<'_>,
    capped: &CappedFile,
    overrun: &Overrun,
    head: Option<&OlderFiles<'_>>,
) -> Violation {
    let (cap, budgets) = (overrun.cap, &input.after.policy.budgets);
    let own = capped.names.iter().filter(|name| budgets.for_file(name).any(|own| own == cap));
    let name = own.min_by_key(|name| **name != capped.path).unwrap_or(&capped.path);
    let mut violation = overrun.violation(input, &name.to_string(), name, &name.dir());
    violation = violation.identity(cap.measure.to_string()).real_path(capped.path.clone());
    if !overrun.is_new() {
        return violation;
    }
    if input.parents.is_some() {
        let former_path = head.and_then(|head| head.former_name(capped));
        violation.excesses.push(Excess { former_path, ..overrun.for_waiver(Quantity::FileSize(cap.measure), name) });
    }
    violation = violation.help(input.after.shorten(overrun.surplus(), cap.measure, &capped.path));
    let Ok(Some(document)) = input.after.view.snapshot.document_at(&capped.path) else { return violation };
    let line = head.and_then(|head| head.document(capped)).map(|older| input.edits.line(&older, &document));
    violation = violation.edit(line.map(|line| Place { path: capped.path.clone(), line: Some(line) }));
    violation = violation.line(line.or_else(|| Some(cap.first_line_over(&document.text().ok()?))));
    if fixer.is_text(name, &document) {
        let need = (vec![Giver::whole(&document)], overrun.surplus());
        let just_enough = fixer.just_enough(cap.severity, cap.measure, &mut std::iter::once(need));
        input.offer_fix(&mut violation.description.help, just_enough.or_else(|| fixer.until_it_fits([&name.dir()], 0)));
    }
    violation
}

fn unmeasured(input: &ChangeInput<'_>, path: &RepoPath, unknown: &Unknown) -> Violation {
    let message = format!("cannot tell whether {path} is within its budget: {unknown}");
    let max_severity = input.after.policy.budgets.for_file(path).map(|cap| cap.severity).max().unwrap_or_default();
    let violation = Violation { max_severity, ..Violation::new(path, &path.dir(), message) };
    violation.identity("unknown").by_hand(
        Need::Access,
        match (&unknown.why, &input.project.fetch_command) {
            (Why::Missing(_), Some(command)) => {
                format!("this is a partial clone; fetch what is needed with: {command}")
            }
            (Why::Missing(_) | Why::Corrupt(_), _) => "run `git fsck`, then stage the file again".to_owned(),
            (Why::Unmerged, _) => "resolve the conflict, and stage the file".to_owned(),
            _ => "take it out of the budget, with a pattern that begins with `!`".to_owned(),
        },
    )
}
