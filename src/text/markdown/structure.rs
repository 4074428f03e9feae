//! Everything in a Markdown file that has a place: blocks, links, definitions, code spans and comments.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, LinkType, Parser, Tag, TagEnd};

use super::anchors::{Anchor, Anchors};
use super::html::{self, Piece};
use super::links::{Definition, Link, Reference, written_after};
use super::outline::{Outline, OutlineReader};
use super::parser_input::{MOST_PARSED_BYTES, ParserInput};
use crate::text::sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Heading,
    Paragraph,
    /// One item of a top-level list, with all that is nested in it.
    Item,
    Code,
    Table,
    Quote,
    Html,
    Rule,
    Footnote,
}

/// A top-level block. Blank lines and reference definitions lie between blocks.
pub struct Block {
    pub kind: BlockKind,
    /// Whole lines.
    pub range: Range<usize>,
    /// For an item of a numbered list, the number that it is shown with, which may not be the one that is written.
    pub number: Option<u64>,
}

pub struct CodeSpan {
    /// With the backticks.
    pub range: Range<usize>,
    pub text: String,
}

/// Every list is in the order of the file.
#[derive(Default)]
pub struct Structure {
    /// Where the Markdown begins: after a BOM and front matter.
    pub body: usize,
    /// The file is longer than what is parsed, so something that is not listed may yet be in it.
    pub is_partial: bool,
    pub outline: Outline,
    pub anchors: Anchors,
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
    pub definitions: Vec<Definition>,
    pub references: Vec<Reference>,
    pub code_spans: Vec<CodeSpan>,
    /// `<!-- … -->` outside code.
    pub comments: Vec<Range<usize>>,
    /// By how many each tag changes the number of open elements, such as `<details>`, that can hold blocks.
    pub nesting: Vec<(usize, i8)>,
}

impl Structure {
    pub fn parse(text: &[u8]) -> Self {
        let source = ParserInput::new(text);
        let found = Self { body: source.body, is_partial: text.len() > MOST_PARSED_BYTES, ..Self::default() };
        let mut reader = Reader { source: &source, found, state: State::default() };
        let mut outline = OutlineReader::default();
        let parser = source.parser();
        reader.read_definitions(&parser);
        for (event, range) in source.events(parser) {
            outline.read(&source, &event, range.clone());
            reader.read_block(&event, range.clone());
            reader.read_inline(event, range);
        }
        reader.finish(outline.outline)
    }

    /// The first block, HTML aside, if it is a heading of the first rank.
    pub fn title(&self) -> Option<Range<usize>> {
        let first = self.blocks.iter().find(|block| block.kind != BlockKind::Html)?;
        (first.kind == BlockKind::Heading && self.outline.headings.first()?.level == 1).then(|| first.range.clone())
    }

    pub fn block_at(&self, offset: usize) -> Option<&Block> {
        let next = self.blocks.get(self.blocks.partition_point(|block| block.range.end <= offset));
        next.filter(|block| block.range.start <= offset)
    }

    pub fn is_in_footnote(&self, offset: usize) -> bool {
        self.block_at(offset).is_some_and(|block| block.kind == BlockKind::Footnote)
    }

    /// Whether no list item, quote or footnote holds it.
    pub fn is_top_level(&self, definition: &Definition) -> bool {
        let holder = self.block_at(definition.range.start);
        holder.is_none_or(|block| block.kind == BlockKind::Footnote && block.range.start == definition.range.start)
    }
}

struct Reader<'a> {
    source: &'a ParserInput,
    found: Structure,
    state: State<'a>,
}

#[derive(Default)]
struct State<'a> {
    depth: usize,
    /// The number of the next item in a top-level list.
    next_number: Option<u64>,
    /// Where the last event's own text ends: a link's destination comes after that.
    read_to: usize,
    /// The destination of each link or image that is open, if it is an inline one.
    open_links: Vec<Option<CowStr<'a>>>,
    anchors: Vec<Anchor>,
    definitions: Vec<(String, Range<usize>)>,
    references: Vec<(String, Range<usize>)>,
}

fn label(is_footnote: bool, text: &str) -> String {
    format!("{}{}", if is_footnote { "^" } else { "" }, text.to_lowercase().to_uppercase())
}

