//! By how much each file was over its cap in an older snapshot, in its place or where it moved from.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::capped::{CappedFile, exceeds, is_capped, size};
use super::carried_excess;
use crate::gate::compare::Baseline;
use crate::gate::compare::pairing::{self, Text};
use crate::gate::rule::ChangeInput;
use crate::gate::rules::team::paths;
use crate::policy::{Cap, Policy};
use crate::repo::snapshot::{Document, Snapshot, Unknown};
use crate::text::RepoPath;

/// An older snapshot.
pub struct OlderFiles<'a> {
    input: &'a ChangeInput<'a>,
    baseline: &'a Baseline,
    over: &'a [CappedFile],
    /// Where each file that is over moved from, with the caps that it had there.
    sources: OnceCell<HashMap<RepoPath, (RepoPath, Vec<Cap>)>>,
    former_policy: OnceCell<Option<Policy>>,
    gone: OnceCell<Vec<RepoPath>>,
    former_names: OnceCell<HashMap<RepoPath, RepoPath>>,
    used_excuses: RefCell<HashSet<RepoPath>>,
}

impl<'a> OlderFiles<'a> {
    /// `over` are the files that exceed a cap now.
    pub fn new(input: &'a ChangeInput<'a>, baseline: &'a Baseline, over: &'a [CappedFile]) -> Self {
        let (sources, former_policy, gone, former_names, used_excuses) = Default::default();
        Self { input, baseline, over, sources, former_policy, gone, former_names, used_excuses }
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

    /// What the file was called, even if it was within its caps then. Only waivers ask.
    pub fn former_name(&self, capped: &CappedFile) -> Option<RepoPath> {
        self.input.waivers.first()?;
        let (before, after) = (&*self.baseline.view.snapshot, &*self.input.after.view.snapshot);
        let find = || {
            let gone: Vec<_> = self.gone().iter().filter_map(|path| text_at(before, path)).collect();
            let new = self.over.iter().filter(|file| before.file_at(&file.path) == Ok(None));
            pairing::pair(&gone, &new.filter_map(|file| text_at(after, &file.path)).collect::<Vec<_>>())
        };
        self.former_names.get_or_init(find).get(&capped.path).cloned()
    }

    /// Whether the file at `path` was just as `unknown`, or else a file that is gone was. Each of those excuses one.
    pub fn was_unmeasured(&self, path: &RepoPath, unknown: &Unknown) -> bool {
        let cause = |path: &RepoPath| self.baseline.view.snapshot.document_at(path).err();
        let is_source = |gone: &RepoPath| {
            cause(gone).is_some_and(|was| was.why == unknown.why) && self.used_excuses.borrow_mut().insert(gone.clone())
        };
        cause(path).as_ref() == Some(unknown) || self.gone().iter().any(is_source)
    }

    /// A change that moves a capped file may have to rename it in the policy too. Then only the older one knows the source.
    fn policies(&self) -> impl Iterator<Item = &Policy> {
        let former = self
            .former_policy
            .get_or_init(|| self.input.policy_is_new.then(|| self.baseline.former_policy()).flatten());
        [self.input.after.policy].into_iter().chain(former)
    }

    /// The capped paths that the newer snapshot lacks, in order.
    fn gone(&self) -> &[RepoPath] {
        self.gone.get_or_init(|| {
            let after = &self.input.after.view.snapshot;
            // A link that stays is as good as gone once its target is.
            let mut gone = paths::links(after);
            gone.extend(self.baseline.changes().paths.iter().map(|change| change.path.clone()));
            gone.retain(|path| self.policies().any(|policy| is_capped(policy, path)));
            gone.retain(|path| after.file_at(path) == Ok(None));
            gone.sort();
            gone.dedup();
            gone
        })
    }

    fn find_sources(&self) -> HashMap<RepoPath, (RepoPath, Vec<Cap>)> {
        let (before, after) = (&*self.baseline.view.snapshot, &*self.input.after.view.snapshot);
        let caps =
            |path: &RepoPath| self.policies().flat_map(|policy| policy.budgets.for_file(path)).collect::<Vec<_>>();
        let (mut sources, mut seen) = (Vec::new(), HashSet::default());
        for path in self.gone() {
            let Some(document) = before.document_at(path).ok().flatten() else { continue };
            // A link that is gone gives nothing away while its target is still there, and capped.
            let stays = is_capped(self.input.after.policy, &document.path) && after.file_at(&document.path) != Ok(None);
            if !stays && exceeds(before, path, &caps(path)) == Ok(true) && seen.insert(document.path.clone()) {
                sources.extend(text_at(before, path));
            }
        }
        if sources.is_empty() {
            return HashMap::default();
        }
        let needs_one = |capped: &&CappedFile| {
            let excess = |cap: Cap| size(after, &capped.path, cap.measure).unwrap_or(0).saturating_sub(cap.most);
            capped.caps.iter().any(|&cap| excess(cap) > self.excess_in_place(capped, cap))
        };
        let arrived = self.over.iter().filter(needs_one);
        let arrived: Vec<_> = arrived.filter_map(|capped| text_at(after, &capped.path)).collect();
        pairing::pair(&sources, &arrived).into_iter().map(|(to, from)| (to, (from.clone(), caps(&from)))).collect()
    }

    /// The file as it was, where it is or where it came from.
    pub fn document(&self, capped: &CappedFile) -> Option<Rc<Document>> {
        let mut paths = self.source(capped).map(|(path, _)| path).into_iter().chain(&capped.names);
        paths.find_map(|path| self.baseline.view.snapshot.document_at(path).ok()?)
    }
}

fn text_at(snapshot: &Snapshot, path: &RepoPath) -> Option<Text> {
    Text::new(path.clone(), &snapshot.text_at(path)?)
}
