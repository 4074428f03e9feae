//! The caps on files.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::older_files::Side;
use super::{Overrun, by_measure};
use crate::gate::compare::Baseline;
use crate::gate::finding::{Age, Finding};
use crate::gate::ratchet::Parents;
use crate::gate::rules::ChangeInput;
use crate::gate::rules::team::{changes, paths};
use crate::policy::{Cap, Measure, Policy};
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::{Document, Kind, MAX_DOCUMENT_BYTES, Snapshot, Unknown, Why};
use crate::text::{Place, RepoPath};

/// A real file, with each capped path that is it or links to it.
pub struct Subject {
    pub path: RepoPath,
    pub names: Vec<RepoPath>,
    pub caps: Vec<Cap>,
}

pub fn check(input: &ChangeInput<'_>) -> Vec<Finding> {
    let (snapshot, policy) = (&*input.after.view.snapshot, input.after.policy);
    let (names, gaps) = capped_names(input);
    let mut findings: Vec<_> = gaps.iter().map(|gap| unmeasured(input, &gap.path, gap)).collect();
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for name in names {
        match paths::file_at(snapshot, &name) {
            Ok(Some(file)) => by_file.entry(file.path).or_default().push(name),
            Ok(None) => {}
            Err(unknown) => findings.push(unmeasured(input, &name, &unknown)),
        }
    }
    let mut over = Vec::new();
    for (path, names) in by_file {
        let caps: Vec<_> = names.iter().flat_map(|name| policy.budgets.for_file(name)).collect();
        match exceeds(snapshot, &path, &caps) {
            Ok(true) => over.push(Subject { path, names, caps }),
            Ok(false) => {}
            Err(unknown) => findings.push(unmeasured(input, &names[0], &unknown)),
        }
    }
    let parents = input.parents.map(|parents| parents.map(|baseline| Side::new(input, baseline, &over)));
    for subject in &over {
        for (measure, caps) in by_measure(subject.caps.iter().copied()) {
            match size(snapshot, &subject.path, measure) {
                Ok(size) => {
                    let worst =
                        Overrun::worst(&caps, size, parents.as_ref(), |side, cap| side.excess(subject, size, cap));
                    findings.extend(worst.map(|overrun| finding(input, subject, &overrun, parents.as_ref())));
                }
                Err(unknown) => findings.push(unmeasured(input, &subject.names[0], &unknown)),
            }
        }
    }
    findings
}

pub fn is_capped(policy: &Policy, path: &RepoPath) -> bool {
    policy.budgets.for_file(path).next().is_some() && !policy.exclude.cover(&path.dir())
}

/// The capped paths whose size the change can affect, with all else that leads to the same files, and any gaps.
fn capped_names(input: &ChangeInput<'_>) -> (BTreeSet<RepoPath>, Vec<Unknown>) {
    let (snapshot, policy) = (&*input.after.view.snapshot, input.after.policy);
    let converts = |path: &RepoPath| path.name() == ATTRIBUTES_FILE.as_bytes();
    let changes = changes(input).filter(|changes| !changes.paths.iter().any(|change| converts(&change.path)));
    // A new budget is worth a word on what is over it already.
    let Some(changes) = changes.filter(|_| !input.project.policy_is_new) else {
        let mut names = BTreeSet::new();
        let keep = |path| names.extend(Some(path).filter(|path| is_capped(policy, path)));
        let mut gaps = paths::each_file(snapshot, &RepoPath::root(), |dir| policy.budgets.can_reach_files(dir), keep);
        gaps.retain(|gap| !policy.exclude.cover(&gap.path) && !input.gaps.contains(gap));
        return (names, gaps);
    };
    let files = changes.paths.iter().filter(|change| matches!(change.after, Some(Kind::File | Kind::Unmerged)));
    let mut names: BTreeSet<_> = files.map(|change| change.path.clone()).collect();
    let links = if changes.paths.is_empty() { Vec::new() } else { paths::links(snapshot) };
    let links: Vec<_> = links.into_iter().filter(|link| is_capped(policy, link)).collect();
    if !links.is_empty() {
        let changed: HashSet<_> = changes.paths.iter().map(|change| &change.path).collect();
        let target = |link| Some(paths::file_at(snapshot, link).ok()??.path);
        let touched = links.iter().filter(|link| paths::leads_through(snapshot, link, |step| changed.contains(step)));
        names.extend(touched.flat_map(|link| [Some(link.clone()), target(link)]).flatten());
        let others = links.iter().filter(|link| target(link).is_some_and(|target| names.contains(&target)));
        names.extend(others.cloned().collect::<Vec<_>>());
    }
    names.retain(|name| is_capped(policy, name));
    (names, Vec::new())
}

