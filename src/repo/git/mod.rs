//! Everything that is read from git. No other module uses gix's repository types.

mod apply;
mod attributes;
mod checkout;
mod commits;
mod conflicts;
mod graph;
mod hooks;
mod index;
mod markers;
mod objects;
mod parallel;
mod process;
mod read_ahead;
mod rerere;
mod revisions;
mod sparse;
mod store;
mod tree;
mod tree_diff;
mod tree_search;
mod unstaged;
mod untracked;
mod user_config;
mod worktrees;

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;

pub use self::apply::{FileEdit, FileRemoval, patch};
pub use self::attributes::{ATTRIBUTES_FILE, Eol};
pub use self::checkout::{CheckoutStyle, check_out};
pub use self::commits::Commit;
pub use self::conflicts::{Conflict, Side};
pub use self::graph::{Graph, Vertex};
use self::objects::Objects;
pub use self::unstaged::{Buffers, Unstaged, Worktree};
pub use self::untracked::{Untracked, pathspec};
use crate::repo::snapshot::{Id, Snapshot};
use crate::text::{Context, Error, Result};

pub struct Repository {
    inner: gix::Repository,
    objects: Rc<Objects>,
    index_reader: index::Reader,
    /// Canonical. `None` in a bare repository.
    workdir: Option<PathBuf>,
    /// Where the search for the repository began.
    start: PathBuf,
    /// Filled when git is first asked whether it accepts the repository.
    trusted_git_dir: OnceCell<Result<PathBuf>>,
}

impl Repository {
    /// Finds the repository as git would. The user's own git config is left unread: no verdict depends on it.
    pub fn discover(start: &Path) -> Result<Option<Self>> {
        Self::open(start, gix::open::Options::isolated())
    }

    /// Like `discover`, with the user's config, which may say where hooks live.
    pub fn discover_with_user_config(start: &Path) -> Result<Option<Self>> {
        let mut permissions = gix::open::Permissions::all();
        // Git for Windows sets `core.autocrlf` in a file that only git itself can find.
        permissions.config.git_binary = cfg!(windows);
        Self::open(start, gix::open::Options::default().permissions(permissions))
    }

