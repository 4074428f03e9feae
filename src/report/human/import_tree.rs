//! Draws which file imports which.

use foldhash::HashMap;

use crate::load::ChainFile;

/// What stands before each file's name. An imported file follows its importer, or that one's earlier imports.
pub fn branches(files: &[&ChainFile]) -> Vec<String> {
    let last_imports: HashMap<_, _> =
        files.iter().enumerate().filter_map(|(index, file)| Some((file.imported_by.as_ref()?, index))).collect();
    // For each file so far, what stands before the branches of its own imports.
    let mut trunks = HashMap::<_, String>::default();
    let branches = files.iter().enumerate().map(|(index, file)| {
        let Some(importer) = &file.imported_by else { return String::new() };
        let trunk = trunks.get(importer).cloned().unwrap_or_default();
        let (branch, below) = if last_imports[importer] == index { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        trunks.insert(&file.path, format!("{trunk}{below}"));
        trunk + branch
    });
    branches.collect()
}
