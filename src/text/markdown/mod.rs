//! The headings and code blocks of a Markdown file, by byte offset.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The parser's memory is many times its input, so it sees only this much of a file.
pub const MOST_PARSED_BYTES: usize = 2 << 20;

pub struct Heading {
    pub offset: usize,
    pub title: String,
}

#[derive(Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    /// Code blocks and table heads, in order: places where a line repeats for good reason.
    verbatim: Vec<Range<usize>>,
}

impl Outline {
    pub fn parse(text: &[u8]) -> Self {
        let text = decode_in_place(&text[..text.len().min(MOST_PARSED_BYTES)]);
        let body = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let shift = text.len() - body.len();
        // The parser's own option would take any later pair of `---` rules for front matter too.
        let front = front_matter(body).map_or(0, |range| range.end);

        let mut outline = Self::default();
        let mut open: Option<Heading> = None;
        for (event, range) in Parser::new_ext(&body[front..], Options::ENABLE_TABLES).into_offset_iter() {
            let range = range.start + shift + front..range.end + shift + front;
            match (event, &mut open) {
                (Event::Start(Tag::Heading { .. }), _) => {
                    open = Some(Heading { offset: range.start, title: String::new() });
                }
                (Event::End(TagEnd::Heading(_)), _) => outline.headings.extend(open.take()),
                (Event::Text(part) | Event::Code(part) | Event::InlineHtml(part), Some(heading)) => {
                    heading.title.push_str(&part);
                }
                (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.title.push(' '),
                (Event::Start(Tag::CodeBlock(_) | Tag::TableHead), _) => outline.verbatim.push(range),
                _ => {}
            }
        }
        outline
    }

    /// The headings that begin at or after `offset`.
    pub fn from(&self, offset: usize) -> &[Heading] {
        &self.headings[self.headings.partition_point(|heading| heading.offset < offset)..]
    }

    pub fn is_verbatim(&self, offset: usize) -> bool {
        let next = self.verbatim.partition_point(|range| range.end <= offset);
        self.verbatim.get(next).is_some_and(|range| range.contains(&offset))
    }

    /// Each heading with the bytes from it to the next heading of any level.
    pub fn sections(&self, file_bytes: usize) -> impl Iterator<Item = (&Heading, usize)> {
        let ends = self.headings.iter().skip(1).map(|next| next.offset).chain([file_bytes]);
        self.headings.iter().zip(ends).map(|(heading, end)| (heading, end - heading.offset))
    }
}

/// The text between a first line of `---` and the next such line.
pub fn front_matter(text: &str) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some(start..end);
        }
        end += line.len();
    }
    None
}

/// Replaces each invalid byte with one `?`, so that offsets stay those of the file.
fn decode_in_place(text: &[u8]) -> String {
    let mut decoded = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        decoded.push_str(chunk.valid());
        decoded.extend(chunk.invalid().iter().map(|_| '?'));
    }
    // A lone CR ends a line in Markdown, but the parser misses it after a code fence.
    decoded.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headings(text: &[u8]) -> Vec<(usize, String)> {
        Outline::parse(text).headings.into_iter().map(|heading| (heading.offset, heading.title)).collect()
    }

    #[test]
    fn comments_in_code_and_front_matter_are_no_headings() {
        let text = b"---\nkey: value\n---\n```sh\n# comment\n```\nSetext `x`\n===\n";
        assert_eq!(headings(text), [(39, "Setext x".to_owned())]);
    }

    #[test]
    fn every_kind_of_line_end_gives_the_same_titles() {
        for end in ["\n", "\r\n", "\r"] {
            let text = "text\n\n```\n# comment\n```\n\nTitle\n---".replace('\n', end);
            assert_eq!(headings(text.as_bytes()), [(text.find("Title").unwrap(), "Title".to_owned())], "{end:?}");
        }
    }

    #[test]
    fn offsets_count_a_bom_and_invalid_bytes() {
        let text = b"\xef\xbb\xbf# A\r\n\xff\xff\r\n## B";
        assert_eq!(headings(text), [(3, "A".to_owned()), (12, "B".to_owned())]);
    }
}
