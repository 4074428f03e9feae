//! Random trees and edits, with limits so small that most of them matter.

use fastrand::Rng;

use super::policy::{BlockOn, Policy};
use super::situations;
use super::tree::{Entry, Tree, join, parent, upwards};
use crate::support::CONFIG;
use crate::support::random::pick;

const DIRS: &[&str] = &["", "a", "a/b", "a/b/c", "a/src", "v", "v/ours", "w", "w/src"];
const NEW_NAMES: &[&str] = &["m", "n", "p", "b", "src"];
const EXCLUDE: &[&[&str]] =
    &[&["v"], &["v", "!v/ours"], &["."], &["/a", "!a/src"], &["src"], &["a/*"], &["!a/b", "a"], &[".", "w", "!src"]];
const DIRECTORIES: &[&[&str]] = &[&["a"], &["."], &["a/src", "w"], &["a", "!a/b"], &["v/ours"], &[".", "v"], &["src"]];

pub fn lines(rng: &mut Rng, count: usize) -> String {
    let line = |_| match rng.u8(..12) {
        0 => "Run the tests.\n".to_owned(),
        1 => format!("# {}\n\n", rng.u32(..)),
        _ => format!("{} {}\n", rng.u32(..), "x".repeat(rng.usize(..30))),
    };
    (0..count).map(line).collect()
}

fn document(rng: &mut Rng) -> Entry {
    let count = if rng.u8(..4) == 0 { rng.usize(10..30) } else { rng.usize(1..8) };
    Entry::Text(lines(rng, count))
}

fn config(rng: &mut Rng) -> Entry {
    Entry::Text(format!("project_doc_max_bytes = {}\n", rng.usize(60..500)))
}

fn policy(rng: &mut Rng) -> Policy {
    Policy {
        max_bytes: (rng.u8(..5) == 0).then(|| rng.usize(100..400)),
        block_on: match rng.u8(..12) {
            0 => BlockOn::New,
            1 => BlockOn::Any,
            _ => BlockOn::Worse,
        },
        exclude: if rng.u8(..4) == 0 { pick(rng, EXCLUDE) } else { &[] },
        directories: if rng.u8(..7) == 0 { pick(rng, DIRECTORIES) } else { &[] },
        ..Policy::default()
    }
}

pub fn tree(rng: &mut Rng) -> Tree {
    let mut tree = Tree { policy: policy(rng), ..Tree::default() };
    tree.files.insert(CONFIG.to_owned(), config(rng));
    for dir in DIRS {
        if rng.u8(..5) > 0 {
            tree.files.insert(join(dir, "code"), Entry::Text(lines(rng, 1)));
        }
        if rng.u8(..3) == 0 {
            tree.files.insert(join(dir, "LICENSE"), Entry::Text("The same everywhere.\n".to_owned()));
        }
        if rng.u8(..5) < if dir.is_empty() { 2 } else { 3 } {
            add_instructions(rng, &mut tree, dir);
        }
        if rng.u8(..5) == 0 {
            tree.files.insert(join(dir, CONFIG), config(rng));
        }
    }
    tree
}

fn add_instructions(rng: &mut Rng, tree: &mut Tree, dir: &str) {
    let (name, entry) = match (rng.u8(..14), parent(dir)) {
        (0, _) => ("AGENTS.override.md", document(rng)),
        (1, _) => {
            tree.files.insert(join(dir, "guide.md"), document(rng));
            ("AGENTS.md", Entry::Link("guide.md".to_owned()))
        }
        (2, Some(above)) => {
            tree.files.entry(join(above, "guide.md")).or_insert_with(|| document(rng));
            ("AGENTS.md", Entry::Link("../guide.md".to_owned()))
        }
        _ => ("AGENTS.md", document(rng)),
    };
    tree.files.insert(join(dir, name), entry);
}

pub fn some_path(rng: &mut Rng, tree: &Tree, suffix: &str) -> Option<String> {
    rng.choice(tree.files.keys().filter(|path| path.ends_with(suffix)).collect::<Vec<_>>()).cloned()
}

fn some_directory(rng: &mut Rng, tree: &Tree) -> String {
    let directories: Vec<_> = tree.directories().into_iter().filter(|dir| !dir.ends_with(".codex")).collect();
    pick(rng, &directories).to_owned()
}

/// Never the root, where a link to the parent would leave the repository.
fn new_directory(rng: &mut Rng, tree: &Tree) -> String {
    let above = if rng.bool() { String::new() } else { some_directory(rng, tree) };
    join(&above, pick(rng, NEW_NAMES))
}

pub fn rewrite(tree: &mut Tree, path: &str, change: impl FnOnce(&str) -> String) {
    if let Some(Entry::Text(text)) = tree.files.get_mut(path) {
        *text = change(text);
    }
}

