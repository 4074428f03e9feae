//! A file's bytes as the text that Cursor sends.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::repo::snapshot::{Document, Unknown, Why};
use crate::text::encoding::{wide_encoding, without_bom};

pub const MAX_BYTES: usize = 102_400;
/// Cursor judges a file's kind and line ends by its beginning.
const EXAMINED_BYTES: usize = 8192;

pub struct Text {
    pub decoded: String,
    /// The bytes that decoding took out before the cut: a BOM, and the CR of each CRLF.
    removed_bytes: usize,
}

impl Text {
    /// `None` if Cursor takes the file for binary. Cursor guesses other encodings than UTF-8, and we do not.
    pub fn read(document: &Document) -> Result<Option<Self>, Unknown> {
        let bytes = document.text()?;
        let not_utf8 = || Why::NotUtf8(document.id).at(&document.path);
        let text = without_bom(str::from_utf8(&bytes).map_err(|_| not_utf8())?);
        let head = &bytes[..bytes.len().min(EXAMINED_BYTES)];
        if is_binary(head) {
            return if wide_encoding(&bytes).is_some() { Err(not_utf8()) } else { Ok(None) };
        }
        let (bom_bytes, crlfs) = (bytes.len() - text.len(), head.find_iter("\r\n").count());
        // CRLF stays unless it ends one line in twenty.
        if crlfs == 0 || crlfs * 20 < head.find_iter("\n").count() {
            return Ok(Some(Self { decoded: text.to_owned(), removed_bytes: bom_bytes }));
        }
        let line_ends = text.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier);
        let removed_bytes = bom_bytes + line_ends.take_while(|&at| at < MAX_BYTES).count();
        Ok(Some(Self { decoded: text.replace("\r\n", "\n"), removed_bytes }))
    }

    /// The limit in the file's own bytes, which include what decoding removes.
    pub fn max_file_bytes(&self) -> u64 {
        (self.kept_bytes() + self.removed_bytes) as u64
    }

    /// What is sent of a file of this `name`, which the limit applies to.
    pub fn cut(&self, name: &[u8]) -> Cow<'_, str> {
        if self.decoded.len() <= MAX_BYTES {
            return Cow::Borrowed(&self.decoded);
        }
        let (kept, name) = (&self.decoded[..self.kept_bytes()], name.as_bstr());
        let (size, most) = ((self.decoded.len() + 512) / 1024, MAX_BYTES / 1024);
        format!("{kept}\n\n[truncated: {name} is {size} KB; only the first {most} KB is included]").into()
    }

    fn kept_bytes(&self) -> usize {
        if self.decoded.len() > MAX_BYTES { self.decoded.floor_char_boundary(MAX_BYTES) } else { MAX_BYTES }
    }
}

/// A third is the smallest share of control bytes that Cursor was seen to refuse.
fn is_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|&&byte| byte < b' ' && !byte.is_ascii_whitespace()).count();
    controls > 0 && (head.contains(&0) || controls * 3 >= head.len())
}
