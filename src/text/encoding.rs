//! Byte order marks, and the names of encodings that we do not read.

use std::ops::{Index, RangeFrom};

use bstr::ByteSlice;
use gix::filter::plumbing::encoding::{Detection, Encoding, detect};

pub const BOM: &str = "\u{feff}";
/// gix tries every encoding on all that it is given, so it gets only this much.
const MOST_EXAMINED_BYTES: usize = 1024;

/// A `str` or bytes, without the UTF-8 byte order mark that it may begin with.
pub fn without_bom<T: ?Sized + AsRef<[u8]> + Index<RangeFrom<usize>, Output = T>>(text: &T) -> &T {
    if text.as_ref().starts_with(BOM.as_bytes()) { &text[BOM.len()..] } else { text }
}

/// Whitespace as JavaScript defines it: a byte order mark counts, and U+0085 does not.
pub fn is_js_space(character: char) -> bool {
    BOM.contains(character) || (character.is_whitespace() && character != '\u{85}')
}

/// `UTF-16` or `UTF-32`, for a message about a file that is not UTF-8 text.
pub fn wide_encoding(text: &[u8]) -> Option<&'static str> {
    // ASCII in either encoding is also valid UTF-8, but full of NULs.
    if text.is_utf8() && !text.contains(&0) {
        return None;
    }
    let found = detect(&text[..text.len().min(MOST_EXAMINED_BYTES)]);
    let (Detection::Detected { encoding, .. } | Detection::InvalidBom { encoding, .. }) = found else { return None };
    match encoding {
        Encoding::Utf16Le | Encoding::Utf16Be => Some("UTF-16"),
        Encoding::Utf32Le | Encoding::Utf32Be => Some("UTF-32"),
        _ => None,
    }
}
