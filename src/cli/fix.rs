use std::env;
use std::fs::File;
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::flags::{Assume, Strictness};
use super::output::{Format, Output};
use super::progress;
use crate::fix::request::{Action, Decision, Located, Mode, Request, SectionName};
use crate::fix::{plan_file, planner, stubs};
use crate::gate::workspace::Workspace;
use crate::policy::{BlockOn, Headroom, Shares};
use crate::repo::git::{self, FileEdit};
use crate::report::fix as report;
use crate::report::fix::sentences::FixReport;
use crate::text::{Context, Error, RepoPath, Result, words};

/// No plan file is near this size, and a device may never end.
const MOST_PLAN_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Mend only these directories and the scopes below them [default: all]
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// How far to go
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,

    /// Print only the edits, as a diff for `git apply --index`
    #[arg(long, short, conflicts_with = "write")]
    patch: bool,

    /// Make the edits, in the index and the worktree
    #[arg(long)]
    write: bool,

    /// Read the disk instead of the index, and write only to the worktree
    #[arg(long)]
    worktree: bool,

    /// Print a task for your coding agent, which chooses better than `fix` does
    #[arg(long, conflicts_with_all = ["write", "patch", "emit_plan", "plan", "keep", "moves"], help_heading = "Choosing")]
    prompt: bool,

    /// Print the plan as TOML, to edit and give to --plan
    #[arg(long, conflicts_with_all = ["write", "patch"], help_heading = "Choosing")]
    emit_plan: bool,

    /// Follow this plan file, or with - the one on stdin
    #[arg(long, value_name = "FILE", help_heading = "Choosing")]
    plan: Option<PathBuf>,

    /// Keep this section where it is (repeatable)
    #[arg(long, value_name = "FILE#TITLE", help_heading = "Choosing")]
    keep: Vec<String>,

    /// Move this section in any case (repeatable)
    #[arg(long = "move", value_name = "FILE#TITLE", help_heading = "Choosing")]
    moves: Vec<String>,

    /// Leave alone the files that match this gitignore-style pattern (repeatable)
    #[arg(long, value_name = "PATTERN", hide_short_help = true, help_heading = "Choosing")]
    spare: Vec<String>,

    /// Which files give text [default: root]
    #[arg(long, value_enum, help_heading = "Choosing", hide_short_help = true)]
    shares: Option<Shares>,

    /// Make this much room in every chain, such as 2KiB or 5% [default: 10%, and only where text is cut]
    #[arg(long, value_name = "SIZE", value_parser = headroom, help_heading = "Choosing")]
    headroom: Option<Headroom>,

    /// Also write each moved file as an @path import, so that Claude Code keeps all its text
    #[arg(long, hide_short_help = true)]
    import: bool,

    /// Move no text, and write a CLAUDE.md that imports each AGENTS.md that Claude Code would not load
    #[arg(long, conflicts_with_all = [
        "paths", "mode", "emit_plan", "plan", "prompt", "keep", "moves", "spare", "shares", "headroom", "import"
    ])]
    stubs: bool,

    /// With --mode change, which loss blocks [default: worse]
    #[arg(long, value_enum, value_name = "LOSS", hide_short_help = true, help_heading = "Verdict")]
    block_on: Option<BlockOn>,

    #[command(flatten)]
    strictness: Strictness,

    #[command(flatten)]
    assume: Assume,
}

fn headroom(typed: &str) -> Result<Headroom, &'static str> {
    Headroom::parse(typed).ok_or("give a size such as 2KiB, or a percentage from 0% to 100%")
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    if args.stubs {
        return write_stubs(args, output);
    }
    let raw = [(args.patch, "fix --patch"), (args.emit_plan, "fix --emit-plan"), (args.prompt, "fix --prompt")];
    match raw.into_iter().find(|(is_given, _)| *is_given) {
        Some((_, command)) => output.supports(command, &[Format::Human])?,
        None => output.supports("fix", &[Format::Human, Format::Json, Format::Markdown])?,
    }
    let workspace = open(args)?;
    let request = request(args, &workspace)?;
    if args.prompt {
        let survey = planner::survey(&workspace, &request, &[])?;
        output.write_raw(|out| report::prompt::prompt(out, &survey, &command_for_an_agent()))?;
        return Ok(true);
    }
    let plan = &*ManuallyDrop::new(progress::showing("Planning", |_| planner::plan(&workspace, &request))?);
    let add_command = match workspace.repository() {
        Ok(repository) if args.write && plan.obstacles.is_empty() => {
            repository.add_command(plan.to_track.iter().cloned())?
        }
        _ => None,
    };
    let is_written = args.write && write(&workspace, &plan.edits)?;
    if args.patch || args.emit_plan {
        report::human::trouble(&mut anstream::stderr(), plan).context("cannot write the report")?;
    }
    let outcome = FixReport { request: &request, plan, is_written, is_in_worktree: args.worktree, add_command };
    match output.format {
        _ if args.patch => output.write_raw(|out| out.write_all(git::patch(&plan.edits).as_bytes()))?,
        _ if args.emit_plan => {
            let survey = planner::survey(&workspace, &request, &plan.files)?;
            output.write_raw(|out| report::plan_file::plan(out, plan, &survey))?;
        }
        Format::Json => output.write_outcome(is_written, |out| report::json::plan(out, &outcome))?,
        Format::Markdown => output.write_outcome(is_written, |out| report::markdown::plan(out, &outcome))?,
        _ => output.write_outcome(is_written, |out| report::human::plan(out, &outcome))?,
    }
    Ok(plan.obstacles.is_empty())
}

