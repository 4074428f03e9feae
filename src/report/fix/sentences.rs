//! What the terminal and the Markdown report both say of a plan. Nothing here is escaped yet.

use std::collections::BTreeSet;

use crate::fix::plan::{Cost, EqualShares, Fullest, Loaded, OtherWays, Plan, PlannedFile, PlannedMove};
use crate::fix::pointer::Shape;
use crate::fix::read::readers::Audience;
use crate::fix::request::{Mode, Request};
use crate::report::wording::{self, Length};
use crate::text::{RepoPath, words};

const MOST_TITLE_CHARS: usize = 36;

pub struct FixReport<'a> {
    pub request: &'a Request,
    pub plan: &'a Plan,
    pub is_written: bool,
    pub is_in_worktree: bool,
    /// What stages the files that were written to the worktree and are untracked.
    pub add_command: Option<String>,
}

pub fn summary(FixReport { request, plan, is_written, is_in_worktree, .. }: &FixReport<'_>) -> String {
    let mut result = match (request.mode, is_in_worktree) {
        (Mode::All, _) => "every scope fits",
        (Mode::Change, false) => "the staged change passes",
        (Mode::Change, true) => "the change in the worktree passes",
    }
    .to_owned();
    if !plan.within.is_empty() {
        result += &format!(" in {}", words::list(plan.within.iter().map(|path| path.spoken()), "and", 3));
    }
    let moves: Vec<_> = plan.files.iter().flat_map(|file| &file.moves).collect();
    if moves.is_empty() {
        return format!("Nothing to move: {result}.");
    }
    let bytes = words::bytes(moves.iter().map(|moved| moved.bytes).sum());
    let files = words::count(moves.iter().map(|moved| &moved.to).collect::<BTreeSet<_>>().len(), "linked file");
    format!("{} {bytes} to {files}, and {result}.", if *is_written { "Moved" } else { "Move" })
}

/// The heading and the rows of a table, each with three cells and a remark.
pub fn cost_table(cost: &Cost, is_written: bool) -> Vec<[String; 4]> {
    let (before, after) = if is_written { ("loaded before", "loads now") } else { ("loads today", "after this plan") };
    let mut rows = vec![[format!("{} started in", cost.harness.title), before.into(), after.into(), String::new()]];
    let mut add = |place: String, loaded: Loaded, remark: &str| {
        rows.push([place, words::number(loaded.before), words::number(loaded.after), remark.into()]);
    };
    add("the root".into(), cost.root, "");
    match (&cost.only_other, cost.median) {
        (_, None) => {}
        (Some(only), Some(loaded)) => add(only.to_string(), loaded, ""),
        (None, Some(median)) => {
            add(words::count(cost.other_scopes, "other scope"), median, "(median)");
            if let Some(worst) = &cost.worst {
                add(worst.cwd.to_string(), worst.loaded, "(gives up the most)");
            }
        }
    }
    rows
}

/// Why no plan is harmless, and what can be done instead.
pub fn other_ways(OtherWays { room_below_root, equal_shares, raise_limit }: &OtherWays) -> (String, Vec<String>) {
    let room = words::bytes(*room_below_root);
    let why =
        format!("The root leaves only {room} for the files below it, so most of their text goes behind pointers.");
    let mut ways = Vec::new();
    if let Some(EqualShares { root_bytes, median_bytes }) = *equal_shares {
        let (root, median) = (words::bytes(root_bytes), words::number(median_bytes));
        ways.push(format!("use `--shares equal`: the root would load about {root}, and the median scope {median}"));
    }
    ways.push(
        "name sections of the root file with `--move`, or have your coding agent choose with `--prompt`".to_owned(),
    );
    for line in wording::help(raise_limit.as_slice(), Length::Full) {
        ways.push(format!("{line}: everything loads and nothing moves"));
    }
    (why + " Instead you could:", ways)
}

pub fn title(moved: &PlannedMove) -> String {
    let Some((title, others)) = moved.titles.split_first() else { return "untitled text".to_owned() };
    let (title, others) = (format!("\"{}\"", words::clip(title, MOST_TITLE_CHARS)), words::number(others.len() as u64));
    match moved.shape {
        Shape::Section => title,
        Shape::Sections => format!("{title} and {others} more"),
        Shape::Part => format!("part of {title}"),
        Shape::PartAndSections => format!("part of {title} and {others} more"),
    }
}