    fn open(start: &Path, options: gix::open::Options) -> Result<Option<Self>> {
        // gix runs nothing that a repository names, so there is nothing to distrust. Replace
        // refs are not cloned, and would make the verdict differ between clones.
        let options = options.with_trust(gix::sec::Trust::Full).config_overrides(["core.useReplaceRefs=false"]);
        // To git, a ceiling that is not above the start is no error.
        let search = gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() };
        let inner = match gix::discover_with_environment_overrides_opts(start, search, options) {
            Ok(inner) => inner,
            Err(_) if env::var_os("GIT_DIR").is_none() && gix::discover::upwards(start).is_err() => return Ok(None),
            Err(cause) => return Err(Error::new(format!("cannot open the git repository: {}", describe(&cause)))),
        };
        let declared_bare = inner.config_snapshot().boolean("core.bare") == Some(true);
        let workdir = match (env::var_os("GIT_WORK_TREE"), inner.workdir()) {
            (Some(workdir), _) => Some(PathBuf::from(workdir)),
            (None, Some(workdir)) => Some(workdir.to_owned()),
            (None, None) if env::var_os("GIT_DIR").is_some() && !declared_bare => Some(start.to_owned()),
            (None, None) => None,
        };
        let real =
            |dir: PathBuf| dunce::canonicalize(&dir).context(format!("cannot find the worktree {}", dir.display()));
        Ok(Some(Self {
            objects: Rc::new(Objects::open(&inner)?),
            inner,
            workdir: workdir.map(real).transpose()?,
            index_reader: Default::default(),
            start: start.to_owned(),
            trusted_git_dir: OnceCell::new(),
        }))
    }

    pub fn workdir(&self) -> Option<&Path> {
        self.workdir.as_deref()
    }

    /// How the user's git writes this worktree. Git for Windows has CRLF and no links by default.
    pub fn checkout_style(&self) -> Option<CheckoutStyle> {
        let configured = Self::discover_with_user_config(self.workdir()?).ok()??;
        let config = configured.inner.config_snapshot();
        let eol = if config.boolean("core.autocrlf") == Some(true) { Eol::Crlf } else { Eol::Lf };
        Some(CheckoutStyle { eol, symlinks: config.boolean("core.symlinks") != Some(false) })
    }

    /// The remote that a partial clone fetches missing objects from.
    pub fn promisor_remote(&self) -> Option<String> {
        let config = self.inner.config_snapshot();
        let mut remotes = self.remote_names().into_iter();
        let promisor = remotes.find(|name| config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true));
        promisor.or_else(|| Some(config.string("extensions.partialClone")?.to_str_lossy().into_owned()))
    }

    /// The name of the remote that `git push` was given, by name or by URL.
    pub fn remote_named(&self, name_or_url: &str) -> Option<String> {
        let config = self.inner.config_snapshot();
        self.remote_names().into_iter().find(|name| {
            name == name_or_url
                || config.string(format!("remote.{name}.url").as_str()).is_some_and(|url| url == name_or_url)
        })
    }

    pub fn remote_names(&self) -> Vec<String> {
        self.inner.remote_names().iter().map(ToString::to_string).collect()
    }

    /// The objects that were looked for and not found, so far.
    pub fn missing_objects(&self) -> Vec<Id> {
        self.objects.store.missing()
    }

    /// The staged files, as stored. `None` in a bare repository or a clone that was never checked out.
    pub fn index(&self) -> Result<Option<Snapshot>> {
        Ok(self.read_index()?.map(|file| self.snapshot_of(file)))
    }

    fn snapshot_of(&self, index: Rc<gix::index::File>) -> Snapshot {
        Snapshot::new(index::Index::new(index, self.objects.clone()))
    }

    fn index_path(&self) -> Option<PathBuf> {
        // Git takes a relative GIT_INDEX_FILE from the top of the worktree, wherever the hook runs.
        match env::var_os("GIT_INDEX_FILE").filter(|path| !path.is_empty()) {
            Some(path) => Some(self.workdir().unwrap_or(Path::new(".")).join(path)),
            None => self.workdir().map(|_| self.inner.git_dir().join("index")),
        }
    }

    fn read_index(&self) -> Result<Option<Rc<gix::index::File>>> {
        let Some(path) = self.index_path() else { return Ok(None) };
        let default = self.inner.git_dir().join("index");
        let is_default = || path.ends_with("index") && real_parent(&path) == real_parent(&default);
        if !path.exists() && is_default() {
            return Ok(None);
        }
        self.index_reader.read(&path, self.inner.object_hash()).map(Some)
    }

    /// The files of a commit or tree, as stored. `None` gives no files.
    pub fn tree(&self, object: Option<Id>) -> Result<Snapshot> {
        Ok(self.tree_at(object.map_or(Ok(self.empty_tree()), |object| self.objects.peel_to_tree(object))?))
    }

    /// The id that `data` has as a blob.
    pub fn digest(&self, data: &[u8]) -> Result<Id> {
        gix::objs::compute_hash(self.inner.object_hash(), gix::objs::Kind::Blob, data).context("cannot compute a hash")
    }

    /// Says that many snapshots will be read, so that what is learnt of their trees is worth keeping.
    pub fn expect_many_trees(&self) {
        self.objects.memo.get_or_init(Default::default);
    }

    pub fn empty_tree(&self) -> Id {
        self.inner.object_hash().empty_tree()
    }

    /// The files of an id that is known to be a tree's.
    pub fn tree_at(&self, id: Id) -> Snapshot {
        Snapshot::new(tree::Tree { id, objects: self.objects.clone() })
    }
}

fn real_parent(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path.parent()?).ok()
}

/// An error with its causes, on one line.
fn describe(error: &dyn std::error::Error) -> String {
    let mut messages: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    messages.dedup();
    messages.join(": ")
}
