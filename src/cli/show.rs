use std::io::Write;
use std::path::{Path, PathBuf};

use super::args::{Assume, Subject};
use super::output::{BASIC, Format, Output};
use super::project::Project;
use super::session::Session;
use super::unstaged;
use crate::load::outside::Outside;
use crate::load::settings::Problem;
use crate::load::survey::Survey;
use crate::repo::snapshot::{Kind, Resolved, Unknown, Why};
use crate::report::{Annotations, Shown, human, json};
use crate::text::error::Result;
use crate::text::path::RepoPath;

#[derive(clap::Args)]
pub struct Args {
    /// A directory, or a file in it [default: the current directory]
    #[arg(value_name = "PATH")]
    pub path: Option<PathBuf>,

    /// Print exactly the project text that is loaded, and nothing else
    #[arg(long)]
    text: bool,

    #[command(flatten)]
    pub subject: Subject,

    /// List every lost section and skill
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    pub assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output
        .supports(if args.text { "show --text" } else { "show" }, if args.text { &[Format::Human] } else { BASIC })?;
    let session = Session::open(&args.assume, args.subject.worktree)?;
    let mut project = Project::open(&session, session.revision(&args.subject)?)?;
    let survey = project.surveys[0].clone();
    let mut shown = look_up(&session, &survey, args.path.as_deref())?;
    if shown.exists && args.subject.rev.is_none() && !session.worktree {
        shown.notes.extend(unstaged::note(&session, &survey, &shown.chain.cwd));
    }
    project.mark_chains(&session, [&shown.chain].into_iter())?;

    if args.text {
        let text = shown.chain.text()?;
        output.write_raw(|out| out.write_all(text.as_bytes()))?;
        let stderr = &mut anstream::stderr() as &mut dyn Write;
        let _ =
            project.problems(&shown.chain).iter().try_for_each(|problem| human::findings::diagnostic(stderr, problem));
        let _ = human::notes(stderr, &shown.notes);
    } else {
        output.write(|out| match output.format {
            Format::Json => json::show(out, &shown, &project),
            _ => human::show::show(out, &shown, &project, args.all),
        })?;
    }
    Ok(shown.chain.is_complete())
}

fn look_up(session: &Session, survey: &Survey, typed: Option<&Path>) -> Result<Shown> {
    let project = survey.project_root();
    let located = match typed {
        Some(typed) => session.locate(typed),
        None => session.locate(Path::new(".")).filter(|dir| dir.is_within(&project)).or(Some(project.clone())),
    };
    let label = located.clone().unwrap_or_else(|| RepoPath::label(typed.unwrap_or(Path::new("."))));
    let dir = located.map_or(Ok(None), |path| real_directory(survey, &path));
    let dir =
        dir.and_then(|dir| dir.filter(|dir| dir.is_within(&project)).ok_or_else(|| Why::NoSuchDirectory.at(&label)));
    let mut chain = survey.chain(dir.as_ref().unwrap_or(&project));
    let mut outside = Outside::default();
    match &dir {
        Ok(_) => outside = Outside::new(survey, &chain, session.user.as_ref())?,
        Err(unknown) => {
            chain = chain.with_problem(Problem::Unknown(unknown.clone()));
            chain.cwd = label.clone();
        }
    }
    if let Some(refusal) = outside.refusal.take().filter(|_| chain.settings.problem().is_none()) {
        chain = chain.with_problem(Problem::Refuses(refusal));
    }
    Ok(Shown { requested: label.to_string(), exists: dir.is_ok(), chain, outside, notes: Vec::new() })
}

/// Changing into a linked directory gives its physical path. A file stands for the directory that lists it.
fn real_directory(survey: &Survey, path: &RepoPath) -> Result<Option<RepoPath>, Unknown> {
    let (snapshot, root) = (&survey.snapshot, RepoPath::root());
    let dir = match snapshot.resolve(&root, path.bytes()) {
        Ok(Resolved::Dir(dir)) => dir,
        other => match snapshot.resolve(&root, path.dir().bytes())? {
            Resolved::Dir(dir) if snapshot.entry(&dir.join(path.name()))?.is_some() => match other {
                // A link that cannot be followed may well be a directory, unless it is one of the candidates.
                Err(unknown)
                    if unknown.why != Why::Unmerged && survey.settings(&dir).names.rank(path.name()).is_none() =>
                {
                    return Err(unknown);
                }
                _ => dir,
            },
            _ => return other.map(|_| None),
        },
    };
    match snapshot.entry(&dir)? {
        Some(entry) if entry.kind == Kind::Submodule => {
            Err(Why::InSubmodule { submodule: dir.clone(), commit: entry.id }.at(&dir))
        }
        _ => Ok(Some(dir)),
    }
}
