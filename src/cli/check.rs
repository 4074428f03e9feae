use super::flags::{ChangeArgs, Judging};
use super::output::Output;
use super::progress;
use crate::commands::amend;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,

    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let (workspace, change) = args.change.open(args.judging.request(args.change.worktree))?;
    let mut report = progress::showing("Judging the change", |_| change.judge(&workspace))?;
    if args.change.revisions.is_empty() && !args.change.worktree {
        amend::hint(&workspace, &mut report);
    }
    output.report(report, args.judging.all, false)
}
