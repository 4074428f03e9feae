//! Edits as a patch that `git apply` takes.

use std::fmt::Write;

use similar::{Algorithm, DiffOp, DiffTag};

use crate::text::{RepoPath, lines};

const CONTEXT_LINES: usize = 3;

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
        add_hunks(&mut patch, old.as_deref().unwrap_or_default(), new);
    }
    patch
}

fn add_hunks(patch: &mut String, old: &str, new: &str) {
    let can_diff = lines::can_diff(old.as_bytes(), new.as_bytes());
    // Only an LF ends a line for git.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let ops = match can_diff {
        true => similar::capture_diff_slices(Algorithm::Patience, &old, &new),
        false => vec![DiffOp::Replace { old_index: 0, old_len: old.len(), new_index: 0, new_len: new.len() }],
    };
    let mut shift = 0;
    for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
        let old_len: usize = hunk.iter().map(|op| op.old_range().len()).sum();
        let new_len: usize = hunk.iter().map(|op| op.new_range().len()).sum();
        let start = hunk.iter().map(DiffOp::old_range).find(|range| !range.is_empty()).map_or(0, |range| range.start);
        let (old_start, new_start) = (start + usize::from(old_len > 0), (start + 1).saturating_add_signed(shift));
        let _ = writeln!(patch, "@@ -{old_start},{old_len} +{new_start},{new_len} @@");
        shift += new_len as isize - old_len as isize;
        for op in hunk {
            let (old, new) = (&old[op.old_range()], &new[op.new_range()]);
            let sides = if op.tag() == DiffTag::Equal { [(" ", old), (" ", &[])] } else { [("-", old), ("+", new)] };
            for (sign, line) in sides.into_iter().flat_map(|(sign, side)| side.iter().map(move |line| (sign, *line))) {
                patch.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
            }
        }
    }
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
