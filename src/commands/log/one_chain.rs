//! One directory's chain, from commit to commit.

use foldhash::HashMap;

use super::record::FileChange;
use crate::load::{Chain, ChainFile, View};
use crate::text::RepoPath;

/// Until a directory is made, and once it is gone, its nearest ancestor stands for it.
pub fn chain_of(view: &View, dir: &RepoPath) -> Chain {
    let root = view.project_root();
    let nearest = dir.ancestors().find(|dir| *dir == root || view.snapshot.has_dir(dir));
    let mut chain = view.chain(&nearest.unwrap_or(root));
    chain.cwd = dir.clone();
    chain
}

/// In the order of the newer chain, and then those that left. `None` unless both chains load.
pub fn file_changes(before: &Chain, after: &Chain) -> Option<Vec<FileChange>> {
    if before.problem.is_some() || after.problem.is_some() {
        return None;
    }
    let (before, after) = (before.files(), after.files());
    let size = |file: &ChainFile| file.file_bytes() as i64;
    let mut older: HashMap<_, _> = before.iter().map(|&file| (&file.path, file)).collect();
    let mut changes = Vec::new();
    for file in after {
        let old = older.remove(&file.path);
        if old.is_none_or(|old| !old.document.same_text(&file.document)) {
            changes.push(FileChange { path: file.path.clone(), size_delta: size(file) - old.map_or(0, size) });
        }
    }
    let gone = before.iter().filter(|file| older.contains_key(&file.path));
    changes.extend(gone.map(|file| FileChange { path: file.path.clone(), size_delta: -size(file) }));
    Some(changes)
}
