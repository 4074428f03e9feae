use super::flags::Assume;
use super::output::{BASIC, Format, Output};
use crate::commands::missing;
use crate::report::json;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Commits to look at beside the index
    #[arg(value_name = "REV")]
    revisions: Vec<String>,

    #[command(flatten)]
    assume: Assume,
}

#[derive(serde::Serialize)]
struct MissingJson<'a> {
    objects: &'a [String],
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("missing", BASIC)?;
    let ids: Vec<_> = missing::objects(&args.assume.open(false)?.detecting(), &args.revisions)?
        .iter()
        .map(ToString::to_string)
        .collect();
    output.write(|out| match output.format {
        Format::Json => json::object(out, &MissingJson { objects: &ids }),
        _ => ids.iter().try_for_each(|id| writeln!(out, "{id}")),
    })?;
    Ok(!ids.is_empty())
}
