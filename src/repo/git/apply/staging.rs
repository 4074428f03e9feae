//! The index's part of a write. Git stores and converts the texts, so that the user's filters and line ends apply.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use super::leftovers::{STAGING, fresh_folder};
use super::transaction::{Replacement, in_the_way};
use crate::repo::git::Repository;
use crate::repo::git::process::Git;
use crate::repo::snapshot::Id;
use crate::text::{Context, Error, RepoPath, Result, words};

const REGULAR_FILE: &str = "100644";
const NO_FILE: &str = "0";
const ALL_ENTRIES: &str = "entries";
const UNFLAGGED_ENTRIES: &str = "unflagged-entries";

/// An edit, or with no new text a removal.
pub struct FileChange<'a> {
    pub path: &'a RepoPath,
    pub old: &'a Option<String>,
    pub new: Option<&'a str>,
}

struct ListedEntry {
    mode: String,
    /// `None` if the file is unmerged.
    id: Option<Id>,
    /// Has the flag skip-worktree, as a file does that a sparse checkout leaves out.
    is_skipped: bool,
    is_assumed_unchanged: bool,
}

pub struct Staging<'a> {
    repository: &'a Repository,
    scratch: TempDir,
    index_lock: PathBuf,
    /// The arguments of `git update-index` for the entries that have flags to keep.
    flagged: Vec<OsString>,
    pub replacements: Vec<Replacement>,
}

