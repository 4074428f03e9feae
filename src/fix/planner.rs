//! Drives a plan from the demands to the proof, and tries again with fewer scruples where one stands in the way.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::allot::{Donor, allot};
use super::asked::Asked;
use super::demands::{self, Demand, Member};
use super::library::Library;
use super::proposal::Proposal;
use super::readers::Readers;
use super::size::Size;
use super::stocking::{self, Stocker};
use super::{FixRequest, Mode, Obstacle, Plan, obstacles, unstaged};
use crate::gate::change::{Change, Diff};
use crate::gate::project::Project;
use crate::gate::ratchet::Parents;
use crate::gate::scopes;
use crate::gate::waivers;
use crate::gate::workspace::Workspace;
use crate::load::Chain;
use crate::policy::Patterns;
use crate::repo::snapshot::Snapshot;
use crate::text::{Error, RepoPath, Result, words};

/// Each round asks for what longer links took of the last one's gain.
const MOST_ROUNDS: usize = 20;

pub fn plan(workspace: &Workspace, request: &FixRequest) -> Result<Plan> {
    let mut is_nothing_staged = false;
    let (parents, mut project) = match request.mode {
        Mode::All => {
            Project::open(workspace, None).map(|index| (Parents::only(Some(index.snapshot.clone())), index))?
        }
        Mode::Change => {
            let change = Change::parse(workspace, &[])?.open(workspace)?;
            is_nothing_staged = change.is_empty();
            (change.parents, change.project)
        }
    };
    // What is amiss in the policy itself is not for `fix` to mend.
    project.policy_is_new = false;
    let watched: Vec<_> = project.views.iter().map(|view| (view, scopes::all(view, &project.policy))).collect();
    let chains: Vec<_> = watched.iter().flat_map(|(view, watched)| watched.chains(view)).collect();
    let asked = Asked::new(&request.paths, &project)?;
    let (demands, mut obstacles) = match request.mode {
        Mode::All => (demands::to_fit(&project, &asked, &chains), obstacles::unknown(&project, &asked, &watched)),
        Mode::Change => {
            let report = project.check(&parents);
            let demands = demands::to_pass(&project, &asked, &report, &chains);
            let is_stuck = demands.is_empty() && request.moves.is_empty();
            (demands, if is_stuck { obstacles::failing(&project, &asked, &report) } else { Vec::new() })
        }
    };
    let (mut plan, readers) = (Plan::default(), Readers::new(&chains));
    if obstacles.is_empty() && !(demands.is_empty() && request.moves.is_empty()) {
        let spare = Patterns::new(&[], &request.spare);
        let library = Library::new(&project, &spare, &readers.loaded_as);
        let (asked, chains, readers, library) = (&asked, &chains, &readers, &library);
        plan = Planner { workspace, request, asked, chains, parents, demands, readers, library }.run()?;
        plan.diff.notes.extend(library.idle_spares(&request.spare));
    }
    plan.obstacles.append(&mut obstacles);
    plan.within = asked.tops;
    plan.harnesses = project.views.iter().map(|view| view.harness).collect();
    let unstaged = unstaged::note(workspace, &project, readers.loaded_as.keys());
    plan.diff.notes.extend(unstaged.or_else(|| is_nothing_staged.then(|| "no change is staged".to_owned())));
    let cut = chains.iter().filter(|chain| chain.lost_bytes() > 0).count();
    if request.mode == Mode::Change && cut > 0 && plan.edits.is_empty() && plan.obstacles.is_empty() {
        plan.diff.notes.push(format!("`git codex-budget fix` mends the older loss in {}", words::count(cut, "scope")));
    }
    Ok(plan)
}

struct Planner<'a> {
    workspace: &'a Workspace,
    request: &'a FixRequest,
    asked: &'a Asked,
    chains: &'a [Chain],
    /// What `check` must pass against.
    parents: Parents<Rc<Snapshot>>,
    demands: Vec<Demand>,
    readers: &'a Readers,
    library: &'a Library<'a>,
}

