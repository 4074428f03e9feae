//! The affected-directory shortcut against recomputing every directory on both sides.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::load::{Assumptions, HARNESSES, Harness, Imports, Origin, Setting, Trust};
use crate::repo::git;
use crate::repo::snapshot::{Kind, Overlay, Snapshot};

const DIRS: &[&str] = &["", "", "", "a", "a", "a/b", "a/b/c", "d", "d/e", "cfg", "build"];
const SHARED_NAMES: &str = "AGENTS.md AGENTS.md CLAUDE.md x.md x.md ld .gitattributes";
const STEPS: &str = ".. .. .. a b d ld cfg x.md x.md AGENTS.md";

/// What exercises one harness.
struct Inputs {
    names: &'static str,
    /// What its links lead to, beside the shared steps.
    steps: &'static str,
    /// The names whose change alone must often change a chain, although they are not instruction files.
    indirect: &'static str,
}

fn inputs(harness: &Harness) -> Inputs {
    let (names, steps, indirect) = match harness.name {
        "codex" => (
            "AGENTS.override.md F.md G.md marker config.toml .codex .codex/config.toml .codex/config.toml",
            "config.toml",
            "x.md config.toml F.md .gitattributes",
        ),
        "shipfox-pi" | "shipfox-claude" => ("F.md", "F.md", "x.md .gitattributes"),
        "claude-code" => (
            "CLAUDE.local.md F.md .claude .claude/CLAUDE.md .claude/rules .claude/rules/r.md .claude/rules/s/r.md \
             .claude/settings.json .claude/settings.json .claude/settings.local.json settings.json",
            "settings.json .claude",
            "x.md F.md settings.json settings.local.json .gitattributes",
        ),
        "opencode" => (
            "CONTEXT.md opencode.json .opencode .opencode/opencode.jsonc",
            "opencode.json",
            "x.md opencode.json opencode.jsonc .gitattributes",
        ),
        "cursor" => (
            ".cursorrules .cursor .cursor/rules .cursor/rules/r.mdc .cursor/rules/d/r.mdc .cursor/rules/.gitignore r.mdc \
             .claude/CLAUDE.md .claude/skills .claude/skills/s/SKILL.md .cursor/skills/s/SKILL.md SKILL.md \
             .gitignore .gitignore .cursorignore .cursorignore .ignore \
             AGENTS.md AGENTS.md CLAUDE.md CLAUDE.local.md CLAUDE.local.md x.md x.md x.md x.md",
            "r.mdc .cursor .gitignore",
            "x.md .gitignore .cursorignore .ignore SKILL.md .gitattributes",
        ),
        other => panic!("no inputs exercise {other}"),
    };
    Inputs { names, steps, indirect }
}

/// What a file of this name may hold, unless it is prose.
fn texts(name: &str) -> &'static [&'static str] {
    match name {
        "config.toml" => &[
            "project_doc_max_bytes = 7",
            "project_doc_max_bytes = 40",
            "project_doc_fallback_filenames = ['F.md']",
            "project_doc_fallback_filenames = ['G.md', 'x.md']",
            "project_doc_fallback_filenames = []",
            "broken",
        ],
        "settings.json" | "settings.local.json" => &[
            r#"{"claudeMdExcludes": ["**/x.md", "**/r.md"]}"#,
            r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#,
            r#"{"permissions": {"deny": ["Read(AGENTS.md)", "Read(./b/**)"]}}"#,
            r#"{"enabledPlugins": {"cc-plugin-agents-md@builtin": false}}"#,
            "broken",
        ],
        "opencode.json" | "opencode.jsonc" => &["{}", r#"{"instructions": ["x.md"]}"#, "broken"],
        ".gitattributes" => &["*.md eol=crlf", "x.md eol=crlf", "*.mdc eol=crlf", "* -text"],
        ".gitignore" | ".ignore" | ".cursorignore" => {
            &["a/", "b\nd/", "*\n!a", "!b/", "x.md", "*.md", ".cursor/", "*.mdc"]
        }
        "r.mdc" | "SKILL.md" => &[
            "---\nalwaysApply: true\n---\na\n",
            "---\nalwaysApply: true\n---\nb\n",
            "---\ndescription: a\n---\na\n",
            "a\n",
        ],
        _ => &[],
    }
}

fn word<'a>(rng: &mut Rng, lists: [&'a str; 2]) -> &'a str {
    pick(rng, &lists.into_iter().flat_map(str::split_whitespace).collect::<Vec<_>>())
}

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

