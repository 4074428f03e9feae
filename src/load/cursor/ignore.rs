//! What hides a directory or a file from Cursor: its name, or an ignore file.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;
use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};

use super::names::{self, CURSOR_IGNORE, SEARCH_IGNORES};
use crate::load::flaws::Unsent;
use crate::repo::snapshot::{Snapshot, Unknown};
use crate::text::{Place, RepoPath};

/// Why something is hidden, if it is.
pub type Hidden = Result<Option<Unsent>, Unknown>;

struct IgnoreFile {
    path: RepoPath,
    /// Each with its line.
    patterns: Result<Vec<(Pattern, usize)>, Unknown>,
}

/// What is known of one directory.
#[derive(Clone)]
struct Inherited {
    /// The ignore files in it and above it, from the root down.
    files: Rc<[Rc<IgnoreFile>]>,
    hidden: Hidden,
}

pub struct Ignores {
    snapshot: Rc<Snapshot>,
    root: RepoPath,
    known: RefCell<HashMap<RepoPath, Inherited>>,
}

impl Ignores {
    pub fn new(snapshot: Rc<Snapshot>, root: RepoPath) -> Self {
        Self { snapshot, root, known: RefCell::default() }
    }

    /// Why the search for nested files never enters `dir`.
    pub fn hides_dir(&self, dir: &RepoPath) -> Hidden {
        self.inherited(dir).hidden
    }

    /// The same by patterns alone, and whatever they say of the directories above it.
    pub fn matches_dir(&self, dir: &RepoPath) -> Hidden {
        search_ignores(&self.inherited(&dir.dir()).files, dir)
    }

    /// Why a `.cursorignore` keeps a file from being read. As in git, nothing below an ignored directory comes back.
    pub fn hides_file(&self, path: &RepoPath) -> Hidden {
        let files = self.inherited(&path.dir()).files;
        if files.iter().any(|file| file.path.name() == CURSOR_IGNORE.as_bytes()) {
            for step in path.ancestors() {
                if let Some(why) =
                    last_match(&files, CURSOR_IGNORE, &step, step != *path, Case::Fold).unwrap_or(Ok(None))?
                {
                    return Ok(Some(why));
                }
            }
        }
        Ok(None)
    }

    fn inherited(&self, dir: &RepoPath) -> Inherited {
        let mut known = self.known.borrow_mut();
        let is_new = |step: &RepoPath| step.is_within(&self.root) && !known.contains_key(step);
        let new: Vec<_> = dir.ancestors().take_while(is_new).collect();
        let nothing = || Inherited { files: Rc::default(), hidden: Ok(None) };
        for dir in new.into_iter().rev() {
            let Inherited { mut files, mut hidden } = known.get(&dir.dir()).cloned().unwrap_or_else(nothing);
            if hidden == Ok(None) && dir != self.root {
                hidden = match names::is_skipped_dir(dir.name()) {
                    true => Ok(Some(Unsent::InSkippedDirectory(dir.clone()))),
                    false => search_ignores(&files, &dir),
                };
            }
            for name in names::ignore_names().filter(|name| self.snapshot.may_hold(&dir, name)) {
                let file = IgnoreFile { path: dir.join(name), patterns: self.patterns(&dir, name) };
                files = files.iter().cloned().chain([Rc::new(file)]).collect();
            }
            known.insert(dir, Inherited { files, hidden });
        }
        known.get(dir).cloned().unwrap_or_else(nothing)
    }

    fn patterns(&self, dir: &RepoPath, name: &str) -> Result<Vec<(Pattern, usize)>, Unknown> {
        let Some(file) = self.snapshot.config_in(dir, name)? else { return Ok(Vec::new()) };
        Ok(gix::ignore::parse(&file.text()?, false).map(|(pattern, line, _)| (pattern, line)).collect())
    }
}

fn search_ignores(files: &[Rc<IgnoreFile>], dir: &RepoPath) -> Hidden {
    SEARCH_IGNORES.iter().find_map(|name| last_match(files, name, dir, true, Case::Sensitive)).unwrap_or(Ok(None))
}

/// What the deepest file of this `name` that has a pattern for `path` says. An exception, with `!`, hides nothing.
fn last_match(files: &[Rc<IgnoreFile>], name: &str, path: &RepoPath, is_dir: bool, case: Case) -> Option<Hidden> {
    for file in files.iter().rev().filter(|file| file.path.name() == name.as_bytes()) {
        let base = &file.path.bytes()[..file.path.bytes().len() - name.len()];
        let Some(relative) = path.bytes().strip_prefix(base).filter(|rest| !rest.is_empty()) else { continue };
        let (name_at, mode) =
            (relative.rfind_byte(b'/').map(|slash| slash + 1), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        let Ok(patterns) = &file.patterns else { return file.patterns.clone().err().map(Err) };
        for (pattern, line) in patterns.iter().rev() {
            if pattern.matches_repo_relative_path(relative.as_bstr(), name_at, Some(is_dir), case, mode) {
                let place = Place { path: file.path.clone(), line: Some(*line) };
                let why = Unsent::Ignored { path: path.clone(), pattern: pattern.to_string(), place };
                return Some(Ok((!pattern.is_negative()).then_some(why)));
            }
        }
    }
    None
}
