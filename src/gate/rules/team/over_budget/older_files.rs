//! By how much each file was over its cap in an older snapshot, in its place or where it moved from.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::capped::{CappedFile, exceeds, is_capped, open, size};
use super::{carried_excess, former_policy};
use crate::gate::compare::Baseline;
use crate::gate::compare::pairing::{self, Text};
use crate::gate::rule::ChangeInput;
use crate::gate::rules::team::paths;
use crate::policy::Cap;
use crate::repo::snapshot::Document;
use crate::text::RepoPath;

/// An older snapshot.
pub struct OlderFiles<'a> {
    input: &'a ChangeInput<'a>,
    baseline: &'a Baseline,
    over: &'a [CappedFile],
    /// Where each file that is over moved from, with the caps that it had there.
    sources: OnceCell<HashMap<RepoPath, (RepoPath, Vec<Cap>)>>,
}

impl<'a> OlderFiles<'a> {
    /// `over` are the files that exceed a cap now.
    pub fn new(input: &'a ChangeInput<'a>, baseline: &'a Baseline, over: &'a [CappedFile]) -> Self {
        Self { input, baseline, over, sources: OnceCell::new() }
    }

    pub fn excess(&self, capped: &CappedFile, size: u64, cap: Cap) -> u64 {
        let in_place = self.excess_in_place(capped, cap);
        if in_place >= size - cap.most {
            return in_place;
        }
        let moved = self.source(capped).map(|(path, caps)| carried_excess(self.size(path, cap), cap, caps.clone()));
        in_place.max(moved.unwrap_or(0))
    }

    fn excess_in_place(&self, capped: &CappedFile, cap: Cap) -> u64 {
        let budgets = &self.input.after.policy.budgets;
        let each = capped.names.iter().map(|name| carried_excess(self.size(name, cap), cap, budgets.for_file(name)));
        each.max().unwrap_or(0)
    }

    /// What cannot be read excuses nothing.
    fn size(&self, path: &RepoPath, cap: Cap) -> u64 {
        size(&self.baseline.view.snapshot, path, cap.measure).unwrap_or(0)
    }

    fn source(&self, capped: &CappedFile) -> Option<&(RepoPath, Vec<Cap>)> {
        self.sources.get_or_init(|| self.find_sources()).get(&capped.path)
    }

    fn find_sources(&self) -> HashMap<RepoPath, (RepoPath, Vec<Cap>)> {
        let (before, after) = (&*self.baseline.view.snapshot, &*self.input.after.view.snapshot);
        let former = former_policy(self.input, self.baseline);
        let policies = || [self.input.after.policy].into_iter().chain(&former);
        let mut gone = Vec::new();
        if after.is_disk() {
            let enter = |dir: &RepoPath| policies().any(|policy| policy.budgets.can_reach_files(dir));
            paths::each_file(before, &RepoPath::root(), enter, |path| gone.push(path));
        } else {
            gone.extend(self.baseline.changes().paths.iter().map(|change| change.path.clone()));
        }
        gone.retain(|path| policies().any(|policy| is_capped(policy, path)) && paths::file_at(after, path) == Ok(None));
        gone.sort();

        let text = |path: &RepoPath, document: &Document| Text::new(path.clone(), &document.text().ok()?);
        let caps = |path: &RepoPath| policies().flat_map(|policy| policy.budgets.for_file(path)).collect::<Vec<_>>();
        let (mut sources, mut seen) = (Vec::new(), HashSet::new());
        for path in gone {
            let Some(document) = open(before, &path).ok().flatten() else { continue };
            // A link that is gone gives nothing away while its target is still there, and capped.
            let stays =
                is_capped(self.input.after.policy, &document.path) && paths::file_at(after, &document.path) != Ok(None);
            if !stays && exceeds(before, &path, &caps(&path)) == Ok(true) && seen.insert(document.path.clone()) {
                sources.extend(text(&path, &document));
            }
        }
        let needs_one = |capped: &&CappedFile| {
            let excess = |cap: Cap| size(after, &capped.path, cap.measure).unwrap_or(0).saturating_sub(cap.most);
            capped.caps.iter().any(|&cap| excess(cap) > self.excess_in_place(capped, cap))
        };
        let arrived = self.over.iter().filter(|_| !sources.is_empty()).filter(needs_one);
        let arrived: Vec<_> =
            arrived.filter_map(|capped| text(&capped.path, &*open(after, &capped.path).ok()??)).collect();
        pairing::pair(&sources, &arrived).into_iter().map(|(to, from)| (to, (from.clone(), caps(&from)))).collect()
    }

    /// The file as it was, where it is or where it came from.
    pub fn document(&self, capped: &CappedFile) -> Option<Rc<Document>> {
        let mut paths = self.source(capped).map(|(path, _)| path).into_iter().chain(&capped.names);
        paths.find_map(|path| open(&self.baseline.view.snapshot, path).ok()?)
    }
}
