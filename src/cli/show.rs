use std::io::Write;
use std::path::PathBuf;

use super::flags::{Assume, SnapshotArgs};
use super::output::{BASIC, Format, Output};
use crate::commands::scan::LostText;
use crate::commands::show;
use crate::report::{human, json};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// A directory, or a file in it [default: the current directory]
    #[arg(value_name = "PATH")]
    pub path: Option<PathBuf>,

    /// Print exactly the project text that is loaded, and nothing else
    #[arg(long)]
    text: bool,

    /// Print each line that is lost, as PATH:LINE:TEXT
    #[arg(long, conflicts_with = "text")]
    lost: bool,

    #[command(flatten)]
    pub snapshot: SnapshotArgs,

    /// List every section and skill
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    pub assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output
        .supports(if args.text { "show --text" } else { "show" }, if args.text { &[Format::Human] } else { BASIC })?;
    let workspace = args.assume.open(args.snapshot.worktree)?;
    let shown = show::show(&workspace, workspace.revision(args.snapshot.rev.as_deref())?, args.path.as_deref())?;

    if args.text {
        let text = shown.chain.text()?;
        output.write_raw(|out| out.write_all(text.as_bytes()))?;
        let stderr = &mut anstream::stderr() as &mut dyn Write;
        let _ = shown
            .remarks
            .problems(&shown.chain)
            .iter()
            .try_for_each(|problem| human::findings::diagnostic(stderr, problem));
        let _ = human::notes(stderr, &shown.notes);
    } else if args.lost {
        output.lost(LostText::of([&shown.chain], &shown.remarks, &shown.notes)?)?;
    } else {
        output.write(|out| match output.format {
            Format::Json => json::show(out, &shown),
            _ => human::show::show(out, &shown, args.all),
        })?;
    }
    Ok(shown.chain.is_complete())
}
