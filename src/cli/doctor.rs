use super::args::{Assume, Strictness, Subject};
use super::output::Output;
use super::project::Project;
use super::session::Session;
use crate::judge::gate::Report;
use crate::judge::rules;
use crate::text::error::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,

    /// Show every finding in full
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    strictness: Strictness,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let mut session = Session::open(&args.assume, args.subject.worktree)?;
    session.flags.fail_on = args.strictness.severity();
    let mut project = Project::open(&session, session.revision(&args.subject)?)?;
    let mut report = examine(&project);
    if session.worktree {
        let chains: Vec<_> = project
            .surveys
            .iter()
            .flat_map(|survey| survey.all_sites().judged(survey, &project.policy).chains(survey))
            .collect();
        project.mark_chains(&session, chains.iter())?;
        report.notes.extend(project.marks_note());
    }
    output.report(project, report, args.all, false)
}

pub fn examine(project: &Project) -> Report {
    project.gate().doctor(&project.surveys, rules::ALL)
}
