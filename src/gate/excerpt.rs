//! A line or two of a file, to show where a finding is.

use bstr::ByteSlice;

use crate::text::Place;
use crate::text::encoding::without_bom;

/// How much of a long line is shown on each side of a mark.
const EXCERPT_CHARS: usize = 48;

/// The beginning of a stretch of text.
#[derive(Clone)]
pub struct CutText {
    pub place: Place,
    /// Its first line, which ends where the stretch does.
    pub excerpt: Excerpt,
    /// The next lines that are not blank, by number.
    pub further: Vec<(usize, String)>,
}

/// The line of a finding, split at the place to point at.
#[derive(Clone)]
pub struct Excerpt {
    pub before: String,
    pub after: String,
    pub label: String,
    /// Of the mark, in characters from 1.
    pub column: usize,
}

impl Excerpt {
    pub fn at(text: &[u8], offset: usize, label: String) -> Self {
        let start = text[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = text[offset..].find_byte(b'\n').map_or(text.len(), |newline| offset + newline);
        // A cut inside a character points at that character.
        let mark = (start.max(offset.saturating_sub(3))..offset)
            .find(|&first| matches!(bstr::decode_utf8(&text[first..end]), (Some(_), width) if first + width > offset))
            .unwrap_or(offset);

        let column = without_bom(&text[start..mark]).to_str_lossy().chars().count() + 1;
        let reach = EXCERPT_CHARS * 4 + 4;
        let before = text[start.max(mark.saturating_sub(reach))..mark].to_str_lossy();
        let before = without_bom(&*before);
        let before = match before.char_indices().nth_back(EXCERPT_CHARS) {
            Some((index, hidden)) => format!("...{}", &before[index + hidden.len_utf8()..]),
            None => before.to_owned(),
        };
        let after = text[mark..end.min(mark + reach)].to_str_lossy();
        let after = crate::text::words::clip(without_bom(&*after).trim_end_matches('\r'), EXCERPT_CHARS);
        Self { before: before.trim_end_matches('\r').to_owned(), after, label, column }
    }
}
