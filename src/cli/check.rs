use super::flags::{ChangeArgs, Judging};
use super::output::{Format, Output};
use super::progress;
use crate::commands::{amend, overview};
use crate::report;
use crate::report::overview::Sequel;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,

    #[command(flatten)]
    judging: Judging,

    /// Set if no command was typed.
    #[arg(skip)]
    pub is_implied: bool,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let (workspace, change) = args.change.open(args.judging.request(args.change.worktree))?;
    let (change, is_staged) = (change.open(&workspace)?, args.change.revisions.is_empty() && !args.change.worktree);
    // That no change was found would tell a newcomer nothing of the repository.
    let shows_overview = args.is_implied && is_staged && output.format == Format::Human && change.is_empty();
    if shows_overview {
        let standing = progress::showing("Judging the snapshot", |_| overview::standing(&workspace))?;
        output.write(|out| {
            report::overview::write(out, &standing.overview, Sequel::Nothing)?;
            report::human::notes(out, &standing.checkout_notes)
        })?;
    }
    let mut report = progress::showing("Judging the change", |_| change.judge(&workspace))?;
    if is_staged {
        amend::hint(&workspace, &mut report);
    }
    output.report(report, args.judging.all, shows_overview)
}
