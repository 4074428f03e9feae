//! Where a command runs: the repository, the current directory in it, and the flags.

use std::collections::{BTreeSet, HashMap};
use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use crate::load::{Assumptions, UserConfig};
use crate::policy::{FILE_NAME, Overrides, PolicyFile};
use crate::repo::git::{CheckoutStyle, Repository, Unstaged, Untracked, Worktree};
use crate::repo::snapshot::disk::Disk;
use crate::repo::snapshot::{Edits, Id, Kind, MAX_CONFIG_BYTES, Overlay, Snapshot};
use crate::text::{Context, Error, RepoPath, Result, words};

const PLAIN_DIRECTORY: &str = "`show`, `scan` and `doctor` read a plain directory with --worktree --project-root DIR";

/// What the flags of a command ask for.
pub struct Options {
    pub overrides: Overrides,
    pub project_root: Option<PathBuf>,
    pub user_config: bool,
    pub profile: Option<String>,
    pub worktree: bool,
    /// As in the workspace.
    pub is_unstaged: bool,
    /// Where to take the policy from, if not from the snapshot that is judged.
    pub policy_file: Option<PathBuf>,
    pub policy_rev: Option<String>,
    /// As in the project.
    pub flags: String,
    /// The names that a policy file may give under `[rules]`.
    pub rule_names: &'static [&'static str],
}

/// It never changes. A variant of it is a new value, which shares the repository.
#[derive(Clone)]
pub struct Workspace {
    repository: Option<Rc<Repository>>,
    /// The directory that paths are relative to. A bare repository has none.
    top: Option<PathBuf>,
    cwd: PathBuf,
    pub worktree: bool,
    /// Whether the edits that are judged are only on the disk, so that advice must not count on the index.
    pub is_unstaged: bool,
    pub overrides: Overrides,
    pub flags: String,
    pub assumed: Assumptions,
    pub pinned_policy: Option<PolicyFile>,
    /// Edits that count as if they were staged.
    unstaged: Option<Rc<Unstaged>>,
    pub rule_names: &'static [&'static str],
}

impl Workspace {
    pub fn open(options: Options) -> Result<Self> {
        Self::open_in(env::current_dir().context("cannot find the current directory")?, options)
    }

    pub fn open_in(cwd: PathBuf, options: Options) -> Result<Self> {
        let Options { overrides, profile, worktree, is_unstaged, flags, rule_names, .. } = options;
        let project = options.project_root.as_ref().map(|dir| existing_dir(dir)).transpose()?;
        let repository = Repository::discover(project.as_deref().unwrap_or(&cwd))?;
        let top = match &repository {
            Some(repository) => repository.workdir().map(Path::to_owned),
            None if worktree && project.is_some() => project.clone(),
            None => return Err(no_repository().help(PLAIN_DIRECTORY)),
        };
        if worktree && top.is_none() {
            return Err(Error::new("--worktree needs a worktree, and this repository is bare"));
        }
        let mut assumed = Assumptions::default();
        if options.user_config {
            let main_worktree = repository.as_ref().and_then(Repository::main_workdir);
            assumed.user_config = Some(UserConfig { profile, worktree: top.clone(), main_worktree });
        }
        let cwd = dunce::canonicalize(&cwd).unwrap_or(cwd);
        let pinned_policy = match (options.policy_file, options.policy_rev) {
            (Some(path), _) => Some(policy_in_file(&path, rule_names)?),
            (_, Some(rev)) => Some(policy_at(repository.as_ref().ok_or_else(no_repository)?, &rev, rule_names)?),
            (None, None) => None,
        };
        if let Some(project) = project {
            let outside = || Error::new(format!("--project-root {} is outside the worktree", project.display()));
            assumed.project_root = Some(relative_to(top.as_deref().unwrap_or(&cwd), &project).ok_or_else(outside)?);
        }
        let (repository, unstaged) = (repository.map(Rc::new), None);
        Ok(Self {
            repository,
            top,
            cwd,
            worktree,
            is_unstaged,
            overrides,
            flags,
            assumed,
            pinned_policy,
            unstaged,
            rule_names,
        })
    }

    pub fn with_overrides(&self, overrides: Overrides) -> Self {
        Self { overrides, ..self.clone() }
    }

    /// Where the agents that the repository has files for are judged too, unless some are named.
    pub fn detecting(&self) -> Self {
        self.with_overrides(Overrides { detects: true, ..self.overrides.clone() })
    }

    /// Where these edits count as if they were staged.
    pub fn with_edits(&self, unstaged: Unstaged) -> Self {
        Self { unstaged: Some(Rc::new(unstaged)), is_unstaged: true, ..self.clone() }
    }

    /// With `--worktree`, counts every edit, and every untracked or ignored file. A plain directory is read as it is.
    pub fn with_all_edits(self) -> Result<Self> {
        match &self.repository {
            Some(repository) if self.worktree => {
                Ok(self.with_edits(Unstaged::everything(&Worktree::open(repository)?)))
            }
            _ => Ok(self),
        }
    }

