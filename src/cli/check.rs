use super::args::{ChangeArgs, Judging};
use super::change::Change;
use super::output::Output;
use super::session::Session;
use crate::text::error::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,

    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let session = Session::for_judging(&args.judging, args.change.worktree)?;
    let (project, report) = Change::parse(&session, &args.change.revisions)?.judge(&session)?;
    output.report(project, report, args.judging.all, false)
}
