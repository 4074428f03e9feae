use serde_json::json;

use super::args::Assume;
use super::doctor;
use super::output::{BASIC, Format, Output};
use super::project::Project;
use super::session::Session;
use crate::load::survey::Survey;
use crate::report::json;
use crate::text::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Commits to look at beside the index
    #[arg(value_name = "REV")]
    revisions: Vec<String>,

    #[command(flatten)]
    assume: Assume,
}

/// Reads everything that any rule would, and lists what was not there.
pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("missing", BASIC)?;
    let session = Session::open(&args.assume, false)?;
    let repository = session.repository()?;
    let mut revisions = vec![None];
    for revision in &args.revisions {
        revisions.push(Some(repository.resolve(revision)?));
    }
    let mut projects = Vec::new();
    for &revision in &revisions {
        match Project::open(&session, revision) {
            Ok(project) => projects.push(project),
            // An older commit's policy governs nothing, and an absent one is on the list now.
            Err(_) if revision.is_some() || !repository.missing_objects().is_empty() => {}
            Err(error) => return Err(error),
        }
    }
    // Any of these policies may be the one that governs, so each is tried on every snapshot.
    let snapshots = revisions.iter().map(|&revision| {
        session.snapshot(revision).map(|stored| crate::repo::git::check_out(stored, Default::default()).into())
    });
    let snapshots: Vec<std::rc::Rc<_>> = snapshots.collect::<Result<_>>()?;
    for mut project in projects {
        let on_each = |survey: &std::rc::Rc<Survey>| {
            snapshots.iter().map(|snapshot| survey.on(snapshot.clone()).into()).collect::<Vec<_>>()
        };
        project.surveys = project.surveys.iter().flat_map(on_each).collect();
        doctor::examine(&project);
    }
    let ids: Vec<_> = repository.missing_objects().iter().map(ToString::to_string).collect();
    output.write(|out| match output.format {
        Format::Json => json::object(out, &json!({ "objects": ids })),
        _ => ids.iter().try_for_each(|id| writeln!(out, "{id}")),
    })?;
    Ok(!ids.is_empty())
}
