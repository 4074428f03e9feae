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
    let (command, formats) = if args.text { ("show --text", &[Format::Human][..]) } else { ("show", BASIC) };
    output.supports(command, formats)?;
    let (workspace, revision) = args.snapshot.open(&args.assume)?;
    let shown = show::show(&workspace, revision, args.path.as_deref())?;

    if args.text {
        let text = shown.chain.text()?;
        output.write_raw(|out| out.write_all(text.as_bytes()))?;
        let stderr = &mut anstream::stderr() as &mut dyn Write;
        for problem in shown.remarks.problems(&shown.chain) {
            let _ = human::findings::diagnostic(stderr, problem);
        }
        let _ = human::notes(stderr, &shown.notes);
    } else if args.lost {
        output.lost(LostText::of([&shown.chain], &shown.remarks, &shown.notes)?)?;
    } else {
        output.write(|out| match output.format {
            Format::Json => json::object(out, &json::ShowJson::of(&shown)),
            _ => human::show::show(out, &shown, args.all),
        })?;
    }
    Ok(shown.chain.is_complete())
}