impl<'a> Reader<'a> {
    fn read_definitions(&mut self, parser: &Parser) {
        for (name, definition) in parser.reference_definitions().iter() {
            let range = self.source.in_file(definition.span.clone());
            self.add_link(range.clone(), range.start, "]:", &definition.dest);
            self.state.definitions.push((label(false, name), self.source.lines(range)));
        }
    }

    fn read_block(&mut self, event: &Event, range: Range<usize>) {
        let kind = match (event, self.state.depth) {
            (Event::Start(Tag::Heading { .. }), 0) => Some(BlockKind::Heading),
            (Event::Start(Tag::Paragraph), 0) => Some(BlockKind::Paragraph),
            (Event::Start(Tag::Item), 1) => Some(BlockKind::Item),
            (Event::Start(Tag::CodeBlock(_)), 0) => Some(BlockKind::Code),
            (Event::Start(Tag::Table(_)), 0) => Some(BlockKind::Table),
            (Event::Start(Tag::BlockQuote(_)), 0) => Some(BlockKind::Quote),
            (Event::Start(Tag::HtmlBlock), 0) => Some(BlockKind::Html),
            (Event::Start(Tag::FootnoteDefinition(_)), 0) => Some(BlockKind::Footnote),
            (Event::Rule, 0) => Some(BlockKind::Rule),
            _ => None,
        };
        if let (Event::Start(Tag::List(first_number)), 0) = (event, self.state.depth) {
            self.state.next_number = *first_number;
        }
        if let Some(kind) = kind {
            let number = if kind == BlockKind::Item { self.state.next_number } else { None };
            self.state.next_number = number.map(|number| number + 1);
            self.found.blocks.push(Block { kind, range: self.source.lines(range), number });
        }
        match event {
            Event::Start(_) => self.state.depth += 1,
            Event::End(_) => self.state.depth -= 1,
            _ => {}
        }
    }

    fn read_inline(&mut self, event: Event<'a>, range: Range<usize>) {
        let read_to = if matches!(event, Event::Start(_)) { range.start } else { range.end };
        let text_end = std::mem::replace(&mut self.state.read_to, read_to);
        match event {
            Event::Start(Tag::Link { link_type, dest_url, id, .. } | Tag::Image { link_type, dest_url, id, .. }) => {
                if matches!(link_type, LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut) {
                    self.state.references.push((label(false, &id), range));
                }
                self.state.open_links.push((link_type == LinkType::Inline).then_some(dest_url));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(destination) = self.state.open_links.pop().flatten() {
                    self.add_link(range, text_end, "](", &destination);
                }
            }
            Event::Start(Tag::FootnoteDefinition(name)) => {
                self.state.definitions.push((label(true, &name), self.source.lines(range)));
            }
            Event::FootnoteReference(name) => self.state.references.push((label(true, &name), range)),
            Event::Code(text) => self.found.code_spans.push(CodeSpan { range, text: text.into_string() }),
            Event::Start(Tag::HtmlBlock) => self.read_html(range, true),
            Event::InlineHtml(_) => self.read_html(range, false),
            _ => {}
        }
    }

    fn add_link(&mut self, range: Range<usize>, text_end: usize, opener: &str, destination: &str) {
        let written = written_after(&self.source.text, text_end.min(range.end)..range.end, opener);
        self.found.links.extend(written.map(|written| Link { range, destination: destination.to_owned(), written }));
    }

    fn read_html(&mut self, html: Range<usize>, is_block: bool) {
        let text = &self.source.text;
        let holds_blocks = |name: &str| {
            is_block && ["details", "div", "table", "section"].iter().any(|known| name.eq_ignore_ascii_case(known))
        };
        for (piece, range) in html::pieces(text, html) {
            match piece {
                Piece::Comment => self.found.comments.push(range),
                Piece::Open(tag) => {
                    for name in ["id", "name"].iter().filter_map(|key| tag.attribute(key)) {
                        self.state.anchors.push(Anchor { name: text[name].to_lowercase(), offset: range.start });
                    }
                    let single = ["href", "src", "poster"].iter().filter_map(|key| tag.attribute(key));
                    let listed = tag.attribute("srcset").into_iter().flat_map(|value| html::image_sources(text, value));
                    for written in single.chain(listed) {
                        let destination = html::unescape(&text[written.clone()]);
                        self.found.links.push(Link { range: range.clone(), destination, written });
                    }
                    if holds_blocks(tag.name) {
                        self.found.nesting.push((range.start, 1));
                    }
                }
                Piece::Close(name) if holds_blocks(name) => self.found.nesting.push((range.start, -1)),
                _ => {}
            }
        }
    }

