//! Files for other agents that repeat the `AGENTS.md` beside them.

use bstr::ByteSlice;

use crate::text::encoding::without_bom;
use crate::text::lines;
use crate::text::markdown::Structure;

pub const ORIGINAL: &str = "AGENTS.md";
pub const NAMES: &[&str] = &["CLAUDE.md", "GEMINI.md"];

/// Whether two files have the same text, apart from their titles, blank lines and line ends.
pub fn is_copy(text: &[u8], other: &[u8]) -> bool {
    let [text, other] = [text, other].map(body);
    !text.is_empty() && text.iter().map(|(_, line)| line).eq(other.iter().map(|(_, line)| line))
}

/// The lines with text below the title, each with its number.
pub fn body(text: &[u8]) -> Vec<(usize, &[u8])> {
    let title = Structure::parse(text).title();
    let title = title.map_or(0..0, |title| lines::line_at(text, title.start)..lines::line_at(text, title.end - 1) + 1);
    // A copy that was made by putting a title above the original has the original's BOM on a later line.
    let numbered = (1..).zip(text.lines().map(|line| without_bom(line).trim_ascii_end()));
    numbered.filter(|(number, line)| !line.is_empty() && !title.contains(number)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_below_the_title_is_not_part_of_its_line() {
        assert_eq!(body("# Copy\n\n\u{feff}A rule.\n".as_bytes()), [(3, &b"A rule."[..])]);
    }
}
