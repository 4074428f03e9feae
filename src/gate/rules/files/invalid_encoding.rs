use crate::gate::description::Need;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::text::encoding::wide_encoding;

pub const RULE: Rule = Rule {
    name: "invalid-encoding",
    severity: Severity::Warning,
    topic: Topic::File,
    summary: "The file is not UTF-8",
    harm: "Codex turns each invalid sequence into U+FFFD. In UTF-16, 5,000 letters cost 10,002 bytes, and arrive with \
           NULs between them.",
    remedy: "Save the file as UTF-8, and remove any `working-tree-encoding` for it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let violations = input.choices().filter_map(|choice| {
        let text = choice.document.text().ok()?;
        let violation = match wide_encoding(&text) {
            Some(encoding) => choice.violation(format!("{} is {encoding}, not UTF-8", choice.path)).line(Some(1)),
            None => {
                let offset = std::str::from_utf8(&text).err()?.valid_up_to();
                let violation = choice.violation(format!("{} is not valid UTF-8", choice.path));
                violation.pointing_at(&text, offset, "the first invalid byte")
            }
        };
        Some(violation.by_hand(Need::Intent, "save it as UTF-8"))
    });
    violations.collect()
}
