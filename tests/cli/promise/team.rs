//! `[[budget]]` and `protect`: whether each blocks a change.

use std::collections::{BTreeMap, BTreeSet};

use super::gate::{Change, Expected};
use super::moves::{Baselines, pair};
use super::policy::{CAPPED_DIR, PROTECTED_DIGITS};
use super::tree::{Tree, join, parent, upwards};
use super::waivers::{CHAIN_SIZE, FILE_SIZE};

impl Change<'_> {
    /// What `HEAD` had, and what the parents allow together.
    pub fn allowance(&self, magnitude: impl Fn(&Tree) -> usize) -> (usize, usize) {
        let ours = magnitude(self.before);
        let sides = self.merged.iter().map(|&(parent, base)| {
            let theirs = magnitude(parent);
            theirs.min(ours + theirs.saturating_sub(base.map_or(0, &magnitude)))
        });
        (ours, sides.fold(ours, usize::max))
    }
}

impl Expected {
    pub fn judge_team(&mut self, change: &Change) {
        let policy = &change.after.policy;
        let is_file_over = policy.file_cap.is_some_and(|cap| self.is_a_file_over(change, cap));
        if is_file_over || policy.chain_cap.is_some_and(|cap| self.is_the_chain_over(change, cap)) {
            self.other_errors.insert("over-budget");
        }
        if policy.protects && change.after.directories().into_iter().any(|dir| self.loses_a_section(change, dir)) {
            self.other_errors.insert("protected-section");
        }
    }

    fn is_a_file_over(&mut self, change: &Change, cap: usize) -> bool {
        let (after, mut is_over) = (change.after, false);
        let over: Vec<_> = capped_files(after).into_iter().filter(|(real, _)| size(after, real) > cap).collect();
        let in_place =
            |tree: &Tree, names: &[&str]| names.iter().map(|name| size(tree, name).saturating_sub(cap)).max().unwrap();
        let texts = |tree: &Tree, paths: Vec<&str>| -> Vec<(String, String)> {
            paths.into_iter().map(|path| (path.to_owned(), tree.follow(path).unwrap().1.to_owned())).collect()
        };
        let gone = |tree: &'_ Tree| -> Vec<String> {
            let names = tree.files.keys().filter(|path| is_capped(path) && tree.follow(path).is_some());
            names.filter(|path| after.follow(path).is_none()).cloned().collect()
        };
        let excess_in = |tree: &Tree, real: &str, names: &[&str]| {
            let (gone, mut seen) = (gone(tree), BTreeSet::new());
            let is_source = |path: &&str| {
                let target = tree.follow(path).unwrap().0;
                !(is_capped(target) && after.follow(target).is_some()) && size(tree, path) > cap && seen.insert(target)
            };
            let sources = texts(tree, gone.iter().map(String::as_str).filter(is_source).collect());
            let grown = over.iter().filter(|(real, names)| size(after, real) - cap > in_place(tree, names));
            let source = source_of(real, &sources, &texts(after, grown.map(|(real, _)| *real).collect()));
            in_place(tree, names).max(source.map_or(0, |source| size(tree, &source) - cap))
        };
        let new = over.iter().map(|(real, _)| *real).filter(|real| change.before.follow(real).is_none());
        let (new, old) = (
            texts(after, new.collect()),
            texts(change.before, gone(change.before).iter().map(String::as_str).collect()),
        );
        for (real, names) in &over {
            let name = names.iter().find(|name| *name == real).unwrap_or(&names[0]);
            let mut known_as = vec![(*name).to_owned(), Baselines::between(change.before, after).former_path(name)];
            known_as.extend(source_of(real, &old, &new));
            let (in_head, allowance) = change.allowance(|tree| excess_in(tree, real, names));
            let (excess, most) =
                (size(after, real) - cap, change.with_waivers(FILE_SIZE, &known_as, in_head, allowance));
            self.working
                .push(format!("{real} is {excess} over its cap, and may be {allowance}, or {most} with waivers"));
            self.note("a waiver covers a capped file", allowance < excess && excess <= most);
            self.note("a capped file blocks", excess > most);
            is_over |= excess > most;
        }
        is_over
    }

    fn is_the_chain_over(&mut self, change: &Change, cap: usize) -> bool {
        let after = change.after;
        let excess_in = |tree: &Tree| match Baselines::between(tree, after).of(CAPPED_DIR) {
            baseline @ ("" | CAPPED_DIR) => chain_size(tree, baseline).saturating_sub(cap),
            _ => 0,
        };
        let (in_head, allowance) = change.allowance(excess_in);
        let most = change.with_waivers(CHAIN_SIZE, &[CAPPED_DIR.to_owned()], in_head, allowance);
        let is_over = after.directories().contains(CAPPED_DIR) && chain_size(after, CAPPED_DIR) > cap + most;
        self.note("a capped chain blocks", is_over);
        is_over
    }

    fn loses_a_section(&mut self, change: &Change, dir: &str) -> bool {
        let (after, now) = (change.after, sections(change.after, dir));
        let older = |tree: &Tree| {
            let baselines = Baselines::between(tree, after);
            let mut now = now.clone();
            now.iter_mut().for_each(|section| section.file = baselines.former_path(&section.file));
            (sections_under(tree, after, baselines.of(dir)), now)
        };
        let was_cut = |tree: &Tree, index: usize| {
            let (old, now) = older(tree);
            let is_same = |a: &Section, b: &Section| a.title == b.title && parent(&a.file) == parent(&b.file);
            let is_new = |new: &&Section| new.is_cut && !old.iter().any(|old| old.is_cut && is_same(old, new));
            let bodies =
                |all: Vec<&Section>| -> Vec<_> { all.iter().map(|one| (one.name(), one.body.clone())).collect() };
            let gone = old.iter().filter(|old| old.is_cut && !now.iter().any(|new| is_same(old, new)));
            let source =
                source_of(&now[index].name(), &bodies(gone.collect()), &bodies(now.iter().filter(is_new).collect()));
            usize::from(
                !is_new(&&now[index]) || source.is_some_and(|source| parent(&source) == parent(&now[index].file)),
            )
        };
        let is_cut =
            (0..now.len()).any(|index| now[index].is_cut && change.allowance(|tree| was_cut(tree, index)).1 == 0);

        let shadowed = upwards(dir).filter(|dir| after.follow(&join(dir, "AGENTS.override.md")).is_some());
        let mut hidden = shadowed.map(|dir| join(dir, "AGENTS.md")).flat_map(|path| sections_of(after, &path, 0));
        let is_hidden = hidden.any(|section| {
            let was_missing = |tree: &Tree| {
                let (old, former) = (older(tree).0, Baselines::between(tree, after).former_path(&section.file));
                let copies = |all: &[Section]| all.iter().filter(|other| other.title == section.title).count();
                let was_whole = old.iter().any(|old| old.file == former && old.title == section.title && !old.is_cut);
                usize::from(!was_whole || copies(&now) >= copies(&old))
            };
            change.allowance(was_missing).1 == 0
        });
        self.note("a protected section is cut", is_cut);
        self.note("a protected section was cut already", !is_cut && now.iter().any(|section| section.is_cut));
        is_cut || is_hidden
    }
}

