use std::path::PathBuf;

use super::flags::{Assume, SnapshotArgs};
use super::output::{BASIC, Format, Output};
use crate::commands::scan::LostText;
use crate::commands::show::{self, Request, Shown};
use crate::gate::project::Project;
use crate::gate::verdict::Remarks;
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
    let mut first = show(project.main_view())?;
    let flagged = if args.assume.harness.is_empty() { &[][..] } else { &project.policy.harnesses[1..] };
    if args.text || (output.format == Format::Json && !args.lost) {
        if !flagged.is_empty() {
            let left_out = words::list(flagged.iter().map(|harness| harness.name), "and", usize::MAX);
            first.notes.push(format!("this is for {} alone, and leaves out {left_out}", first.chain.harness.name));
        }
        if args.text {
            print_text(&first, output)?;
        } else {
            output.write(|out| json::show(out, &first))?;
        }
        return Ok(first.chain.is_complete());
    }

    let mut shown = vec![first];
    for harness in flagged {
        shown.push(show(project.view(harness))?);
    }
    if args.lost {
        let (mut remarks, mut notes) = (Remarks::default(), Vec::new());
        for one in &mut shown {
            remarks.append(std::mem::take(&mut one.remarks));
            notes.append(&mut one.notes);
        }
        output.lost(LostText::of(shown.iter().map(|one| &one.chain), &remarks, &notes)?)?;
    } else {
        let others = show::other_agents(&project, &shown);
        output
            .write(|out| human::show::show(out, &shown, args.all).and_then(|()| human::other_agents(out, &others)))?;
    }
    Ok(shown.iter().all(|one| one.chain.is_complete()))
}

/// The text is for a pipe, so all else goes to stderr.
fn print_text(shown: &Shown, output: &Output) -> Result<()> {
    let text = shown.chain.text()?;
    output.write_raw(|out| out.write_all(text.as_bytes()))?;
    let stderr = &mut anstream::stderr();
    for problem in shown.remarks.problems(&shown.chain) {
        let _ = human::findings::diagnostic(stderr, problem);
    }
    let _ = human::notes(stderr, &shown.notes);
    Ok(())
}
