//! What the hook remembers of one conversation: what it has said, and which new files were named.
//!
//! It is kept in the system's temporary directory, which is there even where no repository is, and is cleared for us.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// Holds paths, each followed by a NUL.
const NEW_FILES: &str = "new-files";

pub struct Conversation {
    dir: PathBuf,
}

impl Conversation {
    pub fn new(id: &str) -> Self {
        // The home directory tells apart the users of a shared machine.
        let name = format!("git-codex-budget-{}", digest((id, std::env::home_dir())));
        Self { dir: std::env::temp_dir().join(name) }
    }

    /// True only for the first caller with this message, also among hooks that run at once.
    /// Where nothing can be written it is always true, since a repeat does less harm than silence.
    pub fn is_first_to_say(&self, message: &str) -> bool {
        self.create_dir();
        let mark = File::create_new(self.dir.join(format!("said-{}", digest(message))));
        !mark.is_err_and(|cause| cause.kind() == ErrorKind::AlreadyExists)
    }

    pub(super) fn new_files(&self) -> BTreeSet<PathBuf> {
        let list = fs::read(self.dir.join(NEW_FILES)).unwrap_or_default();
        list.split_str("\0").filter(|path| !path.is_empty()).map(|path| path.to_path_lossy().into_owned()).collect()
    }

    /// If this fails, the file counts for the present call only.
    pub(super) fn add_new_file(&self, path: &Path) {
        self.create_dir();
        // One appending write, so that hooks that run at once do not mix their lines.
        let entry = [path.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let list = File::options().create(true).append(true).open(self.dir.join(NEW_FILES));
        let _ = list.and_then(|mut list| list.write_all(&entry));
    }

    fn create_dir(&self) {
        let builder = &mut DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        let _ = builder.create(&self.dir);
    }
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
