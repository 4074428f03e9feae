//! The caps on chains.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Overrun, carried_excess};
use crate::gate::compare::{Baseline, Pair};
use crate::gate::rule::{ChangeInput, Fixer, Giver, Violation, group};
use crate::gate::violation::Quantity;
use crate::load::{Chain, ChainFile};
use crate::policy::{Cap, Measure, Policy};
use crate::text::{Place, RepoPath, sort, words};

const MOST_NAMED_FILES: usize = 4;

/// The sizes of one snapshot's files. Many chains share a file.
#[derive(Default)]
struct Sizes(RefCell<HashMap<(RepoPath, Measure), u64>>);

impl Sizes {
    fn of_file(&self, file: &ChainFile, measure: Measure) -> u64 {
        // No measure exceeds the bytes, so a file that cannot be read again does not pass for that.
        let read = || measure.of_file(&file.document).unwrap_or(file.file_bytes());
        *self.0.borrow_mut().entry((file.document.path.clone(), measure)).or_insert_with(read)
    }

    fn of_chain(&self, chain: &Chain, measure: Measure) -> u64 {
        chain.files().into_iter().map(|file| self.of_file(file, measure)).sum()
    }
}

struct OlderChains<'a> {
    baseline: &'a Baseline,
    former_policy: Option<Policy>,
    sizes: Sizes,
}

impl OlderChains<'_> {
    fn excess(&self, policy: &Policy, dir: &RepoPath, cap: Cap) -> u64 {
        let older = self.baseline.dir_for(dir);
        let size = self.sizes.of_chain(&self.baseline.view.chain(&older), cap.measure);
        if dir.is_within(&older) {
            return size.saturating_sub(cap.most);
        }
        // It moved, by itself or inside a scope.
        let top = dir.ancestors().take_while(|above| self.baseline.dir_for(above) == older).last();
        let rest = &dir.bytes()[top.map_or(0, |top| top.bytes().len())..];
        let source = RepoPath::new([older.bytes(), rest].concat());
        let policies = [policy].into_iter().chain(&self.former_policy);
        carried_excess(size, cap, policies.flat_map(|policy| policy.budgets.for_chain(&source)))
    }
}

struct ChainOverrun<'a> {
    pair: &'a Pair,
    /// The scope, or a directory below it that has its chain.
    dir: RepoPath,
    overrun: Overrun,
    edit: Option<Place>,
}

pub(super) fn check(input: &ChangeInput<'_>, fixer: &Fixer<'_>) -> Vec<Violation> {
    let (policy, sizes) = (input.after.policy, Sizes::default());
    let parents = input.map_parents(|baseline| OlderChains {
        baseline,
        former_policy: input.policy_is_new.then(|| baseline.former_policy()).flatten(),
        sizes: Sizes::default(),
    });
    let mut judged: HashSet<_> = input.pairs.iter().map(|pair| pair.cwd.clone()).collect();
    // A new budget is worth a word on what is over it already.
    let mut unaffected = Vec::new();
    if let (Some(head), true) = (input.head(), input.policy_is_new) {
        let all = input.project.scopes_of(input.after.view.harness).chains.iter().cloned();
        unaffected = all.filter(|one| judged.insert(one.cwd.clone())).map(|one| Pair::new(Some(head), one)).collect();
    }

    let mut cases = Vec::new();
    for pair in input.pairs.iter().chain(&unaffected) {
        let caps = exceeded(input, pair.latest(), &sizes, &judged);
        for alike in group(caps, |(dir, cap)| Some((dir.clone(), cap.measure))) {
            let (dirs, caps): (Vec<_>, Vec<_>) = alike.into_iter().unzip();
            let (dir, size) = (&dirs[0], sizes.of_chain(pair.latest(), caps[0].measure));
            if let Some(overrun) = Overrun::worst(&caps, size, &parents, |side, cap| side.excess(policy, dir, cap)) {
                let edit = overrun.is_new().then(|| input.edits.largest_growth(pair)).flatten();
                cases.push(ChainOverrun { pair, dir: dir.clone(), overrun, edit });
            }
        }
    }
    // One edit that puts many chains over one cap is one finding.
    let groups = group(&cases, |ChainOverrun { dir, overrun, edit, .. }| {
        let cause = edit.as_ref().map_or(dir, |edit| &edit.path).clone();
        Some((overrun.cap.offset, overrun.cap.measure, cause))
    });
    groups.iter().filter_map(|cases| violation(input, fixer, cases, &sizes)).collect()
}

