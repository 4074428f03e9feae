//! Edits as a patch that `git apply` takes.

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

/// Quoted in C's way if it has to be.
fn name(side: &str, path: &RepoPath) -> String {
    let is_plain = |c: char| !(c.is_control() || c == '"' || c == '\\');
    if let Some(plain) = str::from_utf8(path.bytes()).ok().filter(|text| text.chars().all(is_plain)) {
        return format!("{side}/{plain}");
    }
    let escape = |&byte: &u8| match char::from(byte) {
        c if c.is_ascii() && is_plain(c) => c.to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{side}/{}\"", path.bytes().iter().map(escape).collect::<String>())
}
