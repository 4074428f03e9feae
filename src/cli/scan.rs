use super::flags::{Assume, SnapshotArgs};
use super::output::{BASIC, Format, Output};
use crate::judge::inventory;
use crate::report::{human, json};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    snapshot: SnapshotArgs,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("scan", BASIC)?;
    let workspace = args.assume.open(args.snapshot.worktree)?;
    let scan = inventory::scan(&workspace, workspace.revision(args.snapshot.rev.as_deref())?)?;
    output.write(|out| match output.format {
        Format::Json => json::scan(out, &scan),
        _ => human::scan::scan(out, &scan.inventories, &scan.remarks).and_then(|()| human::notes(out, &scan.notes)),
    })?;
    Ok(true)
}
