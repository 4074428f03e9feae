//! Drives a plan in three steps, and checks the result: mends stale pointers, makes the moves that are settled, and
//! then chooses what else must move.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::choose::allot::Allotment;
use super::demand::asked::Asked;
use super::demand::limits::{self, Demand};
use super::divide::sources::{KeptLines, Sources};
use super::explain::{cost, moves, notes, obstacles};
use super::plan::{Obstacle, OtherWays, Plan, PlannedFile};
use super::progress::{Progress, Step};
use super::prove::proof;
use super::read::library::Library;
use super::read::readers;
use super::request::{Mode, Request};
use super::rewrite::edits::{FileMoves, rewrite};
use super::rewrite::stale_paths;
use super::settled;
use crate::gate::basis::Basis;
use crate::gate::change::{Change, Diff};
use crate::gate::project::Project;
use crate::gate::shares::{self, Order};
use crate::gate::workspace::Workspace;
use crate::policy::{Patterns, Shares};
use crate::text::{Error, RepoPath, Result};

/// Each round asks for what longer links took of the last one's gain.
const MOST_ROUNDS: usize = 20;

pub fn plan(workspace: &Workspace, request: &Request) -> Result<Plan> {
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
    let today = Rc::new(Library::new(project, Rc::new(Patterns::new(&[], &request.spare)), index));
    let planner = Planner { workspace, request, asked: &asked, basis, today: today.clone() };
    let outcome = match planner.attempt(false)? {
        // A retargeted link is longer, and may have pushed another file over its limit.
        Err(Setback::CheckFails(_)) => planner.attempt(true)?,
        outcome => outcome,
    };
    let failed = |(Setback::NoRoom(obstacles) | Setback::CheckFails(obstacles))| Plan { obstacles, ..Plan::default() };
    let mut plan = outcome.unwrap_or_else(failed);
    plan.harnesses = today.project.views.iter().map(|view| view.harness).collect();
    (plan.within, plan.writes_imports) = (asked.tops, today.project.policy.fix_import);
    notes::add(&mut plan, workspace, request, &today, is_empty_change)?;
    Ok(plan)
}

struct Planner<'a> {
    workspace: &'a Workspace,
    request: &'a Request,
    asked: &'a Asked,
    /// What `check` must pass against.
    basis: Basis,
    today: Rc<Library>,
}

/// Why an attempt came to nothing.
enum Setback {
    NoRoom(Vec<Obstacle>),
    CheckFails(Vec<Obstacle>),
}