fn mutate(rng: &mut Rng, inputs: &Inputs, files: &mut Memory) {
    let existing = some_file(rng, inputs.indirect, files).cloned();
    let fresh = RepoPath::new(pick(rng, DIRS)).join(word(rng, [SHARED_NAMES, inputs.names]));
    let path = match (rng.u8(..10), existing) {
        (0, Some(path)) => return drop(files.remove(&path)),
        (1..=4, Some(path)) => path,
        _ => fresh,
    };
    let name = str::from_utf8(path.name()).unwrap();
    let is_folder = matches!(name, "ld" | "rules" | "skills" | ".codex" | ".claude" | ".opencode" | ".cursor");
    let (kind, content) = match texts(name) {
        _ if is_folder || rng.u8(..4) == 0 => (Kind::Link, link_target(rng, inputs, &path, files)),
        [] => {
            let lines = ["a\n", "b\n", " \n", "d/\n", "@x.md\n", "@../x.md\n", "@F.md\n", "@ld/x.md\n", "@AGENTS.md\n"];
            (Kind::File, (0..rng.usize(..5)).map(|_| pick(rng, &lines)).collect())
        }
        texts => (Kind::File, pick(rng, texts).to_owned()),
    };
    files.retain(|other, _| !other.is_within(&path) && !path.is_within(other));
    files.insert(path, (kind, content));
}

/// Half of the time, one with a `preferred` name.
fn some_file<'a>(rng: &mut Rng, preferred: &str, files: &'a Memory) -> Option<&'a RepoPath> {
    let is_preferred = |path: &&RepoPath| preferred.split(' ').any(|name| name.as_bytes() == path.name());
    let paths: Vec<_> = if rng.bool() { files.keys().filter(is_preferred).collect() } else { files.keys().collect() };
    rng.choice(paths)
}

/// Most links lead to something that exists.
fn link_target(rng: &mut Rng, inputs: &Inputs, link: &RepoPath, files: &Memory) -> String {
    match some_file(rng, "x.md F.md r.mdc", files) {
        Some(file) if rng.u8(..3) > 0 => {
            let target = if link.name().ends_with(b".md") || rng.bool() { file.clone() } else { file.dir() };
            format!("{}{target}", "../".repeat(link.ancestors().count() - 2))
        }
        _ => (0..rng.usize(1..4)).map(|_| word(rng, [STEPS, inputs.steps])).collect::<Vec<_>>().join("/"),
    }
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
        4 | 5 => assumed.imports = Imports::Unapproved,
        _ => {}
    }
    assumed
}

fn directories(files: &Memory) -> BTreeSet<RepoPath> {
    files.keys().flat_map(|path| path.dir().ancestors()).chain([RepoPath::root()]).collect()
}

#[test]
fn the_shortcut_finds_exactly_the_directories_whose_chain_changed() {
    std::thread::scope(|scope| {
        for harness in HARNESSES {
            scope.spawn(|| compare_with_recomputing(harness));
        }
    });
}

/// `SHORTCUT_SEEDS` sets how many random changes are tried.
fn compare_with_recomputing(harness: &'static Harness) {
    let (policy, inputs) = (Policy::new(&Default::default(), &Default::default()), inputs(harness));
    let seeds = std::env::var("SHORTCUT_SEEDS").map_or(1200, |seeds| seeds.parse().unwrap());
    // For each name, how often a change to it alone changed a chain.
    let mut causes: BTreeMap<String, usize> = BTreeMap::new();
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut old = Memory::default();
        (0..rng.usize(10..50)).for_each(|_| mutate(rng, &inputs, &mut old));
        let mut new = old.clone();
        (0..rng.usize(1..4).div_ceil(2)).for_each(|_| mutate(rng, &inputs, &mut new));

        let before = open(&old, None);
        let after = Rc::new(View::new(open(&new, Some((&old, &before))), harness, Rc::new(assumptions(rng))).unwrap());
        let baseline =
            Baseline::new(before, &after, Rc::new(Policy::new(&Default::default(), &Default::default())), &[]);
        let pairs = Comparison::new(Some(&baseline), &after, &policy).pairs;
        let reported: BTreeSet<_> = pairs.iter().filter(|pair| pair.after.is_some()).map(|pair| &pair.cwd).collect();

        let context = || format!("{}, seed {seed}\n{old:?}\n{new:?}", harness.name);
        let is_scope = |dir: &RepoPath| after.is_scope(dir) || baseline.view.is_scope(dir);
        for dir in directories(&new) {
            let (was, now) = (baseline.chain_for(&dir), after.chain(&dir));
            if is_scope(&dir) {
                assert_eq!(reported.contains(&dir), !was.same_as(&now), "{dir}: {}", context());
            } else if after.loader.settings(&dir).is_rooted {
                assert!(now.same_as(&after.chain(&dir.dir())), "{dir} is no scope: {}", context());
            }
        }
        let moved: Vec<_> = pairs.iter().filter_map(Pair::moved_from).collect();
        for dir in directories(&old).difference(&directories(&new)) {
            let is_listed = pairs.iter().any(|pair| pair.cwd == *dir) || moved.contains(dir);
            assert!(is_listed || !baseline.view.is_scope(dir), "{dir} was deleted: {}", context());
        }
        if let [change] = &baseline.changes().paths[..]
            && !pairs.is_empty()
        {
            *causes.entry(RepoPath::new(change.path.name()).to_string()).or_default() += 1;
        }
    }
    let is_exercised = |name| causes.get(name).is_some_and(|&count| count >= 3);
    assert!(inputs.indirect.split(' ').all(is_exercised), "too tame for {}: {causes:?}", harness.name);
}