    fn finish(self, outline: Outline) -> Structure {
        let (mut found, mut state) = (self.found, self.state);
        sort::by_key(&mut found.links, |link| link.written.start);
        sort::by_key(&mut state.definitions, |(_, range)| range.start);
        let mut first_definitions = HashMap::new();
        for (label, range) in state.definitions {
            found.definitions.push(Definition { range, label: label.clone() });
            first_definitions.entry(label).or_insert(found.definitions.len() - 1);
        }
        let defined = |(label, range)| Some(Reference { range, definition: *first_definitions.get(&label)? });
        found.references = state.references.into_iter().filter_map(defined).collect();
        Structure { anchors: Anchors::new(&outline.headings, state.anchors), outline, ..found }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_whole_lines_and_a_list_is_its_items() {
        let parts = ["Title\r\n===\r\n", "- a\r\n  - b\r\n\r\n  c\r\n", " - d\r\n", "***\r\n", "    # code\r\n", "> q"];
        let text = format!("\u{feff}---\r\nkey: value\r\n---\r\n{}", parts.join("\r\n"));
        let blocks = Structure::parse(text.as_bytes()).blocks;
        assert_eq!(blocks.iter().map(|block| &text[block.range.clone()]).collect::<Vec<_>>(), parts);
        assert_eq!([blocks[1].kind, blocks[4].kind], [BlockKind::Item, BlockKind::Code]);
    }

    #[test]
    fn each_destination_is_found_where_it_is_written() {
        let text = "[`](no)`](a(1).md \"t\") [![x](<b c.png>)](d\\).md#e) [](\n f) `[no](no)` <https://no>\n\
                    <img alt=\"src=no\" src='g&amp;h.png'>\n\n[l\\]:]:\n  i.md 'title'\n";
        let links = Structure::parse(text.as_bytes()).links;
        let found: Vec<_> = links.iter().map(|link| (&text[link.written.clone()], &*link.destination)).collect();
        let same = |destination| (destination, destination);
        let escaped = [("d\\).md#e", "d).md#e"), ("g&amp;h.png", "g&h.png")];
        assert_eq!(found, [same("a(1).md"), same("b c.png"), escaped[0], same("f"), escaped[1], same("i.md")]);
    }

    #[test]
    fn a_poster_and_each_image_of_a_set_are_links() {
        let text = "<video poster=a.png></video>\n<img srcset=\"b,1.png 1x,c.png, d.png 2x\">\n";
        let links = Structure::parse(text.as_bytes()).links;
        let found: Vec<_> = links.iter().map(|link| &text[link.written.clone()]).collect();
        assert_eq!(found, ["a.png", "b,1.png", "c.png", "d.png"]);
    }

    #[test]
    fn an_item_has_the_number_that_it_is_shown_with() {
        let blocks = Structure::parse(b"3. a\n1. b\n   1. c\n1. d\n\ntext\n\n- e\n").blocks;
        assert_eq!(
            blocks.iter().map(|block| block.number).collect::<Vec<_>>(),
            [Some(3), Some(4), Some(5), None, None]
        );
    }

    #[test]
    fn references_lead_to_their_definitions() {
        let text =
            "[a][Two  Words] [^n] [n] [undefined] `x.md`\n\n[^N]: Note\n    more\n\n[two words]: t.md\n[n]: n.md";
        let found = Structure::parse(text.as_bytes());
        let defined = |reference: &Reference| &text[found.definitions[reference.definition].range.clone()];
        let definitions: Vec<_> = found.references.iter().map(defined).collect();
        assert_eq!(definitions, ["[two words]: t.md\n", "[^N]: Note\n    more\n", "[n]: n.md"]);
        assert_eq!(&text[found.code_spans[0].range.clone()], "`x.md`");
    }
}
