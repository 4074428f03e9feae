use super::args::{Assume, ChangeArgs};
use super::change::Change;
use super::output::{Format, Output};
use super::session::Session;
use crate::judge::compare::{Baseline, Comparison};
use crate::report::{human, json, markdown};
use crate::text::error::Result;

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
    let session = Session::open(&args.assume, args.change.worktree)?;
    let (mut project, parents) = Change::parse(&session, &args.change.revisions)?.open(&session)?;
    let (mut pairs, mut notes) = (Vec::new(), Vec::new());
    for survey in &project.surveys {
        let baseline = parents.head.clone().map(|head| Baseline::new(head, survey));
        let comparison = Comparison::new(baseline.as_ref(), survey, &project.policy);
        pairs.extend(comparison.pairs);
        notes.extend(project.gaps_note(&comparison.gaps));
    }
    notes.dedup();
    project.mark_chains(&session, pairs.iter().filter_map(|pair| pair.after.as_ref()))?;
    output.write(|out| match output.format {
        Format::Json => json::diff(out, &pairs, &notes, &project, args.patch),
        Format::Markdown => markdown::diff(out, &pairs, &notes, args.all, args.patch),
        _ => {
            human::diff::table_of(out, &pairs, &project, args.all)?;
            human::diff::patches(out, if args.patch { &pairs } else { &[] })?;
            human::notes(out, &notes)
        }
    })?;
    Ok(!args.exit_code || (pairs.is_empty() && notes.is_empty()))
}
