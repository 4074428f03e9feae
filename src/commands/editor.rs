//! Judges an editor's buffers, keystroke after keystroke, on one reading of the index.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use bstr::ByteSlice;

use super::worktree::{self, Counted, Coverage};
use crate::gate::change::Change;
use crate::gate::project::Project;
use crate::gate::scopes;
use crate::gate::verdict::Report;
use crate::gate::workspace::{Options, Workspace};
use crate::load::{Chain, View, Watchlist};
use crate::policy::FILE_NAME;
use crate::repo::git::{Buffers, Unstaged, Worktree};
use crate::repo::snapshot::changes::ChangedPath;
use crate::repo::snapshot::{Id, Kind, MAX_DOCUMENT_BYTES};
use crate::text::encoding::BOM;
use crate::text::{RepoPath, Result};

/// One worktree in which the editor has files open.
pub struct Session {
    root: PathBuf,
    workspace: Workspace,
    worktree: Rc<Worktree>,
    git_state: GitState,
    /// The configs, links and imports, and the files on the chains of the open ones, as the disk had them when they were last judged.
    sources: Vec<(PathBuf, Stamp)>,
}

pub struct Judged {
    /// The buffers and the worktree against `HEAD`.
    pub report: Report,
    /// What is cut from the open files, whether or not it was before.
    pub cuts: Vec<Cut>,
    pub project: Project,
}

pub struct Cut {
    /// The real file.
    pub path: RepoPath,
    pub read_bytes: u64,
    pub lost_bytes: u64,
    pub chain: Chain,
}

/// The size and the time of a file, if it exists.
type Stamp = Option<(u64, SystemTime)>;

#[derive(PartialEq)]
struct GitState {
    head: Option<Id>,
    merging: Vec<Id>,
    index: Stamp,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl GitState {
    fn read(workspace: &Workspace) -> Result<Self> {
        let repository = workspace.repository()?;
        let index = stamp(&Worktree::index_path(repository));
        Ok(Self { head: repository.head()?, merging: repository.merge_heads()?, index })
    }
}

impl Session {
    pub fn open(root: &Path, options: Options) -> Result<Self> {
        let workspace = Workspace::open_in(root.to_owned(), options)?;
        let git_state = GitState::read(&workspace)?;
        let worktree = Worktree::open(workspace.repository()?)?;
        Ok(Self { root: root.to_owned(), workspace, worktree, git_state, sources: Vec::new() })
    }

    /// Whether `HEAD` or the index has changed, so that a new session is needed.
    pub fn is_outdated(&self) -> bool {
        !GitState::read(&self.workspace).is_ok_and(|state| state == self.git_state)
    }

    /// Whether another program has edited a file that the last verdict on an open one rests on.
    pub fn has_edited_sources(&self) -> bool {
        self.sources.iter().any(|(path, known)| stamp(path) != *known)
    }

    /// `open` has the path and the text of each buffer.
    pub fn judge(&mut self, open: &[(&RepoPath, &str)]) -> Result<Judged> {
        // If judging fails, mending the policy is the likeliest cure.
        self.watch([RepoPath::new(FILE_NAME)]);
        let unsaved = open.iter().filter_map(|&(path, text)| Some((path.clone(), self.unsaved(path, text)?.into())));
        let mut unstaged = Unstaged::new(&self.worktree, unsaved.collect::<Buffers>());
        unstaged.compare(open.iter().map(|&(path, _)| path));
        let Counted { workspace, project, watchlists } =
            worktree::count_relevant_edits(&self.workspace, unstaged, Coverage::Chains)?;
        let report = Change::staged(workspace.repository()?, Vec::new())?.judge(&workspace)?;

        let (mut cuts, mut sources) = (Vec::new(), BTreeSet::from([RepoPath::new(FILE_NAME)]));
        for (view, watchlist) in project.views.iter().zip(&watchlists) {
            sources.extend(watchlist.paths().cloned());
            for &(path, _) in open {
                let mut chains = chains_that_may_load(path, view, watchlist);
                chains.retain(|chain| scopes::is_judged(view, &chain.cwd, &project.policy));
                sources.extend(chains.iter().flat_map(Chain::files).map(|file| file.document.path.clone()));
                cuts.extend(chains.iter().filter_map(|chain| cut_in(chain, path)).min_by_key(|cut| cut.read_bytes));
            }
        }
        self.watch(sources);
        Ok(Judged { report, cuts, project })
    }

    fn watch(&mut self, paths: impl IntoIterator<Item = RepoPath>) {
        let paths = paths.into_iter().map(|path| self.on_disk(&path));
        self.sources = paths.map(|path| (path.clone(), stamp(&path))).collect();
    }

    fn on_disk(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.bytes().to_path_lossy())
    }

    /// What saving the buffer would write, unless the disk has that already.
    /// An editor does not say how it encodes, so a file that is not UTF-8 is judged as it was saved.
    fn unsaved(&self, path: &RepoPath, text: &str) -> Option<Vec<u8>> {
        let path = self.on_disk(path);
        let is_readable = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_DOCUMENT_BYTES);
        let Some(Ok(saved)) = is_readable.then(|| fs::read(path)) else { return Some(text.into()) };
        let hides_bom = saved.starts_with_str(BOM) && !text.starts_with(BOM);
        let unsaved = [if hides_bom { BOM } else { "" }, text].concat().into_bytes();
        (saved.is_utf8() && unsaved != saved).then_some(unsaved)
    }
}

/// The chain of the file's own directory, and of those that link to it or import it.
fn chains_that_may_load(path: &RepoPath, view: &View, watchlist: &Watchlist) -> Vec<Chain> {
    let edit = ChangedPath { path: path.clone(), before: Some(Kind::File), after: Some(Kind::File) };
    let mut dirs = watchlist.reach(view, &[edit]);
    dirs.extend(watchlist.dir_of(view, path));
    dirs.dedup();
    dirs.iter().filter(|dir| view.snapshot.has_dir(dir)).map(|dir| view.chain(dir)).collect()
}

fn cut_in(chain: &Chain, path: &RepoPath) -> Option<Cut> {
    let files = chain.files();
    // A file that a chain has twice reaches the agent if it loads once.
    let file = files.iter().filter(|file| file.document.path == *path).max_by_key(|file| file.read_bytes)?;
    let (read_bytes, lost_bytes) = (file.read_bytes, file.lost_bytes());
    (lost_bytes > 0).then(|| Cut { path: path.clone(), read_bytes, lost_bytes, chain: chain.clone() })
}
