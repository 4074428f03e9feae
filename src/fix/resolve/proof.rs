//! Checks that a resolution drops no line. It reads the result afresh, and knows nothing of where edits were put.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::version::Version;
use crate::fix::links;
use crate::text::RepoPath;

/// The files that a resolution touches. Those that it deletes are not in `after`.
pub struct Evidence<'a> {
    pub base: &'a Version,
    pub editor: &'a Version,
    pub before: Vec<&'a Version>,
    pub after: Vec<&'a Version>,
}

impl<'a> Evidence<'a> {
    /// The first line that one side added, or that both kept, and that the result has too few times.
    pub fn first_dropped_line(&self) -> Option<&'a str> {
        let [base, editor, before, after] = [&[self.base][..], &[self.editor], &self.before, &self.after].map(count);
        let deleted: Vec<_> =
            self.before.iter().copied().filter(|file| self.after.iter().all(|kept| kept.path != file.path)).collect();
        let in_deleted = count(&deleted);
        let copyable = self.base.lines.iter().filter(|line| line.is_copyable).map(|line| line.key.as_str());
        let copyable: foldhash::HashSet<_> = copyable.collect();

        let mut dead_pointers = Vec::new();
        for version in &self.before {
            let naming =
                version.inner().filter(|&line| deleted.iter().any(|file| names(&version.lines[line].text, &file.path)));
            let lines: BTreeSet<_> = naming.flat_map(|line| version.block_of(line)).collect();
            dead_pointers.extend(lines.into_iter().map(|line| version.lines[line].key.as_str()));
        }

        let is_dropped = |version: &Version, line: usize| {
            let key = version.lines[line].key.as_str();
            let [base, editor, before, after, in_deleted] =
                [&base, &editor, &before, &after, &in_deleted].map(|counts| counts.get(key).copied().unwrap_or(0));
            // Both sides may have added the same line, and a copy goes with its original or with its file.
            let with_both_changes = (before + editor).saturating_sub(base);
            let expected = if base == 0 || (editor >= base && before > base && in_deleted == 0) {
                editor.max(before)
            } else if copyable.contains(key) {
                editor.min(with_both_changes)
            } else {
                with_both_changes
            };
            let may_go = if base == 0 { dead_pointers.iter().filter(|&&pointer| pointer == key).count() } else { 0 };
            after + may_go < expected
        };
        [self.editor].into_iter().chain(self.before.iter().copied()).find_map(|version| {
            Some(version.lines[version.inner().find(|&line| is_dropped(version, line))?].text.as_str())
        })
    }
}

fn names(text: &str, file: &RepoPath) -> bool {
    text.contains(&RepoPath::new(file.name()).to_string()) || text.contains(&links::relative(&file.dir(), file))
}

fn count<'a>(versions: &[&'a Version]) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::default();
    for line in versions.iter().flat_map(|version| &version.lines[version.inner()]) {
        *counts.entry(line.key.as_str()).or_default() += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The base has `a` and `b`, which the mover has split over two files. The editor adds `c` and another `b`.
    fn dropped(after: &[(&str, &str)]) -> Option<String> {
        let version = |&(path, text): &(&str, &str)| Version::new(RepoPath::new(path), text.to_owned());
        let [base, editor] = [("F.md", "a\n\nb\n"), ("F.md", "a\n\nb\n\nc\n\nb\n")].each_ref().map(version);
        let before = [("F.md", "a\n\nSee d.md.\n\nm\n"), ("d.md", "b\n")].each_ref().map(version);
        let after: Vec<_> = after.iter().map(version).collect();
        let evidence =
            Evidence { base: &base, editor: &editor, before: before.iter().collect(), after: after.iter().collect() };
        evidence.first_dropped_line().map(str::to_owned)
    }

    #[test]
    fn a_line_of_either_side_is_missed() {
        let (kept, moved) = ("a\n\nSee d.md.\n\nm\n", "b\n\nc\n\nb\n");
        assert_eq!(dropped(&[("F.md", kept), ("d.md", moved)]), None);
        assert_eq!(dropped(&[("F.md", kept), ("d.md", "b\n\nb\n")]).unwrap(), "c");
        assert_eq!(dropped(&[("F.md", kept), ("d.md", "b\n\nc\n")]).unwrap(), "b");
        assert_eq!(dropped(&[("F.md", "a\n\nSee d.md.\n"), ("d.md", moved)]).unwrap(), "m");
        assert_eq!(dropped(&[("F.md", "a\n\nm\n"), ("d.md", moved)]).unwrap(), "See d.md.");
        assert_eq!(dropped(&[("F.md", "See d.md.\n\nm\n"), ("d.md", moved)]).unwrap(), "a");
    }

    #[test]
    fn a_pointer_may_go_with_its_file() {
        assert_eq!(dropped(&[("F.md", "a\n\nb\n\nc\n\nb\n\nm\n")]), None);
    }
}