/// The caps that `chain` exceeds, each with the first directory with that chain which their budget names.
fn exceeded(input: &ChangeInput<'_>, chain: &Chain, sizes: &Sizes, judged: &HashSet<RepoPath>) -> Vec<(RepoPath, Cap)> {
    let (view, policy) = (input.after.view, input.after.policy);
    let mut found = Vec::new();
    for budget in &policy.budgets.on_chains {
        if budget.caps.iter().all(|cap| sizes.of_chain(chain, cap.measure) <= cap.most) {
            continue;
        }
        let shares_chain = |dir: &RepoPath| {
            budget.patterns.can_reach(dir) && !judged.contains(dir) && !view.is_scope(dir) && !policy.exclude.cover(dir)
        };
        if let Some(dir) = view.snapshot.directories(&chain.cwd, shares_chain).find(|dir| budget.patterns.pick(dir)) {
            found.extend(budget.caps.iter().map(|&cap| (dir.clone(), cap)));
        }
    }
    found
}

fn violation(
    input: &ChangeInput<'_>,
    fixer: &Fixer<'_>,
    cases: &[&ChainOverrun<'_>],
    sizes: &Sizes,
) -> Option<Violation> {
    let worst = cases.iter().rev().max_by_key(|case| (case.overrun.surplus(), case.overrun.size))?;
    let (ChainOverrun { pair, dir, overrun, edit }, harness) = (worst, input.after.view.harness);
    let (files, measure) = (pair.latest().files(), overrun.cap.measure);
    let edited = edit.as_ref().and_then(|edit| files.iter().find(|file| file.document.path == edit.path));
    let blamed = edited.or(files.last())?;
    let quantity = Quantity::ChainSize(harness, measure);

    let mut violation =
        overrun.violation(input, &format!("for {}, the chain of {}", harness.title, dir.spoken()), &blamed.path, dir);
    let parts = files.iter().map(|file| format!("{} ({})", file.path, words::number(sizes.of_file(file, measure))));
    violation = violation.identity(format!("{} {dir}", quantity.name()));
    violation = violation.remark("files", words::list(parts, "and", MOST_NAMED_FILES));
    if cases.len() > 1 {
        violation = violation.shared_by(cases.iter().map(|case| case.dir.clone()));
    }
    let mut new: Vec<_> = cases.iter().filter(|case| case.overrun.is_new()).collect();
    if input.parents.is_some() {
        violation.excesses = new.iter().map(|case| case.overrun.for_waiver(quantity, &case.dir)).collect();
    }
    violation = violation.line(edit.as_ref().and_then(|edit| edit.line)).real_path(blamed.document.path.clone());
    if new.is_empty() {
        return Some(violation);
    }
    sort::by_key(&mut new, |case| Reverse(case.overrun.surplus()));
    let needs: Vec<_> = new.iter().map(|case| (case.pair.latest(), case.overrun.surplus())).collect();
    violation = violation.help(input.after.shorten_chains(&needs, measure, edited.map(|file| &file.document.path)));
    let mut needs = new.iter().map(|case| (Giver::for_change(case.pair), case.overrun.surplus()));
    let just_enough = fixer.just_enough(overrun.cap.severity, measure, &mut needs);
    let fix = just_enough.or_else(|| fixer.until_it_fits(new.iter().map(|case| &case.pair.cwd), 0));
    input.offer_fix(&mut violation.description.help, fix);
    Some(violation)
}
