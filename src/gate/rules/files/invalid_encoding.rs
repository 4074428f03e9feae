use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::text::lines;

pub const RULE: Rule = Rule {
    name: "invalid-encoding",
    severity: Severity::Warning,
    topic: Topic::File,
    is_opt_in: false,
    summary: "The file is not UTF-8",
    harm: "Every file is decoded as UTF-8, and each invalid sequence becomes U+FFFD. A UTF-16 file arrives with a \
           NUL between its letters, and costs twice the bytes.",
    remedy: "Save the file as UTF-8, and remove any `working-tree-encoding` that applies to it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let violations = input.choices().filter_map(|choice| {
        let text = choice.document.text().ok()?;
        let violation = match lines::wide_encoding(&text) {
            Some(encoding) => choice.violation(format!("{} is {encoding}, not UTF-8", choice.path)).line(Some(1)),
            None => {
                let offset = std::str::from_utf8(&text).err()?.valid_up_to();
                choice.violation(format!("{} is not valid UTF-8", choice.path)).pointing_at(
                    &text,
                    offset,
                    "the first invalid byte",
                )
            }
        };
        Some(violation.help("save it as UTF-8"))
    });
    violations.collect()
}
