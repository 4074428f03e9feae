//! The `@path` imports in a file's text.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::markup::Markup;
use crate::load::Import;
use crate::text::RepoPath;
use crate::text::encoding::is_js_space;

const TRAILING_PUNCTUATION: [char; 9] = ['.', ',', ';', ':', '!', '?', ')', ']', '}'];
const MOST_SPACED_BYTES: usize = 200;
const EXTENSIONS: &str = "md txt text json yaml yml toml xml csv html htm css scss sass less js jsx ts tsx mjs cjs \
    mts cts py pyi pyw rb erb rake go rs java kt kts scala c h cpp hpp cc cxx hxx cs swift sh bash zsh fish ps1 bat \
    cmd env ini cfg conf config properties sql graphql gql proto vue svelte astro ejs hbs pug jade php pl pm lua r \
    dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 for rst adoc asciidoc org tex lock log diff \
    patch gradle sbt cmake make makefile";

/// Every mention that Claude Code tries to import from a whole file, in the order in which it tries them.
pub fn imports(bytes: &[u8]) -> Vec<Import> {
    if bytes.find_byte(b'@').is_none() {
        return Vec::new();
    }
    let markup = Markup::new(bytes);
    let mut seen = HashSet::new();
    let found = searched_runs(&markup).into_iter().flat_map(|run| mentions(&markup.text, run));
    found.filter(|import| seen.insert(import.range.clone())).collect()
}

/// The stretches of text that are searched, each by itself.
fn searched_runs(markup: &Markup) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let (mut blocks, mut hidden, mut follows_text) = (Vec::new(), 0, false);
    // The text of a list item is searched as it is written, markup and all, before its parts are.
    let mut item_text = None;
    for (event, range) in markup.events() {
        match &event {
            Event::Start(tag) if !is_inline(tag.to_end()) => {
                blocks.push(tag.to_end());
                item_text = None;
            }
            Event::End(tag) if !is_inline(*tag) => {
                blocks.pop();
                item_text = None;
            }
            Event::Rule | Event::TaskListMarker(_) => item_text = None,
            _ if matches!(blocks[..], [.., TagEnd::Item] | [.., TagEnd::Item, TagEnd::Paragraph]) => {
                let whole = *item_text.get_or_insert_with(|| {
                    runs.push(range.clone());
                    runs.len() - 1
                });
                runs[whole].end = runs[whole].end.max(range.end);
            }
            _ => {}
        }
        let is_text = matches!(event, Event::Text(_)) && hidden == 0;
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image) => hidden -= 1,
            Event::Start(Tag::HtmlBlock) => runs.extend(markup.around_comments(range).unwrap_or_default()),
            _ if is_text => match runs.last_mut() {
                Some(run) if follows_text && run.end == range.start => run.end = range.end,
                _ => runs.push(range.start + usize::from(is_escaped(&markup.text, range.start))..range.end),
            },
            _ => {}
        }
        follows_text = is_text;
    }
    runs
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

fn is_escaped(text: &str, at: usize) -> bool {
    text[..at].ends_with('\\') && text[at..].starts_with(|first: char| first.is_ascii_punctuation())
}

fn mentions(text: &str, run: Range<usize>) -> Vec<Import> {
    let (mut found, mut from) = (Vec::new(), run.start);
    while let Some(at) = text[from..run.end].find('@').map(|offset| from + offset) {
        from = at + 1;
        if (at == run.start && !is_escaped(text, at)) || text[..at].ends_with(is_js_space) {
            let word = word(&text[from..run.end]);
            from += word.len();
            let Some(path) = path_in(word) else { continue };
            let with_spaces = with_spaces(&text[at + 1..run.end]).filter(|_| path == word).map(str::to_owned);
            found.push(Import { path: path.replace("\\ ", " "), range: at..at + 1 + path.len(), with_spaces });
        }
    }
    found
}

/// Up to whitespace or a backslash, except that `\ ` is a space.
fn word(text: &str) -> &str {
    let mut end = 0;
    loop {
        end += text[end..].find(|next| next == '\\' || is_js_space(next)).unwrap_or(text.len() - end);
        if !text[end..].starts_with("\\ ") {
            return &text[..end];
        }
        end += 2;
    }
}

/// The start of `text`, up to the first word that ends as a file's name does, unless that is the very first.
fn with_spaces(text: &str) -> Option<&str> {
    let line = text[..text.floor_char_boundary(MOST_SPACED_BYTES)].split(['\r', '\n', '\\', '@']).next()?;
    let ends = line.match_indices(' ').map(|(space, _)| space).chain([line.len()]);
    let mut paths = ends.map(|end| line[..end].trim_end_matches(TRAILING_PUNCTUATION));
    paths.find(|path| extension(path.as_bytes()).is_some_and(is_listed)).filter(|path| path.contains(' '))
}

fn path_in(word: &str) -> Option<&str> {
    let written = word.split('#').next()?;
    let path = written.trim_end_matches(TRAILING_PUNCTUATION);
    let begins_well = path.starts_with(|first: char| first.is_ascii_alphanumeric() || "._-/".contains(first));
    let is_prose = path.len() < written.len() && extension(path.as_bytes()).is_none();
    ((begins_well || path.starts_with("~/")) && path != "/" && !is_prose).then_some(path)
}

/// What follows the last dot of a file's name, unless the name begins there.
pub fn extension(path: &[u8]) -> Option<&[u8]> {
    let name = path.rsplit(|&byte| byte == b'/').next()?;
    name.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot > 0).map(|dot| &name[dot + 1..])
}

/// Whether Claude Code takes a file of this name for text.
pub fn is_readable(path: &RepoPath) -> bool {
    extension(path.bytes()).is_none_or(is_listed)
}

fn is_listed(extension: &[u8]) -> bool {
    EXTENSIONS.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str) -> Vec<String> {
        imports(text.as_bytes()).into_iter().map(|import| import.path).collect()
    }

    #[test]
    fn a_range_is_in_bytes_of_the_file_and_holds_the_mention_alone() {
        let file = b"\xef\xbb\xbf---\nk: @no.md\n---\r\n\xff\xfe see @a\\ b.md#part, @c.md).\r@d";
        let found = imports(file);
        let written: Vec<_> = found.iter().map(|import| &file[import.range.clone()]).collect();
        assert_eq!(written, [&b"@a\\ b.md"[..], b"@c.md", b"@d"]);
        assert_eq!(found[0].path, "a b.md");
    }

    #[test]
    fn a_mention_starts_a_run_of_text_or_follows_a_space() {
        assert_eq!(paths("a@1.md (@2.md) \\@3.md @@4.md `a`@5.md **a**@6.md @a_b_c.md"), ["5.md", "6.md", "a_b_c.md"]);
        assert_eq!(paths("@one @two. @.env, @é.md @~/h.md @/abs"), ["one", "~/h.md", "/abs"]);
    }

    #[test]
    fn code_and_html_hide_a_mention_except_in_a_list_item() {
        assert_eq!(paths("`a @0.md b`\n\n```\n@1.md\n```\n<div>\n@2.md\n</div>\n\n<!-- @3.md --> @4.md"), ["4.md"]);
        assert_eq!(paths("- `a @0.md b`\n- `@1.md`\n- **@2.md** @3.md"), ["0.md", "3.md", "2.md"]);
    }
}
