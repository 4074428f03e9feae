//! Offers a `fix` command only where it will succeed.

use std::cell::{LazyCell, RefCell};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::{ChangeInput, Rule, movable};
use crate::gate::compare::Pair;
use crate::gate::description::Help;
use crate::gate::{scopes, shares};
use crate::load::{Chain, ChainFile, View};
use crate::policy::{Cap, Measure, Severity};
use crate::repo::snapshot::{Document, Kind};
use crate::text::markdown::has_markdown_name;
use crate::text::{RepoPath, sort, words};

/// What stays for each file of moved text: a heading and a pointer, which also gives the path twice.
const POINTER_BYTES: u64 = 280;
const POINTER_LINES: u64 = 8;
const BYTES_PER_POINTER: usize = 20_000;

/// What is worked out once for all the findings of one rule.
pub struct Fixer<'a> {
    input: &'a ChangeInput<'a>,
    rule: &'a Rule,
    stretches: RefCell<HashMap<RepoPath, Rc<[Range<usize>]>>>,
    verdicts: RefCell<HashMap<(RepoPath, u64), bool>>,
}

/// A file that may give text, as long as the pointer to it ends within the first `reach` bytes.
pub struct Giver<'a> {
    pub document: &'a Document,
    pub reach: u64,
    has_grown: bool,
}

impl<'a> Giver<'a> {
    pub fn whole(document: &'a Document) -> Self {
        Self { document, reach: u64::MAX, has_grown: true }
    }

    /// Those that `--mode change` takes from: a root file only if it grew, and only where the pointer loads.
    pub fn for_change(pair: &'a Pair) -> Vec<Self> {
        let mut givers = Vec::new();
        for file in pair.files() {
            let Some(now) = file.after else { continue };
            let has_grown = file.before.is_none_or(|was| was.file_bytes() < now.file_bytes());
            if has_grown || !shares::is_root_file(pair.latest(), now) {
                let reach = if now.lost_bytes() > 0 { now.read_bytes } else { u64::MAX };
                givers.push(Self { document: &now.document, reach, has_grown });
            }
        }
        givers
    }

    fn all(files: &[&'a ChainFile]) -> Vec<Self> {
        files.iter().map(|file| Self::whole(&file.document)).collect()
    }
}

impl<'a> Fixer<'a> {
    pub fn new(input: &'a ChangeInput<'a>, rule: &'a Rule) -> Self {
        Self { input, rule, stretches: RefCell::default(), verdicts: RefCell::default() }
    }

    /// `fix --mode change`, if each group of files can give its amount. That mends only what fails the staged change, so
    /// it takes the `max_severity` of the violations.
    pub fn just_enough(
        &self,
        max_severity: Severity,
        measure: Measure,
        needs: &mut dyn Iterator<Item = (Vec<Giver<'_>>, u64)>,
    ) -> Option<Help> {
        if !self.input.is_staged || !self.rule.fails(self.input.after.policy, max_severity) {
            return None;
        }
        // A pointer must load on every chain that has its file. Those of a file that grew are all among the pairs.
        let in_pairs = LazyCell::new(|| earliest_cuts(self.input.pairs.iter().map(Pair::latest)));
        let anywhere = LazyCell::new(|| earliest_cuts(self.input.after.every_chain()));
        let cut_at = |giver: &Giver<'_>| {
            let cuts = if giver.has_grown { &*in_pairs } else { &*anywhere };
            cuts.get(&giver.document.path).map_or(giver.reach, |&cut| cut.min(giver.reach))
        };
        for (givers, amount) in needs {
            if !self.can_give_within(givers, measure, amount, &cut_at) {
                return None;
            }
        }
        Some(self.for_change("to move just enough text into linked files"))
    }

