//! Every chain of one snapshot under one harness, each shared part computed once.

mod landmarks;
mod layers;
mod scopes;
mod select;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

pub use self::landmarks::{Landmarks, Wiring};
pub use self::scopes::Sites;
pub use self::select::Candidate;
use crate::load::chain::{Chain, Step};
use crate::load::harness::Harness;
use crate::load::settings::{Assumptions, List, Names, Settings, Trust};
use crate::repo::snapshot::Snapshot;
use crate::text::path::RepoPath;

/// A directory's last step depends on these alone: the root, the limit and the list of names.
type StepKey = (RepoPath, u64, *const Names);
type Steps = HashMap<RepoPath, Option<Rc<Step>>>;

pub struct Survey {
    pub snapshot: Rc<Snapshot>,
    pub harness: &'static Harness,
    pub assumed: Assumptions,
    markers: List,
    configs: RefCell<HashMap<RepoPath, layers::Loaded>>,
    settings: RefCell<HashMap<RepoPath, Rc<Settings>>>,
    names: RefCell<HashMap<List, Rc<Names>>>,
    steps: RefCell<HashMap<StepKey, Steps>>,
}

impl Survey {
    pub fn new(snapshot: Rc<Snapshot>, harness: &'static Harness, assumed: &Assumptions) -> Self {
        let assumed = assumed.for_harness(harness);
        Self {
            snapshot,
            harness,
            markers: assumed.markers(),
            assumed,
            configs: RefCell::default(),
            settings: RefCell::default(),
            names: RefCell::default(),
            steps: RefCell::default(),
        }
    }

    /// The same harness and assumptions on another snapshot.
    pub fn on(&self, snapshot: Rc<Snapshot>) -> Self {
        Self::new(snapshot, self.harness, &self.assumed)
    }

    /// The chain of a real directory.
    pub fn chain(&self, dir: &RepoPath) -> Chain {
        let settings = self.settings(dir);
        let loads = self.assumed.trust_in(dir) != Trust::Untrusted;
        let last = loads.then(|| self.last_step(dir, &settings)).flatten();
        Chain::new(dir.clone(), self.harness, settings, last)
    }

    /// The settings of the working directory govern its whole path, so an ancestor has a step for each.
    fn last_step(&self, dir: &RepoPath, settings: &Settings) -> Option<Rc<Step>> {
        let mut all = self.steps.borrow_mut();
        let known = all.entry((settings.root.clone(), settings.max_bytes, Rc::as_ptr(&settings.names))).or_default();
        let (mut step, mut unknown) = (None, Vec::new());
        for ancestor in dir.ancestors().take_while(|ancestor| ancestor.bytes().len() >= settings.root.bytes().len()) {
            if let Some(known) = known.get(&ancestor) {
                step = known.clone();
                break;
            }
            unknown.push(ancestor);
        }
        for dir in unknown.into_iter().rev() {
            if let Some(pick) = self.pick(&dir, &settings.names) {
                step = Some(Rc::new(Step::new(step, pick, self.harness, settings.max_bytes)));
            }
            known.insert(dir, step.clone());
        }
        step
    }
}
