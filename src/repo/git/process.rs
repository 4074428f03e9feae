//! Starts git. Every git that we start comes from here, after git itself has accepted the repository.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use bstr::ByteSlice;

use super::Repository;
use crate::text::{Context, Error, Result};

const MOST_CAUSES: usize = 3;

pub struct Git {
    pub command: Command,
    subcommand: &'static str,
}

/// A git that did not succeed.
pub struct Failure {
    /// `None` if it could not be started.
    status: Option<ExitStatus>,
    pub error: Error,
}

impl Failure {
    /// Whether `ulimit -f` ended git.
    #[cfg(unix)]
    pub fn is_over_file_size_limit(&self) -> bool {
        use std::os::unix::process::ExitStatusExt;
        self.status.and_then(|status| status.signal()) == Some(signal_hook::consts::SIGXFSZ)
    }

    #[cfg(not(unix))]
    pub fn is_over_file_size_limit(&self) -> bool {
        false
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl Repository {
    /// Reading trusts every repository. Writing and starting git must not: the config of a repository that another user
    /// owns can name programs to run, and directories to write to.
    pub fn require_gits_trust(&self) -> Result<()> {
        self.trusted_git_dir().map(drop)
    }

    /// A git that runs at the top of the worktree, if there is one.
    pub(super) fn git(&self, subcommand: &'static str) -> Result<Git> {
        let git_dir = self.trusted_git_dir()?;
        let mut git = Git::new(subcommand);
        git.command.current_dir(self.workdir().unwrap_or(git_dir)).env("GIT_DIR", git_dir);
        if let Some(top) = self.workdir() {
            git.command.env("GIT_WORK_TREE", top);
        }
        Ok(git)
    }

    pub(super) fn trusted_git_dir(&self) -> Result<&Path> {
        self.trusted_git_dir.get_or_init(|| self.ask_for_trust()).as_deref().map_err(Error::clone)
    }

    /// Git checks the owner only of a repository that it finds by itself, so this one is not told where to look.
    fn ask_for_trust(&self) -> Result<PathBuf> {
        let ours = dunce::canonicalize(self.inner.git_dir()).context("cannot find the git directory")?;
        let mut git = Git::new("rev-parse").args(["--absolute-git-dir"]);
        // A GIT_DIR that the user set is relative to the current directory.
        if std::env::var_os("GIT_DIR").is_none() {
            git.command.current_dir(&self.start);
        }
        let found = git.run()?;
        let found = found.strip_suffix(b"\n").unwrap_or(&found).to_path_lossy();
        if dunce::canonicalize(&found).is_ok_and(|found| found == ours) {
            return Ok(ours);
        }
        Err(Error::new(format!("git does not accept {} as a repository, and uses {}", ours.display(), found.display())))
    }
}

impl Git {
    fn new(subcommand: &'static str) -> Self {
        let mut command = Command::new("git");
        // In English, so that its errors can be told from its hints.
        command.arg(subcommand).env("LANGUAGE", "en").stdin(Stdio::null());
        Self { command, subcommand }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Puts git in a process group of its own.
    pub fn shielded_from_ctrl_c(mut self) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut self.command, CREATE_NEW_PROCESS_GROUP);
        }
        self
    }

    /// What git printed.
    pub fn run(mut self) -> Result<Vec<u8>, Failure> {
        let output =
            self.command.output().context("cannot run git").map_err(|error| Failure { status: None, error })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let stderr = output.stderr.to_str_lossy();
        let mut error = Error::new(format!("git {} failed: {}", self.subcommand, cause(output.status, &stderr)));
        if let Some(command) = stderr.lines().find(|line| line.contains("--add safe.directory")) {
            error = error.help(format!("run this as the repository's owner, or if you trust them: {}", command.trim()));
        }
        Err(Failure { status: Some(output.status), error })
    }

    /// The same for a question that git answers with exit code 1 when it finds nothing.
    pub fn lookup(self) -> Result<Option<Vec<u8>>> {
        match self.run() {
            Ok(found) => Ok(Some(found)),
            Err(failure) if failure.status.and_then(|status| status.code()) == Some(1) => Ok(None),
            Err(failure) => Err(failure.error),
        }
    }
}

fn cause(status: ExitStatus, stderr: &str) -> String {
    let errors = stderr.lines().filter_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
    let errors: Vec<_> = errors.take(MOST_CAUSES).collect();
    if !errors.is_empty() {
        return errors.join("; ");
    }
    match stderr.lines().next() {
        Some(first) => format!("{first} ({status})"),
        None => format!("it ended with {status}"),
    }
}
