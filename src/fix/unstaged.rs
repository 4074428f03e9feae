//! `fix` reads the index, which lacks the edit after a blocked `git commit -a`.

use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::repo::snapshot::Document;
use crate::text::{RepoPath, words};

/// Names those of `paths` that the worktree has with other text.
pub fn note<'a>(workspace: &Workspace, project: &Project, paths: impl Iterator<Item = &'a RepoPath>) -> Option<String> {
    let index = &project.views[0];
    let disk = index.on(project.check_out(workspace.disk()?));
    let differs = |real: &Document| index.document(&real.path).is_some_and(|staged| !staged.same_text(real));
    let edited: Vec<_> = paths.filter(|path| disk.document(path).is_some_and(|real| differs(&real))).collect();
    let paths = words::list(&edited, "and", 3);
    (!edited.is_empty()).then(|| format!("the unstaged changes in {paths} are not counted; `git add` them first"))
}
