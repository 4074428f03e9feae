//! Drives a plan in three steps, and checks the result: mends stale pointers, makes the moves that are settled, and
//! then chooses what else must move.

use std::collections::HashSet;
use std::rc::Rc;

use super::choose::allot::Allotment;
use super::demand::asked::Asked;
use super::demand::limits::{self, Demand};
use super::divide::givers::{Givers, KeptLines};
use super::explain::{cost, moves, notes, obstacles, survey};
use super::plan::{Obstacle, OtherWays, Plan, PlannedFile, Survey};
use super::progress::{Increment, Progress};
use super::prove::proof;
use super::read::corpus::Corpus;
use super::read::readers;
use super::request::{Mode, Request};
use super::rewrite::edits::rewrite;
use super::rewrite::placing::FileMoves;
use super::rewrite::stale_paths;
use super::settled;
use crate::gate::basis::Basis;
use crate::gate::change::{Change, Diff};
use crate::gate::pointers::Pointers;
use crate::gate::project::Project;
use crate::gate::shares::{self, Order};
use crate::gate::workspace::Workspace;
use crate::policy::{Patterns, Shares};
use crate::repo::snapshot::{Edits, Overlay};
use crate::text::{Error, Result, sort};

/// Each round asks for what longer links took of the last one's gain.
const MOST_ROUNDS: usize = 20;

pub fn plan(workspace: &Workspace, request: &Request) -> Result<Plan> {
    let planner = Planner::new(workspace, request)?;
    settled::refuse_ignored(workspace, &request.decisions)?;
    let outcome = match planner.attempt(false) {
        // A retargeted link is longer, and may have pushed another file over its limit.
        Err(Setback::CheckFails(_)) => planner.attempt(true),
        outcome => outcome,
    };
    let mut plan = match outcome {
        Ok(plan) => plan,
        Err(Setback::NoRoom(obstacles) | Setback::CheckFails(obstacles)) => Plan { obstacles, ..Plan::default() },
        Err(Setback::Error(error)) => return Err(error),
    };
    let project = &planner.today.project;
    plan.harnesses = project.views.iter().map(|view| view.harness).collect();
    (plan.within, plan.writes_imports) = (planner.asked.tops.clone(), project.policy.fix_import);
    if workspace.worktree {
        let named = request.decisions.iter().filter_map(settled::destination_of).map(|to| to.value.clone());
        plan.to_track.extend(named.filter(|to| project.snapshot.kind(to).is_some()));
        plan.to_track.extend(Pointers { snapshot: &project.snapshot, fix_dir: &project.policy.fix_dir }.moved_files());
        plan.to_track.extend(plan.edits.iter().map(|edit| edit.path.clone()));
    }
    notes::add(&mut plan, workspace, request, &planner.today, planner.is_empty_change)?;
    Ok(plan)
}

/// The files of the chains that must shrink and those of a plan, or else those that a start at the root loads.
pub fn survey(workspace: &Workspace, request: &Request, planned: &[PlannedFile]) -> Result<Survey> {
    let planner = Planner::new(workspace, request)?;
    let (today, demands) = (&planner.today, planner.demands(&planner.today));
    let mut paths = limits::files_of(&demands);
    paths.extend(planned.iter().map(|file| file.path.clone()));
    for view in &today.project.views {
        let root = view.own_file(&view.project_root());
        paths.extend(root.map(|file| today.original(&file.document.path)));
    }
    let givers = Givers::new(today.clone(), paths, KeptLines::new(), false)?;
    survey::survey(&planner.allotment(&givers, &demands)?, planned)
}

struct Planner<'a> {
    workspace: &'a Workspace,
    request: &'a Request,
    asked: Asked,
    /// What `check` must pass against.
    basis: Basis,
    is_empty_change: bool,
    today: Rc<Corpus>,
}

