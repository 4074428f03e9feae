use super::flags::Assume;
use super::output::{BASIC, Format, Output};
use super::progress;
use crate::judge::history;
use crate::report::{human, json};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// REV (its whole history) or A..B [default: HEAD]
    range: Option<String>,

    /// List every commit, not only the newest
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("log", BASIC)?;
    let workspace = args.assume.open(false)?;
    let log =
        progress::showing("Reading history", |progress| history::log(&workspace, args.range.as_deref(), progress))?;
    output.write(|out| match output.format {
        Format::Json => json::log(out, &log),
        _ => human::log::log(out, &log.histories, args.all).and_then(|()| human::notes(out, &log.notes)),
    })?;
    Ok(true)
}
