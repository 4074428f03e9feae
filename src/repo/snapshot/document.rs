//! One file's text. A chain needs only its length and leading whitespace, so the rest can wait.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{File, Id, Unknown, Why};
use crate::text::RepoPath;
use crate::text::markdown::Outline;

pub type Bytes = Rc<Vec<u8>>;

/// Returns at least the first so many bytes of a file.
type ReadText = Rc<dyn Fn(u64) -> Result<Bytes, Why>>;

/// Longer texts are loaded again on demand, so that memory does not grow with their number.
const MOST_HELD_BYTES: u64 = 1 << 20;

pub struct Document {
    /// The real file, behind any link.
    pub path: RepoPath,
    pub id: Option<Id>,
    pub len: u64,
    /// Whether the text differs from the blob, as after a change of line ends.
    pub converted: bool,
    leading_blank: u64,
    held: OnceCell<Bytes>,
    load: ReadText,
    outline: OnceCell<Outline>,
}

impl Document {
    pub fn lazy(file: &File, len: u64, leading_blank: u64, load: impl Fn(u64) -> Result<Bytes, Why> + 'static) -> Self {
        Self {
            path: file.path.clone(),
            id: file.id,
            len,
            converted: false,
            leading_blank,
            held: OnceCell::new(),
            load: Rc::new(load),
            outline: OnceCell::new(),
        }
    }

    pub fn loaded(file: &File, text: Bytes, reload: impl Fn(u64) -> Result<Bytes, Why> + 'static) -> Self {
        let document = Self::lazy(file, text.len() as u64, leading_blank(&text) as u64, reload);
        document.hold(&text);
        document
    }

    /// The document with `convert` applied, which returns `None` to leave it as it is.
    pub fn map(self, convert: impl Fn(&[u8]) -> Result<Option<Vec<u8>>, Why> + 'static) -> Result<Self, Unknown> {
        let Some(text) = convert(&self.text()?).map_err(|why| why.at(&self.path))? else {
            return Ok(self);
        };
        let Self { path, id, len, load, .. } = self;
        let reload = move |_| {
            let stored = load(len)?;
            Ok(convert(&stored)?.map_or(stored, Rc::new))
        };
        Ok(Self { converted: true, ..Self::loaded(&File { path, id }, Rc::new(text), reload) })
    }

    pub fn text(&self) -> Result<Bytes, Unknown> {
        self.at_least(self.len)
    }

    /// The first `len` bytes, and perhaps more.
    pub fn at_least(&self, len: u64) -> Result<Bytes, Unknown> {
        if let Some(text) = self.held.get() {
            return Ok(text.clone());
        }
        let text = (self.load)(len).map_err(|why| why.at(&self.path))?;
        if !(len..=self.len).contains(&(text.len() as u64)) {
            return Err(Why::Unreadable("it changed while it was being read".into()).at(&self.path));
        }
        self.hold(&text);
        Ok(text)
    }

    pub fn is_blank(&self) -> bool {
        self.leading_blank == self.len
    }

    /// Whether the first `len` bytes decode to whitespace. Half of a wide space does not.
    pub fn starts_blank(&self, len: u64) -> Result<bool, Unknown> {
        if len == 0 || len >= self.leading_blank {
            return Ok(len <= self.leading_blank);
        }
        Ok(!is_continuation(self.at_least(len + 1)?[len as usize]))
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| self.text().map(|text| Outline::parse(&text)).unwrap_or_default())
    }

    pub fn same_text(&self, other: &Self) -> bool {
        if self.len != other.len {
            return false;
        }
        match (self.id, other.id) {
            (Some(ours), Some(theirs)) if !self.converted && !other.converted => ours == theirs,
            _ => matches!((self.text(), other.text()), (Ok(ours), Ok(theirs)) if ours == theirs),
        }
    }

    fn hold(&self, text: &Bytes) {
        if text.len() as u64 == self.len && self.len <= MOST_HELD_BYTES {
            self.held.get_or_init(|| text.clone());
        }
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// How many bytes of Unicode whitespace the text starts with.
pub(super) fn leading_blank(text: &[u8]) -> usize {
    let mut offset = 0;
    while let (Some(character), width) = bstr::decode_utf8(&text[offset..])
        && character.is_whitespace()
    {
        offset += width;
    }
    offset
}
