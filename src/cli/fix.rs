use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::flags::{Assume, Strictness};
use super::output::{BASIC, Format, Output};
use super::progress;
use crate::fix::{self, FixRequest, Mode};
use crate::gate::workspace::Workspace;
use crate::policy::BlockOn;
use crate::repo::git;
use crate::report::fix::{self as report, FixReport};
use crate::text::{Context, Error, RepoPath, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Mend only these directories and the scopes below them [default: all]
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// How far to go
    #[arg(long, value_enum, default_value_t)]
    mode: Goal,

    /// Print only the edits, as a diff for `git apply --index`
    #[arg(long, short, conflicts_with = "write")]
    patch: bool,

    /// Make the edits, in the index and the worktree
    #[arg(long)]
    write: bool,

    /// Leave alone the files that match this gitignore-style pattern (repeatable)
    #[arg(long, value_name = "PATTERN")]
    spare: Vec<String>,

    /// Move this section in any case (repeatable)
    #[arg(long = "move", value_name = "FILE#TITLE")]
    moves: Vec<String>,

    /// With --mode change, which loss blocks [default: worse]
    #[arg(long, value_enum, value_name = "LOSS", help_heading = "Verdict")]
    block_on: Option<BlockOn>,

    #[command(flatten)]
    strictness: Strictness,

    #[command(flatten)]
    assume: Assume,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Goal {
    /// Until every scope fits, with its headroom
    #[default]
    All,
    /// Just enough for `check` to pass on the staged change
    Change,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output
        .supports(if args.patch { "fix --patch" } else { "fix" }, if args.patch { &[Format::Human] } else { BASIC })?;
    let mut workspace = args.assume.open(false)?;
    (workspace.overrides.block_on, workspace.overrides.fail_on) = (args.block_on, args.strictness.severity());
    let request = FixRequest {
        mode: match args.mode {
            Goal::All => Mode::All,
            Goal::Change => Mode::Change,
        },
        paths: args.paths.iter().map(|path| locate(&workspace, path)).collect::<Result<_>>()?,
        spare: args.spare.clone(),
        moves: args.moves.iter().map(|typed| section(&workspace, typed)).collect::<Result<_>>()?,
    };
    let plan = &*ManuallyDrop::new(progress::showing("Planning", |_| fix::plan(&workspace, &request))?);
    let is_written = args.write && !plan.edits.is_empty();
    if is_written {
        workspace.repository()?.apply(&plan.edits)?;
    }
    let outcome = FixReport { request: &request, plan, is_written };
    if args.patch {
        report::human::trouble(&mut anstream::stderr(), plan).context("cannot write the report")?;
        output.write_raw(|out| out.write_all(git::patch(&plan.edits).as_bytes()))?;
    } else if output.format == Format::Json {
        output.write(|out| report::json::plan(out, &outcome))?;
    } else {
        output.write(|out| report::human::plan(out, &outcome))?;
    }
    Ok(plan.obstacles.is_empty())
}

fn locate(workspace: &Workspace, typed: &Path) -> Result<RepoPath> {
    workspace.locate(typed).ok_or_else(|| Error::new(format!("{} is outside the repository", typed.display())))
}

/// Both the path and the title may hold a `#`, so the split is at the first one that follows a file's name.
fn section(workspace: &Workspace, typed: &str) -> Result<(RepoPath, String)> {
    let mut splits = typed.match_indices('#').map(|(at, _)| (Path::new(&typed[..at]), typed[at + 1..].trim()));
    let split = splits.clone().find(|(path, _)| path.is_file()).or_else(|| splits.next());
    let (path, title) = split.filter(|(_, title)| !title.is_empty()).ok_or_else(|| {
        Error::new(format!("--move {typed} names no section")).help("write it as 'AGENTS.md#Title of the section'")
    })?;
    Ok((locate(workspace, path)?, title.to_owned()))
}
