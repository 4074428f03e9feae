use std::io::Write;
use std::path::PathBuf;

use super::flags::{Assume, SnapshotArgs};
use super::output::{BASIC, Format, Output};
use crate::commands::scan::LostText;
use crate::commands::show::{self, Request};
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::View;
use crate::report::{human, json};
use crate::text::{Result, words};

#[derive(clap::Args)]
pub struct Args {
    /// A directory, or a file in it [default: the current directory]
    #[arg(value_name = "PATH")]
    pub path: Option<PathBuf>,

    /// Print exactly the project text that is loaded, and nothing else
    #[arg(long)]
    pub text: bool,

    /// Print each line that is lost, as PATH:LINE:TEXT
    #[arg(long, conflicts_with = "text")]
    pub lost: bool,

    #[command(flatten)]
    pub snapshot: SnapshotArgs,

    /// List every section and skill, and the settings even where all are defaults
    #[arg(long, help_heading = "Output")]
    pub all: bool,

    #[command(flatten)]
    pub assume: Assume,
}

pub struct Opened {
    pub workspace: Workspace,
    pub project: Project,
    /// Whether the project is the index.
    pub is_staged: bool,
}

impl Args {
    /// With `detects`, the project has a view for each agent that is detected too.
    pub fn open(&self, detects: bool) -> Result<Opened> {
        let (workspace, revision) = self.snapshot.open(&self.assume)?;
        let workspace = if detects { workspace.detecting() } else { workspace };
        let project = Project::open(&workspace, revision)?;
        Ok(Opened { is_staged: revision.is_none() && !self.snapshot.worktree, workspace, project })
    }
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let (command, formats) = if args.text { ("show --text", &[Format::Human][..]) } else { ("show", BASIC) };
    output.supports(command, formats)?;
    let Opened { workspace, project, is_staged } = args.open(false)?;
    let show = |view: &View| {
        show::show(&workspace, &project, view, Request::typed(&workspace, view, args.path.as_deref()), is_staged)
    };
    let mut shown = show(project.main_view())?;
    let flagged = if args.assume.harness.is_empty() { &[][..] } else { &project.policy.harnesses[1..] };
    let mut more = Vec::new();
    if args.text || (output.format == Format::Json && !args.lost) {
        let left_out = words::list(flagged.iter().map(|harness| harness.name), "and", usize::MAX);
        let note = format!("this is for {} alone, and leaves out {left_out}", shown.chain.harness.name);
        shown.notes.extend((!flagged.is_empty()).then_some(note));
    } else {
        more = flagged.iter().map(|harness| show(project.view(harness))).collect::<Result<_>>()?;
    }

    if args.text {
        let text = shown.chain.text()?;
        output.write_raw(|out| out.write_all(text.as_bytes()))?;
        let stderr = &mut anstream::stderr() as &mut dyn Write;
        for problem in shown.remarks.problems(&shown.chain) {
            let _ = human::findings::diagnostic(stderr, problem);
        }
        let _ = human::notes(stderr, &shown.notes);
    } else if args.lost {
        for other in &mut more {
            shown.remarks.append(std::mem::take(&mut other.remarks));
            shown.notes.append(&mut other.notes);
        }
        let chains = [&shown].into_iter().chain(&more).map(|one| &one.chain);
        output.lost(LostText::of(chains, &shown.remarks, &shown.notes)?)?;
    } else if output.format == Format::Json {
        output.write(|out| json::object(out, &json::ShowJson::of(&shown)))?;
    } else {
        let all: Vec<_> = [&shown].into_iter().chain(&more).collect();
        let others = show::other_agents(&project, &all.iter().map(|one| one.chain.harness).collect::<Vec<_>>());
        output.write(|out| human::show::show(out, &all, args.all).and_then(|()| human::other_agents(out, &others)))?;
    }
    Ok([&shown].into_iter().chain(&more).all(|one| one.chain.is_complete()))
}
