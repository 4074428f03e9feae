//! Checks that a resolution drops no line. It counts plain lines, and uses no other code of this crate, so that it
//! cannot share a mistake with what it checks.

use std::collections::HashMap;

/// All that `fix` says in a pointer, beyond the file's path and words from that file.
const POINTER_WORDS: &str = "this section and the next ones is are in part more of read all follow it before work on \
    topic or covers also holds rules that always apply any change";

pub struct Evidence<'a> {
    pub base: &'a str,
    pub editor: &'a str,
    /// The conflicted file comes first.
    pub files: Vec<Exhibit<'a>>,
}

pub struct Exhibit<'a> {
    pub path: String,
    /// As the mover has it.
    pub before: &'a str,
    /// `None` if it is deleted.
    pub after: Option<&'a str>,
}

/// How often one line occurs.
#[derive(Default)]
struct Tally {
    base: usize,
    editor: usize,
    before: usize,
    after: usize,
    in_deleted_files: usize,
    /// In a pointer to a deleted file, or as that file's frame.
    by_fix: usize,
}

impl<'a> Evidence<'a> {
    /// The first line that one side added, or that both kept, and that the result has too few times.
    pub fn first_dropped_line(&self) -> Option<&'a str> {
        let mut tallies: HashMap<String, Tally> = HashMap::new();
        let mut count = |text: &str, field: fn(&mut Tally) -> &mut usize| {
            lines(text).for_each(|line| *field(tallies.entry(gist(line)).or_default()) += 1);
        };
        count(self.base, |tally| &mut tally.base);
        count(self.editor, |tally| &mut tally.editor);
        for file in &self.files {
            count(file.before, |tally| &mut tally.before);
            match file.after {
                Some(after) => count(after, |tally| &mut tally.after),
                None => {
                    count(file.before, |tally| &mut tally.in_deleted_files);
                    self.said_by_fix(file).iter().for_each(|text| count(text, |tally| &mut tally.by_fix));
                }
            }
        }
        let mut all = [self.editor].into_iter().chain(self.files.iter().map(|file| file.before)).flat_map(lines);
        all.find(|line| tallies[&gist(line)].is_short(may_be_copied(line)))
    }

    /// The paragraphs that name `deleted` and say nothing of their own, and its own lines that only name their source.
    fn said_by_fix(&self, deleted: &Exhibit<'_>) -> Vec<String> {
        let has_only = |text: &str, known: &str| {
            text.lines().all(|line| {
                let line = gist(line).to_lowercase();
                line.split(|c: char| !c.is_alphanumeric()).all(|word| known.contains(word))
            })
        };
        let known = format!("{POINTER_WORDS}{}{}", deleted.path, deleted.before).to_lowercase();
        let known: String = known.chars().filter(|c| c.is_alphanumeric()).collect();
        let name = deleted.path.rsplit('/').next().unwrap_or_default();

        let mut said = Vec::new();
        for file in &self.files {
            let lines: Vec<_> = file.before.lines().collect();
            let paragraphs = lines.split(|line| line.trim().is_empty() || line.starts_with('#'));
            let paragraphs = paragraphs.map(|lines| lines.join("\n"));
            said.extend(paragraphs.filter(|text| text.contains(name) && has_only(text, &known)));
        }
        let title = self.base.lines().find(|line| line.starts_with("# ")).unwrap_or_default();
        let source = format!("{} {title}", self.files[0].path).to_lowercase();
        said.extend(deleted.before.lines().filter(|line| has_only(line, &source)).map(str::to_owned));
        said
    }
}

impl Tally {
    fn is_short(&self, may_be_copied: bool) -> bool {
        let Self { base, editor, before, after, in_deleted_files, by_fix } = *self;
        // Both sides may have added the same line, and a copy goes with its original or with its file.
        let with_both_changes = (before + editor).saturating_sub(base);
        let expected = if base == 0 {
            editor.max(before.saturating_sub(by_fix))
        } else if editor >= base && before > base && in_deleted_files == 0 {
            editor.max(before)
        } else if may_be_copied {
            editor.min(with_both_changes)
        } else {
            with_both_changes
        };
        after < expected
    }
}

/// The lines with text. A heading's underline is none, since a move may replace it.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim_start_matches('\u{feff}');
    let is_underline = |line: &str| line.trim().bytes().all(|byte| byte == b'=' || byte == b'-');
    let with_previous = text.lines().zip([""].into_iter().chain(text.lines()));
    with_previous
        .filter(move |(line, previous)| !line.trim().is_empty() && (previous.trim().is_empty() || !is_underline(line)))
        .map(|(line, _)| line)
}

/// A line without what a move may change: a heading's marks, an item's number and where its links lead.
fn gist(line: &str) -> String {
    let line = line.trim().trim_start_matches('#').trim_start();
    let mut gist = line.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned();
    for (opener, closer) in [("](", ')'), ("]: ", ' '), ("=\"", '"'), ("='", '\'')] {
        let mut pieces = gist.split(opener);
        let first = pieces.next().unwrap_or_default();
        let rests = pieces.map(|piece| piece.find(closer).map_or("", |end| &piece[end..]));
        gist = [first].into_iter().chain(rests).collect::<Vec<_>>().join(opener);
    }
    gist
}

/// A move copies headings, lead-ins, the heads of tables and definitions, but never a list's plain item.
fn may_be_copied(line: &str) -> bool {
    !["- ", "* ", "+ "].iter().any(|bullet| line.starts_with(bullet))
}

#[cfg(test)]
mod tests {
    use super::*;

    const POINTER: &str = "This section is in [`d.md`](d.md). It covers: Bees.";

    /// The mover has split the base over two files, and added `own` after its pointer.
    fn dropped(editor: &str, own: &str, [kept, moved]: [Option<&str>; 2]) -> Option<String> {
        let before = format!("a\n\n{POINTER}{own}\n\nm\n");
        let files = vec![
            Exhibit { path: "F.md".into(), before: &before, after: kept },
            Exhibit { path: "d.md".into(), before: "# Bees\n", after: moved },
        ];
        Evidence { base: "a\n\nBees\n---\n", editor, files }.first_dropped_line().map(str::to_owned)
    }

    #[test]
    fn a_line_of_either_side_is_missed() {
        let dropped = |kept, moved| dropped("a\n\nBees\n---\n\n[c](c)\n\nBees\n", "", [Some(kept), Some(moved)]);
        let (kept, moved) = (&*format!("a\n\n{POINTER}\n\nm\n"), "# Bees\n\n[c](../c)\n\nBees\n");
        assert_eq!(dropped(kept, moved), None);
        assert_eq!(dropped(kept, "# Bees\n\nBees\n").unwrap(), "[c](c)");
        assert_eq!(dropped(kept, "# Bees\n\n[c](../c)\n").unwrap(), "Bees");
        assert_eq!(dropped(&kept[..kept.len() - 2], moved).unwrap(), "m");
        assert_eq!(dropped("a\n\nm\n", moved).unwrap(), POINTER);
        assert_eq!(dropped(&kept[1..], moved).unwrap(), "a");
    }

    #[test]
    fn a_pointer_may_go_with_its_file_but_no_rule_may_go_with_the_pointer() {
        assert_eq!(dropped("a\n", "", [Some("a\n\nm\n"), None]), None);
        for own in [" Never push.", "\nNever push.", "\n\n- Keep d.md sorted."] {
            assert!(dropped("a\n", own, [Some("a\n\nm\n"), None]).is_some(), "{own}");
        }
    }
}
