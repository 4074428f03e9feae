//! A new instruction file can take the place of another, as an `AGENTS.override.md` does, and so unload all its text.

use std::collections::HashSet;
use std::rc::Rc;

use crate::gate::project::Project;
use crate::gate::scopes;
use crate::load::{Chain, Harness};
use crate::repo::snapshot::Snapshot;
use crate::text::RepoPath;

pub struct Unloaded {
    pub harness: &'static Harness,
    pub path: RepoPath,
    /// The chain that had it, as that is afterwards.
    pub chain: Chain,
}

/// The first file that an agent of `after` has on a chain in `before`, and would pass over afterwards.
pub fn first_unloaded(before: &Rc<Snapshot>, after: &Project) -> Option<Unloaded> {
    after.views.iter().find_map(|view| {
        let older = view.on(before.clone());
        scopes::all(&older, &after.policy).chains(&older).into_iter().find_map(|old| {
            let chain = view.chain(&old.cwd);
            let kept: HashSet<_> = chain.files().into_iter().map(|file| &file.document.path).collect();
            let lost = old
                .files()
                .into_iter()
                .find(|file| !file.document.is_blank() && !kept.contains(&file.document.path))?;
            Some(Unloaded { harness: view.harness, path: lost.path.clone(), chain: chain.clone() })
        })
    })
}
