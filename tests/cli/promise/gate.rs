//! The verdict on a change, worked out for every directory, scope or not.

use std::collections::{BTreeMap, BTreeSet};

use super::moves::Baselines;
use super::policy::BlockOn;
use super::tree::{Chain, Tree, upwards};
use super::waivers::LOSS;

pub struct Change<'a> {
    pub before: &'a Tree,
    pub after: &'a Tree,
    /// Each other parent, with the merge base unless it is unrelated.
    pub merged: Vec<(&'a Tree, Option<&'a Tree>)>,
}

/// The scopes with an `overflow` finding. One that has both kinds counts as an error.
#[derive(Debug, Default)]
pub struct Verdict {
    pub errors: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

impl Verdict {
    pub fn add(&mut self, scope: &str, is_error: bool) {
        if is_error { &mut self.errors } else { &mut self.warnings }.insert(scope.to_owned());
        self.warnings.retain(|scope| !self.errors.contains(scope));
    }

    /// Directories that are cut at the same file share a finding, so one that would only warn may be named in an error.
    pub fn fits(&self, expected: &Self) -> bool {
        self.errors.is_superset(&expected.errors)
            && &self.errors | &self.warnings == &expected.errors | &expected.warnings
    }
}

#[derive(Default)]
pub struct Expected {
    pub verdict: Verdict,
    /// The rules other than `overflow` that block.
    pub other_errors: BTreeSet<&'static str>,
    /// The judged directories that lose more than they are allowed. The promise is never to be silent about one.
    pub exceeding: Vec<String>,
    /// The parts of the contract that came into play.
    pub reached: BTreeSet<&'static str>,
    /// The figures, for the message of a failure.
    pub working: Vec<String>,
}

struct Directory<'a> {
    path: &'a str,
    /// Before and after. Directories that share both have the same two chains.
    scopes: (&'a str, &'a str),
    old: Chain,
    new: Chain,
    allowance: usize,
    /// The allowance with what is waived.
    most: usize,
    is_left_by_a_move: bool,
}

impl Expected {
    pub fn note(&mut self, part: &'static str, applies: bool) {
        self.reached.extend(applies.then_some(part));
    }

    /// With nothing to compare with, loss only warns.
    pub fn without_baseline(&mut self, tree: &Tree) {
        let change = Change { before: &Tree::default(), after: tree, merged: Vec::new() };
        for dir in tree.directories() {
            let scope = upwards(dir).find(|dir| tree.has_candidate(dir)).unwrap();
            if tree.policy.judges(dir)
                && tree.chain(dir, &tree.policy).loss > change.with_waivers(LOSS, &[scope.to_owned()], 0, 0)
            {
                self.verdict.add(tree.scope(dir), tree.policy.block_on == BlockOn::Any);
                self.exceeding.push(dir.to_owned());
                self.reached.insert("a first push warns");
            }
        }
    }

    /// Returns whether the change is blocked.
    pub fn judge(&mut self, change: &Change) -> bool {
        let policy = &change.after.policy;
        let judged = self.judged_directories(change);
        let worse: Vec<_> = judged.iter().filter(|dir| dir.new.loss > dir.most).collect();
        self.exceeding.extend(worse.iter().map(|dir| dir.path.to_owned()));
        let is_clean_up = policy.block_on == BlockOn::Worse && self.is_clean_up(&judged, &worse);
        self.judge_team(change);
        self.judge_links(change);
        let mut is_blocked = false;
        for dir in judged.iter().filter(|dir| dir.new.loss > 0) {
            let is_worse = dir.new.loss > dir.most;
            let (is_error, part) = match policy.block_on {
                BlockOn::Any if !is_worse => (true, "block-on any blocks old loss"),
                _ if !is_worse => continue,
                BlockOn::New if dir.allowance > 0 => (false, "block-on new warns"),
                _ if is_clean_up => (false, "a clean-up warns"),
                _ if !policy.judges(dir.scopes.1) => (true, "a directory that is no scope blocks alone"),
                _ => (true, "more loss blocks"),
            };
            self.verdict.add(dir.scopes.1, is_error);
            self.reached.insert(part);
            is_blocked |= is_error;
        }
        is_blocked
    }

