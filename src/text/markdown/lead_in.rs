//! A lead-in is a paragraph that announces the block after it, as "Never run these:" does a list.
//! Text that moves away from its lead-in takes a copy.

use super::structure::{Block, BlockKind};

/// A paragraph of up to this size introduces a list, a table or code even without a colon.
const LONGEST_BARE_LEAD_IN_BYTES: usize = 200;

impl Block {
    /// `text` is that of the whole file.
    pub fn ends_in_colon(&self, text: &str) -> bool {
        text[self.range.clone()].trim_end_matches(|c: char| c.is_whitespace() || c == '*').ends_with([':', '：'])
    }

    /// Whether this is the lead-in of `next`, a later block with no text between the two.
    pub fn announces(&self, next: &Self, text: &str) -> bool {
        let has_colon = self.ends_in_colon(text);
        match next.kind {
            _ if self.kind != BlockKind::Paragraph => false,
            BlockKind::Item | BlockKind::Code | BlockKind::Table => {
                has_colon || self.range.len() <= LONGEST_BARE_LEAD_IN_BYTES
            }
            BlockKind::Quote | BlockKind::Html => has_colon,
            BlockKind::Paragraph => has_colon && !next.ends_in_colon(text),
            BlockKind::Heading | BlockKind::Rule | BlockKind::Footnote => false,
        }
    }
}
