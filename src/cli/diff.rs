use super::flags::{Assume, ChangeArgs};
use super::output::{Format, Output};
use super::progress;
use crate::report::{human, json, markdown};
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,

    /// Also diff the text that is loaded
    #[arg(long, short)]
    patch: bool,

    /// Exit 1 if any chain differs
    #[arg(long)]
    exit_code: bool,

    /// List every affected directory and file
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("diff", &[Format::Human, Format::Json, Format::Markdown])?;
    let (workspace, change) = args.change.open(args.assume.request(args.change.worktree))?;
    let diff = progress::showing("Comparing", |_| change.open(&workspace)?.diff(&workspace))?;
    output.write(|out| match output.format {
        Format::Json => json::object(out, &json::DiffJson::of(&diff, args.patch)),
        Format::Markdown => markdown::diff(out, &diff, args.all, args.patch),
        _ => {
            human::diff::table_of(out, &diff.pairs, &diff.remarks, args.all)?;
            human::diff::patches(out, if args.patch { &diff.pairs } else { &[] })?;
            human::notes(out, &diff.notes)
        }
    })?;
    Ok(!args.exit_code || (diff.pairs.is_empty() && diff.notes.is_empty()))
}
