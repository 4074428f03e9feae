use std::rc::Rc;

use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::repo::snapshot::{Kind, NameSet};
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "wrong-case",
    severity: Severity::Warning,
    topic: Topic::File,
    summary: "A name such as `agents.md` loads on macOS and not on Linux",
    harm: "This tool matches names exactly, as Linux does. On macOS and Windows, a `docs/agents.md` of 9,000 bytes \
           usually loads too, even if it is only documentation.",
    remedy: "If it holds instructions, rename it with `git mv`. If not, give it another name or `exclude` its \
             directory.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let view = input.view;
    let mut violations = Vec::new();
    let mut similar: Option<(_, NameSet)> = None;
    for dir in input.dirs {
        let names = view.loader.settings(dir).names.clone();
        similar.take_if(|(known, _)| !Rc::ptr_eq(known, &names));
        let (_, similar) = similar.get_or_insert_with(|| (names.clone(), names.all().iter().collect()));
        let listing = view.snapshot.listing(dir);
        let files = listing.iter().filter(|(_, entry)| matches!(entry.kind, Kind::File | Kind::Link));
        for (name, _) in files.filter(|(name, _)| similar.contains(name) && names.rank(name).is_none()) {
            let selected = if view.harness.takes_one_file { view.own_file(dir) } else { None };
            let selected = selected.and_then(|pick| names.rank(pick.path.name()));
            let mut tried = names.all().iter().take(selected.map_or(usize::MAX, |rank| rank + 1));
            if let Some(proper) = tried.find(|proper| proper.as_bytes().eq_ignore_ascii_case(name)) {
                let path = dir.join(name);
                let message = format!("{path} is taken for {proper} on macOS and Windows, but not on Linux");
                let violation = Violation::new(&path, dir, message).help(adopt(input, &path, &dir.join(proper)));
                violations.push(violation.by_hand(Need::Intent, "give it another name if it does not"));
            }
        }
    }
    violations
}

/// Under its `proper` name, a file must not take the place of one that loads.
fn adopt(input: &SnapshotInput<'_>, path: &RepoPath, proper: &RepoPath) -> Help {
    let (view, dir) = (input.view, path.dir());
    let help = match (view.own_file(&dir), view.document(path)) {
        (None, Some(document)) if view.harness.takes_one_file && view.snapshot.kind(proper).is_none() => {
            input.with_room(&dir, document.len, Help::rename(path, proper))
        }
        (own, _) => {
            let loaded = own.filter(|_| view.harness.takes_one_file).map_or(proper.clone(), |own| own.path);
            Help::by_hand(Need::Writing, format!("move its text into {loaded}"))
        }
    };
    help.aside("if it holds instructions")
}
