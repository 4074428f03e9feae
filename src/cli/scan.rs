use super::flags::{Assume, SnapshotArgs};
use super::output::{BASIC, Format, Output};
use super::progress;
use crate::commands::scan::{self as inventory, LostText};
use crate::report::{human, json};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Print each line that some scope loses, as PATH:LINE:TEXT
    #[arg(long)]
    lost: bool,

    #[command(flatten)]
    snapshot: SnapshotArgs,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("scan", BASIC)?;
    let (workspace, revision) = args.snapshot.open(&args.assume)?;
    let scan = progress::showing("Scanning", |_| inventory::scan(&workspace, revision))?;
    if args.lost {
        return output.lost(LostText::of(scan.chains(), &scan.remarks, &scan.notes)?).map(|()| true);
    }
    output.write(|out| match output.format {
        Format::Json => json::scan(out, &scan),
        _ => {
            human::scan::scan(out, &scan.inventories, &scan.remarks)?;
            human::notes(out, &scan.notes)?;
            human::other_agents(out, &scan.other_agents)
        }
    })?;
    Ok(true)
}
