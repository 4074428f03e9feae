//! A Markdown file as `fix` reads it: the stored text, its structure, and what must stay as it is.

use std::ops::Range;

use bstr::ByteSlice;

use super::managed;
use super::size::Size;
use crate::repo::snapshot::{File, MAX_DOCUMENT_BYTES, Snapshot, Unknown};
use crate::text::RepoPath;
use crate::text::markdown::{self, MOST_PARSED_BYTES, Structure};
use crate::text::{encoding, lines, words};

pub struct Page {
    /// The real file.
    pub path: RepoPath,
    /// As git stores it.
    pub text: String,
    pub structure: Structure,
    pub line_end: &'static str,
    /// Whether a checkout turns its LFs into CRLFs.
    pub adds_cr: bool,
    /// Why the file must not be edited at all, to follow "it".
    pub frozen: Option<String>,
    /// Parts in which not a byte may change.
    pub sealed: Vec<Range<usize>>,
}

impl Page {
    pub fn read(snapshot: &Snapshot, file: &File) -> Result<Self, Unknown> {
        let stored = snapshot.open_stored(file, MAX_DOCUMENT_BYTES)?.text()?;
        let checked_out = snapshot.open(file, MAX_DOCUMENT_BYTES)?.text()?;
        let mut page = Self::new(file.path.clone(), &stored);
        page.adds_cr = checked_out.len() > stored.len() && checked_out.contains_str("\r\n");
        if !checked_out.is_utf8() || encoding::wide_encoding(&checked_out).is_some() {
            page.frozen = Some("is not UTF-8".to_owned());
        }
        Ok(page)
    }

    pub fn new(path: RepoPath, stored: &[u8]) -> Self {
        let structure = Structure::parse(stored);
        let text = stored.to_str().map_or_else(|_| markdown::decode_in_place(stored), str::to_owned);
        let blocks = managed::blocks(&text, &structure);
        let line = |offset| lines::line_at(stored, offset);
        let frozen = match &blocks {
            _ if !stored.is_utf8() || stored.contains(&0) => Some("is not UTF-8".to_owned()),
            _ if structure.is_partial => Some(format!("is over {}", words::bytes(MOST_PARSED_BYTES as u64))),
            Err(offset) => Some(format!("has a begin or end marker without its partner on line {}", line(*offset))),
            Ok(blocks) => managed::generated_notice(&text, &structure, blocks)
                .map(|offset| format!("says on line {} that it is generated", line(offset))),
        };
        let line_end = match text.find(['\r', '\n']).map(|end| &stored[end..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        Self { path, text, structure, line_end, adds_cr: false, frozen, sealed: blocks.unwrap_or_default() }
    }

    /// As checked out.
    pub fn size(&self, range: Range<usize>) -> Size {
        Size::of(&self.text[range], self.adds_cr)
    }

    pub fn may_edit(&self, range: &Range<usize>) -> bool {
        self.frozen.is_none() && !self.sealed.iter().any(|sealed| managed::overlap(sealed, range))
    }

    /// The offset in the stored text of an offset in the checked-out one.
    pub fn stored_offset(&self, checked_out: usize) -> usize {
        if !self.adds_cr {
            return checked_out.min(self.text.len());
        }
        let ends = self.text.match_indices('\n').enumerate();
        let added = ends.take_while(|(added, (offset, _))| offset + added < checked_out).count();
        (checked_out - added).min(self.text.len())
    }
}

/// Those of `items`, which are in the order of the file, that begin in `range`.
pub fn within<'a, T>(items: &'a [T], range: &Range<usize>, start: impl Fn(&T) -> usize) -> &'a [T] {
    let rest = &items[items.partition_point(|item| start(item) < range.start)..];
    &rest[..rest.partition_point(|item| start(item) < range.end)]
}

pub fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}