    fn judged_directories<'a>(&mut self, change: &Change<'a>) -> Vec<Directory<'a>> {
        let Change { before, after, .. } = *change;
        let policy = &after.policy;
        let baselines = Baselines::between(before, after);
        let loss_in = |tree: &Tree, dir| {
            let baselines = Baselines::between(tree, after);
            let moved_above = baselines.destination(dir).filter(|&moved| moved != dir);
            let still_lost = moved_above.map(|moved| after.chain(moved, policy).loss);
            let exceeded = still_lost.filter(|&still_lost| after.chain(dir, policy).loss > still_lost);
            tree.chain(baselines.of(dir), policy).loss.min(exceeded.unwrap_or(usize::MAX))
        };
        let mut judged = Vec::new();
        for path in after.directories() {
            let baseline = baselines.of(path);
            let (old, mut new) = (before.chain(baseline, policy), after.chain(path, policy));
            new.files = new.files.into_iter().map(|(path, file)| (baselines.former_path(&path), file)).collect();
            if !policy.judges(path) {
                self.note("a pattern excuses", new.loss > old.loss);
                continue;
            }
            let ours = loss_in(before, path);
            let mut allowance = ours;
            for &(parent, base) in &change.merged {
                let (theirs, at_base) = (loss_in(parent, path), base.map_or(0, |base| loss_in(base, path)));
                if theirs > at_base {
                    let accepted = theirs.min(ours + theirs - at_base);
                    self.note("a merge brings back more than it added", accepted < new.loss && new.loss <= theirs);
                    allowance = allowance.max(accepted);
                }
            }
            let names = names_for_waivers(change, &baselines, path);
            let most = change.with_waivers(LOSS, &names, ours, allowance);
            let is_waived = allowance < new.loss && new.loss <= most;
            self.note("a waiver excuses", is_waived);
            self.note("a waiver adds to a merge", is_waived && allowance > ours);
            self.note("a waiver is too small", allowance < most && most < new.loss);
            self.note("a merge excuses", old.loss < new.loss && new.loss <= allowance);
            self.note("old loss stays", 0 < new.loss && new.loss <= old.loss);
            let unmoved = baselines.nearest_existing(path);
            if before.chain(unmoved, policy).loss < new.loss && new.loss <= old.loss {
                let has_file = before.instructions(baseline).is_some();
                self.reached.insert(if has_file { "a moved file excuses" } else { "a moved config excuses" });
            }
            let scopes = (before.scope(baseline), after.scope(path));
            let is_left_by_a_move = baseline == unmoved && baselines.moves.values().any(|&source| source == scopes.0);
            let figures =
                format!("lost {}, may lose {allowance}, or {most} with waivers, and loses {}", old.loss, new.loss);
            self.working.push(format!("{path:?} against {baseline:?}: {figures}"));
            judged.push(Directory { path, scopes, old, new, allowance, most, is_left_by_a_move });
        }
        judged
    }

    fn is_clean_up(&mut self, judged: &[Directory], worse: &[&Directory]) -> bool {
        if worse.is_empty() || worse.iter().any(|dir| dir.allowance == 0) {
            return false;
        }
        let better: Vec<_> =
            judged.iter().filter(|dir| dir.new.loss < dir.old.loss && !dir.is_left_by_a_move).collect();
        let lost = |chain: &Chain, path: &str| chain.files.get(path).map_or(0, |file| file.lost);
        let size = |chain: &Chain, path: &str| chain.files.get(path).map_or(0, |file| file.size);

        let fell = per_file(&better, |dir, path| lost(&dir.old, path).saturating_sub(lost(&dir.new, path)));
        let shrank = per_file(&better, |dir, path| size(&dir.old, path).saturating_sub(size(&dir.new, path)));
        let raised = better.iter().map(|dir| dir.new.limit.saturating_sub(dir.old.limit)).max().unwrap_or(0);
        let net_fall = per_scope(&better, |dir| dir.old.loss - dir.new.loss);
        let recovered = fell.min(net_fall).min(shrank + raised);

        let excess = |dir: &Directory| dir.new.loss - dir.most;
        let rose = per_file(worse, |dir, path| lost(&dir.new, path).saturating_sub(lost(&dir.old, path)));
        let newly_lost = worse.iter().map(|dir| excess(dir)).fold(rose.min(per_scope(worse, excess)), usize::max);

        self.working.push(format!("recovered {recovered}, the least of {fell}, {net_fall} and {shrank} + {raised}"));
        self.working.push(format!("newly lost {newly_lost}"));
        let passes = recovered >= 10 * newly_lost;
        self.note("shared bytes make no clean-up", !passes && net_fall >= 10 * newly_lost);
        passes
    }
}

/// A directory is waived as its scope, by its name or its former name, and a new scope also as the one above it.
fn names_for_waivers(change: &Change, baselines: &Baselines, path: &str) -> Vec<String> {
    let sides = change.merged.iter().flat_map(|&(parent, base)| [Some(parent), base]).flatten();
    let is_scope = |dir: &&str| sides.clone().chain([change.before, change.after]).any(|tree| tree.has_candidate(dir));
    let mut names = Vec::new();
    for dir in upwards(upwards(path).find(is_scope).unwrap()) {
        names.extend([dir.to_owned(), baselines.former_path(dir)]);
        if change.before.has_candidate(dir) {
            break;
        }
    }
    names
}

fn sum_of_largest<Key: Ord>(amounts: impl Iterator<Item = (Key, usize)>) -> usize {
    let mut largest = BTreeMap::new();
    for (key, amount) in amounts {
        let kept = largest.entry(key).or_insert(0);
        *kept = amount.max(*kept);
    }
    largest.values().sum()
}

/// Counts each real file once, in the directory where its amount is largest.
fn per_file(dirs: &[&Directory], amount: impl Fn(&Directory, &str) -> usize) -> usize {
    let files =
        dirs.iter().flat_map(|dir| dir.old.files.keys().chain(dir.new.files.keys()).map(move |path| (dir, path)));
    sum_of_largest(files.map(|(dir, path)| (path, amount(dir, path))))
}

/// Counts the directories that one scope stands for once.
fn per_scope(dirs: &[&Directory], amount: impl Fn(&Directory) -> usize) -> usize {
    sum_of_largest(dirs.iter().map(|dir| (dir.scopes, amount(dir))))
}
