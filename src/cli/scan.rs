use super::args::{Assume, Subject};
use super::output::{BASIC, Format, Output};
use super::project::Project;
use super::session::Session;
use crate::judge::inventory::Inventory;
use crate::judge::rules;
use crate::report::{human, json};
use crate::text::error::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("scan", BASIC)?;
    let session = Session::open(&args.assume, args.subject.worktree)?;
    let mut project = Project::open(&session, session.revision(&args.subject)?)?;
    let inventories: Vec<_> = project.surveys.iter().map(|survey| Inventory::new(survey, &project.policy)).collect();
    let mut notes: Vec<_> = project.gaps_note(&inventories[0].gaps).into_iter().collect();
    if project.policy.patterns().next().is_some() {
        let unmatched = project.gate().doctor(&project.surveys[..1], rules::PATTERNS).findings;
        notes.extend(unmatched.into_iter().map(|finding| finding.message));
    }
    project.mark(&session, inventories.iter().flat_map(|inventory| &inventory.files).map(|file| file.path.clone()))?;
    output.write(|out| match output.format {
        Format::Json => json::scan(out, &inventories, &notes, &project),
        _ => human::scan::scan(out, &inventories, &project).and_then(|()| human::notes(out, &notes)),
    })?;
    Ok(true)
}
