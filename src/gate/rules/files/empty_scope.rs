use crate::gate::description::Need;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::HARNESSES;
use crate::repo::snapshot::Kind;

pub const RULE: Rule = Rule {
    name: "empty-scope",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "A directory holds only instruction files",
    harm: "With 0 other files there, an agent is unlikely to start in it. The code may have moved away.",
    remedy: "Move the file to where the code is, or delete it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut firsts: Vec<_> = input.choices().filter(|choice| !choice.dir.is_root()).collect();
    firsts.dedup_by_key(|choice| choice.dir);
    let violations = firsts.into_iter().filter_map(|choice| {
        let names = input.view.loader.settings(choice.dir).names.clone();
        let is_instructions = |name: &[u8]| {
            let mut built_in = HARNESSES.iter().flat_map(|harness| harness.file_names);
            names.rank(name).is_some() || built_in.any(|known| known.as_bytes() == name)
        };
        let listing = input.view.snapshot.list(choice.dir).ok()??;
        listing.iter().all(|(name, entry)| entry.kind != Kind::Dir && is_instructions(name)).then(|| {
            let violation = choice.violation(format!("{} holds nothing but instruction files", choice.dir));
            violation.by_hand(Need::Intent, "move them to where the code is, or delete them")
        })
    });
    violations.collect()
}
