//! Says so where a root marker keeps the files above it out of a chain.

use crate::load::{Chain, View};
use crate::repo::snapshot::{Resolved, Unknown, Why};
use crate::text::words;

const MOST_NAMED_FILES: usize = 3;
const GIT: &str = ".git";

pub fn marker_note(view: &View, chain: &Chain) -> Option<String> {
    let (markers, top) = (&chain.settings.root_markers, view.project_root());
    let (root, cause) = match chain.unknown() {
        Some(Unknown { why: Why::InSubmodule { submodule, .. }, .. })
            if chain.cwd.is_within(submodule) && markers.iter().any(|marker| marker == GIT) =>
        {
            (submodule, format!("once the submodule is checked out, {}", submodule.join(GIT)))
        }
        _ => {
            let root = &chain.settings.root;
            let exists = |marker: &&String| view.snapshot.resolve(root, marker.as_bytes()) != Ok(Resolved::Absent);
            (root, root.join(markers.iter().find(exists)?).to_string())
        }
    };
    let above = root.ancestors().skip(1).take_while(|dir| dir.is_within(&top));
    let files = above.filter_map(|dir| view.own_file(&dir)).filter(|file| !file.document.is_blank());
    let files = words::list(files.map(|file| file.path), "and", MOST_NAMED_FILES);
    let (harness, cwd) = (view.harness.title, &chain.cwd);
    (!files.is_empty()).then(|| format!("{cause} marks a project root, so {harness} leaves out {files} in {cwd}"))
}
