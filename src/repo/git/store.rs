//! Raw objects, from the quarantine of a push too, and with the ends of a shallow history applied.

use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use foldhash::HashSet;
use gix::objs::tree::{EntryKind, EntryRef};
use gix::objs::{Data, Find, Kind};
use gix::odb::Header as _;
use gix::odb::find::Header;
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use super::describe;
use crate::repo::snapshot::{self, Entry, Id, Why};
use crate::text::{Context, Error, RepoPath, Result, sort};

const DELTA_CACHE_BYTES: usize = 16 << 20;
const SKIMMING_CACHE_BYTES: usize = 1 << 20;

/// Each thread uses a clone of its own.
#[derive(Clone)]
pub struct Store {
    directories: Vec<gix::odb::Handle>,
    pub hash: gix::hash::Kind,
    shallow: Arc<HashSet<Id>>,
    missing: Arc<Mutex<HashSet<Id>>>,
}

impl Store {
    pub fn open(repository: &gix::Repository) -> Result<Self> {
        let hash = repository.object_hash();
        let mut directories = vec![(*repository.objects).clone()];
        // gix does not read these variables, which lead a pre-receive hook to the pushed objects.
        let mut more: Vec<PathBuf> = env::var_os("GIT_OBJECT_DIRECTORY").map(PathBuf::from).into_iter().collect();
        more.extend(env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").iter().flat_map(env::split_paths));
        for path in more.into_iter().filter(|path| path.is_dir()) {
            directories.push(gix::odb::at(&path, hash).context(format_args!("cannot open {}", path.display()))?);
        }
        // A miss makes gix look for new packs, and with several directories most lookups miss once.
        if directories.len() > 1 {
            let refreshing = directories.clone();
            directories.iter_mut().for_each(|directory| directory.refresh_never());
            directories.extend(refreshing);
        }
        for directory in &mut directories {
            directory.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        }
        let shallow = repository.shallow_commits().context("cannot read the list of shallow commits")?;
        let shallow = shallow.iter().flat_map(|commits| commits.iter().copied()).collect();
        Ok(Self { directories, hash, shallow: Arc::new(shallow), missing: Arc::default() })
    }

    pub fn read<'a>(&self, id: Id, kind: Kind, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Why> {
        if id.is_empty_tree() && kind == Kind::Tree {
            return Ok(&[]);
        }
        match self.try_find(&id, buffer).map_err(|cause| corrupt(id, &describe(&cause)))? {
            Some(object) if object.kind == kind => Ok(object.data),
            Some(object) => Err(corrupt(id, &format!("a {} where a {kind} belongs", object.kind))),
            None => Err(self.note_missing(id)),
        }
    }

    pub fn header(&self, id: Id) -> Result<Header, Why> {
        if id.is_empty_tree() {
            return Ok(Header::Loose { kind: Kind::Tree, size: 0 });
        }
        for directory in &self.directories {
            if let Some(header) = directory.try_header(&id).map_err(|cause| corrupt(id, &describe(&cause)))? {
                return Ok(header);
            }
        }
        Err(self.note_missing(id))
    }

    /// Refuses a blob over `max_bytes` from its header, without inflating it.
    pub fn blob(&self, id: Id, max_bytes: u64) -> Result<Vec<u8>, Why> {
        Why::unless_within(self.header(id)?.size(), max_bytes, Some(id))?;
        let mut blob = Vec::new();
        self.read(id, Kind::Blob, &mut blob)?;
        blob.shrink_to_fit();
        Ok(blob)
    }

