//! Plans a `CLAUDE.md` that imports it beside each `AGENTS.md` that Claude Code would not load.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::gate::project::Project;
use crate::gate::scopes;
use crate::gate::workspace::Workspace;
use crate::load::{Problem, View, claude_code};
use crate::policy::Overrides;
use crate::repo::git::FileEdit;
use crate::repo::snapshot::{Kind, Overlay};
use crate::text::{Error, RepoPath, Result};

const STUB: &str = "@AGENTS.md\n";

pub struct Stubs {
    /// Each makes a new file.
    pub edits: Vec<FileEdit>,
    /// Each `AGENTS.md` that stays hidden, with the `CLAUDE.md` beside it.
    pub still_hidden: BTreeMap<RepoPath, RepoPath>,
    pub is_in_worktree: bool,
    /// Stages the stubs that are only in the worktree, those of an earlier run too.
    pub add_command: Option<String>,
}

pub fn plan(workspace: &Workspace) -> Result<Stubs> {
    let harnesses = vec![&claude_code::HARNESS];
    let project =
        Project::open(&workspace.with_overrides(Overrides { harnesses, ..workspace.overrides.clone() }), None)?;
    let today = project.view(&claude_code::HARNESS);
    let scopes = scopes::all(today, &project.policy);
    if let Some(note) = project.gaps_note(&scopes.gaps) {
        return Err(Error::new(note).at("cannot tell which files are hidden"));
    }

    // A stub is a `CLAUDE.md` too, and can hide further files. So this repeats, on the files as they would be.
    let mut stubs = BTreeSet::new();
    let still_hidden = loop {
        let files = stubs.iter().map(|stub: &RepoPath| (stub.clone(), Some((Kind::File, Rc::new(STUB.into())))));
        let view = today.on(Rc::new(Overlay::snapshot(Some(project.snapshot.clone()), files.collect())));
        let hidden = hidden_files(&view, &scopes.dirs)?;
        let is_missing = |stub: &&RepoPath| project.snapshot.kind(stub).is_none() && !stubs.contains(*stub);
        let missing: Vec<_> = hidden.values().filter(is_missing).cloned().collect();
        if missing.is_empty() {
            break hidden;
        }
        stubs.extend(missing);
    };

    let add_command = match workspace.repository() {
        Ok(repository) if workspace.worktree => {
            let beside = scopes.dirs.iter().map(|dir| dir.join(claude_code::CLAUDE_NAME));
            let earlier = beside.filter(|path| today.text(path).is_some_and(|text| **text == *STUB.as_bytes()));
            repository.add_command(earlier.chain(stubs.iter().cloned()))?
        }
        _ => None,
    };
    let edits = stubs.into_iter().map(|path| FileEdit { path, old: None, new: STUB.to_owned() }).collect();
    Ok(Stubs { edits, still_hidden, is_in_worktree: workspace.worktree, add_command })
}

/// Each file that a start in one of `dirs` does not load, with the file that could import it.
fn hidden_files<'a>(view: &View, dirs: impl IntoIterator<Item = &'a RepoPath>) -> Result<BTreeMap<RepoPath, RepoPath>> {
    let mut hidden = BTreeMap::new();
    for dir in dirs {
        if let Some(Problem::Unknown(gap)) = view.chain(dir).problem.as_deref() {
            return Err(Error::new(gap.to_string()).at("cannot tell which files are hidden"));
        }
        hidden.extend(view.loader.flaws(dir).hidden_files.into_iter().map(|file| (file.path, file.importer)));
    }
    Ok(hidden)
}
