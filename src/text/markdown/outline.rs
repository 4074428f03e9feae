//! The headings and code blocks of a Markdown file: all that the hook needs of it.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::html::{self, Piece};
use super::parser_input::ParserInput;

/// A Markdown heading, or an `<h1>` to `<h6>` in a block of HTML.
pub struct Heading {
    pub offset: usize,
    /// 1 to 6.
    pub level: u8,
    /// Plain text on one line, without tags, comments and images.
    pub title: String,
    /// The title with its own white space, which an anchor keeps.
    pub(super) shown: String,
}

#[derive(Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    /// Code blocks and table heads, in order: places where a line repeats for good reason.
    verbatim: Vec<Range<usize>>,
}

impl Outline {
    pub fn parse(text: &[u8]) -> Self {
        let source = ParserInput::new(text);
        let mut reader = OutlineReader::default();
        source.events(source.parser()).for_each(|(event, range)| reader.read(&source, &event, range));
        reader.outline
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

    /// Each heading with its text and subsections: up to the next heading of the same or a higher rank.
    pub fn whole_sections(&self, file_bytes: usize) -> impl Iterator<Item = (&Heading, Range<usize>)> {
        self.headings.iter().enumerate().map(move |(index, heading)| {
            let next = self.headings[index + 1..].iter().find(|next| next.level <= heading.level);
            (heading, heading.offset..next.map_or(file_bytes, |next| next.offset))
        })
    }
}

#[derive(Default)]
pub(super) struct OutlineReader {
    pub outline: Outline,
    open: Option<Heading>,
    open_images: usize,
}

impl OutlineReader {
    pub fn read(&mut self, source: &ParserInput, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => self.begin(range.start, *level as u8),
            Event::End(TagEnd::Heading(_)) => self.end(),
            Event::Start(Tag::Image { .. }) => self.open_images += 1,
            Event::End(TagEnd::Image) => self.open_images -= 1,
            Event::Text(part) | Event::Code(part) if self.open_images == 0 => self.push(part),
            Event::SoftBreak | Event::HardBreak => self.push("\n"),
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead) => self.outline.verbatim.push(range),
            Event::Start(Tag::HtmlBlock) => self.read_html(source, range),
            _ => {}
        }
    }

    fn read_html(&mut self, source: &ParserInput, block: Range<usize>) {
        for (piece, range) in html::pieces(&source.text, block) {
            match piece {
                Piece::Open(tag) => html::heading_level(tag.name).map_or((), |level| self.begin(range.start, level)),
                Piece::Close(name) if html::heading_level(name).is_some() => self.end(),
                Piece::Text(text) if self.open.is_some() => self.push(&html::unescape(text)),
                _ => {}
            }
        }
        self.end();
    }

    fn begin(&mut self, offset: usize, level: u8) {
        self.end();
        self.open = Some(Heading { offset, level, title: String::new(), shown: String::new() });
    }

    fn push(&mut self, part: &str) {
        if let Some(heading) = &mut self.open {
            heading.shown.push_str(part);
        }
    }

    fn end(&mut self) {
        if let Some(mut heading) = self.open.take() {
            heading.title = heading.shown.split_whitespace().collect::<Vec<_>>().join(" ");
            self.outline.headings.push(heading);
        }
    }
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

    #[test]
    fn titles_drop_markup_and_html_headings_count() {
        let text = "<div><H1 title='a>b'>Q &amp; <b>A</b></H1></div>\n\n<!-- <h2>no</h2> -->\n\n\
                    ## ![logo](l.png) <a id=\"x\"></a>Never <!-- why --> `<T>`\n";
        assert_eq!(headings(text.as_bytes()), [(5, "Q & A".to_owned()), (72, "Never <T>".to_owned())]);
    }

    #[test]
    fn a_whole_section_holds_its_subsections() {
        let text = "# A\n## B\n### C\n## D\n";
        let outline = Outline::parse(text.as_bytes());
        let sections: Vec<_> = outline.whole_sections(text.len()).map(|(_, range)| &text[range]).collect();
        assert_eq!(sections, [text, "## B\n### C\n", "### C\n", "## D\n"]);
    }
}
