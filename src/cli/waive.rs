use super::flags::Judging;
use super::output::{BASIC, Format, Output};
use crate::commands::waive;
use crate::repo::git::FileEdit;
use crate::report::waiver;
use crate::text::Result;

#[derive(clap::Args)]
pub struct Args {
    /// For commits that are made already: waive all since the merge base of this and HEAD. Name after it
    /// any branches that those commits merge, so that their loss is not waived too
    #[arg(value_name = "BASE")]
    bases: Vec<String>,

    /// Why the change should land as it is
    #[arg(long, value_name = "TEXT")]
    reason: String,

    /// Say what would be waived, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,

    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("waive", BASIC)?;
    let workspace = args.judging.open(false)?;
    let draft = waive::draft(&workspace, &args.bases, &args.reason)?;
    if !args.dry_run {
        let edit = FileEdit { path: draft.path.clone(), old: None, new: draft.file.to_toml() };
        workspace.repository()?.apply(&[edit], &[])?;
    }
    output.write_outcome(!args.dry_run, |out| match output.format {
        Format::Json => waiver::json(out, &draft, args.dry_run),
        _ => waiver::human(out, &draft, args.dry_run, args.judging.all),
    })?;
    Ok(true)
}
