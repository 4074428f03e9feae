use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter;

use super::excuse_first_push;
use crate::gate::compare::Baseline;
use crate::gate::copies;
use crate::gate::description::{Help, Need};
use crate::gate::pointers::Pointers;
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, Topic, Violation};
use crate::load::{HARNESSES, View};
use crate::policy::Policy;
use crate::repo::snapshot::{Kind, NameSet, Query, Snapshot};
use crate::text::markdown::has_markdown_name;
use crate::text::{Place, RepoPath, words};

pub const RULE: Rule = Rule {
    name: "orphaned-file",
    severity: Severity::Note,
    topic: Topic::File,
    summary: "No instruction file leads to a file of moved text",
    harm: "An agent finds a file in an `AGENTS.d` only by a link, an import, or the path of the file or its folder, \
           in an instruction file or other moved text. Removing the last pointer to 16,000 bytes loses them all, and \
           is an error in that change.",
    remedy: "Restore the pointer, or delete the file. If a merge lost the pointer, abort it, merge again and run `git \
             codex-budget resolve`.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    if !input.is_first_harness() {
        return Vec::new();
    }
    let (view, policy) = (input.after.view, input.after.policy);
    let mut suspects = suspects(input);
    suspects.retain(|path| {
        let is_file = view.snapshot.kind(path) == Some(Kind::File);
        is_file && has_markdown_name(path) && path.is_within(&view.project_root()) && !policy.exclude.cover(&path.dir())
    });
    let views: Vec<_> = input.project.views.iter().map(|view| &**view).collect();
    let sources = find_sources(&view.snapshot, &views, policy, &suspects);
    let orphans: Vec<_> = suspects.iter().filter(|path| !sources.contains_key(path)).collect();
    if orphans.is_empty() {
        return Vec::new();
    }
    let parents = input.map_parents(|side| {
        let older: Vec<_> = views.iter().map(|view| view.on(side.view.snapshot.clone())).collect();
        let formers = orphans.iter().map(|path| side.former_path(path)).collect();
        (side, find_sources(&side.view.snapshot, &older.iter().collect::<Vec<_>>(), policy, &formers))
    });
    let violations = orphans.into_iter().filter_map(|path| {
        let bytes = view.document(path).filter(|document| !document.is_blank())?.len;
        let was_orphan = |(side, sources): &(&Baseline, HashMap<RepoPath, RepoPath>)| {
            let former = side.former_path(path);
            side.view.document(&former).is_some() && !sources.contains_key(&former)
        };
        if parents.had(was_orphan) {
            return Some(Violation { age: Age::Old, ..violation(path, bytes, None) });
        }
        let source = parents.iter().find_map(|(side, sources)| sources.get(&side.former_path(path)));
        Some(excuse_first_push(input, violation(path, bytes, source)))
    });
    violations.collect()
}

/// `source` is the file that led to it before the change.
fn violation(path: &RepoPath, bytes: u64, source: Option<&RepoPath>) -> Violation {
    let cause =
        if source.is_some() { "this change removes the last pointer to" } else { "no instruction file leads to" };
    let message = format!("{cause} {path}, so no agent will find its {}", words::bytes(bytes));
    let violation = Violation::new(path, &path.dir(), message);
    let violation = match source {
        Some(source) => Violation { default_severity: Some(Severity::Error), ..violation }
            .edit(Some(Place { path: source.clone(), line: None }))
            .by_hand(Need::Writing, format!("restore the pointer in {source}")),
        None => violation.by_hand(Need::Writing, "link to it from an instruction file"),
    };
    violation.weight(bytes).help(Help::delete(path).aside("if its text is no longer wanted"))
}

/// The moved files that the change adds, or that a file which it edits led to. An ordinary commit has none.
fn suspects(input: &ChangeInput<'_>) -> BTreeSet<RepoPath> {
    let fix_dir = &input.after.policy.fix_dir;
    let after = Pointers { snapshot: &input.after.view.snapshot, fix_dir };
    let Some(head) = input.head() else { return after.moved_files() };
    let before = Pointers { snapshot: &head.view.snapshot, fix_dir };
    let (mut suspects, mut edited) = (BTreeSet::new(), BTreeSet::new());
    for change in head.changes().paths.iter().filter(|change| has_markdown_name(&change.path)) {
        if change.after.is_some() && after.is_in_fix_dir(&change.path) {
            suspects.insert(change.path.clone());
        }
        edited
            .extend(change.before.and_then(|_| head.view.document(&change.path)).map(|document| document.path.clone()));
    }
    // A file can also leave a chain untouched, or have a name that does not end in `.md`.
    let files = input.pairs.iter().flat_map(|pair| pair.files()).filter(|file| !file.is_unchanged());
    edited.extend(files.filter_map(|file| Some(file.before?.document.path.clone())));
    suspects.extend(edited.iter().flat_map(|path| before.moved_from(path).into_keys()));
    suspects
}

/// For each of the `moved` files that an instruction file leads to, that file. It is nearly always beside the folder, so
/// the rest of the repository is searched only for those that are left.
fn find_sources(
    snapshot: &Snapshot,
    views: &[&View],
    policy: &Policy,
    moved: &BTreeSet<RepoPath>,
) -> HashMap<RepoPath, RepoPath> {
    let pointers = Pointers { snapshot, fix_dir: &policy.fix_dir };
    let names: NameSet = HARNESSES.iter().flat_map(|harness| harness.file_names).chain(copies::NAMES).collect();
    let is_source = |path: &RepoPath| {
        names.contains(path.name()) || (has_markdown_name(path) && policy.budgets.for_file(path).next().is_some())
    };
    let beside = moved.iter().filter_map(|path| path.ancestors().find(|dir| !pointers.is_in_fix_dir(dir)));
    let elsewhere = iter::once_with(|| {
        let named = snapshot.search(&RepoPath::root(), Query::Named(&names)).paths;
        let watched = views.iter().flat_map(|view| view.all_watched_dirs().dirs);
        Vec::from_iter(named.iter().map(RepoPath::dir).chain(watched))
    });
    let mut dirs = beside.chain(elsewhere.flatten());
    let (mut sources, mut seen) = (HashMap::new(), HashSet::new());
    while sources.len() < moved.len()
        && let Some(dir) = dirs.next()
    {
        if !seen.insert(dir.clone()) {
            continue;
        }
        let listing = snapshot.listing(&dir);
        let named = listing
            .iter()
            .map(|(name, _)| dir.join(name))
            .filter(is_source)
            .filter_map(|path| snapshot.document(&path));
        let loaded = views.iter().flat_map(|view| view.loader.own_files(&dir)).map(|pick| pick.document);
        for source in loaded.chain(named).map(|document| document.path.clone()).collect::<BTreeSet<_>>() {
            let reached = pointers.moved_from(&source).into_keys().chain([source.clone()]);
            for path in reached.filter(|path| moved.contains(path)) {
                sources.entry(path).or_insert_with(|| source.clone());
            }
        }
    }
    sources
}