/// Why an attempt came to nothing.
enum Setback {
    NoRoom(Vec<Obstacle>),
    CheckFails(Vec<Obstacle>),
}

impl Planner<'_> {
    fn run(&self) -> Result<Plan> {
        let members = self.members()?;
        let referrals = self.library.referrals(&members.keys().cloned().collect::<Vec<_>>())?;
        let mut stocker = Stocker { library: self.library, referrals: &referrals, spares_bystanders: false };
        let mut only_loaded = self.request.mode == Mode::Change;
        loop {
            match self.attempt(&stocker, &members, only_loaded)? {
                Ok(plan) => return Ok(plan),
                Err(Setback::NoRoom(_)) if only_loaded => only_loaded = false,
                Err(Setback::CheckFails(_)) if !stocker.spares_bystanders => stocker.spares_bystanders = true,
                Err(Setback::NoRoom(obstacles) | Setback::CheckFails(obstacles)) => {
                    return Ok(Plan { obstacles, ..Plan::default() });
                }
            }
        }
    }

    /// Each real file that may give, with the least that a chain reads of it, and the largest excess that it is part of.
    fn members(&self) -> Result<BTreeMap<RepoPath, (Member, i64)>> {
        let mut members = BTreeMap::new();
        for (demand, member) in self.demands.iter().flat_map(|demand| demand.files.iter().map(move |f| (demand, f))) {
            let (known, excess) = members.entry(member.document.path.clone()).or_insert((member.clone(), 0));
            known.read_bytes = known.read_bytes.into_iter().chain(member.read_bytes).min();
            *excess = demand.excess.max(*excess);
        }
        for (path, _) in &self.request.moves {
            let document = self.library.project.views[0].document(path);
            let document = document.ok_or_else(|| Error::new(format!("--move: {path} is not a file in the index")))?;
            members.entry(document.path.clone()).or_insert((Member { document, read_bytes: None }, 0));
        }
        Ok(members)
    }

    fn attempt(
        &self,
        stocker: &Stocker<'_>,
        members: &BTreeMap<RepoPath, (Member, i64)>,
        only_loaded: bool,
    ) -> Result<Result<Plan, Setback>> {
        let donors = members.values().map(|(member, excess)| self.donor(stocker, member, *excess, only_loaded));
        let mut donors: Vec<_> = donors.collect::<Result<_>>()?;
        let (mut raised, mut notes) = (self.demands.clone(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            let surpluses = allot(&mut donors, &raised, stocker)?;
            let unmet: Vec<_> = raised.iter_mut().zip(&surpluses).filter(|(_, surplus)| **surplus < 0).collect();
            let hopeless = unmet.iter().filter(|(demand, surplus)| demand.margin + **surplus < 0);
            let hopeless: Vec<_> =
                hopeless.map(|(demand, surplus)| (&**demand, -(demand.margin + **surplus))).collect();
            if !hopeless.is_empty() {
                return Ok(Err(Setback::NoRoom(obstacles::no_room(&hopeless, &donors, self.request.mode))));
            }
            if !unmet.is_empty() {
                let paths = words::list(unmet.iter().map(|(demand, _)| demand.path.spoken()), "and", 3);
                notes.push(format!("too little can move for {paths} to have the headroom or meet a soft budget"));
                unmet.into_iter().for_each(|(demand, _)| demand.margin = 0);
                continue;
            }
            let proposal = Proposal::new(self.workspace, stocker, &donors)?;
            if self.ask_for_shortfalls(&proposal, &donors, &mut raised, &surpluses)? {
                continue;
            }
            notes.extend(donors.iter().filter_map(Donor::left_alone));
            return self.conclude(proposal, &donors, notes);
        }
        Err(Error::new("the plan does not settle, because each move makes too many links longer")
            .help("choose sections with --move, or leave a file alone with --spare"))
    }

    fn donor(&self, stocker: &Stocker<'_>, member: &Member, excess: i64, only_loaded: bool) -> Result<Donor> {
        let (project, path) = (self.library.project, &member.document.path);
        let mut donor = Donor::new(member)?;
        let is_named = |named: &RepoPath| project.views[0].document(named).is_some_and(|real| real.path == *path);
        let titles: Vec<_> = self.request.moves.iter().filter(|(named, _)| is_named(named)).collect();
        if self.request.mode == Mode::Change {
            let head = self.parents.head.as_ref().map(|head| project.views[0].on(head.clone()));
            let before = head.and_then(|head| head.document(path)).map(|old| Size::of_file(&old)).transpose()?;
            donor.growth = donor.size - before.unwrap_or_default();
            let has_own_cap = self.demands.iter().any(|demand| demand.path == *path);
            // What is cut today will be loaded as far as the moves make room.
            let further = |read| if only_loaded || read == 0 { read } else { read + excess as u64 };
            let is_free = !titles.is_empty() || (has_own_cap && !only_loaded);
            donor.keep_within(member.read_bytes.filter(|_| !is_free).map(further));
        } else {
            donor.set_aside(&project.policy.protect);
        }
        for (_, title) in titles {
            let stock = donor.take_stock(stocker)?.clone();
            let stock = stock.map_err(|why| Error::new(format!("--move: {path} is left alone, since it {why}")))?;
            donor.force(stocking::chosen(&stock, title)?);
        }
        Ok(donor)
    }

    /// Raises each demand that the real texts miss. Returns whether there is one.
    fn ask_for_shortfalls(
        &self,
        proposal: &Proposal,
        donors: &[Donor],
        raised: &mut [Demand],
        surpluses: &[i64],
    ) -> Result<bool> {
        let (shortfalls, mut any) = (proposal.shortfalls(donors)?, false);
        for ((raised, real), surplus) in raised.iter_mut().zip(&self.demands).zip(surpluses) {
            let files = raised.files.iter().map(|file| shortfalls[&file.document.path].0[raised.measure as usize]);
            let shortfall: i64 = files.sum();
            if shortfall > surplus + raised.excess - real.excess {
                (raised.excess, any) = (real.excess + shortfall, true);
            }
        }
        Ok(any)
    }

    fn conclude(&self, mut proposal: Proposal, donors: &[Donor], notes: Vec<String>) -> Result<Result<Plan, Setback>> {
        let before = self.library.project;
        proposal.prove(before)?;
        proposal.after.policy_is_new = false;
        proposal.after.waivers = waivers::added(&self.parents, &proposal.after.snapshot)?;
        let report = proposal.after.check(&self.parents);
        let judged = if self.request.mode == Mode::All { &Asked::default() } else { self.asked };
        let obstacles = obstacles::failing(&proposal.after, judged, &report);
        if !obstacles.is_empty() {
            return Ok(Err(Setback::CheckFails(obstacles)));
        }
        if self.request.mode == Mode::All {
            proposal.prove_fit(self.asked, self.chains)?;
        }
        let pairs = match self.request.mode {
            Mode::All => report.pairs,
            Mode::Change => proposal.after.check(&Parents::only(Some(before.snapshot.clone()))).pairs,
        };
        let pairs = pairs.unwrap_or_default();
        let (newer, older) = (pairs.iter().flat_map(|pair| &pair.after), pairs.iter().flat_map(|pair| &pair.before));
        let remarks = proposal.after.remarks(self.workspace, newer, older)?;
        let moved: HashSet<_> = proposal.destinations.iter().flat_map(|(from, to)| to.iter().chain([from])).collect();
        Ok(Ok(Plan {
            files: proposal.account(before, donors, self.readers)?,
            relinked: proposal
                .edits
                .iter()
                .map(|edit| edit.path.clone())
                .filter(|path| !moved.contains(path))
                .collect(),
            edits: proposal.edits,
            diff: Diff { pairs, remarks, notes },
            ..Plan::default()
        }))
    }
}