    pub fn tree_entries<'a>(&self, id: Id, buffer: &'a mut Vec<u8>) -> Result<Vec<(&'a [u8], Entry)>, Why> {
        let data = self.read(id, Kind::Tree, buffer)?;
        let mut entries = Vec::with_capacity(data.len() / 32);
        for entry in gix::objs::TreeRefIter::from_bytes(data, self.hash) {
            let entry = entry.map_err(|cause| corrupt(id, &describe(&cause)))?;
            let name: &[u8] = entry.filename;
            if matches!(name, b"" | b"." | b"..") || name.contains(&b'/') {
                return Err(corrupt(id, "an entry has a name that git cannot check out"));
            }
            entries.push((name, tree_entry(&entry)));
        }
        Ok(entries)
    }

    /// A store for reading small objects on a guess, in the order of `sort_as_packed`. It refuses a larger one without
    /// inflating it, and its misses are not reported as missing objects.
    pub fn for_skimming(&self, max_bytes: usize) -> Self {
        let reopen = |directory: &gix::odb::Handle| {
            let options = gix::odb::store::init::Options { alloc_limit_bytes: Some(max_bytes), ..Default::default() };
            let mut handle = gix::odb::at_opts(directory.store_ref().path(), self.hash, None, options).ok()?;
            handle.refresh_never();
            handle.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(SKIMMING_CACHE_BYTES)));
            Some(handle)
        };
        let directories = self.directories.iter().filter_map(reopen).collect();
        Self { directories, missing: Arc::default(), ..self.clone() }
    }

    /// A delta then comes soon after its base, so each is inflated once.
    pub fn sort_as_packed(&self, ids: &mut [Id]) {
        let store = self.directories[0].store_ref();
        let folders = store.alternate_db_paths().unwrap_or_default().into_iter().chain([store.path().to_owned()]);
        let files = folders.filter_map(|folder| folder.join("pack").read_dir().ok()).flatten().flatten();
        let paths = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|ending| ending == "idx"));
        let packs: Vec<_> = paths.filter_map(|path| gix::odb::pack::index::File::at(path, self.hash).ok()).collect();
        ids.sort_by_cached_key(|id| {
            packs.iter().enumerate().find_map(|(at, pack)| Some((at, pack.pack_offset_at_index(pack.lookup(id)?))))
        });
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow.is_empty()
    }

    pub fn missing(&self) -> Vec<Id> {
        let mut ids: Vec<_> = self.missing.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect();
        sort::by(&mut ids, Ord::cmp);
        ids
    }

    fn note_missing(&self, id: Id) -> Why {
        self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
        Why::Missing(id)
    }
}

impl Find for Store {
    /// As in git, the oldest commits of a shallow clone appear to have no parents.
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::Result<Option<Data<'a>>> {
        for directory in &self.directories {
            let Some(object) = directory.try_find(id, buffer)? else { continue };
            let (kind, len) = (object.kind, object.data.len());
            buffer.truncate(len);
            if kind == Kind::Commit && self.shallow.contains(&id.to_owned()) {
                let mut lines = buffer.lines_with_terminator();
                let tree = lines.next().unwrap_or_default().len();
                let parents: usize = lines.take_while(|line| line.starts_with(b"parent ")).map(<[u8]>::len).sum();
                buffer.drain(tree..tree + parents);
            }
            return Ok(Some(Data::new(buffer, kind, self.hash)));
        }
        Ok(None)
    }
}

pub fn tree_entry(entry: &EntryRef<'_>) -> Entry {
    let kind = match entry.mode.kind() {
        EntryKind::Tree => snapshot::Kind::Dir,
        EntryKind::Blob | EntryKind::BlobExecutable => snapshot::Kind::File,
        EntryKind::Link => snapshot::Kind::Link,
        EntryKind::Commit => snapshot::Kind::Submodule,
    };
    Entry { kind, id: Some(entry.oid.to_owned()) }
}

pub fn stored(id: Option<Id>) -> Id {
    id.expect("git gives every blob and tree an id")
}

pub fn corrupt(id: Id, cause: &str) -> Why {
    Why::Corrupt(format!("{id}: {cause}"))
}

/// For an object without which nothing can be judged at all.
pub fn unusable(why: Why) -> Error {
    match why {
        Why::Missing(id) => Error::new(format!("the object {id} is missing")).help("fetch it, or run `git fsck`"),
        Why::Corrupt(cause) => Error::new(format!("corrupt object {cause}")).help("run `git fsck`"),
        other => other.at(&RepoPath::root()).into(),
    }
}
