//! `install` and `uninstall`: decide what to do for each stage, do it, and say where things stand.

mod files;
mod managers;
mod script;
mod standing;

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use self::files::{HookFile, State};
use self::managers::Manager;
use super::hook::Stage;
use super::output::{BASIC, Format, Output};
use crate::judge::workspace::no_repository;
use crate::repo::git::Repository;
use crate::report::terminal::safe;
use crate::report::{human, json};
use crate::text::error::{Context, Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The hook to add or remove (repeatable) [default: pre-commit and pre-merge-commit, or
    /// pre-receive in a bare repository; for uninstall, all]
    #[arg(long, value_enum, value_delimiter = ',')]
    stage: Vec<Stage>,

    /// Say what would be done, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

#[derive(Serialize)]
struct Step {
    stage: &'static str,
    action: &'static str,
    path: String,
    /// Where an earlier hook is, or was, kept.
    kept: Option<String>,
    #[serde(skip)]
    sentence: String,
}

impl Step {
    fn new(hook: &HookFile, action: &'static str, has_kept: bool, sentence: String) -> Self {
        let kept = has_kept.then(|| shown(&hook.kept));
        Self { stage: hook.stage.name(), action, path: shown(&hook.path), kept, sentence }
    }
}

/// Short where the path is below the current directory.
fn shown(path: &Path) -> String {
    let cwd = std::env::current_dir().and_then(|cwd| cwd.canonicalize()).unwrap_or_default();
    path.strip_prefix(cwd).unwrap_or(path).display().to_string()
}

fn open(args: &Args, default: impl FnOnce(&Repository) -> &'static [Stage]) -> Result<(Repository, Vec<HookFile>)> {
    let cwd = std::env::current_dir().context("cannot find the current directory")?;
    let repository = Repository::discover_with_user_config(&cwd)?.ok_or_else(no_repository)?;
    let dir = repository.hooks_dir()?;
    if dir.exists() && !dir.is_dir() {
        return Err(Error::new(format!("the hooks directory {} is not a directory", dir.display()))
            .help("check core.hooksPath"));
    }
    let stages = if args.stage.is_empty() { default(&repository) } else { &args.stage };
    let all = <Stage as clap::ValueEnum>::value_variants().iter();
    let hooks = all.filter(|stage| stages.contains(stage)).map(|&stage| HookFile::new(&dir, stage)).collect();
    Ok((repository, hooks))
}

pub fn install(args: &Args, output: &Output) -> Result<bool> {
    output.supports("install", BASIC)?;
    let (repository, hooks) = open(args, |repository| match repository.workdir() {
        Some(_) => &[Stage::PreCommit, Stage::PreMergeCommit],
        None => &[Stage::PreReceive],
    })?;
    let manager =
        Manager::detect(&repository.hooks_dir()?).filter(|_| hooks.iter().any(|hook| hook.stage != Stage::PreReceive));
    let mut steps = Vec::new();
    if manager.is_none() {
        // Every hook is looked at before any is written, so a refusal changes nothing.
        let states = hooks.iter().map(HookFile::state_for_install).collect::<Result<Vec<_>>>()?;
        for (hook, state) in hooks.iter().zip(states) {
            steps.push(add(hook, state, args.dry_run)?);
        }
    }
    let stages: Vec<_> = hooks.iter().map(|hook| hook.stage).collect();
    let snippet = manager.map(|manager| manager.snippet(&stages));
    let (notes, standing) = (standing::advice(&repository, manager.is_none()), standing::summary());
    output.write(|out| {
        if output.format == Format::Json {
            let manager = manager.map(Manager::name);
            let document = json!({ "dry_run": args.dry_run, "hooks": steps, "manager": manager, "snippet": snippet, "notes": notes, "standing": standing });
            return json::object(out, &document);
        }
        steps.iter().try_for_each(|step| writeln!(out, "{}", safe(&step.sentence)))?;
        if let Some((manager, snippet)) = manager.zip(snippet.as_ref()) {
            writeln!(out, "{} manages the hooks here, so nothing was changed.\n{snippet}", manager.name())?;
        }
        human::notes(out, &notes)?;
        writeln!(out, "{}", safe(&standing))
    })?;
    Ok(true)
}

fn add(hook: &HookFile, state: State, dry_run: bool) -> Result<Step> {
    let (path, verb) = (shown(&hook.path), if dry_run { "Would install" } else { "Installed" });
    if !dry_run {
        hook.install(state)?;
    }
    Ok(match state {
        State::Absent => Step::new(hook, "install", hook.has_kept(), format!("{verb} {path}")),
        State::Foreign => Step::new(
            hook,
            "install",
            true,
            format!("{verb} {path}; the hook that was there runs first, as {}", shown(&hook.kept)),
        ),
        State::Ours => Step::new(hook, "none", hook.has_kept(), format!("{path} is installed already")),
        State::Edited => Step::new(
            hook,
            "none",
            hook.has_kept(),
            format!("{path} runs git-codex-budget already, and is left as it is"),
        ),
    })
}

pub fn uninstall(args: &Args, output: &Output) -> Result<bool> {
    output.supports("uninstall", BASIC)?;
    let (repository, hooks) = open(args, |_| <Stage as clap::ValueEnum>::value_variants())?;
    let ours = hooks.into_iter().map(HookFile::installed).collect::<Result<Vec<_>>>()?;
    let mut steps = Vec::new();
    for hook in ours.iter().flatten() {
        let (has_kept, path) = (hook.has_kept(), shown(&hook.path));
        let sentence = match (args.dry_run, has_kept) {
            (true, true) => format!("Would put the earlier hook back at {path}"),
            (true, false) => format!("Would remove {path}"),
            (false, true) => format!("Put the earlier hook back at {path}"),
            (false, false) => format!("Removed {path}"),
        };
        if !args.dry_run {
            hook.uninstall()?;
        }
        steps.push(Step::new(hook, if has_kept { "restore" } else { "remove" }, has_kept, sentence));
    }
    let manager = Manager::detect(&repository.hooks_dir()?);
    let notes: Vec<_> = manager
        .iter()
        .map(|manager| {
            format!("{} manages the hooks here; remove any codex-budget entry from its config", manager.name())
        })
        .collect();
    output.write(|out| {
        if output.format == Format::Json {
            return json::object(out, &json!({ "dry_run": args.dry_run, "hooks": steps, "notes": notes }));
        }
        if steps.is_empty() {
            writeln!(out, "No hook that `git codex-budget install` wrote is here.")?;
        }
        steps.iter().try_for_each(|step| writeln!(out, "{}", safe(&step.sentence)))?;
        human::notes(out, &notes)
    })?;
    Ok(true)
}
