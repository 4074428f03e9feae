//! `explain PATH`: what each agent gets when it works on one file.

mod column;
mod find;

use std::path::Path;

use foldhash::HashSet;

pub use self::column::Column;
pub use self::find::FoundLine;
use super::unstaged;
use crate::gate::finding::Finding;
use crate::gate::pointers::Pointers;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::View;
use crate::load::on_demand::{Target, Way};
use crate::text::{RepoPath, Result};

pub struct Explained {
    pub target: Target,
    pub columns: Vec<Column>,
    /// Every real file that some column has. With a text to find, only those that hold it.
    pub files: Vec<ExplainedFile>,
    /// The text that was looked for.
    pub sought: Option<String>,
    /// Why a column is empty or unknown.
    pub problems: Vec<Finding>,
    pub notes: Vec<String>,
}

pub struct ExplainedFile {
    pub path: RepoPath,
    /// `None` if it cannot be read.
    pub bytes: Option<u64>,
    /// Those that hold the text that was looked for.
    pub lines: Vec<FoundLine>,
}

/// `None` if the path lies outside the project, or where the snapshot cannot look.
pub fn target(workspace: &Workspace, view: &View, typed: &Path) -> Option<Target> {
    let is_directory = typed.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    Target::new(&view.snapshot, &view.project_root(), workspace.locate(typed)?, is_directory).ok()
}

/// `is_staged` says that the project is the index, so that the disk may differ.
pub fn explain(
    workspace: &Workspace,
    project: &Project,
    target: Target,
    sought: Option<&str>,
    is_staged: bool,
) -> Result<Explained> {
    let pointers = Pointers { snapshot: &project.snapshot, fix_dir: &project.policy.fix_dir };
    let (mut columns, mut notes) = (Vec::new(), Vec::new());
    if project.snapshot.file_at(&target.path) == Ok(None) && target.way.iter().all(|dir| dir.spelt != target.path) {
        let place = if is_staged { "is not tracked" } else { "does not exist" };
        notes.push(format!("{} {place}, so this is what the agents would get once it is there", target.path));
    }
    for view in &project.views {
        columns.extend(Column::all(view, &target, pointers));
        if is_staged {
            notes.extend(unstaged::note(workspace, project, view, target.dir()));
        }
    }
    notes.extend(columns.iter().filter_map(Column::caveat));
    notes.dedup();

    let (mut files, mut seen) = (Vec::new(), HashSet::default());
    for arrival in columns.iter().flat_map(|column| &column.arrivals).filter(|arrival| seen.insert(&arrival.real)) {
        let document = project.snapshot.document_at(&arrival.real).ok().flatten();
        let lines = match (sought, &document) {
            (Some(sought), Some(document)) => find::lines(document, sought, &columns)?,
            _ => Vec::new(),
        };
        if sought.is_none() || !lines.is_empty() {
            files.push(ExplainedFile {
                path: arrival.real.clone(),
                bytes: document.map(|document| document.len),
                lines,
            });
        }
    }
    let troubled = columns.iter().filter(|column| column.chain.problem.is_some());
    let mut problems: Vec<_> = troubled.flat_map(|column| project.problems(&column.chain)).collect();
    problems.dedup_by(|a, b| a.description.message == b.description.message);
    Ok(Explained { target, columns, files, sought: sought.map(str::to_owned), problems, notes })
}

impl Explained {
    /// Whether all is known, and the text was found if one was looked for.
    pub fn passed(&self) -> bool {
        self.columns.iter().all(|column| column.chain.is_complete())
            && (self.sought.is_none() || !self.files.is_empty())
    }

    /// Whether the file is only a rule for other files.
    pub fn is_unrelated(&self, file: &ExplainedFile) -> bool {
        self.columns.iter().filter_map(|column| column.arrival(&file.path)).all(|arrival| arrival.way == Way::NoMatch)
    }
}
