//! Replaces files of the worktree by renaming, so that each is whole at every moment.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use tempfile::TempDir;

use super::leftovers::{DRAFTS, fresh_folder};
use crate::text::{Context, Error, RepoPath, Result, sort, words};

/// The bytes that a file has on the disk, and those that it is to get. `None` stands for no file.
pub struct Replacement {
    pub path: RepoPath,
    on_disk: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Replacement {
    /// Fails unless the way to `path` is through real directories of the worktree, and any file there is a regular one.
    pub fn of(top: &Path, path: &RepoPath, after: Option<Vec<u8>>) -> Result<Self> {
        for step in path.ancestors().filter(|step| !step.is_root()) {
            let options =
                gix::validate::path::component::Options { protect_windows: cfg!(windows), ..Default::default() };
            gix::validate::path::component(step.name().as_bstr(), None, options)
                .context(format_args!("git does not allow the path {path}"))?;
            let fits = |found: fs::Metadata| if step == *path { found.is_file() } else { found.is_dir() };
            if !on_disk(top, &step).symlink_metadata().map_or(true, fits) {
                return Err(in_the_way(&step));
            }
        }
        let on_disk = on_disk(top, path);
        let before = read(&on_disk).context(format_args!("cannot read {path}"))?;
        Ok(Self { path: path.clone(), on_disk, before, after })
    }

    /// Whether the file has its new text already, as after a run that was killed.
    pub fn is_done(&self) -> bool {
        self.before == self.after
    }

    fn growth(&self) -> i64 {
        match (&self.before, &self.after) {
            (None, _) => i64::MAX,
            (Some(before), Some(after)) => after.len() as i64 - before.len() as i64,
            (_, None) => i64::MIN,
        }
    }

    pub fn require_free_path(&self) -> Result<()> {
        if self.before.is_none() || self.is_done() { Ok(()) } else { Err(in_the_way(&self.path)) }
    }
}

pub fn in_the_way(path: &RepoPath) -> Error {
    Error::new(format!("{path} is in the way"))
        .help("nothing was changed; move it aside, or stage it if it should be committed, and run the command again")
}

fn on_disk(top: &Path, path: &RepoPath) -> PathBuf {
    path.bytes().split_str("/").fold(top.to_owned(), |dir, name| dir.join(name.to_path_lossy()))
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some),
    }
}

pub struct Transaction<'a> {
    /// Holds each file's new and old text, so that neither making the change nor undoing it needs room on the disk.
    drafts: TempDir,
    files: Vec<&'a Replacement>,
    made_dirs: Vec<PathBuf>,
}

impl<'a> Transaction<'a> {
    pub fn prepare(top: &Path, replacements: &'a [Replacement]) -> Result<Self> {
        let mut files: Vec<_> = replacements.iter().filter(|file| !file.is_done()).collect();
        // Text arrives in its new file before it leaves the old one, so not even SIGKILL can lose any.
        sort::by_key(&mut files, |file| Reverse(file.growth()));
        // As close to the files as can be, since an agent's sandbox may allow writing only in part of the worktree.
        let holds_all = |dir: &&Path| dir.is_dir() && files.iter().all(|file| file.on_disk.starts_with(dir));
        let parent = files.first().and_then(|file| file.on_disk.ancestors().find(holds_all)).unwrap_or(top);
        let drafts = fresh_folder(parent, DRAFTS)?;
        // If SIGKILL leaves the drafts behind, `git add` skips them.
        fs::write(drafts.path().join(".gitignore"), "*\n")
            .context(format_args!("cannot write in {}", parent.display()))?;
        let transaction = Self { drafts, files, made_dirs: Vec::new() };
        for (number, file) in transaction.files.iter().enumerate() {
            transaction.write_drafts(number, file).context(format_args!("cannot write {}", file.path))?;
        }
        Ok(transaction)
    }

    fn new_text(&self, number: usize) -> PathBuf {
        self.drafts.path().join(format!("{number}.new"))
    }

    fn old_text(&self, number: usize) -> PathBuf {
        self.drafts.path().join(format!("{number}.old"))
    }

    fn write_drafts(&self, number: usize, file: &Replacement) -> io::Result<()> {
        let Some(after) = &file.after else { return Ok(()) };
        let mut draft = File::create_new(self.new_text(number))?;
        draft.write_all(after)?;
        if file.before.is_some() {
            draft.set_permissions(file.on_disk.metadata()?.permissions())?;
            let backup = self.old_text(number);
            fs::hard_link(&file.on_disk, &backup).or_else(|_| fs::copy(&file.on_disk, &backup).map(drop))?;
        }
        draft.sync_all()
    }

    /// Replaces every file and then runs `last_step`. If anything fails, the files are put back.
    pub fn commit(mut self, last_step: impl FnOnce() -> Result<()>) -> Result<()> {
        for number in 0..self.files.len() {
            if let Err(error) = self.replace(number) {
                return Err(self.roll_back(number, error));
            }
        }
        if let Err(error) = last_step() {
            let all = self.files.len();
            return Err(self.roll_back(all, error));
        }
        drop(self.drafts);
        // As in git, a directory goes with its last file.
        for file in self.files.iter().filter(|file| file.after.is_none()) {
            let _ = file.on_disk.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    fn replace(&mut self, number: usize) -> Result<()> {
        let file = self.files[number];
        let doing = format!("cannot write {}", file.path);
        let missing: Vec<_> = file.on_disk.ancestors().skip(1).take_while(|dir| !dir.exists()).collect();
        for dir in missing.into_iter().rev() {
            fs::create_dir(dir).context(&doing)?;
            self.made_dirs.push(dir.to_owned());
        }
        if read(&file.on_disk).context(&doing)? != file.before {
            return Err(Error::new(format!("{} changed while this command ran", file.path)));
        }
        match file.after {
            Some(_) => fs::rename(self.new_text(number), &file.on_disk).context(&doing),
            None => fs::rename(&file.on_disk, self.old_text(number)).context(&doing),
        }
    }

    /// Undoes the first `count` replacements. It stops at one that it cannot undo, whose text may now be in the others.
    fn roll_back(self, count: usize, error: Error) -> Error {
        for number in (0..count).rev() {
            if !self.restore(number) {
                let changed = words::list(self.files[..=number].iter().map(|file| &file.path), "and", 9);
                // Under its own name, the next run would delete the folder.
                let drafts = self.drafts.keep();
                let kept = drafts.with_file_name(format!(".codex-budget-old-texts-{}", std::process::id()));
                let drafts = if fs::rename(&drafts, &kept).is_ok() { kept } else { drafts };
                return error
                    .help(format!("{changed} could not be put back; the old texts are in {}", drafts.display()));
            }
        }
        for dir in self.made_dirs.iter().rev() {
            let _ = fs::remove_dir(dir);
        }
        error
    }

    fn restore(&self, number: usize) -> bool {
        let file = self.files[number];
        // What someone else has written since is not ours to undo.
        if !read(&file.on_disk).is_ok_and(|text| text == file.after) {
            return false;
        }
        match file.before {
            Some(_) => fs::rename(self.old_text(number), &file.on_disk).is_ok(),
            None => fs::remove_file(&file.on_disk).is_ok(),
        }
    }
}
