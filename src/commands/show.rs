//! One directory's chain, with all that `show` says of it.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashSet;
use serde::Serialize;

use super::root_marker::marker_note;
use super::unstaged;
use crate::gate::pointers::Pointers;
use crate::gate::project::Project;
use crate::gate::scopes;
use crate::gate::verdict::Remarks;
use crate::gate::workspace::Workspace;
use crate::load::on_demand::Target;
use crate::load::{Chain, Harness, Imports, Origin, Problem, Uncharged, View};
use crate::repo::snapshot::{Kind, Resolved, Unknown, Why};
use crate::text::{RepoPath, Result, lines};

pub struct Shown {
    pub requested: String,
    /// False if the directory is missing or outside the project.
    pub exists: bool,
    pub chain: Chain,
    pub uncharged: Uncharged,
    /// Set if `uncharged` has only the rules that match this file.
    pub file: Option<RepoPath>,
    /// The moved files that the chain's files lead to, with their sizes.
    pub moved: BTreeMap<RepoPath, u64>,
    /// At the root, how many instruction files in the directories below are not on the chain.
    pub nested_files: Option<usize>,
    /// Whether no setting or assumption differs from its default.
    pub has_defaults: bool,
    pub remarks: Remarks,
    pub notes: Vec<String>,
}

/// A heading and its text, up to the next heading of any level.
#[derive(Serialize)]
pub struct Section<'a> {
    pub title: &'a str,
    pub level: u8,
    pub path: &'a RepoPath,
    pub line: usize,
    pub bytes: u64,
    pub lost_bytes: u64,
}

impl Shown {
    /// In the order in which they are read.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let mut sections = Vec::new();
        for file in self.chain.files() {
            let (text, mut line, mut counted) = (file.document.text().unwrap_or_default(), 1, 0);
            for (heading, bytes) in file.document.outline().sections(file.file_bytes() as usize) {
                line += lines::line_at(text.get(counted..).unwrap_or_default(), heading.offset - counted) - 1;
                counted = heading.offset;
                let (end, bytes) = ((heading.offset + bytes) as u64, bytes as u64);
                let lost_bytes = end.saturating_sub(file.read_bytes).min(bytes);
                let (title, level) = (heading.title.as_str(), heading.level);
                sections.push(Section { title, level, path: &file.path, line, bytes, lost_bytes });
            }
        }
        sections
    }
}

/// What was asked for, and the real directory that it stands for.
pub struct Request {
    pub label: RepoPath,
    pub dir: Result<RepoPath, Unknown>,
}

impl Request {
    pub fn typed(workspace: &Workspace, view: &View, typed: Option<&Path>) -> Self {
        let root = view.project_root();
        let located = match typed {
            Some(typed) => workspace.locate(typed),
            None => workspace.locate(Path::new(".")).filter(|dir| dir.is_within(&root)).or(Some(root.clone())),
        };
        let label = located.clone().unwrap_or_else(|| RepoPath::label(typed.unwrap_or(Path::new("."))));
        let dir = located.map_or(Ok(None), |path| real_directory(view, &path));
        let dir =
            dir.and_then(|dir| dir.filter(|dir| dir.is_within(&root)).ok_or_else(|| Why::NoSuchDirectory.at(&label)));
        Self { label, dir }
    }
}

