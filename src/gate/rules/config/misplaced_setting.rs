use crate::gate::description::Need;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::StrayKey;

pub const RULE: Rule = Rule {
    name: "misplaced-setting",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A `project_doc_*` key sits below a table header, or is misspelt",
    harm: "Every key after a `[table]` line belongs to that table, so `project_doc_max_bytes = 65536` does nothing \
           there. Under some, such as `[features]`, Codex refuses to start. A misspelt key is silently ignored.",
    remedy: "Move the key above the first table, and spell it as Codex does.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut violations = Vec::new();
    for (dir, flaws) in input.all_flaws() {
        for StrayKey { place, key, meant, table } in &flaws.stray_keys {
            let message = match table {
                Some(table) => format!("{key} has no effect inside the table [{table}]"),
                None => format!("{} does not know the key {key}, and ignores it", input.title()),
            };
            let help = format!("write {meant}{}", if table.is_some() { " above the first table header" } else { "" });
            let violation = Violation::new(&place.path, dir, message.clone());
            violations.push(violation.line(place.line).identity(message).by_hand(Need::Intent, help));
        }
    }
    violations
}
