//! One snapshot made ready to judge: its policy read, and a view for each harness.

use std::cell::OnceCell;
use std::rc::Rc;

use super::compare::Baseline;
use super::scopes;
use super::workspace::Workspace;
use crate::load::{Chain, Harness, View};
use crate::policy::{self, Policy, PolicyFile};
use crate::repo::git;
use crate::repo::snapshot::{Id, Snapshot, Unknown};
use crate::text::{Error, RepoPath, Result, words};

pub struct Project {
    pub snapshot: Rc<Snapshot>,
    pub file: PolicyFile,
    pub policy: Rc<Policy>,
    /// Set if any agent was detected.
    detected_policy: Option<Rc<Policy>>,
    /// Those of the policy's harnesses, and then of the detected ones.
    pub views: Vec<Rc<View>>,
    /// In a partial clone, the command that fetches every object that is needed.
    pub fetch_command: Option<String>,
    /// The names that a policy file may give under `[rules]`.
    pub rule_names: &'static [&'static str],
    /// The flags that a command in a help must repeat to see the same budgets, each after a space.
    pub flags: String,
    /// As in the workspace.
    pub is_unstaged: bool,
    /// Whether the policy comes from a flag, so that an edit to the snapshot's own would do nothing.
    pub is_policy_pinned: bool,
    /// One for each view.
    scopes: Vec<OnceCell<JudgedScopes>>,
}

/// All that the policy asks to be judged in one view.
pub struct JudgedScopes {
    pub dirs: Vec<RepoPath>,
    pub chains: Vec<Chain>,
    pub gaps: Vec<Unknown>,
}

impl Project {
    /// The project at a commit, or with `None` in the index or on the disk.
    pub fn open(workspace: &Workspace, revision: Option<Id>) -> Result<Self> {
        Self::new(workspace, workspace.snapshot(revision)?, revision.as_slice())
    }

    /// `revisions` are all the commits that the command reads, for the help in a partial clone.
    pub fn new(workspace: &Workspace, stored: Snapshot, revisions: &[Id]) -> Result<Self> {
        let fetch_command = workspace.fetch_command(revisions);
        let file = workspace.pinned_policy.clone().map_or_else(|| PolicyFile::read(&stored, workspace.rule_names), Ok);
        let file = file.map_err(|error| match &fetch_command {
            Some(command) if workspace.repository().is_ok_and(|git| !git.missing_objects().is_empty()) => {
                error.help(format!("this is a partial clone; fetch what is needed with: {command}"))
            }
            _ => error,
        })?;
        Ok(Self { fetch_command, ..Self::under(workspace, stored, file)? })
    }

    /// The snapshot under a policy from elsewhere.
    pub fn under(workspace: &Workspace, mut stored: Snapshot, file: PolicyFile) -> Result<Self> {
        if let Some(root) = workspace.assumed.project_root.as_ref().filter(|root| !stored.has_dir(root)) {
            return Err(Error::new(format!("--project-root {root} holds no file of this snapshot")));
        }
        let policy = Policy::new(&file, &workspace.overrides);
        let assumed = Rc::new(policy::assume(workspace.assumed.clone(), &file, &workspace.overrides));
        if stored.is_disk() && policy.checkout != Default::default() {
            stored = workspace.worktree_as(policy.checkout)?;
        }
        let snapshot = Rc::new(git::check_out(stored, policy.checkout));
        let detected = match workspace.overrides.detects && !policy.names_harnesses {
            true => scopes::detected_agents(&snapshot, &assumed.project_root.clone().unwrap_or_default(), &policy),
            false => Vec::new(),
        };
        let for_detected = || Rc::new(Policy::new(&file, &workspace.overrides).for_detected());
        let harnesses = policy.harnesses.iter().chain(&detected);
        let views = harnesses.map(|harness| View::new(snapshot.clone(), harness, assumed.clone()).map(Rc::new));
        let views: Vec<_> = views.collect::<Result<_>>()?;
        Ok(Self {
            scopes: views.iter().map(|_| OnceCell::new()).collect(),
            views,
            detected_policy: (!detected.is_empty()).then(for_detected),
            fetch_command: None,
            flags: workspace.flags.clone(),
            rule_names: workspace.rule_names,
            is_unstaged: workspace.is_unstaged,
            is_policy_pinned: workspace.pinned_policy.is_some(),
            snapshot,
            file,
            policy: Rc::new(policy),
        })
    }

    pub fn view(&self, harness: &Harness) -> &View {
        &self.views[self.position(harness)]
    }

    /// `harness` must be one that is judged, as that of any of its chains or findings is.
    fn position(&self, harness: &Harness) -> usize {
        self.views.iter().position(|view| view.harness == harness).expect("each harness that is judged has a view")
    }

    pub fn policy_for(&self, harness: &Harness) -> &Rc<Policy> {
        self.detected_policy.as_ref().filter(|_| !self.policy.harnesses.contains(&harness)).unwrap_or(&self.policy)
    }

    /// The agents that the repository has files for and that are not judged here. `harnesses` in the policy means none.
    pub fn other_agents(&self) -> Vec<&'static Harness> {
        let mut found = scopes::detected_agents(&self.snapshot, &self.main_view().project_root(), &self.policy);
        found.retain(|&harness| {
            self.file.harnesses().is_none() && self.views.iter().all(|view| view.harness != harness)
        });
        found
    }

    /// What `view` is compared with in an older snapshot.
    pub fn baseline(&self, before: &Rc<Snapshot>, view: &Rc<View>) -> Rc<Baseline> {
        Baseline::new(before.clone(), view, self.policy_for(view.harness).clone(), self.rule_names)
    }

    /// The view of a command that shows one harness: the first that was named, or else Codex.
    pub fn main_view(&self) -> &View {
        self.view(self.policy.harnesses[0])
    }

    /// What is judged in the whole of one harness's view.
    pub fn scopes_of(&self, harness: &Harness) -> &JudgedScopes {
        let at = self.position(harness);
        self.scopes[at].get_or_init(|| {
            let all = scopes::all(&self.views[at], &self.policy);
            JudgedScopes { chains: all.chains(&self.views[at]), dirs: all.dirs.into_iter().collect(), gaps: all.gaps }
        })
    }

    /// Each view, with what is judged in the whole of it.
    pub fn judged_scopes(&self) -> impl Iterator<Item = (&Rc<View>, &JudgedScopes)> {
        self.views.iter().map(|view| (view, self.scopes_of(view.harness)))
    }

    /// The chain of each judged scope, for each harness.
    pub fn chains(&self) -> Vec<Chain> {
        self.judged_scopes().flat_map(|(_, scopes)| &scopes.chains).cloned().collect()
    }

    /// Another snapshot under this one's policy.
    pub fn check_out(&self, stored: Snapshot) -> Rc<Snapshot> {
        Rc::new(git::check_out(stored, self.policy.checkout))
    }

    /// A line for a command without findings, if part of the snapshot could not be read.
    pub fn gaps_note(&self, gaps: &[Unknown]) -> Option<String> {
        let mut note = format!("incomplete: {}", words::list(gaps, "and", 2));
        note.extend(self.fetch_command.iter().map(|command| format!("; fetch what is needed with: {command}")));
        (!gaps.is_empty()).then_some(note)
    }
}