    /// Plain `fix`, if everything in and below `dirs` can be made to fit, with `headroom` bytes to spare.
    /// For a change it is kept to those directories. For a snapshot it is not, unless it would fail elsewhere.
    pub fn until_it_fits<'d>(&self, dirs: impl IntoIterator<Item = &'d RepoPath>, headroom: u64) -> Option<Help> {
        let purpose = match self.input.parents {
            Some(_) => "to move text into linked files until all of it fits",
            None => "to move text into linked files (with `fix --prompt`, your coding agent chooses better)",
        };
        self.plain(scopes::common_ancestor(dirs), headroom, purpose)
    }

    fn plain(&self, dir: RepoPath, headroom: u64, purpose: &'static str) -> Option<Help> {
        let everywhere = self.input.parents.is_none().then(RepoPath::root);
        let mut tops = everywhere.into_iter().chain([dir]);
        let top = tops.find(|top| {
            let mut verdicts = self.verdicts.borrow_mut();
            *verdicts.entry((top.clone(), headroom)).or_insert_with(|| self.can_fit(top, headroom))
        })?;
        let flags = if headroom > 0 { format!(" --headroom {headroom}") } else { String::new() };
        Some(Help::Fix { command: self.command(&flags, &top), purpose, is_for_change: false })
    }

    /// Either form of `fix` also corrects the stale paths in its own pointers.
    pub fn for_pointers(&self, dir: RepoPath) -> Option<Help> {
        match self.input.is_staged {
            true => Some(self.for_change("to correct its pointers")),
            false => self.plain(dir, 0, "to correct its pointers, and move any text that is cut into linked files"),
        }
    }

    fn for_change(&self, purpose: &'static str) -> Help {
        Help::Fix { command: self.command(" --mode change", &RepoPath::root()), purpose, is_for_change: true }
    }

    fn command(&self, flags: &str, top: &RepoPath) -> String {
        let (project, harness) = (self.input.project, self.input.after.view.harness);
        let worktree = if project.is_unstaged { " --worktree" } else { "" };
        let mut command = format!("git codex-budget fix{worktree}{flags}{}", project.flags);
        if self.input.after.policy.is_for_detected {
            command += &format!(" --harness {}", harness.name);
        }
        command += " --write";
        if !top.is_root() {
            let dashes = if top.bytes().starts_with(b"-") { " --" } else { "" };
            command += &format!("{dashes} {}", words::shell_word(&top.to_string()));
        }
        command
    }

    /// `fix` refuses a whole plan for one chain or file that it cannot mend, so this looks at all below `top`.
    fn can_fit(&self, top: &RepoPath, headroom: u64) -> bool {
        let (project, policy) = (self.input.project, self.input.after.policy);
        let views: Vec<&View> = match policy.is_for_detected {
            true => vec![self.input.after.view],
            false => policy.harnesses.iter().map(|harness| project.view(harness)).collect(),
        };
        let can_fit_in = |view: &View| {
            let asked = scopes::below(view, policy, top);
            asked.gaps.is_empty() && asked.chains(view).iter().all(|chain| self.can_fit_chain(chain, headroom))
        };
        views.into_iter().all(can_fit_in) && self.can_keep_file_caps(top)
    }

    fn can_fit_chain(&self, chain: &Chain, headroom: u64) -> bool {
        let can_fit = |(files, limit): (Vec<&ChainFile>, u64)| {
            let excess = shares::excess(&files, limit.saturating_sub(headroom));
            self.can_give(Giver::all(&files), Measure::Bytes, excess.max(0).unsigned_abs())
        };
        let mut caps = self.input.after.policy.budgets.for_chain(&chain.cwd);
        chain.problem.is_none()
            && shares::limits(chain).into_iter().all(can_fit)
            && caps.all(|cap| self.can_keep(Giver::all(&chain.files()), cap))
    }

