//! The files of one hook. Each change to them is one atomic step, so the hook's name always holds a whole hook.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::script;
use super::stage::Stage;
use crate::text::{Context, Result, sort};

/// Only a compiled hook is larger, and its beginning shows that it is one.
const MOST_READ_BYTES: u64 = 16 << 20;
const DRAFT_INFIX: &str = ".codex-budget-";

pub struct HookFile {
    pub stage: Stage,
    pub dir: PathBuf,
    pub path: PathBuf,
    /// Where an earlier hook is kept while our script has its name.
    pub kept: PathBuf,
}

impl HookFile {
    pub fn new(dir: &Path, stage: Stage) -> Self {
        Self { stage, dir: dir.to_owned(), path: dir.join(stage.into_str()), kept: dir.join(stage.kept_name()) }
    }

    /// The same hook under the name that pre-commit and prek (`legacy`) or lefthook (`old`) move it to.
    pub fn set_aside(&self, suffix: &str) -> Self {
        Self { path: self.path.with_extension(suffix), ..Self::new(&self.dir, self.stage) }
    }

    pub fn exists(&self) -> bool {
        self.path.symlink_metadata().is_ok()
    }

    pub fn has_kept(&self) -> bool {
        self.kept.symlink_metadata().is_ok()
    }

    pub fn text(&self) -> Result<Vec<u8>> {
        read(&self.path)
    }

    /// Whether the kept file holds nothing that the hook lacks, as when a run was killed between its two steps.
    pub fn has_spare(&self) -> Result<bool> {
        if !self.has_kept() || !self.exists() || self.path.read_link().ok() != self.kept.read_link().ok() {
            return Ok(false);
        }
        let kept = read(&self.kept)?;
        Ok((kept.len() as u64) < MOST_READ_BYTES
            && script::without_blocks(&self.text()?) == script::without_blocks(&kept))
    }

    /// Whether the file behind the hook's name is in the hooks directory.
    pub fn holds_target(&self) -> bool {
        let real = dunce::canonicalize(&self.path).ok().zip(dunce::canonicalize(&self.dir).ok());
        real.is_some_and(|(file, dir)| file.starts_with(dir))
    }

    /// Whether another hook is a link to this one's name, and so would run whatever is put there.
    pub fn is_linked_to(&self) -> bool {
        let dir = dunce::canonicalize(&self.dir).ok();
        let leads_here = |link: PathBuf| {
            let target = link.read_link().map(|target| self.dir.join(target)).unwrap_or_default();
            target.file_name() == self.path.file_name()
                && target.parent().and_then(|dir| dunce::canonicalize(dir).ok()) == dir
        };
        entries(&self.dir).into_iter().any(leads_here)
    }

    /// Gives the hook its second name. Where there are no hard links, the first is free until the next step.
    fn keep(&self) -> io::Result<()> {
        fs::hard_link(&self.path, &self.kept).or_else(|_| fs::rename(&self.path, &self.kept))
    }

    pub fn write_script(&self, keep: bool) -> io::Result<()> {
        let draft = self.draft(script::script(self.stage).as_bytes())?;
        make_executable(&draft)?;
        if keep {
            self.keep()?;
        }
        Ok(draft.persist(&self.path)?)
    }

    /// Puts at `to` an edited copy of the file `from`, with its permissions.
    pub fn rewrite(&self, from: &Path, to: &Path, edit: &dyn Fn(Vec<u8>) -> Vec<u8>) -> io::Result<()> {
        let (metadata, draft) = (from.metadata()?, self.draft(&edit(fs::read(from)?))?);
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            // Only root may give a file away, and anyone else may at most keep its group.
            let _ = chown(&draft, Some(metadata.uid()), None);
            let _ = chown(&draft, None, Some(metadata.gid()));
        }
        fs::set_permissions(&draft, metadata.permissions())?;
        Ok(draft.persist(to)?)
    }

    fn draft(&self, text: &[u8]) -> io::Result<TempPath> {
        let prefix = format!("{}{DRAFT_INFIX}", self.stage);
        let mut draft =
            Builder::new().prefix(&prefix).suffix(".tmp").make_in(&self.dir, |path| File::create_new(path))?;
        draft.write_all(text).and_then(|()| draft.as_file().sync_all())?;
        Ok(draft.into_temp_path())
    }
}

/// Removes the drafts of killed runs. The caller holds the lock.
pub fn remove_leftovers(dir: &Path) {
    for path in entries(dir) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.contains(DRAFT_INFIX) && name.ends_with(".tmp") {
            let _ = fs::remove_file(&path);
        }
    }
}

/// Sorted. A directory that cannot be listed has none.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    sort::by(&mut paths, PathBuf::cmp);
    paths
}

/// Empty where there is no file, or a link leads to none or to a device.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    if !path.is_file() && !path.is_dir() {
        return Ok(Vec::new());
    }
    let mut text = Vec::new();
    match File::open(path).and_then(|file| file.take(MOST_READ_BYTES).read_to_end(&mut text)) {
        Ok(_) => Ok(text),
        // Another run may have removed the file since we saw it.
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(cause).context(format_args!("cannot read {}", path.display())),
    }
}

#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(unix)]
pub fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode();
    // Whoever may read it may run it.
    fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Git for Windows has no such bit to look at.
#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

#[cfg(not(unix))]
pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}
