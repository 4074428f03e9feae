use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "empty-override",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A blank file hides one that has text",
    harm: "Codex takes the first name that it finds in a directory, even if that file is blank. So an \
           `AGENTS.override.md` of 0 bytes keeps all 8,000 bytes of the `AGENTS.md` beside it from loading.",
    remedy: "Delete the blank file, or write the directory's instructions in it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let violations = input.choices().filter(|choice| choice.document.is_blank()).filter_map(|choice| {
        let hidden = choice.first_hidden_text(input.view)?;
        let violation = choice.violation(format!("{} is blank, and hides {}", choice.path, hidden.path));
        Some(violation.help(format!("delete {}, or write instructions in it", choice.path)))
    });
    violations.collect()
}
