use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "empty-file",
    severity: Severity::Note,
    topic: Topic::File,
    summary: "The instruction file of a directory is blank",
    harm: "An `AGENTS.md` of 0 bytes, or of white space alone, costs nothing and says nothing. It may be a placeholder \
           that was never filled in. If it hides a file with text, `empty-override` reports it instead.",
    remedy: "Write the directory's instructions in it, or delete it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let blank = input.choices().filter(|choice| choice.document.is_blank());
    let alone = blank.filter(|choice| choice.first_hidden_text(input.view).is_none());
    let violations = alone.map(|choice| choice.violation(format!("{} is blank", choice.path)));
    violations.map(|violation| violation.help("write instructions in it, or delete it")).collect()
}
