//! The words of a heading, which stay the same when its level changes.

use std::ops::Range;

/// Where the words are in `block`, the text of a Markdown heading: without the `#`s before them or the line below them.
/// `None` if they would not read the same after `#`s, as when they take two lines.
pub fn heading_words(block: &str) -> Option<Range<usize>> {
    let (text, blanks) = (block.trim_end(), [' ', '\t']);
    let (line, words) = match text.split_once(['\r', '\n']) {
        None => (text, text.trim_start_matches(blanks).trim_start_matches('#').trim_start_matches(blanks)),
        Some((_, below)) if below.trim_start().contains(['\r', '\n']) => return None,
        Some((line, _)) if line.trim_end().trim_end_matches('#').ends_with(blanks) => return None,
        Some((line, _)) => (line.trim_end(), line.trim_end().trim_start_matches(blanks)),
    };
    Some(line.len() - words.len()..line.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marks_or_the_underline_are_left_out() {
        let words = |block: &'static str| heading_words(block).map(|range| &block[range]);
        assert_eq!([" ##  C# \r\n", "C#\r\n---\r\n", "##\n"].map(words), [Some("C#"), Some("C#"), Some("")]);
        assert_eq!(["One\ntwo\n===\n", "Issue #\n===\n"].map(words), [None, None]);
    }
}