pub fn keep_lines(text: &str, count: usize) -> String {
    text.split_inclusive('\n').take(count).collect()
}

/// Replaces anything from none to all but one of the lines, so that a move lands on both sides of one half.
fn reword(rng: &mut Rng, text: &str) -> String {
    let count = text.lines().count();
    let replaced = rng.usize(..count);
    match rng.u8(..6) {
        0 => text.lines().flat_map(|line| [line, "\r\n"]).collect(),
        1 => keep_lines(text, count - replaced),
        _ => keep_lines(text, count - replaced) + &lines(rng, replaced),
    }
}

pub fn relocate(rng: &mut Rng, tree: &mut Tree, from: &str, is_copy: bool) {
    let to = new_directory(rng, tree);
    let moving: Vec<_> = tree.files.keys().filter(|path| upwards(path).any(|dir| dir == from)).cloned().collect();
    let take = |path: &String| if is_copy { tree.files[path].clone() } else { tree.files.remove(path).unwrap() };
    let entries: Vec<_> = moving.iter().map(take).collect();
    for (path, entry) in moving.iter().zip(entries) {
        let path = format!("{to}{}", &path[from.len()..]);
        tree.files.insert(path.clone(), entry);
        if path.ends_with(".md") && rng.u8(..4) == 0 {
            rewrite(tree, &path, |text| reword(rng, text));
        }
    }
}

/// Does nothing if the tree lacks what the edit needs.
fn edit(rng: &mut Rng, tree: &mut Tree) -> Option<()> {
    let (dir, fresh, file) = (some_directory(rng, tree), new_directory(rng, tree), some_path(rng, tree, ".md"));
    match rng.u8(..28) {
        0..=4 => rewrite(tree, &file?, |text| text.to_owned() + &lines(rng, 2)),
        5 => rewrite(tree, &file?, |text| format!("{text}y\n")),
        6 | 7 => rewrite(tree, &file?, |text| keep_lines(text, rng.usize(1..=text.lines().count()))),
        8 => rewrite(tree, &file?, |text| reword(rng, text)),
        9 => _ = tree.files.remove(&file?),
        10 => _ = tree.files.remove(&some_path(rng, tree, "")?),
        11 => add_instructions(rng, tree, &dir),
        12 => add_instructions(rng, tree, &fresh),
        13 => _ = tree.files.insert(join(&dir, CONFIG), config(rng)),
        14 => _ = tree.files.insert(join(&fresh, "code"), Entry::Text(lines(rng, 1))),
        15..=17 if !dir.is_empty() => relocate(rng, tree, &dir, false),
        18 if !dir.is_empty() => relocate(rng, tree, &dir, true),
        19 | 20 => {
            // The file alone moves, and may arrive twice.
            let entry = tree.files.remove(&file?)?;
            for to in [fresh, new_directory(rng, tree)].iter().take(rng.usize(1..3)) {
                let path = join(to, "AGENTS.md");
                tree.files.insert(path.clone(), entry.clone());
                if rng.bool() {
                    rewrite(tree, &path, |text| reword(rng, text));
                }
            }
        }
        21 => {
            // What moves is not the instructions.
            let name = pick(rng, &["code", "LICENSE", CONFIG]);
            let entry = tree.files.remove(&join(&dir, name))?;
            tree.files.retain(|path, _| dir.is_empty() || upwards(path).all(|above| above != dir));
            tree.files.insert(join(&fresh, name), entry);
            add_instructions(rng, tree, &fresh);
        }
        22 | 23 => _ = tree.files.remove(&join(&dir, CONFIG))?,
        24 => tree.policy = policy(rng),
        _ => situations::clean_up(rng, tree)?,
    }
    Some(())
}

pub fn edited(rng: &mut Rng, tree: &Tree) -> Tree {
    let mut tree = tree.clone();
    for _ in 0..[1, 2, 2, 4][rng.usize(..4)] {
        edit(rng, &mut tree);
    }
    tree
}

/// Merges file by file. Either side wins a conflict, and sometimes the result is edited or is one side whole.
pub fn merged(rng: &mut Rng, base: &Tree, ours: &Tree, theirs: &Tree) -> Tree {
    let mut tree = ours.clone();
    for path in base.files.keys().chain(theirs.files.keys().filter(|path| !base.files.contains_key(*path))) {
        let [base, ours, theirs] = [base, ours, theirs].map(|tree| tree.files.get(path));
        if theirs != base && (ours == base || rng.bool()) {
            tree.files.remove(path);
            tree.files.extend(theirs.map(|entry| (path.clone(), entry.clone())));
        }
    }
    match rng.u8(..8) {
        0 => edited(rng, &tree),
        1 => theirs.clone(),
        _ => tree,
    }
}