/// What a move takes from the agents that have its text today.
pub fn loss(plan: &Plan, moved: &PlannedMove) -> String {
    let each = moved.audiences.iter().map(|&Audience { harness, whole, in_part, keep, .. }| {
        let scopes =
            |count, one, many| format!("{} {}", words::count(count, "scope"), if count == 1 { one } else { many });
        let mut losses = match (whole.saturating_sub(keep), in_part.saturating_sub(keep.saturating_sub(whole))) {
            (0, 0) if keep > 0 => vec![],
            (0, 0) => vec!["cut already".to_owned()],
            (0, in_part) => vec![scopes(in_part, "stops", "stop") + " loading part of it"],
            (whole, 0) => vec![scopes(whole, "stops", "stop") + " loading it"],
            (whole, in_part) => {
                vec![scopes(whole, "stops", "stop") + &format!(" loading it, and {in_part} more part of it")]
            }
        };
        losses.extend((keep > 0).then(|| scopes(keep, "loads", "load") + " it from there"));
        // With imports, it matters that this is not said of the agent that follows them.
        let is_named = plan.harnesses.len() > 1 || plan.writes_imports;
        if is_named { format!("{}: {}", harness.title, losses.join("; ")) } else { losses.join("; ") }
    });
    each.collect::<Vec<_>>().join(". ")
}

fn fullest(Fullest { harness, cwd, bytes, limit }: &Fullest) -> String {
    let rest = match limit.checked_sub(*bytes) {
        Some(free) => format!("{} free", words::number(free)),
        None => format!("{} still cut", words::number(bytes - limit)),
    };
    let (bytes, limit) = (words::number(*bytes), words::bytes(*limit));
    format!(
        "Afterwards {}'s fullest chain is that of {}: {bytes} of {limit}, with {rest}.",
        harness.title,
        cwd.spoken()
    )
}

/// What the files that Claude Code reads lose.
fn imports(plan: &Plan) -> Option<String> {
    let read: Vec<_> = plan.files.iter().filter(|file| !file.importers.is_empty()).collect();
    let importers: BTreeSet<_> = read.iter().flat_map(|file| &file.importers).map(|importer| &importer.path).collect();
    let moves = read.iter().flat_map(|file| &file.moves);
    let linked: BTreeSet<_> = moves.filter(|moved| !moved.is_imported).map(|moved| &moved.to).collect();
    let outcome = match plan.writes_imports {
        false => "It stops loading the moved text too, unless you add `--import`".to_owned(),
        true if linked.is_empty() => "It keeps the moved text, which the pointers import".to_owned(),
        true => format!(
            "It stops loading what goes to {} from there, since only a new file is imported",
            words::list(linked, "and", 3)
        ),
    };
    let (title, paths) = (read.first()?.importers[0].harness.title, words::list(importers, "and", 3));
    Some(format!("{title} reads this text whole today, through {paths}. {outcome}."))
}

/// The folder of a file's moves, if they all go to one.
pub fn common_folder(file: &PlannedFile) -> Option<RepoPath> {
    let folder = file.moves.first()?.to.dir();
    (!folder.is_root() && file.moves.iter().all(|moved| moved.to.dir() == folder)).then_some(folder)
}

/// What else the plan changes, and for whom.
pub fn side_effects(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::from_iter(plan.fullest.as_ref().filter(|_| !plan.files.is_empty()).map(fullest));
    let copies: Vec<_> = plan.files.iter().flat_map(|file| &file.copies).collect();
    if !copies.is_empty() {
        lines.push(format!("The same edits go to each copy: {}.", words::list(copies, "and", 3)));
    }
    if !plan.relinked.is_empty() {
        lines.push(format!("Links to moved headings are retargeted in {}.", words::list(&plan.relinked, "and", 5)));
    }
    if !plan.mended.is_empty() {
        lines.push(format!("Pointers get their new paths in {}.", words::list(&plan.mended, "and", 5)));
    }
    lines.extend(imports(plan));
    if !plan.files.is_empty() {
        let reader = if let [only] = plan.harnesses[..] { only.title } else { "An agent" };
        lines.push(format!("{reader} reads a moved section only when it follows the pointer."));
    }
    lines
}