fn write_stubs(args: &Args, output: &Output) -> Result<bool> {
    output.supports("fix --stubs", if args.patch { &[Format::Human] } else { &[Format::Human, Format::Json] })?;
    let workspace = open(args)?;
    let stubs = stubs::plan(&workspace)?;
    let is_written = args.write && write(&workspace, &stubs.edits)?;
    match output.format {
        _ if args.patch => output.write_raw(|out| out.write_all(git::patch(&stubs.edits).as_bytes()))?,
        Format::Json => output.write_outcome(is_written, |out| report::stubs::json(out, &stubs, is_written))?,
        _ => output.write_outcome(is_written, |out| report::stubs::human(out, &stubs, args.write))?,
    }
    Ok(true)
}

/// Returns whether there was anything to write.
fn write(workspace: &Workspace, edits: &[FileEdit]) -> Result<bool> {
    if edits.is_empty() {
        workspace.repository().iter().for_each(|repository| repository.clear_leftovers());
    } else if workspace.worktree {
        workspace.repository()?.apply_to_worktree(edits)?;
    } else {
        workspace.repository()?.apply(edits, &[])?;
    }
    Ok(!edits.is_empty())
}

/// This command with all its settings, for the worktree, since a sandbox keeps an agent from writing the index.
fn command_for_an_agent() -> String {
    let mut typed: Vec<_> = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    // The flags that the agent adds must not follow `--`.
    typed.retain(|word| !["--prompt", "--worktree", "--"].contains(&word.as_str()));
    let typed: Vec<_> = typed.iter().map(|word| words::shell_word(word)).collect();
    format!("git codex-budget {} --worktree", typed.join(" "))
}

/// The outline in a prompt must be of the files that its commands read.
fn open(args: &Args) -> Result<Workspace> {
    let mut options = args.assume.request(args.worktree || args.prompt);
    let overrides = &mut options.overrides;
    (overrides.block_on, overrides.fail_on) = (args.block_on, args.strictness.severity());
    (overrides.headroom, overrides.fix_import) = (args.headroom, args.import);
    overrides.fix_shares = args.shares;
    Workspace::open(options)?.with_all_edits()
}

fn request(args: &Args, workspace: &Workspace) -> Result<Request> {
    let mut decisions = args.plan.as_deref().map(read_plan).transpose()?.unwrap_or_default();
    for (flag, action, typed) in [("--keep", Action::Keep, &args.keep), ("--move", Action::Move, &args.moves)] {
        for typed in typed {
            decisions.push(decision(workspace, flag, action, typed)?);
        }
    }
    Ok(Request {
        mode: args.mode,
        paths: args.paths.iter().map(|path| locate(workspace, path)).collect::<Result<_>>()?,
        spare: args.spare.clone(),
        decisions,
        insists_on_headroom: args.headroom.is_some(),
    })
}

fn read_plan(path: &Path) -> Result<Vec<Decision>> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "stdin".into() } else { path.to_string_lossy() };
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MOST_PLAN_BYTES).read_to_end(&mut bytes);
    let len = if is_stdin { read(&mut io::stdin()) } else { File::open(path).and_then(|mut file| read(&mut file)) };
    if len.context(format_args!("cannot read the plan {name}"))? as u64 == MOST_PLAN_BYTES {
        let most = MOST_PLAN_BYTES >> 20;
        return Err(Error::new(format!("the plan {name} is larger than the {most} MiB that are read")));
    }
    plan_file::parse(&bytes, &name)
}

fn locate(workspace: &Workspace, typed: &Path) -> Result<RepoPath> {
    workspace.locate(typed).ok_or_else(|| Error::new(format!("{} is outside the repository", typed.display())))
}

/// Both the path and the title may hold a `#`, so the split is at the first one that follows a file's name.
fn decision(workspace: &Workspace, flag: &str, action: Action, typed: &str) -> Result<Decision> {
    let mut splits = typed.match_indices('#').map(|(at, _)| (Path::new(&typed[..at]), typed[at + 1..].trim()));
    let split = splits.clone().find(|(path, _)| path.is_file()).or_else(|| splits.next());
    let error =
        Error::new(format!("{flag} {typed} names no section")).help("write it as 'AGENTS.md#Title of the section'");
    let (path, title) = split.filter(|(_, title)| !title.is_empty()).ok_or(error)?;
    Ok(Decision {
        file: Located { value: locate(workspace, path)?, origin: flag.to_owned() },
        section: Located { value: SectionName::TitleOrAnchor(title.to_owned()), origin: flag.to_owned() },
        action,
        through: None,
        lines: None,
        to: None,
        title: None,
        when: None,
    })
}
