//! Edits as a patch that `git apply` takes.

use bstr::{BString, ByteSlice};
use similar::Algorithm;

use crate::text::{RepoPath, hunks};

/// A file's text as git stores it.
pub struct FileEdit {
    pub path: RepoPath,
    /// `None` for a new file.
    pub old: Option<String>,
    pub new: String,
}

pub fn patch(edits: &[FileEdit]) -> String {
    let mut patch = String::new();
    for FileEdit { path, old, new } in edits {
        let (from, to) = (name("a", path), name("b", path));
        // Git ends a name that has a space with a tab.
        let end = if path.bytes().contains(&b' ') { "\t\n" } else { "\n" };
        patch += &format!("diff --git {from} {to}\n");
        patch += &match old {
            Some(_) => format!("--- {from}{end}+++ {to}{end}"),
            None => format!("new file mode 100644\n--- /dev/null\n+++ {to}{end}"),
        };
        patch += &hunks::unified(Algorithm::Patience, old.as_deref().unwrap_or_default(), new);
    }
    patch
}

fn name(side: &str, path: &RepoPath) -> String {
    let name = BString::from([side.as_bytes(), b"/", path.bytes()].concat());
    gix::quote::ansi_c::quote(name.as_bstr()).to_string()
}
