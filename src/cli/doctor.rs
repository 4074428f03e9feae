use std::mem::ManuallyDrop;

use super::flags::{Assume, SnapshotArgs, Strictness};
use super::output::Output;
use super::progress;
use crate::commands::{overview, unstaged};
use crate::gate::project::Project;
use crate::policy::Overrides;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    snapshot: SnapshotArgs,

    /// Show every finding in full
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    strictness: Strictness,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let (workspace, revision) = args.snapshot.open(&args.assume)?;
    let workspace = workspace.with_overrides(Overrides {
        fail_on: args.strictness.severity(),
        detects: true,
        ..workspace.overrides.clone()
    });
    let report = progress::showing("Judging the snapshot", |_| -> Result<_> {
        let project = ManuallyDrop::new(Project::open(&workspace, revision)?);
        let mut report = overview::doctor(&workspace, &project)?;
        if args.snapshot.rev.is_none() && !args.snapshot.worktree {
            report.notes.extend(unstaged::ignored_note(&workspace, &project)?);
            report.notes.extend(overview::checkout_notes(&workspace, &project));
        }
        Ok(report)
    })?;
    output.report(report, args.all, false)
}
