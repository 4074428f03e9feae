//! Decodes the index file.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use crate::repo::git::{describe, parallel};
use crate::text::{Context, Error, Result};

/// Git checks no checksum when it reads an index, and on a large one that would double our time.
const MOST_CHECKSUMMED_BYTES: u64 = 512 << 10;
const BYTES_PER_THREAD: u64 = 2 << 20;

/// Keeps the index until its file changes. It is most of our memory, and a blocked commit is judged more than once.
#[derive(Default)]
pub struct Reader(RefCell<Option<(Version, Rc<gix::index::File>)>>);

#[derive(PartialEq)]
struct Version {
    len: u64,
    modified: Option<SystemTime>,
    /// Tells two versions apart where the file system's clock is too coarse to.
    checksum: Vec<u8>,
}

impl Reader {
    pub fn read(&self, path: &Path, hash: gix::hash::Kind) -> Result<Rc<gix::index::File>> {
        let version = Version::of(path, hash).context(format_args!("cannot read the index {}", path.display()))?;
        let file = match self.0.take().filter(|(known, _)| *known == version) {
            Some((_, file)) => file,
            None => Rc::new(decode(path, hash, version.len)?),
        };
        self.0.replace(Some((version, file.clone())));
        Ok(file)
    }
}

impl Version {
    fn of(path: &Path, hash: gix::hash::Kind) -> io::Result<Self> {
        let (mut file, mut checksum) = (fs::File::open(path)?, Vec::new());
        let metadata = file.metadata()?;
        file.seek(SeekFrom::Start(metadata.len().saturating_sub(hash.len_in_bytes() as u64)))?;
        file.take(hash.len_in_bytes() as u64).read_to_end(&mut checksum)?;
        Ok(Self { len: metadata.len(), modified: metadata.modified().ok(), checksum })
    }
}

fn decode(path: &Path, hash: gix::hash::Kind, len: u64) -> Result<gix::index::File> {
    let skip_checksum = len > MOST_CHECKSUMMED_BYTES;
    let threads = parallel::threads_for((len / BYTES_PER_THREAD) as usize);
    if threads > 1 {
        parallel::start_helpers();
    }
    let options = gix::index::decode::Options { thread_limit: Some(threads), ..Default::default() };
    // gix panics on some damaged extensions.
    let cause = match panic::catch_unwind(|| gix::index::File::at(path, hash, skip_checksum, options)) {
        Ok(Ok(file)) => return Ok(file),
        Ok(Err(cause)) if cause.to_string().contains("checksum") => "it is truncated or damaged".to_owned(),
        Ok(Err(cause)) => describe(&cause),
        Err(_) => "it cannot be decoded".to_owned(),
    };
    Err(Error::new(format!("the index {} is corrupt: {cause}", path.display()))
        .help("move it aside and run `git reset` to rebuild it; the worktree stays as it is"))
}
