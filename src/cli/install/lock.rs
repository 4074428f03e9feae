//! Lets one run at a time change a hooks directory. The system releases the lock of a run that is killed.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::files;
use crate::text::{Context, Result};

pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Waits for its turn, and clears up after killed runs. `None` where there is no directory that we could change.
    pub fn take(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join("codex-budget.lock");
        let take = || loop {
            let file = File::options().append(true).create(true).open(&path)?;
            let lock = file.lock().map(|()| Self { file, path: path.clone() })?;
            // The run that we waited for has removed the file that it locked, and a third may have made a new one.
            if lock.is_at_its_path() {
                return files::remove_drafts(dir).map(|()| lock);
            }
        };
        let is_closed = |cause: &io::Error| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::ReadOnlyFilesystem => true,
            kind => kind == ErrorKind::PermissionDenied && !path.exists(),
        };
        match take() {
            Err(cause) if is_closed(&cause) => Ok(None),
            lock => lock.map(Some).context(format_args!("cannot lock {}", path.display())),
        }
    }

    #[cfg(unix)]
    fn is_at_its_path(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        let identity = |file: io::Result<fs::Metadata>| file.map(|file| (file.dev(), file.ino())).ok();
        identity(self.file.metadata()) == identity(self.path.metadata())
    }

    #[cfg(not(unix))]
    fn is_at_its_path(&self) -> bool {
        self.file.metadata().is_ok()
    }
}

impl Drop for Lock {
    /// Only Unix can tell a waiting run that its file is gone, so elsewhere the file stays.
    fn drop(&mut self) {
        if cfg!(unix) && self.is_at_its_path() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
