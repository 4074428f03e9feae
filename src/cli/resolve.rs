use std::io::{self, Write};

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

impl Output {
    /// Exit code 2 promises that nothing was written. So once something is, a report that cannot be printed only warns.
    pub fn write_outcome(&self, is_written: bool, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.write(render) {
            Err(error) if is_written => {
                let _ = writeln!(anstream::stderr(), "warning: {}; the changes are made all the same", error.message);
                Ok(())
            }
            printed => printed,
        }
    }
}
