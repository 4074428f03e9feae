//! Leaves out of a search the files whose text fails its test.
//!
//! With imports on, any instruction file may import the file that changed, and only its text can tell. The commit hook
//! remembers the blobs that fail in a file beside the index. An id always means the same text, so no entry goes stale.
//! A damaged entry names no blob, and so is never used.

use std::cell::Cell;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use foldhash::HashSet;
use gix::objs::Kind;
use tempfile::NamedTempFile;

use super::store::Store;
use super::{Repository, parallel};
use crate::repo::snapshot::{Found, Id, Query};

const BLOBS_PER_THREAD: usize = 32;
const MOST_SIFTED_BYTES: usize = 1 << 20;
/// Fewer take about a millisecond to inflate, which is not worth a write.
const FEWEST_BLOBS_TO_CACHE: usize = 100;

const CACHE_NAME: &str = "codex-budget-imports.cache";

pub struct SiftCache {
    path: PathBuf,
    unsaved: Cell<Option<HashSet<Id>>>,
}

impl Repository {
    /// Lets the searches of the index that `work` makes use the cache, and renews it afterwards.
    pub fn with_sift_cache<T>(&self, work: impl FnOnce() -> T) -> T {
        let path = self.inner.git_dir().join(CACHE_NAME);
        let cache = self.objects.sift_cache.get_or_init(|| SiftCache { path, unsaved: Cell::default() });
        let outcome = work();
        if let Some(failed) = cache.unsaved.take()
            && let Ok(git_dir) = self.trusted_git_dir()
        {
            // Without the file, the next commit is only slower.
            let _ = NamedTempFile::new_in(git_dir).and_then(|file| cache.save(file, &failed));
        }
        outcome
    }
}

impl SiftCache {
    /// Empty if there is no file, or if another build wrote it.
    fn read(&self, hash: gix::hash::Kind) -> Vec<Id> {
        let (Ok(content), Ok(header)) = (fs::read(&self.path), header()) else { return Vec::new() };
        let ids = content.strip_prefix(header.as_bytes()).unwrap_or_default();
        ids.chunks_exact(hash.len_in_bytes()).map(Id::from_bytes_or_panic).collect()
    }

    fn save(&self, mut file: NamedTempFile, failed: &HashSet<Id>) -> io::Result<fs::File> {
        let mut content = header()?.into_bytes();
        content.extend(failed.iter().flat_map(|id| id.as_bytes()));
        file.write_all(&content)?;
        Ok(file.persist(&self.path)?)
    }
}

/// Identifies this build, since another may test the same text differently.
fn header() -> io::Result<String> {
    let program = env::current_exe()?;
    let metadata = program.metadata()?;
    Ok(format!("{program:?} {} {:?}\n", metadata.len(), metadata.modified()?))
}

/// A file that cannot be read stays.
pub fn sift(store: &Store, cache: Option<&SiftCache>, mut found: Found, query: Query<'_>) -> Found {
    let Query::NamedWith(_, test) = query else { return found };
    let ids: HashSet<_> = found.blobs.iter().map(|&(_, id)| id).collect();
    let cached = cache.map(|cache| cache.read(store.hash)).unwrap_or_default();
    let mut failed: HashSet<_> = cached.into_iter().filter(|id| ids.contains(id)).collect();

    let newly_failed = failing(store, ids.difference(&failed).copied().collect(), test);
    failed.extend(&newly_failed);
    if let Some(cache) = cache
        && newly_failed.len() >= FEWEST_BLOBS_TO_CACHE
    {
        cache.unsaved.set(Some(failed.clone()));
    }

    let dropped: HashSet<_> = found.blobs.extract_if(.., |(_, id)| failed.contains(id)).map(|(path, _)| path).collect();
    found.paths.retain(|path| !dropped.contains(path));
    found
}

fn failing(store: &Store, mut ids: Vec<Id>, passes: fn(&[u8]) -> bool) -> Vec<Id> {
    if ids.is_empty() {
        return ids;
    }
    store.sort_as_packed(&mut ids);
    let fails = |store: &mut Store, share: &&[Id]| {
        let mut buffer = Vec::new();
        let fails = |&id: &Id| store.read(id, Kind::Blob, &mut buffer).is_ok_and(|text| !passes(text));
        share.iter().copied().filter(fails).collect::<Vec<_>>()
    };
    let (shares, skimming) = (parallel::shares(&ids, BLOBS_PER_THREAD), store.for_skimming(MOST_SIFTED_BYTES));
    // The first lookup loads the packs' indexes, and another thread would spin until that is done.
    let _ = skimming.header(ids[0]);
    parallel::map(&shares, || skimming.clone(), fails).concat()
}