fn is_capped(path: &str) -> bool {
    path.rsplit('/').next() == Some("AGENTS.md")
}

pub fn size(tree: &Tree, path: &str) -> usize {
    tree.follow(path).map_or(0, |(_, text)| text.len())
}

pub fn chain_size(tree: &Tree, dir: &str) -> usize {
    upwards(dir).filter_map(|dir| tree.instructions(dir)).map(|(_, text)| text.len()).sum()
}

/// Each real file with the capped names that lead to it.
pub fn capped_files(tree: &Tree) -> BTreeMap<&str, Vec<&str>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for name in tree.files.keys().filter(|path| is_capped(path)) {
        if let Some((real, _)) = tree.follow(name) {
            files.entry(real).or_default().push(name.as_str());
        }
    }
    files
}

/// Both lists hold names with their texts.
fn source_of(name: &str, sources: &[(String, String)], destinations: &[(String, String)]) -> Option<String> {
    let [sources, destinations] = [sources, destinations]
        .map(|all| all.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    pair(&sources, &destinations).get(name).map(|&source| source.to_owned())
}

#[derive(Clone)]
struct Section {
    /// As it is selected.
    file: String,
    title: String,
    body: String,
    is_cut: bool,
}

impl Section {
    fn name(&self) -> String {
        join(parent(&self.file).unwrap(), &self.title)
    }
}

fn sections(tree: &Tree, dir: &str) -> Vec<Section> {
    sections_under(tree, tree, dir)
}

/// The protected sections on the chain of `dir`, under the policy of `governing`.
fn sections_under(tree: &Tree, governing: &Tree, dir: &str) -> Vec<Section> {
    let (mut room, mut found) = (tree.chain(dir, &governing.policy).limit, Vec::new());
    for dir in upwards(dir).collect::<Vec<_>>().into_iter().rev() {
        let mut names = ["AGENTS.override.md", "AGENTS.md"].into_iter().map(|name| join(dir, name));
        let Some(path) = names.find(|path| tree.follow(path).is_some()) else { continue };
        found.extend(sections_of(tree, &path, room));
        room = room.saturating_sub(size(tree, &path));
    }
    found
}

/// Every heading is of the first level, so each section ends at the next.
fn sections_of(tree: &Tree, path: &str, room: usize) -> Vec<Section> {
    let text = tree.follow(path).map_or("", |(_, text)| text);
    let starts: Vec<_> = text.match_indices("# ").map(|(start, _)| start).chain([text.len()]).collect();
    let section = |bounds: &[usize]| {
        let whole = text[bounds[0]..bounds[1]].trim_end();
        let (heading, body) = whole.split_once('\n').unwrap_or((whole, "#"));
        let (file, title) = (path.to_owned(), heading[2..].trim().to_owned());
        Section { file, title, body: body.to_owned(), is_cut: bounds[0] + whole.len() > room }
    };
    starts.windows(2).map(section).filter(|section| section.title.starts_with(PROTECTED_DIGITS)).collect()
}