    fn can_keep_file_caps(&self, top: &RepoPath) -> bool {
        let (view, policy) = (self.input.after.view, self.input.after.policy);
        let is_asked = |dir: &RepoPath| dir.is_within(top) || top.is_within(dir);
        let enter = |dir: &RepoPath| is_asked(dir) && policy.budgets.can_reach_files(dir);
        let can_keep_caps = |path: RepoPath| {
            policy.budgets.for_file(&path).all(|cap| match view.document(&path) {
                Some(document) if self.is_text(&path, &document) => self.can_keep(vec![Giver::whole(&document)], cap),
                Some(document) => cap.measure.of_file(&document).is_ok_and(|size| size <= cap.most),
                None => true,
            })
        };
        let root = RepoPath::root();
        let mut dirs = view.snapshot.directories(&root, enter).filter(|dir| !policy.exclude.cover(dir));
        dirs.all(|dir| {
            let listing = view.snapshot.listing(&dir);
            listing.iter().filter(|(_, entry)| entry.kind != Kind::Dir).all(|(name, _)| can_keep_caps(dir.join(name)))
        })
    }

    /// Whether `fix` takes the capped file `name` for Markdown.
    pub fn is_text(&self, name: &RepoPath, document: &Document) -> bool {
        let mut loaded = self.input.project.views.iter().flat_map(|view| view.loader.own_files(&name.dir()));
        has_markdown_name(&document.path) || loaded.any(|pick| pick.document.path == document.path)
    }

    fn can_keep(&self, givers: Vec<Giver<'_>>, cap: Cap) -> bool {
        let size: u64 = givers.iter().map(|giver| cap.measure.of_file(giver.document).unwrap_or(0)).sum();
        self.can_give(givers, cap.measure, size.saturating_sub(cap.most))
    }

    fn can_give(&self, givers: Vec<Giver<'_>>, measure: Measure, amount: u64) -> bool {
        self.can_give_within(givers, measure, amount, &|giver| giver.reach)
    }

    /// Looks at no more files than it takes: first those that grew, and the largest first.
    fn can_give_within(
        &self,
        mut givers: Vec<Giver<'_>>,
        measure: Measure,
        mut amount: u64,
        reach: &dyn Fn(&Giver<'_>) -> u64,
    ) -> bool {
        sort::by_key(&mut givers, |giver| Reverse((giver.has_grown, giver.document.len)));
        let mut givers = givers.iter().filter(|giver| giver.reach > 0);
        while amount > 0 {
            let Some(giver) = givers.next() else { return false };
            amount = amount.saturating_sub(self.most_from(giver.document, reach(giver), measure));
        }
        true
    }

    fn most_from(&self, document: &Document, reach: u64, measure: Measure) -> u64 {
        let (after, text) = (&self.input.after, document.text().unwrap_or_default());
        let find = || match after.generated(&document.path) {
            Some(_) => Vec::new(),
            None => movable::stretches(&after.view.snapshot, after.policy, document).unwrap_or_default(),
        };
        let stretches =
            self.stretches.borrow_mut().entry(document.path.clone()).or_insert_with(|| find().into()).clone();
        let pointer_bytes = POINTER_BYTES + 2 * document.path.bytes().len() as u64;
        let cost = if measure == Measure::Lines { POINTER_LINES } else { pointer_bytes };
        let reached = stretches.iter().take_while(|stretch| stretch.start as u64 + pointer_bytes <= reach);
        let pointers = |stretch: &Range<usize>| stretch.len().div_ceil(BYTES_PER_POINTER) as u64;
        reached.map(|stretch| measure.of_text(&text[stretch.clone()]).saturating_sub(cost * pointers(stretch))).sum()
    }
}

/// For each real file that any of `chains` cuts, the fewest bytes that one reads of it.
fn earliest_cuts<'a>(chains: impl IntoIterator<Item = &'a Chain>) -> HashMap<&'a RepoPath, u64> {
    let mut cuts = HashMap::new();
    for file in chains.into_iter().filter(|chain| chain.lost_bytes() > 0).flat_map(Chain::cut_files) {
        let cut = cuts.entry(&file.document.path).or_insert(file.read_bytes);
        *cut = file.read_bytes.min(*cut);
    }
    cuts
}