/// `is_staged` says that the project is the index, so that the disk may differ.
pub fn show(workspace: &Workspace, project: &Project, view: &View, request: Request, is_staged: bool) -> Result<Shown> {
    let (Request { label, dir }, root) = (request, view.project_root());
    let mut chain = view.chain(dir.as_ref().unwrap_or(&root));
    let mut uncharged = Uncharged::default();
    match &dir {
        Ok(_) => uncharged = view.loader.uncharged(&chain.cwd)?,
        Err(unknown) => {
            chain = chain.with_problem(Problem::Unknown(unknown.clone()));
            chain.cwd = label.clone();
        }
    }
    if let Some(refusal) = uncharged.refusal.take()
        && chain.settings.problem.is_none()
    {
        chain = chain.with_problem(Problem::Refuses(refusal));
    }
    let file = dir.as_ref().ok().and_then(|_| keep_matching_rules(view, label.clone(), &mut uncharged));
    let mut notes = Vec::from_iter(marker_note(view, &chain));
    if is_staged && dir.is_ok() {
        notes.extend(unstaged::note(workspace, project, view, &chain.cwd));
    }
    let remarks = project.remarks(workspace, [&chain], [])?;
    let pointers = Pointers { snapshot: &project.snapshot, fix_dir: &project.policy.fix_dir };
    let mut moved = BTreeMap::new();
    moved.extend(chain.files().iter().flat_map(|file| pointers.moved_from(&file.document.path)));
    // One that is imported is loaded after all.
    moved.retain(|path, _| chain.files().iter().all(|file| file.document.path != *path));
    let nested_files = (dir == Ok(root)).then(|| nested_files(project, view, &chain));
    let (requested, exists) = (label.to_string(), dir.is_ok());
    let has_defaults = chain.settings.listed.iter().all(|setting| setting.origin == Origin::Default)
        && chain.settings.is_rooted
        && view.assumed.imports == Imports::default()
        && view.assumed.user_config.is_none()
        && project.policy.checkout == Default::default();
    Ok(Shown { requested, exists, chain, uncharged, file, moved, nested_files, has_defaults, remarks, notes })
}

/// Leaves out the rules for other files than `path`, if that is a file and it is known how the harness matches them.
fn keep_matching_rules(view: &View, path: RepoPath, uncharged: &mut Uncharged) -> Option<RepoPath> {
    let loader = view.loader.on_demand().filter(|loader| loader.is_recorded())?;
    let target = Target::new(&view.snapshot, &view.project_root(), path, false).ok().filter(|it| !it.is_directory)?;
    let mut matching = HashSet::default();
    for dir in &target.way {
        let mut rules = loader.scoped_rules(&dir.real);
        rules.retain(|rule| (rule.readings)(&dir.spelt, &rule.patterns).iter().any(|it| it.cover(target.path.bytes())));
        matching.extend(rules.into_iter().map(|rule| rule.path));
    }
    uncharged.texts.retain(|text| text.trigger.is_none() || matching.contains(&text.path));
    Some(target.path)
}

fn nested_files(project: &Project, view: &View, chain: &Chain) -> usize {
    let loaded: HashSet<_> = chain.files().into_iter().map(|file| file.document.path.clone()).collect();
    let below = scopes::all(view, &project.policy).dirs.into_iter().filter(|dir| *dir != chain.cwd);
    let files = below.flat_map(|dir| view.loader.own_files(&dir)).filter(|pick| !pick.document.is_blank());
    files.map(|pick| pick.document.path.clone()).collect::<HashSet<_>>().difference(&loaded).count()
}

/// Changing into a linked directory gives its physical path. A file stands for the directory that lists it.
pub(super) fn real_directory(view: &View, path: &RepoPath) -> Result<Option<RepoPath>, Unknown> {
    let (snapshot, root) = (&view.snapshot, RepoPath::root());
    let dir = match snapshot.resolve(&root, path.bytes()) {
        Ok(Resolved::Dir(dir)) => dir,
        other => match snapshot.resolve(&root, path.dir().bytes())? {
            Resolved::Dir(dir) if snapshot.entry(&dir.join(path.name()))?.is_some() => {
                // A link that cannot be followed may well be a directory, unless it is one of the candidates.
                let is_instructions = || view.loader.settings(&dir).names.rank(path.name()).is_some();
                match other {
                    Err(unknown) if unknown.why != Why::Unmerged && !is_instructions() => return Err(unknown),
                    _ => dir,
                }
            }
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

/// The agents that are named or detected, but for those that are `shown`.
pub fn other_agents(project: &Project, shown: &[Shown]) -> Vec<&'static Harness> {
    let is_shown = |harness| shown.iter().any(|one| one.chain.harness == harness);
    let named = project.views.iter().map(|view| view.harness).filter(|&harness| !is_shown(harness));
    named.chain(project.other_agents()).collect()
}
