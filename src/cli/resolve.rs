use super::flags::Assume;
use super::output::{BASIC, Format, Output};
use crate::fix::resolve;
use crate::report::resolve as report;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Say what would be resolved, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("resolve", BASIC)?;
    let workspace = args.assume.open(false)?.detecting();
    let resolution = resolve::resolve(&workspace)?;
    let is_written = !args.dry_run && resolution.write(workspace.repository()?)?;
    let render = if output.format == Format::Json { report::json } else { report::human };
    output.write_outcome(is_written, |out| render(out, &resolution, args.dry_run))?;
    Ok(resolution.is_complete())
}
