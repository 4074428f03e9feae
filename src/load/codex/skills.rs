//! The skills that Codex lists for the model, and why it leaves out the others.

use std::collections::HashSet;

use crate::load::skills::{self, Fields, SKILL_FILE};
use crate::load::uncharged::{ListedSkill, SkillMistake, Skip};
use crate::load::{Uncharged, folders};
use crate::repo::snapshot::{Entry, File, Kind, MAX_DOCUMENT_BYTES, Snapshot};
use crate::text::RepoPath;

/// Trust plays no part in either.
const FOLDERS: &[&str] = &[".agents/skills", ".codex/skills"];
const POLICY_FILE: &str = "agents/openai.yaml";
const MOST_DEPTH: usize = 6;
const MOST_NAME_CHARS: usize = 64;

pub fn collect(snapshot: &Snapshot, root: &RepoPath, dir: &RepoPath, uncharged: &mut Uncharged) {
    let may_enter = |name: &[u8]| !name.starts_with(b".") && name != SKILL_FILE.as_bytes();
    let mut seen = HashSet::new();
    for top in folders::on_path(snapshot, root, dir, FOLDERS) {
        for folder in top.walk(snapshot, &|_, below| below.depth <= MOST_DEPTH && may_enter(below.path.name())) {
            let listing = snapshot.listing(&folder.real);
            if let Some(entry) = listing.get(SKILL_FILE.as_bytes())
                && entry.kind != Kind::Dir
                && seen.insert(folder.real.clone())
            {
                uncharged.add_skill(folder.path.join(SKILL_FILE), read(snapshot, &folder.real, entry));
            }
            // At the top, what cannot be followed is most likely a skill.
            for (name, _) in listing.iter().filter(|(name, _)| folder.depth == 0 && may_enter(name)) {
                if let Err(unknown) = snapshot.resolve(&folder.real, name) {
                    uncharged.add_skill(folder.path.join(name).join(SKILL_FILE), Err(Skip::blameless(unknown)));
                }
            }
        }
    }
}

/// The name and size of the skill in the real directory `dir`.
fn read(snapshot: &Snapshot, dir: &RepoPath, entry: Entry) -> ListedSkill {
    match entry.kind {
        Kind::File => {}
        Kind::Link => return Err(SkillMistake::Link.because("it is a link, and Codex follows only links to folders")),
        Kind::Unmerged => return Err(Skip::blameless("it is unmerged")),
        _ => return Err(Skip::blameless("it is not a regular file")),
    }
    let file = File { path: dir.join(SKILL_FILE), id: entry.id };
    let document = snapshot.open(&file, MAX_DOCUMENT_BYTES).map_err(Skip::blameless)?;
    let text = document.text().map_err(Skip::blameless)?;
    std::str::from_utf8(&text).map_err(|_| SkillMistake::NotText.because("it is not valid UTF-8"))?;
    let yaml = skills::front_matter(&document)?;
    let fields = Fields::parse(&yaml).or_else(|error| Fields::parse(&quote_prose(&yaml)).map_err(|_| error))?;
    let name = fields.skill_name(dir)?.split_whitespace().collect::<Vec<_>>().join(" ");
    if name.chars().count() > MOST_NAME_CHARS {
        return Err(SkillMistake::BadName.because(format!("its name has more than {MOST_NAME_CHARS} characters")));
    }
    match policy(snapshot, dir).as_ref().and_then(withholding_key) {
        Some(key) => Err(Skip::blameless(format!("{key} in its {POLICY_FILE} keeps it from the model"))),
        None => Ok((name, document.len)),
    }
}

/// Codex forgives a value that needs quotes and has none, as in `description: Use when: testing`.
fn quote_prose(yaml: &str) -> String {
    let needs_quotes = |value: &str| {
        !value.starts_with(['"', '\'', '|', '>']) && (value.contains(": ") || value.starts_with(['[', '{', '@', '`']))
    };
    let lines = yaml.lines().map(|line| match line.split_once(": ") {
        Some((key, value)) if needs_quotes(value.trim()) => format!("{key}: '{}'\n", value.trim().replace('\'', "''")),
        _ => format!("{line}\n"),
    });
    lines.collect()
}

/// A file that cannot be read or parsed sets no policy.
fn policy(snapshot: &Snapshot, dir: &RepoPath) -> Option<Fields> {
    let text = snapshot.config_in(dir, POLICY_FILE).ok()??.text().ok()?;
    Fields::parse(std::str::from_utf8(&text).ok()?).ok()
}

fn withholding_key(policy: &Fields) -> Option<&'static str> {
    let mut implicit = policy.at(&["policy", "allow_implicit_invocation"]);
    if implicit.any(|field| field.is_plain && matches!(&*field.text, "false" | "False" | "FALSE")) {
        return Some("allow_implicit_invocation");
    }
    let products: Vec<_> = policy.at(&["policy", "products", "-"]).map(|field| field.text.to_lowercase()).collect();
    (!products.is_empty() && products.iter().all(|product| product != "codex")).then_some("products")
}
