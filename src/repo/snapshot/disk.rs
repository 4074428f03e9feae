//! The worktree as a snapshot, with untracked and ignored files, as Codex sees it.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;

use super::document::leading_blank;
use super::{Bytes, Document, Entry, File, Id, Kind, Listing, Source, Why};
use crate::text::RepoPath;

const CHUNK_BYTES: u64 = 8192;
const LONGEST_CHARACTER: usize = 4;

#[derive(Clone)]
pub struct Disk {
    root: PathBuf,
}

impl Disk {
    /// `root` must be canonical, for absolute links into it to be recognised.
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn lacks(&self, path: &RepoPath) -> bool {
        self.locate(path).is_ok_and(|path| path.symlink_metadata().is_err())
    }

    pub fn list(&self, dir: &RepoPath) -> Result<Listing, Why> {
        let entries = fs::read_dir(self.locate(dir)?).map_err(unreadable)?.map(|entry| {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_symlink() => Kind::Link,
                kind if kind.is_dir() => Kind::Dir,
                kind if kind.is_file() => Kind::File,
                _ => Kind::Special,
            };
            Ok((entry.file_name().into_encoded_bytes(), Entry { kind, id: None }))
        });
        entries.collect::<io::Result<Listing>>().map_err(unreadable)
    }

    pub fn locate(&self, path: &RepoPath) -> Result<PathBuf, Why> {
        let mut located = self.root.clone();
        for name in path.bytes().split_str("/") {
            located.push(name.to_path().map_err(|cause| Why::Unreadable(cause.to_string()))?);
        }
        Ok(located)
    }
}

impl Source for Disk {
    fn read_dir(&self, dir: &RepoPath, _: Option<Id>) -> Result<Rc<Listing>, Why> {
        self.list(dir).map(Rc::new)
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        let target = fs::read_link(self.locate(&link.path)?).map_err(unreadable)?;
        let target = target.into_os_string().into_encoded_bytes();
        Ok(Rc::new(if cfg!(windows) { target.replace("\\", "/") } else { target }))
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        let path = self.locate(&file.path)?;
        let handle = fs::File::open(&path).map_err(unreadable)?;
        let len = handle.metadata().map_err(unreadable)?.len();
        Why::unless_within(len, max_bytes, None)?;
        let blank = read_leading_blank(handle.take(len)).map_err(unreadable)?;
        Ok(Document::lazy(file, len, blank, move |wanted| {
            let mut text = Vec::new();
            fs::File::open(&path).and_then(|handle| handle.take(wanted).read_to_end(&mut text)).map_err(unreadable)?;
            Ok(Rc::new(text))
        }))
    }

    fn location(&self) -> Option<&Path> {
        Some(&self.root)
    }
}

/// Reads no further than the first chunk that holds text.
fn read_leading_blank(mut reader: impl Read) -> io::Result<u64> {
    let (mut total, mut unread) = (0, Vec::new());
    loop {
        let added = reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut unread)?;
        let blank = leading_blank(&unread);
        total += blank as u64;
        unread.drain(..blank);
        // What is left may be the first half of a wide space.
        if added == 0 || unread.len() >= LONGEST_CHARACTER {
            return Ok(total);
        }
    }
}

fn unreadable(cause: io::Error) -> Why {
    Why::Unreadable(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_space_may_span_two_chunks() {
        let text = "\u{3000}".repeat(5000) + "text";
        assert_eq!(read_leading_blank(text.as_bytes()).unwrap(), 15_000);
    }
}
