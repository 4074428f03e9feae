use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::output::{BASIC, Format, Output};
use crate::commands::overview;
use crate::gate::workspace::{Options, Workspace};
use crate::hooks::{self, Hooks, Stage};
use crate::report::install::{add, remove, status};
use crate::text::Result;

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

impl ValueEnum for Stage {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

pub fn install(args: &Args, output: &Output) -> Result<bool> {
    output.supports("install", BASIC)?;
    let is_json = output.format == Format::Json;
    if args.check {
        let stages = hooks::status(&Hooks::open(&args.stage)?)?;
        output.write(|out| if is_json { status::json(out, &stages) } else { status::human(out, &stages) })?;
        return Ok(stages.iter().all(|stage| stage.absence.is_none()));
    }
    let done = hooks::install(&args.stage, args.dry_run)?;
    // The hooks are in place by now, so trouble here is reported and is no failure.
    let standing = Workspace::open(Options::default()).and_then(|workspace| overview::of(&workspace));
    let standing = standing.unwrap_or_else(|error| format!("This repository cannot be judged yet: {}", error.message));
    let write = if is_json { add::json } else { add::human };
    output.write(|out| write(out, &done, &standing, args.dry_run))?;
    Ok(!done.additions.iter().any(|addition| addition.is_refused()))
}

pub fn uninstall(args: &UninstallArgs, output: &Output) -> Result<bool> {
    output.supports("uninstall", BASIC)?;
    let done = hooks::uninstall(&args.stage, args.dry_run)?;
    let write = if output.format == Format::Json { remove::json } else { remove::human };
    output.write(|out| write(out, &done, args.dry_run))?;
    Ok(true)
}