impl<'a> Staging<'a> {
    /// Checks that the edits still apply, and stores their texts. Neither the index nor the worktree changes yet.
    pub fn prepare(repository: &'a Repository, top: &Path, edits: &[FileChange<'_>]) -> Result<Self> {
        let git_dir = repository.trusted_git_dir()?;
        let index_lock = repository.index_path().unwrap_or_default().with_added_extension("lock");
        if index_lock.exists() {
            let help =
                "nothing was changed; wait for the other git command to end, or delete that file if none is running";
            return Err(Error::new(format!("the index is locked, because {} exists", index_lock.display())).help(help));
        }
        let scratch = fresh_folder(git_dir, STAGING)?;
        let replacements = edits.iter().map(|edit| Replacement::of(top, edit.path, None));
        let replacements = replacements.collect::<Result<_>>()?;
        let mut staging = Self { repository, scratch, index_lock, flagged: Vec::new(), replacements };
        let entries = staging.read_index(edits)?;
        staging.store(edits, &entries)?;
        staging.check_out(edits)?;
        staging.require_unchanged(edits, &entries)?;
        let is_left_out =
            |file: &Replacement| file.before.is_none() && entries.get(&file.path).is_some_and(|entry| entry.is_skipped);
        staging.replacements.retain(|file| !is_left_out(file));
        Ok(staging)
    }

    pub fn update_index(&self) -> Result<()> {
        self.change_index(self.add_entries(&self.flagged, UNFLAGGED_ENTRIES)?)
    }

    /// Until git has looked at the files again, it takes them for changed, and `git merge --abort` refuses to run. The
    /// next `git status` does the same, so a failure here is no reason to undo the write.
    pub fn refresh_index(&self) {
        if let Ok(git) = self.repository.git("update-index") {
            let _ = self.change_index(git.args(["-q", "--unmerged", "--refresh"]));
        }
    }

    fn change_index(&self, git: Git) -> Result<()> {
        // A Ctrl-C must not end git just after it has replaced the index, since we would then put the files back.
        let Err(failure) = git.shielded_from_ctrl_c().run() else { return Ok(()) };
        // Git dies of that while it writes its lock file, and leaves the file behind.
        if failure.is_over_file_size_limit() {
            let _ = fs::remove_file(&self.index_lock);
        }
        Err(failure.error)
    }

    /// The entries of the edited files. Git lists them, because a sparse index holds some only as part of a tree.
    fn read_index(&self, edits: &[FileChange<'_>]) -> Result<HashMap<RepoPath, ListedEntry>> {
        let edited: HashSet<_> = edits.iter().map(|edit| edit.path.bytes()).collect();
        let dirs: HashSet<_> = edits.iter().flat_map(|edit| edit.path.dir().ancestors()).collect();
        let listing = self.repository.git("ls-files")?.args(["--stage", "-v", "-z"]).run()?;
        let mut entries = HashMap::new();
        for (fields, path) in listing.split_str("\0").filter_map(|line| line.split_once_str("\t")) {
            if dirs.contains(&RepoPath::new(path)) {
                return Err(in_the_way(&RepoPath::new(path)));
            }
            if edited.contains(path)
                && let [tag, mode, id, stage] = fields.to_str_lossy().split(' ').collect::<Vec<_>>()[..]
            {
                let id = if stage == "0" { self.repository.parse_id(id) } else { None };
                let (is_skipped, is_assumed_unchanged) = (matches!(tag, "S" | "s"), matches!(tag, "h" | "s"));
                let entry = ListedEntry { mode: mode.to_owned(), id, is_skipped, is_assumed_unchanged };
                // The first of an unmerged file's entries is the base, and a side that changed the mode wins over it.
                let known = entries.entry(RepoPath::new(path)).or_insert_with(|| (mode.to_owned(), entry));
                if mode != known.0 {
                    known.1.mode = mode.to_owned();
                }
            }
        }
        Ok(entries.into_iter().map(|(path, (_, entry))| (path, entry)).collect())
    }

    /// Writes the blobs, and the lists of index entries that name them.
    fn store(&mut self, edits: &[FileChange<'_>], entries: &HashMap<RepoPath, ListedEntry>) -> Result<()> {
        let mut files = Vec::new();
        for (number, edit) in edits.iter().enumerate() {
            let file = self.write(&number.to_string(), edit.new.unwrap_or_default().as_bytes())?;
            files.push(file.into_os_string().into_encoded_bytes());
        }
        let ids = self.hash(&["-w", "--no-filters"], files.iter().map(Vec::as_slice))?;
        let (mut all, mut unflagged, mut skipped, mut assumed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (edit, id) in edits.iter().zip(ids) {
            let entry = entries.get(edit.path).filter(|_| edit.new.is_some());
            let mode = entry.map_or(if edit.new.is_some() { REGULAR_FILE } else { NO_FILE }, |entry| &entry.mode);
            let line = [format!("{mode} {id}\t").as_bytes(), edit.path.bytes(), b"\0"].concat();
            all.extend(&line);
            let Some(entry) = entry.filter(|entry| entry.is_skipped || entry.is_assumed_unchanged) else {
                unflagged.extend(line);
                continue;
            };
            // A new entry has no flags, and git reads the list last. So these go on its command line.
            let path = edit.path.bytes().to_os_str_lossy().into_owned();
            let dotted = Path::new(".").join(&path).into_os_string();
            self.flagged.extend(["--cacheinfo".into(), mode.into(), id.to_string().into(), path]);
            skipped.extend(entry.is_skipped.then(|| dotted.clone()));
            assumed.extend(entry.is_assumed_unchanged.then_some(dotted));
        }
        // Git sets one flag for each path that it is given, and once it has seen the second option, only that one.
        for (option, paths) in [("--skip-worktree", skipped), ("--assume-unchanged", assumed)] {
            self.flagged.push(option.into());
            self.flagged.extend(paths);
        }
        self.write(ALL_ENTRIES, &all)?;
        self.write(UNFLAGGED_ENTRIES, &unflagged).map(drop)
    }

    /// Has git check the new entries out into the scratch directory, from an index of their own.
    fn check_out(&mut self, edits: &[FileChange<'_>]) -> Result<()> {
        let (index, dir) = (self.scratch.path().join("index"), self.scratch.path().join("files"));
        let mut prefix = OsString::from("--prefix=");
        prefix.extend([dir.as_os_str(), "/".as_ref()]);
        let checkout = self.repository.git("checkout-index")?.args(["--all".into(), prefix]);
        for mut git in [self.add_entries(&[], ALL_ENTRIES)?, checkout] {
            git.command.env("GIT_INDEX_FILE", &index);
            git.run()?;
        }
        for (_, file) in edits.iter().zip(&mut self.replacements).filter(|(edit, _)| edit.new.is_some()) {
            let text = fs::read(dir.join(file.path.bytes().to_path_lossy()));
            file.after = Some(text.context(format_args!("git did not check out {}", file.path))?);
        }
        Ok(())
    }

    /// Fails if the index or the disk holds anything but the text that an edit starts from.
    fn require_unchanged(&self, edits: &[FileChange<'_>], entries: &HashMap<RepoPath, ListedEntry>) -> Result<()> {
        let (mut changed, mut converted) = (Vec::new(), Vec::new());
        for (edit, file) in edits.iter().zip(&self.replacements) {
            let entry = entries.get(edit.path);
            let is_unmerged = entry.is_some_and(|entry| entry.id.is_none());
            let old_id = edit.old.as_ref().map(|old| self.repository.digest(old.as_bytes())).transpose()?;
            match (edit.old, &file.before) {
                _ if !is_unmerged && entry.and_then(|entry| entry.id) != old_id => changed.push(edit.path),
                (None, _) => file.require_free_path()?,
                (Some(_), None) if file.is_done() || entry.is_some_and(|entry| entry.is_skipped) => {}
                (Some(_), None) => changed.push(edit.path),
                (Some(old), Some(found)) if found == old.as_bytes() || file.is_done() => {}
                (Some(_), Some(_)) => converted.push((edit.path, old_id)),
            }
        }
        // These differ on the disk, but perhaps only by what a checkout does, such as writing CRLF.
        let ids = self.hash(&[], converted.iter().map(|(path, _)| path.bytes()))?;
        changed
            .extend(converted.iter().zip(ids).filter(|((_, old), id)| *old != Some(*id)).map(|((path, _), _)| *path));
        if changed.is_empty() {
            return Ok(());
        }
        let verb = if changed.len() == 1 { "has" } else { "have" };
        Err(Error::new(format!("{} {verb} unstaged changes", words::list(changed, "and", 3)))
            .help("nothing was changed; stage them with `git add`, or stash them, and run the command again"))
    }

    fn add_entries(&self, arguments: &[OsString], list: &str) -> Result<Git> {
        self.with_input(self.repository.git("update-index")?.args(arguments).args(["-z", "--index-info"]), list)
    }

    /// The id of each file as a blob.
    fn hash<'p>(&self, options: &[&str], paths: impl Iterator<Item = &'p [u8]>) -> Result<Vec<Id>> {
        let mut list = BString::default();
        for path in paths {
            list.extend(gix::quote::ansi_c::quote(path.as_bstr()).iter().chain(b"\n"));
        }
        self.write("paths", &list)?;
        let git = self.repository.git("hash-object")?.args(options).args(["--stdin-paths"]);
        let ids = self.with_input(git, "paths")?.run()?;
        ids.lines().map(|hex| Id::from_hex(hex).context("git hash-object printed no id")).collect()
    }

    fn write(&self, name: &str, text: &[u8]) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        fs::write(&path, text).context(format_args!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// From a file, since a pipe that breaks when we are killed could leave git a valid part of its input.
    fn with_input(&self, mut git: Git, name: &str) -> Result<Git> {
        let path = self.scratch.path().join(name);
        git.command.stdin(File::open(&path).context(format_args!("cannot read {}", path.display()))?);
        Ok(git)
    }
}
