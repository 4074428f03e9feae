//! What each agent gets from a whole snapshot, in the few figures that a newcomer reads first.

use foldhash::{HashMap, HashSet};

use super::finding::Finding;
use super::project::{JudgedScopes, Project};
use crate::load::{Chain, Harness};
use crate::policy::{BlockOn, Severity};
use crate::text::RepoPath;

pub struct Overview {
    pub agents: Vec<AgentStanding>,
    /// The file that is most to blame for the loss.
    pub culprit: Option<Culprit>,
    /// The chain that is closest to its limit, if any has a file and a limit.
    pub fullest: Option<Chain>,
    /// Every error and warning, worst first, and the notes of text that an agent never gets.
    pub findings: Vec<Finding>,
    pub block_on: BlockOn,
}

pub struct AgentStanding {
    pub harness: &'static Harness,
    pub is_detected: bool,
    /// `None` if the chain is unknown.
    pub root_bytes: Option<u64>,
    pub scopes: usize,
    pub losing_scopes: usize,
    pub most_lost_bytes: u64,
}

pub struct Culprit {
    pub path: RepoPath,
    /// How many of the chains that lose text it is on.
    pub chains: usize,
}

impl Overview {
    /// `findings` are those of the whole snapshot.
    pub fn of(project: &Project, findings: &[Finding]) -> Self {
        let (mut agents, all) = (Vec::new(), project.chains());
        for (view, JudgedScopes { chains, .. }) in project.judged_scopes() {
            let root = view.chain(&view.project_root());
            agents.push(AgentStanding {
                harness: view.harness,
                is_detected: project.policy_for(view.harness).is_for_detected,
                root_bytes: root.is_complete().then(|| root.charged_bytes()),
                scopes: chains.len(),
                losing_scopes: chains.iter().filter(|chain| chain.lost_bytes() > 0).count(),
                most_lost_bytes: chains.iter().map(Chain::lost_bytes).max().unwrap_or(0),
            });
        }
        let limited =
            all.iter().filter(|chain| chain.is_complete() && chain.max_bytes().is_some() && chain.charged_bytes() > 0);
        let matters = |finding: &&Finding| {
            finding.severity > Severity::Note
                || ["other-agents-only", "orphaned-file", "incomplete"].contains(&finding.rule.name)
        };
        Self {
            agents,
            culprit: culprit(&all),
            fullest: limited.min_by_key(|chain| chain.tightness()).cloned(),
            findings: findings.iter().filter(matters).cloned().collect(),
            block_on: project.policy.block_on,
        }
    }
}

/// The file whose text, if it went, would bring back the most in all chains together. Of equals, the largest.
fn culprit(chains: &[Chain]) -> Option<Culprit> {
    #[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
    struct Blame {
        recoverable_bytes: u64,
        file_bytes: u64,
        chains: usize,
    }
    let mut blames: HashMap<&RepoPath, Blame> = HashMap::default();
    for chain in chains.iter().filter(|chain| chain.lost_bytes() > 0) {
        let mut seen = HashSet::default();
        for file in chain.files().into_iter().filter(|file| seen.insert(&file.document.path)) {
            let blame = blames.entry(&file.document.path).or_default();
            // Without a shared limit, a file costs only its own text.
            let most = if chain.max_bytes().is_some() { chain.lost_bytes() } else { file.lost_bytes() };
            blame.recoverable_bytes += file.file_bytes().min(most);
            blame.file_bytes = file.file_bytes();
            blame.chains += 1;
        }
    }
    let (path, blame) = blames.iter().max_by_key(|&(path, blame)| (blame, path))?;
    Some(Culprit { path: (*path).clone(), chains: blame.chains })
}
