//! `install` and `uninstall`: one command to a file, beside what they know about hooks.

mod add;
mod advice;
mod callers;
mod calls;
mod check;
mod earlier;
mod files;
mod format1;
mod lock;
mod managers;
mod plan;
mod remove;
mod script;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;

use self::files::HookFile;
use self::script::Script;
use super::hook::Stage;
use super::output::{BASIC, Output};
use crate::gate::workspace::no_repository;
use crate::repo::git::Repository;
use crate::text::{Context, Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The hook to add (repeatable) [default: pre-commit and pre-merge-commit, or pre-receive in a bare repository]
    #[arg(long, value_enum, value_delimiter = ',')]
    stage: Vec<Stage>,

    /// Say what would be done, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,

    /// Change nothing, and exit 1 unless git would run the check at each of those stages
    #[arg(long, conflicts_with = "dry_run")]
    check: bool,
}

#[derive(clap::Args)]
pub struct UninstallArgs {
    /// The hook to remove (repeatable) [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    stage: Vec<Stage>,

    /// Say what would be done, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

pub fn install(args: &Args, output: &Output) -> Result<bool> {
    output.supports("install", BASIC)?;
    let mut hooks = Hooks::open(&args.stage, |repository| match repository.workdir() {
        Some(_) => &[Stage::PreCommit, Stage::PreMergeCommit],
        None => &[Stage::PreReceive],
    })?;
    if args.check {
        return check::run(&hooks, output);
    }
    if args.stage.is_empty() {
        hooks.add_outdated();
    }
    add::run(&hooks, args.dry_run, output)
}

pub fn uninstall(args: &UninstallArgs, output: &Output) -> Result<bool> {
    output.supports("uninstall", BASIC)?;
    remove::run(&Hooks::open(&args.stage, |_| Stage::value_variants())?, args.dry_run, output)
}

/// The hooks that a command was asked about.
struct Hooks {
    repository: Repository,
    dir: PathBuf,
    stages: Vec<Stage>,
}

impl Hooks {
    fn open(asked: &[Stage], default: impl FnOnce(&Repository) -> &'static [Stage]) -> Result<Self> {
        let cwd = std::env::current_dir().context("cannot find the current directory")?;
        let repository = Repository::discover_with_user_config(&cwd)?.ok_or_else(no_repository)?;
        repository.require_gits_trust()?;
        let asked = if asked.is_empty() { default(&repository) } else { asked };
        let stages = Stage::value_variants().iter().copied().filter(|stage| asked.contains(stage)).collect();
        Ok(Self { dir: repository.hooks_dir()?, repository, stages })
    }

    fn files(&self) -> impl Iterator<Item = HookFile> {
        self.stages.iter().map(|&stage| HookFile::new(&self.dir, stage))
    }

    /// Takes in each other stage that has a script of format 1, so that one run upgrades them all.
    fn add_outdated(&mut self) {
        let is_outdated = |stage| {
            let text = HookFile::new(&self.dir, stage).text().unwrap_or_default();
            matches!(Script::recognise(stage, &text), Some(Script::Format1 { .. }))
        };
        let all = Stage::value_variants().iter().copied();
        self.stages = all.filter(|&stage| self.stages.contains(&stage) || is_outdated(stage)).collect();
    }

    fn require_directory(&self) -> Result<()> {
        if self.dir.exists() && !self.dir.is_dir() {
            return Err(Error::new(format!("the hooks directory {} is not a directory", self.dir.display()))
                .help("check core.hooksPath"));
        }
        Ok(())
    }
}

/// What was done to one hook, or would be.
#[derive(Serialize)]
struct HookChange {
    stage: &'static str,
    action: &'static str,
    path: String,
    /// Where an earlier hook is, or was, kept.
    kept: Option<String>,
    #[serde(skip)]
    sentence: String,
}

impl HookChange {
    fn new(hook: &HookFile, action: &'static str, has_kept: bool, sentence: String) -> Self {
        let kept = has_kept.then(|| shown(&hook.kept));
        Self { stage: hook.stage.name(), action, path: shown(&hook.path), kept, sentence }
    }
}

/// Short where the path is below the current directory.
fn shown(path: &Path) -> String {
    let cwd = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    path.strip_prefix(cwd).unwrap_or(path).display().to_string()
}
