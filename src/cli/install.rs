use super::flags::Assume;
use super::output::{BASIC, Format, Output};
use crate::commands::overview::{self, Standing};
use crate::hooks::agents::{self, Agent};
use crate::hooks::{self, Hooks, Stage};
use crate::report::install::add;
use crate::report::install::agents::{self as agent_report, AgentCommand, AgentReport};
use crate::report::install::{remove, status};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The hook to add (repeatable) [default: pre-commit and pre-merge-commit, or pre-receive in a bare repository]
    #[arg(long, value_enum, value_delimiter = ',')]
    stage: Vec<Stage>,

    /// Add no git hook, but one that warns this coding agent right after its edits (repeatable)
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "stage")]
    agent: Vec<Agent>,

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

    /// Remove no git hook, but the one in this coding agent's settings (repeatable)
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "stage")]
    agent: Vec<Agent>,

    /// Say what would be done, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

pub fn install(args: &Args, output: &Output) -> Result<bool> {
    output.supports("install", BASIC)?;
    if !args.agent.is_empty() {
        let command = if args.check { AgentCommand::Check } else { AgentCommand::Install };
        return edit_agents(command, &args.agent, args.dry_run || args.check, output);
    }
    let is_json = output.format == Format::Json;
    if args.check {
        let stages = hooks::status(&Hooks::open(&args.stage)?)?;
        output.write(|out| if is_json { status::json(out, &stages) } else { status::human(out, &stages) })?;
        return Ok(stages.iter().all(|stage| stage.absence.is_none()));
    }
    let done = hooks::install(&args.stage, args.dry_run)?;
    let standing = standing();
    let write = if is_json { add::json } else { add::human };
    let is_refused = done.additions.iter().any(|addition| addition.is_refused());
    let is_written = !args.dry_run && !is_refused && done.manager.is_none();
    output.write_outcome(is_written, |out| write(out, &done, &standing, args.dry_run))?;
    Ok(!is_refused)
}

/// The hooks are in place by now, so trouble here is reported and is no failure.
fn standing() -> Result<Standing, String> {
    let judged = Assume::default().open(false).and_then(|workspace| overview::standing(&workspace.detecting()));
    judged.map_err(|error| format!("This repository cannot be judged yet: {}", error.message))
}

pub fn uninstall(args: &UninstallArgs, output: &Output) -> Result<bool> {
    output.supports("uninstall", BASIC)?;
    if !args.agent.is_empty() {
        return edit_agents(AgentCommand::Uninstall, &args.agent, args.dry_run, output);
    }
    let done = hooks::uninstall(&args.stage, args.dry_run)?;
    let write = if output.format == Format::Json { remove::json } else { remove::human };
    output.write_outcome(!args.dry_run && !done.removals.is_empty(), |out| write(out, &done, args.dry_run))?;
    Ok(true)
}

fn edit_agents(command: AgentCommand, agents: &[Agent], dry_run: bool, output: &Output) -> Result<bool> {
    let repository = hooks::open_repository()?;
    let edit = if command == AgentCommand::Uninstall { agents::uninstall } else { agents::install };
    let changes = edit(&repository, agents, dry_run)?;
    let report = AgentReport { command, dry_run, changes };
    let write = if output.format == Format::Json { agent_report::json } else { agent_report::human };
    output.write_outcome(!dry_run, |out| write(out, &report))?;
    Ok(report.passed())
}
