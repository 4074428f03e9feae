//! Remembers from one commit to the next which blobs fail a test of their text, in a file beside the index.
//!
//! An id always means the same text, so no entry goes stale. A damaged entry names no blob, and so is never used.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use foldhash::{HashMap, HashSet};
use tempfile::NamedTempFile;

use super::Repository;
use crate::repo::snapshot::{Id, TextTest};

pub struct SiftCache {
    git_dir: PathBuf,
    /// The new content of each file.
    unsaved: RefCell<HashMap<PathBuf, Vec<u8>>>,
}

impl SiftCache {
    /// Empty if there is no file, or if another build wrote it.
    pub fn read(&self, test: TextTest, hash: gix::hash::Kind) -> Vec<Id> {
        let (Ok(content), Ok(header)) = (fs::read(self.path(test)), header()) else { return Vec::new() };
        let ids = content.strip_prefix(header.as_bytes()).unwrap_or_default();
        ids.chunks_exact(hash.len_in_bytes()).map(Id::from_bytes_or_panic).collect()
    }

    pub fn replace(&self, test: TextTest, failed: &HashSet<Id>) {
        let Ok(header) = header() else { return };
        let mut content = header.into_bytes();
        content.extend(failed.iter().flat_map(|id| id.as_bytes()));
        self.unsaved.borrow_mut().insert(self.path(test), content);
    }

    fn path(&self, test: TextTest) -> PathBuf {
        self.git_dir.join(format!("codex-budget-{}.cache", test.name))
    }
}

impl Repository {
    /// Lets the searches of the index that `work` makes use the cache, and renews it afterwards.
    pub fn with_sift_cache<T>(&self, work: impl FnOnce() -> T) -> T {
        let git_dir = self.inner.git_dir();
        let empty = || SiftCache { git_dir: git_dir.to_owned(), unsaved: RefCell::default() };
        let cache = self.objects.sift_cache.get_or_init(empty);
        let outcome = work();
        for (path, content) in cache.unsaved.take() {
            if self.require_gits_trust().is_ok() {
                // Without the file, the next commit is only slower.
                let _ = save(git_dir, &path, &content);
            }
        }
        outcome
    }
}

/// Identifies this build, since another may test the same text differently.
fn header() -> io::Result<String> {
    let program = env::current_exe()?;
    let metadata = program.metadata()?;
    Ok(format!("{program:?} {} {:?}\n", metadata.len(), metadata.modified()?))
}

fn save(git_dir: &Path, path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(git_dir)?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}
