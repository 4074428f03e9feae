use super::flags::{ChangeArgs, Judging};
use super::output::Output;
use super::progress;
use crate::commands::{amend, worktree};
use crate::gate::change::Change;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,

    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let mut workspace = args.judging.open(args.change.worktree)?;
    let change = Change::parse(&workspace, &args.change.revisions)?;
    if args.change.worktree {
        worktree::count_all_edits(&mut workspace)?;
    }
    let mut report = progress::showing("Judging the change", |_| change.judge(&workspace))?;
    if args.change.revisions.is_empty() && !args.change.worktree {
        amend::hint(&workspace, &mut report);
    }
    output.report(report, args.judging.all, false)
}
