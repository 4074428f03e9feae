use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "empty-file",
    severity: Severity::Note,
    topic: Topic::File,
    summary: "The instruction file of a directory is blank",
    harm: "A file of 0 bytes, or of white space alone, says nothing. If it hides a file with text, `empty-override` \
           reports it.",
    remedy: "Write instructions in it, or delete it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let blank = input.choices().filter(|choice| choice.document.is_blank());
    let alone = blank.filter(|choice| choice.first_hidden_text(input.view).is_none());
    let violations = alone.map(|choice| {
        let violation = choice.violation(format!("{} is blank", choice.path));
        violation.by_hand(Need::Writing, "write instructions in it").help(Help::delete(choice.path))
    });
    violations.collect()
}
