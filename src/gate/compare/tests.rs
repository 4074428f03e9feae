//! The affected-directory shortcut against recomputing every directory on both sides.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::load::{Assumptions, HARNESSES, Origin, Setting, Trust};
use crate::repo::git;
use crate::repo::snapshot::{Kind, Overlay, Snapshot};

const DIRS: &[&str] = &["", "", "a", "a/b", "a/b/c", "d", "d/e", "cfg"];
const NAMES: &[&str] = &[
    "AGENTS.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "F.md",
    "G.md",
    "x.md",
    "ld",
    "marker",
    "config.toml",
    ".codex",
    ".codex/config.toml",
    ".codex/config.toml",
    ".gitattributes",
];
const STEPS: &[&str] = &["..", "..", "a", "b", "d", "ld", "cfg", "x.md", "x.md", "AGENTS.md", "config.toml"];
const CONFIGS: &[&str] = &[
    "project_doc_max_bytes = 7",
    "project_doc_max_bytes = 40",
    "project_doc_fallback_filenames = ['F.md']",
    "project_doc_fallback_filenames = ['G.md', 'x.md']",
    "project_doc_fallback_filenames = []",
    "broken",
];

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

type Memory = BTreeMap<RepoPath, (Kind, String)>;

/// `files` as edits of `base`.
fn open(files: &Memory, base: Option<(&Memory, &Rc<Snapshot>)>) -> Rc<Snapshot> {
    let older = base.map(|(older, _)| older.clone()).unwrap_or_default();
    let changed = files.keys().chain(older.keys()).filter(|path| files.get(path) != older.get(path));
    let content = |path| files.get(path).map(|(kind, text)| (*kind, Rc::new(text.clone().into_bytes())));
    let edits = changed.map(|path| (path.clone(), content(path))).collect();
    Rc::new(git::check_out(Overlay::snapshot(base.map(|(_, snapshot)| snapshot.clone()), edits), Default::default()))
}

fn mutate(rng: &mut Rng, files: &mut Memory) {
    let existing = files.keys().nth(rng.usize(..=files.len())).cloned();
    let fresh = RepoPath::new(pick(rng, DIRS)).join(pick(rng, NAMES));
    let path = match (rng.u8(..10), existing) {
        (0, Some(path)) => return drop(files.remove(&path)),
        (1..=3, Some(path)) => path,
        _ => fresh,
    };
    let (kind, content) = match path.name() {
        name if name == b"ld" || name == b".codex" || rng.u8(..4) == 0 => {
            (Kind::Link, (0..rng.usize(1..4)).map(|_| pick(rng, STEPS)).collect::<Vec<_>>().join("/"))
        }
        b"config.toml" => (Kind::File, pick(rng, CONFIGS).to_owned()),
        b".gitattributes" => (Kind::File, pick(rng, &["*.md eol=crlf", "x.md eol=crlf", "* -text"]).to_owned()),
        _ => (Kind::File, pick(rng, &["a\n", "b\n", " \n"]).repeat(rng.usize(..5))),
    };
    files.retain(|other, _| !other.is_within(&path) && !path.is_within(other));
    files.insert(path, (kind, content));
}

fn assumptions(rng: &mut Rng) -> Assumptions {
    let list = |names: &[&str]| {
        Some(Setting { value: Some(names.iter().map(|&name| name.to_owned()).collect()), origin: Origin::Default })
    };
    let mut assumed = Assumptions::default();
    match rng.u8(..12) {
        0 => assumed.trust = Some(Setting { value: Some(Trust::None), origin: Origin::Default }),
        1 => assumed.fallbacks = list(&["G.md"]),
        2 => assumed.root_markers = list(&[".git", "marker"]),
        3 => assumed.root_markers = list(&["cfg"]),
        _ => {}
    }
    assumed
}

fn directories(files: &Memory) -> BTreeSet<RepoPath> {
    files.keys().flat_map(|path| path.dir().ancestors()).chain([RepoPath::root()]).collect()
}

#[test]
fn the_shortcut_finds_exactly_the_directories_whose_chain_changed() {
    let policy = Policy::new(&Default::default(), &Default::default());
    let (mut affected, mut by_ordinary_names) = (0, 0);
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let mut old = Memory::default();
        (0..rng.usize(..30)).for_each(|_| mutate(rng, &mut old));
        let mut new = old.clone();
        (0..rng.usize(1..3)).for_each(|_| mutate(rng, &mut new));

        let (before, harness) = (open(&old, None), HARNESSES[usize::from(rng.u8(..8) == 0)]);
        let after = Rc::new(View::new(open(&new, Some((&old, &before))), harness, Rc::new(assumptions(rng))).unwrap());
        let baseline = Baseline::new(before, &after);
        let pairs = Comparison::new(Some(&baseline), &after, &policy).pairs;
        let reported: BTreeSet<_> = pairs.iter().filter(|pair| pair.after.is_some()).map(|pair| &pair.cwd).collect();

        let context = format!("seed {seed}\n{old:?}\n{new:?}");
        let is_scope = |dir: &RepoPath| after.is_scope(dir) || baseline.view.is_scope(dir);
        for dir in directories(&new) {
            let (was, now) = (baseline.chain_for(&dir), after.chain(&dir));
            if is_scope(&dir) {
                assert_eq!(reported.contains(&dir), !was.same_as(&now), "{dir}: {context}");
            } else if after.loader.is_rooted(&dir) {
                assert!(now.same_as(&after.chain(&dir.dir())), "{dir} is no scope: {context}");
            }
        }
        let moved: Vec<_> = pairs.iter().filter_map(Pair::moved_from).collect();
        for dir in directories(&old).difference(&directories(&new)) {
            let is_listed = pairs.iter().any(|pair| pair.cwd == *dir) || moved.contains(dir);
            assert!(is_listed || !baseline.view.is_scope(dir), "{dir} was deleted: {context}");
        }
        let changes = &baseline.changes().paths;
        affected += usize::from(!pairs.is_empty());
        by_ordinary_names +=
            usize::from(!pairs.is_empty() && changes.iter().all(|change| change.path.name() == b"x.md"));
    }
    assert!(affected > 1000 && by_ordinary_names > 10, "too tame: {affected}, {by_ordinary_names}");
}
