use std::path::PathBuf;

use super::flags::Assume;
use super::output::{BASIC, Format, Output};
use super::progress;
use crate::commands::log::{self as history, LogRequest};
use crate::report::{human, json};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// REV (its whole history) or A..B [default: HEAD]
    range: Option<String>,

    /// Follow only this directory's chain, and list each commit's files
    #[arg(last = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,

    /// List the commits inside each merge instead of the merge
    #[arg(long)]
    follow_merges: bool,

    /// List every commit, not only the newest
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("log", BASIC)?;
    let workspace = args.assume.open(false)?;
    let request =
        LogRequest { range: args.range.as_deref(), dir: args.dir.as_deref(), follows_merges: args.follow_merges };
    let log = progress::showing("Reading history", |progress| history::log(&workspace, &request, progress))?;
    output.write(|out| match output.format {
        Format::Json => json::log(out, &log),
        _ => human::log::log(out, &log, args.all).and_then(|()| human::notes(out, &log.notes)),
    })?;
    Ok(true)
}
