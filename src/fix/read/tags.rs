//! Pairs of tags around blocks, such as `<details>`, `<rules>` or `:::danger`. No pair is ever split.

use std::collections::HashMap;
use std::ops::Range;

use crate::gate::generators;
use crate::text::markdown::{BlockKind, Structure};
use crate::text::sort;

const HTML_NAMES: &str = "a address article aside b blockquote body caption center code dd details dialog div dl dt em \
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header html i iframe kbd li main nav ol p picture \
    pre script section small span strong style sub summary sup svg table tbody td tfoot th thead tr ul video";
const CONTAINER: &str = ":::";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    /// Standard HTML, which moves as one block.
    Html,
    /// Any other name. It stays with all that it holds, since generators find their text by such tags.
    Custom,
    /// It encloses the whole file, and gives whole sections.
    WholeFile,
}

pub struct TagPair {
    pub kind: TagKind,
    /// The line of each tag.
    pub open: Range<usize>,
    pub close: Range<usize>,
}

impl TagPair {
    pub fn range(&self) -> Range<usize> {
        self.open.start..self.close.end
    }
}

/// In the order of their opening tags. One may lie within another.
pub fn pairs(text: &str, structure: &Structure) -> Vec<TagPair> {
    let (mut pairs, mut open) = (Vec::new(), HashMap::<&str, Vec<Range<usize>>>::new());
    let mut end = structure.body;
    for line in text[structure.body..].split_inclusive(['\n', '\r']) {
        let range = end..end + line.len();
        end = range.end;
        let Some((name, closes)) = lone_tag(line.trim()) else { continue };
        if structure.outline.is_verbatim(range.start + line.trim_end().len() - 1) {
            continue;
        }
        if !closes {
            open.entry(name).or_default().push(range);
        } else if let Some(open) = open.get_mut(name).and_then(Vec::pop) {
            let is_html = HTML_NAMES.split(' ').any(|known| known == name || known.to_uppercase() == name);
            let kind = match is_html {
                _ if is_whole_file(structure, open.start..range.end) && generators::with_tag(name).is_none() => {
                    TagKind::WholeFile
                }
                true => TagKind::Html,
                false => TagKind::Custom,
            };
            pairs.push(TagPair { kind, open, close: range });
        }
    }
    // An element such as `<details>` often shares its line with other tags.
    let mut starts = Vec::new();
    let whole_file = pairs.iter().find(|pair| pair.kind == TagKind::WholeFile).map(|pair| pair.open.clone());
    for &(offset, change) in &structure.nesting {
        if change > 0 {
            starts.push(offset);
        } else if let Some(start) = starts.pop()
            && whole_file.as_ref().is_none_or(|open| !open.contains(&start))
        {
            pairs.push(TagPair { kind: TagKind::Html, open: start..start + 1, close: offset..offset + 1 });
        }
    }
    sort::by_key(&mut pairs, |pair| pair.open.start);
    pairs
}

/// The name of the tag that is all of `line`, and whether it closes.
fn lone_tag(line: &str) -> Option<(&str, bool)> {
    if line.starts_with(CONTAINER) {
        return Some((CONTAINER, line.bytes().all(|byte| byte == b':')));
    }
    let inner = line.strip_prefix('<')?.strip_suffix('>')?;
    let name = inner.trim_start_matches('/').split_whitespace().next()?;
    let is_name =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c));
    if is_name && !inner.ends_with('/') && !inner.contains('<') { Some((name, inner.starts_with('/'))) } else { None }
}

/// Whether `range` has headings, and nothing is outside it but a title and comments.
fn is_whole_file(structure: &Structure, range: Range<usize>) -> bool {
    let is_comment = |block: &Range<usize>| structure.comments.iter().any(|comment| comment.start == block.start);
    let mut outside = structure.blocks.iter().enumerate();
    let is_enclosed = outside.all(|(index, block)| {
        let is_inside = block.range.end > range.start && block.range.start < range.end;
        is_inside || (index == 0 && block.kind == BlockKind::Heading) || is_comment(&block.range)
    });
    is_enclosed && structure.outline.from(range.start).first().is_some_and(|heading| heading.offset < range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(text: &str) -> Vec<TagKind> {
        pairs(text, &Structure::parse(text.as_bytes())).iter().map(|pair| pair.kind).collect()
    }

    #[test]
    fn tags_on_lines_of_their_own_pair_by_name() {
        let text =
            "Text.\n\n<bad_examples kind=\"x\">\n\n:::danger\nNo.\n:::\n\n- item\n</bad_examples>\n\n<p>\n\n</p>\n";
        assert_eq!(kinds(text), [TagKind::Custom, TagKind::Custom, TagKind::Html]);
        assert_eq!(kinds("```\n<a>\n</a>\n```\n\n<br/>\n\n<lonely>\n\n<https://x.y>\n"), []);
    }

    #[test]
    fn a_pair_may_enclose_the_whole_file_unless_it_is_a_generators() {
        let text = "# Title\n\n<rules>\n\n## One\n\nText.\n\n</rules>\n";
        assert_eq!(kinds(text), [TagKind::WholeFile]);
        assert_eq!(kinds(&text.replace("rules", "laravel-boost-guidelines")), [TagKind::Custom]);
        assert_eq!(kinds(&format!("{text}\nMore.\n")), [TagKind::Custom]);
    }
}