    pub fn untracked(&self, paths: impl Iterator<Item = RepoPath>) -> Result<HashMap<RepoPath, Untracked>> {
        match &self.repository {
            Some(repository) if self.worktree => repository.untracked(paths.collect::<BTreeSet<_>>()),
            _ => Ok(HashMap::new()),
        }
    }

    pub fn repository(&self) -> Result<&Repository> {
        self.repository.as_deref().ok_or_else(no_repository)
    }

    /// A commit's files, or with `None` the disk or the index. `HEAD` stands in for a missing index.
    pub fn snapshot(&self, revision: Option<Id>) -> Result<Snapshot> {
        match (revision, &self.unstaged) {
            (Some(_), _) => self.repository()?.tree(revision),
            (None, Some(unstaged)) => Ok(unstaged.snapshot()),
            (None, None) if self.worktree => self.worktree_as(CheckoutStyle::default()),
            (None, None) => {
                let repository = self.repository()?;
                repository.index()?.map_or_else(|| repository.tree(repository.head()?), Ok)
            }
        }
    }

    /// The disk, with what a sparse checkout leaves out as a checkout of this `style` would write it.
    pub fn worktree_as(&self, style: CheckoutStyle) -> Result<Snapshot> {
        let disk = Disk::new(self.top.clone().ok_or_else(no_repository)?);
        match &self.repository {
            Some(repository) => repository.worktree(disk, style),
            None => Ok(Snapshot::new(disk)),
        }
    }

    pub fn disk(&self) -> Option<Snapshot> {
        self.top.clone().map(|top| Snapshot::new(Disk::new(top)))
    }

    /// A path as typed, made relative to the root without following links inside it. `None` if it is outside.
    pub fn locate(&self, typed: &Path) -> Option<RepoPath> {
        let is_inside = self.top.as_ref().is_some_and(|top| self.cwd.starts_with(top));
        let top = self.top.as_deref().unwrap_or(&self.cwd);
        // As in git, a command that runs outside the worktree takes paths from its top.
        let candidates = [Some(self.cwd.as_path()), (!is_inside).then_some(top)];
        candidates.into_iter().flatten().find_map(|base| relative_to(top, &base.join(typed)))
    }

    /// In a partial clone, one command that fetches all that the index and `revisions` need.
    pub fn fetch_command(&self, revisions: &[Id]) -> Option<String> {
        let remote = words::shell_word(&self.repository.as_ref()?.promisor_remote()?);
        let harnesses = self.overrides.harnesses.iter().map(|harness| format!(" --harness={}", harness.name));
        let fallbacks = self.overrides.fallbacks.iter().map(|name| format!(" --fallback={}", words::shell_word(name)));
        let revisions = revisions.iter().map(|id| format!(" {}", id.to_hex_with_len(12)));
        let arguments: String = harnesses.chain(fallbacks).chain(revisions).collect();
        // A link or a config can name further files, which are known only once it is there.
        Some(format!(
            "while ids=$(git codex-budget missing{arguments}); do \
             git -c fetch.negotiationAlgorithm=noop fetch --no-tags {remote} $ids || break; done"
        ))
    }
}

pub fn no_repository() -> Error {
    Error::new("not a git repository, and none is above this directory")
}

/// A server's `HEAD` is unborn until the first push, and has no policy then.
fn policy_at(repository: &Repository, rev: &str, rule_names: &[&str]) -> Result<PolicyFile> {
    let commit = if rev == "HEAD" { repository.head()? } else { Some(repository.resolve(rev)?) };
    let file = PolicyFile::read(&repository.tree(commit)?, rule_names);
    file.map_err(|error| Error { message: format!("{rev}:{}", error.message), ..error })
}

fn policy_in_file(path: &Path, rule_names: &[&str]) -> Result<PolicyFile> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes));
    read.context(format_args!("cannot read the policy {}", path.display()))?;
    let alone = Overlay::snapshot(None, Edits::from([(RepoPath::new(FILE_NAME), Some((Kind::File, bytes.into())))]));
    let named =
        |error: Error| Error { message: error.message.replacen(FILE_NAME, &path.to_string_lossy(), 1), ..error };
    PolicyFile::read(&alone, rule_names).map_err(named)
}

fn existing_dir(dir: &Path) -> Result<PathBuf> {
    let doing = format!("cannot use --project-root {}", dir.display());
    let real = dunce::canonicalize(dir).context(&doing)?;
    if real.is_dir() { Ok(real) } else { Err("it is not a directory").context(doing) }
}

fn relative_to(top: &Path, path: &Path) -> Option<RepoPath> {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
        if !normal.starts_with(top) {
            normal = dunce::canonicalize(&normal).unwrap_or(normal);
        } else if cfg!(not(target_os = "linux")) && normal != top {
            normal = in_the_disks_case(&normal).unwrap_or(normal);
        }
    }
    RepoPath::below(top, &normal)
}

/// Windows and macOS find a file by its name in any case, but git knows only one spelling.
fn in_the_disks_case(path: &Path) -> Option<PathBuf> {
    path.symlink_metadata().ok()?;
    let typed = path.file_name()?.to_string_lossy().to_lowercase();
    let siblings = path.parent()?.read_dir().ok()?.flatten();
    let alike = siblings.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == typed);
    alike.map(|entry| entry.path()).max_by_key(|found| found == path)
}