pub fn open(snapshot: &Snapshot, path: &RepoPath) -> Result<Option<Rc<Document>>, Unknown> {
    paths::file_at(snapshot, path)?.map(|file| snapshot.open(&file, MAX_DOCUMENT_BYTES)).transpose()
}

/// Zero where there is no file.
pub fn size(snapshot: &Snapshot, path: &RepoPath, measure: Measure) -> Result<u64, Unknown> {
    match open(snapshot, path) {
        Err(Unknown { why: Why::TooLarge { bytes, .. }, .. }) if measure == Measure::Bytes => Ok(bytes),
        opened => opened?.map_or(Ok(0), |document| measure.of_file(&document)),
    }
}

pub fn exceeds(snapshot: &Snapshot, path: &RepoPath, caps: &[Cap]) -> Result<bool, Unknown> {
    let bytes = size(snapshot, path, Measure::Bytes)?;
    // No measure exceeds the bytes. One that cannot be taken is reported with the others.
    Ok(caps.iter().any(|cap| bytes > cap.most && !size(snapshot, path, cap.measure).is_ok_and(|size| size <= cap.most)))
}

fn finding(
    input: &ChangeInput<'_>,
    subject: &Subject,
    overrun: &Overrun,
    parents: Option<&Parents<Side<'_>>>,
) -> Finding {
    let (cap, budgets) = (overrun.cap, &input.after.policy.budgets);
    let capped = subject.names.iter().filter(|name| budgets.for_file(name).any(|own| own == cap));
    let name = capped.min_by_key(|name| **name != subject.path).unwrap_or(&subject.path);
    let mut finding = overrun.finding(input, &name.to_string(), name, &name.dir()).identity(cap.measure.name());
    finding.real_path = Some(subject.path.clone());
    if !overrun.is_new() {
        return finding;
    }
    if let Ok(Some(document)) = open(&input.after.view.snapshot, &subject.path) {
        let older = parents.and_then(|parents| parents.head.as_ref()?.document(subject));
        let line = older.map(|older| input.edits.line(&older, &document));
        finding.edit = line.map(|line| Place { path: subject.path.clone(), line: Some(line) });
        finding.line = line.or_else(|| Some(cap.first_line_over(&document.text().ok()?)));
    }
    finding.excesses.extend(parents.map(|_| overrun.for_waiver(cap.measure.name().to_owned(), name)));
    let mut loaded = input.project.views.iter().flat_map(|view| view.loader.own_files(&name.dir()));
    if crate::text::markdown::has_markdown_name(&subject.path) || loaded.any(|pick| pick.document.path == subject.path)
    {
        finding = finding.help(input.fix_help());
    }
    finding.help(overrun.trim(&subject.path))
}

/// A size that is not known does not pass, unless it was unknown in the same way before.
fn unmeasured(input: &ChangeInput<'_>, path: &RepoPath, unknown: &Unknown) -> Finding {
    let mut finding =
        Finding::new(path, &path.dir(), format!("cannot tell whether {path} is within its budget: {unknown}"));
    finding.severity = input.after.policy.budgets.for_file(path).map(|cap| cap.severity).max().unwrap_or_default();
    let was_so = |side: &Rc<Baseline>| u64::from(open(&side.view.snapshot, path).err().as_ref() == Some(unknown));
    if input.parents.is_some_and(|parents| parents.allowance(was_so) > 0) {
        finding.age = Age::Old;
    }
    finding.identity("unknown").help(match (&unknown.why, &input.project.fetch_command) {
        (Why::Missing(_), Some(command)) => format!("this is a partial clone; fetch what is needed with: {command}"),
        (Why::Missing(_) | Why::Corrupt(_), _) => "run `git fsck`, then stage the file again".to_owned(),
        (Why::Unmerged, _) => "resolve the conflict, and stage the file".to_owned(),
        _ => "take it out of the budget, with a pattern that begins with `!`".to_owned(),
    })
}