impl Planner<'_> {
    fn attempt(&self, spares_measured_files: bool) -> Result<Result<Plan, Setback>> {
        let unknown = if self.request.mode == Mode::All { obstacles::unknown(&self.today, self.asked) } else { vec![] };
        if !unknown.is_empty() {
            return Ok(Err(Setback::NoRoom(unknown)));
        }
        let mut progress = Progress::new(self.today.clone());
        let edits = stale_paths::edits(&self.today, self.asked)?;
        let mended: BTreeSet<_> = edits.iter().map(|edit| edit.path.clone()).collect();
        if !edits.is_empty() {
            progress.take(Step::new(self.workspace, &self.today, edits)?);
        }

        let mut demands = self.demands(&progress.library);
        if self.make_settled_moves(&mut progress, &demands, spares_measured_files)? {
            demands = self.demands(&progress.library);
        }
        let other_ways = match self.make_chosen_moves(&mut progress, &demands, spares_measured_files)? {
            Ok(other_ways) => other_ways,
            Err(obstacles) => return Ok(Err(Setback::NoRoom(obstacles))),
        };
        let plan = self.conclude(progress)?;
        Ok(plan.map(|plan| Plan { other_ways, mended: mended.into_iter().collect(), ..plan }))
    }

    fn demands(&self, library: &Library) -> Vec<Demand> {
        match self.request.mode {
            Mode::All => limits::to_fit(library, self.asked),
            Mode::Change => limits::to_pass(library, self.asked, &library.project.check(&self.basis)),
        }
    }

    /// Returns whether any text moved.
    fn make_settled_moves(&self, progress: &mut Progress, demands: &[Demand], spares: bool) -> Result<bool> {
        let library = progress.library.clone();
        let subjects = settled::subjects(&library, &self.request.decisions, demands)?;
        if subjects.is_empty() {
            return Ok(false);
        }
        let nothing_kept = KeptLines::new();
        let sources = Sources::new(&library, &Vec::from_iter(subjects.keys().cloned()), &nothing_kept, spares)?;
        let (files, kept) = settled::moves(&sources, &subjects)?;
        progress.kept = kept;
        if files.is_empty() {
            return Ok(false);
        }
        let (edits, rewritten) = rewrite(&sources, &files)?;
        progress.take_moves(&files, &rewritten, Step::new(self.workspace, &library, edits)?)?;
        progress.follow_lines(&rewritten);
        Ok(true)
    }

    fn make_chosen_moves(
        &self,
        progress: &mut Progress,
        demands: &[Demand],
        spares: bool,
    ) -> Result<Result<Option<OtherWays>, Vec<Obstacle>>> {
        if demands.is_empty() {
            return Ok(Ok(None));
        }
        let (library, kept) = (progress.library.clone(), std::mem::take(&mut progress.kept));
        let paths: BTreeSet<_> =
            demands.iter().flat_map(|demand| &demand.files).map(|file| file.path.clone()).collect();
        let sources = Sources::new(&library, &Vec::from_iter(paths), &kept, spares)?;
        let (order, head) = match self.request.mode {
            Mode::All => (Order::Shares(library.project.policy.fix_shares), None),
            Mode::Change => {
                (Order::Growth, self.basis.parents.head.clone().map(|head| library.project.main_view().on(head)))
            }
        };
        let mut allotment = Allotment::new(&sources, demands, order, head.as_ref(), &self.roots_that_are_over())?;
        for _ in 0..MOST_ROUNDS {
            allotment.run()?;
            let obstacles = obstacles::no_room(&allotment, self.request.mode);
            if !obstacles.is_empty() {
                return Ok(Err(obstacles));
            }
            let giving = allotment.shares.iter().filter(|share| !share.selection.moves.is_empty());
            let files = giving.filter_map(|share| {
                let source = sources.opened(&share.document.path)?.ok()?;
                Some(FileMoves { source, moves: share.selection.moves.clone(), has_returned: false })
            });
            let files: Vec<_> = files.collect();
            let (edits, rewritten) = rewrite(&sources, &files)?;
            let step = Step::new(self.workspace, &library, edits)?;
            if allotment.count_longer_links(step.after.project.main_view())? {
                continue;
            }
            progress.notes.extend(notes::on_allotment(&allotment));
            progress.take_moves(&files, &rewritten, step)?;
            return Ok(Ok(if order == Order::Shares(Shares::Root) { cost::other_ways(&allotment)? } else { None }));
        }
        Err(Error::new("the plan does not settle, because each move makes too many links longer")
            .help("choose sections with --move, or leave a file alone with --spare"))
    }

    fn roots_that_are_over(&self) -> HashSet<RepoPath> {
        let cut = self.today.chains().iter().filter_map(|chain| Some((chain, chain.first_cut()?)));
        let roots = cut.filter(|(chain, file)| shares::is_root_file(chain, file));
        roots.map(|(_, file)| file.document.path.clone()).collect()
    }

    fn conclude(&self, progress: Progress) -> Result<Result<Plan, Setback>> {
        let Progress { today, library, edits, moves: all_moves, mut relinked, mut notes, .. } = progress;
        let (mode, after) = (self.request.mode, &library.project);
        notes.extend(notes::on_skipped_files(&library));
        if edits.is_empty() && mode == Mode::All {
            return Ok(Ok(Plan { diff: Diff { notes, ..Diff::default() }, ..Plan::default() }));
        }
        let report = after.check(&self.basis);
        let judged = if mode == Mode::All { &Asked::EVERYTHING } else { self.asked };
        let obstacles = obstacles::failing(after, judged, &report);
        if !obstacles.is_empty() {
            return Ok(Err(Setback::CheckFails(obstacles)));
        }
        let pairs = match mode {
            Mode::All => {
                if let Some(unmet) = self.demands(&library).iter().find(|demand| demand.excess > 0) {
                    return Err(proof::disproved(&format!("{} would stay over {}", unmet.path.spoken(), unmet.limit)));
                }
                report.pairs
            }
            Mode::Change => after.check(&Basis::since(today.project.snapshot.clone())).pairs,
        };
        let pairs = pairs.unwrap_or_default();
        let (newer, older) = (pairs.iter().flat_map(|pair| &pair.after), pairs.iter().flat_map(|pair| &pair.before));
        let remarks = after.remarks(self.workspace, newer, older)?;

        let nothing_kept = KeptLines::new();
        let giving: Vec<_> = all_moves.keys().cloned().collect();
        let listed =
            self.request.lists_sections.then(|| Sources::new(&today, &giving, &nothing_kept, false)).transpose()?;
        let (mut importers, mut files) = (readers::importers(&today.project), Vec::new());
        for (path, moves) in all_moves {
            moves.iter().map(|moved| &moved.to).chain([&path]).for_each(|path| _ = relinked.remove(path));
            let bytes = |project: &Project| project.snapshot.document(&path).map_or(0, |document| document.len);
            let source = listed.as_ref().map(|sources| sources.open(&path)).transpose()?.and_then(Result::ok);
            files.push(PlannedFile {
                bytes_before: bytes(&today.project),
                bytes_after: bytes(after),
                sections: source.map(|source| moves::sections(&source, &moves)).unwrap_or_default(),
                importers: importers.remove(&path).unwrap_or_default(),
                copies: today.copies(&path),
                moves,
                path,
            });
        }
        Ok(Ok(Plan {
            files,
            costs: cost::costs(&today, &library),
            relinked: relinked.into_iter().collect(),
            edits: edits.into_values().collect(),
            diff: Diff { pairs, remarks, notes },
            ..Plan::default()
        }))
    }
}