/// Why an attempt came to nothing.
enum Setback {
    NoRoom(Vec<Obstacle>),
    CheckFails(Vec<Obstacle>),
    Error(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl<'a> Planner<'a> {
    fn new(workspace: &'a Workspace, request: &'a Request) -> Result<Self> {
        let (basis, project, is_empty_change) = match request.mode {
            Mode::All => {
                let project = Project::open(workspace, None)?;
                (Basis::since(project.snapshot.clone()), project, false)
            }
            Mode::Change => {
                let change = Change::parse(workspace, &[])?.open(workspace)?;
                let is_empty = !workspace.worktree && change.is_empty();
                // What is amiss in the policy itself is not for `fix` to mend.
                (Basis { policy_is_new: false, ..change.basis }, change.project, is_empty)
            }
        };
        let asked = Asked::new(&request.paths, &project)?;
        let index = match workspace.repository() {
            Ok(repository) if workspace.worktree => repository.index()?.map(Rc::new),
            _ => None,
        };
        let today = Rc::new(Corpus::new(project, Rc::new(Patterns::new(&[], &request.spare)), index));
        Ok(Self { workspace, request, asked, basis, is_empty_change, today })
    }

    /// `fix` chooses for the agents that are named. This has a view for each one that `check` judges.
    fn for_every_agent(&self, corpus: &Corpus) -> Result<Project> {
        let snapshot = Overlay::snapshot(Some(corpus.project.snapshot.clone()), Edits::new());
        Project::new(&self.workspace.detecting(), snapshot, &[])
    }

    fn attempt(&self, spares_measured_files: bool) -> Result<Plan, Setback> {
        let unknown =
            if self.request.mode == Mode::All { obstacles::unknown(&self.today, &self.asked) } else { vec![] };
        if !unknown.is_empty() {
            return Err(Setback::NoRoom(unknown));
        }
        let mut progress = Progress::new(self.today.clone(), spares_measured_files);
        let edits = stale_paths::edits(&self.today, &self.asked)?;
        let mut mended: Vec<_> = edits.iter().map(|edit| edit.path.clone()).collect();
        mended.sort();
        if !edits.is_empty() {
            progress.take(Increment::new(self.workspace, &self.today, edits)?);
        }

        let mut demands = self.demands(&progress.corpus);
        if self.make_settled_moves(&mut progress, &demands)? {
            demands = self.demands(&progress.corpus);
        }
        let other_ways = if demands.is_empty() { None } else { self.make_chosen_moves(&mut progress, &demands)? };
        Ok(Plan { other_ways, mended, ..self.conclude(progress)? })
    }

    fn demands(&self, corpus: &Corpus) -> Vec<Demand> {
        match self.request.mode {
            Mode::All => limits::to_fit(corpus, &self.asked, self.request.insists_on_headroom),
            Mode::Change => limits::to_pass(corpus, &self.asked, &corpus.project.check(&self.basis)),
        }
    }

    /// Returns whether any text moved.
    fn make_settled_moves(&self, progress: &mut Progress, demands: &[Demand]) -> Result<bool> {
        let corpus = progress.corpus.clone();
        let subjects = settled::subjects(&corpus, &self.request.decisions, demands)?;
        if subjects.is_empty() {
            return Ok(false);
        }
        let givers = progress.givers(subjects.keys().cloned().collect())?;
        let (files, kept) = settled::moves(&givers, &subjects)?;
        progress.kept = kept;
        if files.is_empty() {
            return Ok(false);
        }
        let (edits, rewritten) = rewrite(&givers, &files)?;
        let step = Increment::new(self.workspace, &corpus, edits)?;
        settled::refuse_unloading(&corpus.project, &self.for_every_agent(&step.after)?, &self.request.decisions)?;
        progress.take_moves(&files, &rewritten, step, false)?;
        progress.follow_lines(&rewritten);
        Ok(true)
    }

    fn make_chosen_moves(&self, progress: &mut Progress, demands: &[Demand]) -> Result<Option<OtherWays>, Setback> {
        let givers = progress.givers(limits::files_of(demands))?;
        let mut allotment = self.allotment(&givers, demands)?;
        for _ in 0..MOST_ROUNDS {
            allotment.run()?;
            let obstacles = obstacles::no_room(&allotment, self.request.mode);
            if !obstacles.is_empty() {
                return Err(Setback::NoRoom(obstacles));
            }
            let giving = allotment.shares.iter().filter(|share| !share.selection.moves.is_empty());
            let files = giving.filter_map(|share| {
                let giver = givers.opened(&share.document.path)?.ok()?;
                Some(FileMoves { giver, moves: share.selection.moves.clone() })
            });
            let files: Vec<_> = files.collect();
            let (edits, rewritten) = rewrite(&givers, &files)?;
            let step = Increment::new(self.workspace, &givers.corpus, edits)?;
            if allotment.count_longer_links(&step.after.project.snapshot)? {
                continue;
            }
            progress.notes.extend(notes::on_allotment(&allotment));
            progress.take_moves(&files, &rewritten, step, true)?;
            let spares_root = self.request.mode == Mode::All && givers.corpus.project.policy.fix_shares == Shares::Root;
            return Ok(if spares_root { cost::other_ways(&allotment)? } else { None });
        }
        let error = Error::new("the plan does not settle, because each move makes too many links longer");
        Err(error.help("choose sections with --move, or leave a file alone with --spare").into())
    }

    fn allotment<'g>(&self, givers: &'g Givers, demands: &'g [Demand]) -> Result<Allotment<'g>> {
        let cut = self.today.chains().iter().filter_map(|chain| Some((chain, chain.first_cut()?)));
        let roots = cut.filter(|(chain, file)| shares::is_root_file(chain, file));
        let were_over: HashSet<_> = roots.map(|(_, file)| file.document.path.clone()).collect();
        let (order, head) = match self.request.mode {
            Mode::All => (Order::Shares(self.today.project.policy.fix_shares), None),
            Mode::Change => (Order::Growth, self.basis.parents.head.as_deref()),
        };
        Allotment::new(givers, demands, order, head, &were_over)
    }

    fn conclude(&self, progress: Progress) -> Result<Plan, Setback> {
        let Progress { today, corpus, edits, moves: all_moves, mut relinked, mut notes, .. } = progress;
        let (mode, after) = (self.request.mode, &corpus.project);
        notes.extend(notes::on_skipped_files(&corpus));
        if edits.is_empty() && mode == Mode::All {
            return Ok(Plan { diff: Diff { notes, ..Diff::default() }, ..Plan::default() });
        }
        let report = after.check(&self.basis);
        let judged = if mode == Mode::All { &Asked::EVERYTHING } else { &self.asked };
        let with_others = (!after.other_agents().is_empty()).then(|| self.for_every_agent(&corpus)).transpose()?;
        let with_others = with_others.map(|project| project.check(&self.basis));
        let verdict = with_others.as_ref().unwrap_or(&report);
        let obstacles = obstacles::failing(after, judged, verdict);
        if !obstacles.is_empty() {
            return Err(Setback::CheckFails(obstacles));
        }
        if mode == Mode::All && self.request.decisions.iter().any(|decision| decision.to.is_some()) {
            notes.extend(notes::on_warnings(verdict));
        }
        let pairs = match mode {
            Mode::All => {
                if let Some(unmet) = self.demands(&corpus).iter().find(|demand| demand.excess > 0) {
                    let flaw = format!("{} would stay over {}", unmet.path.spoken(), unmet.limit);
                    return Err(proof::disproved(&flaw).into());
                }
                report.pairs
            }
            Mode::Change => after.check(&Basis::since(today.project.snapshot.clone())).pairs,
        };
        let pairs = pairs.unwrap_or_default();
        let (newer, older) = (pairs.iter().flat_map(|pair| &pair.after), pairs.iter().flat_map(|pair| &pair.before));
        let remarks = after.remarks(self.workspace, newer, older)?;

        let (mut importers, mut files) = (readers::importers(&today.project), Vec::new());
        for (path, mut moves) in all_moves {
            moves.iter_mut().for_each(|moved| moves::count_keepers(&corpus, &path, moved));
            moves.iter().map(|moved| &moved.to).chain([&path]).for_each(|path| _ = relinked.remove(path));
            let bytes = |project: &Project| project.snapshot.document(&path).map_or(0, |document| document.len);
            files.push(PlannedFile {
                bytes_before: bytes(&today.project),
                bytes_after: bytes(after),
                importers: importers.remove(&path).unwrap_or_default(),
                copies: today.copies(&path),
                moves,
                path,
            });
        }
        let mut edits = Vec::from_iter(edits.into_values());
        sort::by(&mut edits, |a, b| a.path.cmp(&b.path));
        sort::by(&mut files, |a, b| a.path.cmp(&b.path));
        notes.extend(notes::on_long_files(&corpus, &files));
        Ok(Plan {
            files,
            fullest: cost::fullest(&corpus, &self.asked),
            costs: cost::costs(&today, &corpus),
            relinked: relinked.into_iter().collect(),
            edits,
            diff: Diff { pairs, remarks, notes },
            ..Plan::default()
        })
    }
}
