//! Makes the edits in the worktree count as staged, so that the gate judges them as it would judge their commit.

use foldhash::HashSet;

use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::gate::{copies, rules, waivers};
use crate::load::{HARNESSES, Watchlist};
use crate::policy::{FILE_NAME, MatchAs, Policy, Severity};
use crate::repo::git::{ATTRIBUTES_FILE, Unstaged};
use crate::repo::snapshot::{NameSet, Query, Snapshot};
use crate::text::markdown::{has_markdown_name, linked_paths};
use crate::text::{RepoPath, Result};

/// Which tracked files are compared with the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Those that a chain depends on, and the text that was moved out of them.
    Chains,
    /// Also any other whose edit could block a commit.
    Verdict,
}

pub struct Counted {
    /// One in which the edits count.
    pub workspace: Workspace,
    pub project: Project,
    /// One for each of the project's views.
    pub watchlists: Vec<Watchlist>,
}

/// Counts the edits that matter, beside those that `unstaged` has.
///
/// An edit can make further paths matter, as a new link or import does, so this repeats until it finds no more.
pub fn count_relevant_edits(workspace: &Workspace, mut unstaged: Unstaged, coverage: Coverage) -> Result<Counted> {
    // Most edits are to these, and finding them first saves a round.
    let usual_names =
        HARNESSES.iter().flat_map(|harness| harness.file_names).chain(copies::NAMES).chain([&ATTRIBUTES_FILE]);
    compare_named(&unstaged.snapshot(), &usual_names.collect(), &mut unstaged);
    unstaged.compare_with_contents(&[RepoPath::new(waivers::DIR)]);
    let mut followed = HashSet::default();
    loop {
        unstaged.keep_conflicts();
        let (known, snapshot) = (unstaged.paths().len(), unstaged.snapshot());
        // The policy goes first, since the staged one may be the broken one.
        compare_link_steps(&snapshot, &RepoPath::new(FILE_NAME), &mut unstaged);
        if unstaged.paths().len() > known {
            continue;
        }
        let project = Project::new(workspace, snapshot, &[])?;
        let watchlists: Vec<_> = project.views.iter().map(|view| Watchlist::new(view)).collect();
        for watchlist in &watchlists {
            compare_watched(&project.snapshot, watchlist, &mut unstaged);
        }
        compare_named(&project.snapshot, &NameSet::from_iter([&project.policy.fix_dir]), &mut unstaged);
        if coverage == Coverage::Verdict {
            compare_judged_files(&project, &mut unstaged);
        }
        let unread: Vec<_> = unstaged.paths().filter(|path| !followed.contains(*path)).cloned().collect();
        if unstaged.paths().len() == known {
            // An edit may link to a file that is new too, as those of `fix --worktree` do. That is no dead pointer.
            for path in unread.into_iter().filter(has_markdown_name) {
                let text = project.snapshot.text(&path).unwrap_or_default();
                unstaged.compare(&Vec::from_iter(linked_paths(&path, &text)));
                followed.insert(path);
            }
        }
        if unstaged.paths().len() == known {
            return Ok(Counted { workspace: workspace.with_edits(unstaged), project, watchlists });
        }
    }
}

fn compare_named(snapshot: &Snapshot, names: &NameSet, unstaged: &mut Unstaged) {
    unstaged.compare_with_contents(&snapshot.search(&RepoPath::root(), Query::Named(names)).paths);
}

fn compare_link_steps(snapshot: &Snapshot, path: &RepoPath, unstaged: &mut Unstaged) {
    // Where the way ends early, the gate says why.
    let _ = snapshot.trace(&path.dir(), path.name(), &mut |step| unstaged.compare([step]));
}

fn compare_watched(snapshot: &Snapshot, watchlist: &Watchlist, unstaged: &mut Unstaged) {
    compare_named(snapshot, &watchlist.names, unstaged);
    unstaged.compare(watchlist.paths());
    unstaged.compare_with_contents(&watchlist.listings().cloned().collect::<Vec<_>>());
    if watchlist.watches_everything() {
        unstaged.compare_tracked(|_| true);
    }
}

/// The files that are on no chain, and that the policy lets fail a commit all the same.
fn compare_judged_files(Project { policy, snapshot, .. }: &Project, unstaged: &mut Unstaged) {
    if fails_on_lesser_rules(policy) {
        // Some of those rules fire when any file goes, as one that an instruction file links to.
        return unstaged.compare_tracked(|_| true);
    }
    let budgets = &policy.budgets.on_files;
    if budgets.is_empty() {
        return;
    }
    let is_covered = |dir: &RepoPath| budgets.iter().any(|budget| budget.patterns.cover(dir));
    let (mut dir, mut dir_is_covered) = (RepoPath::root(), false);
    unstaged.compare_tracked(|path| {
        if path.dir() != dir {
            dir = path.dir();
            dir_is_covered = !dir.is_root() && is_covered(&dir);
        }
        let mut is_named = false;
        budgets.iter().for_each(|budget| budget.patterns.each_match(path, MatchAs::File, |_| is_named = true));
        dir_is_covered || is_named
    });
    for link in snapshot.search(&RepoPath::root(), Query::Links).paths {
        if policy.budgets.for_file(&link).next().is_some() {
            compare_link_steps(snapshot, &link, unstaged);
        }
    }
}

/// Whether a rule that is only a warning or a note by default can fail a commit.
fn fails_on_lesser_rules(policy: &Policy) -> bool {
    let mut lesser = rules::ALL.iter().filter(|rule| rule.severity < Severity::Error);
    lesser.any(|rule| rule.severity_under(policy).is_some_and(|severity| severity >= policy.fail_on))
}
