use super::{Check, Finding, Rule, Severity, SnapshotInput};
use crate::text::lines;

pub const RULE: Rule = Rule {
    name: "invalid-encoding",
    severity: Severity::Warning,
    summary: "The file is not UTF-8",
    harm: "Every file is decoded as UTF-8, and each invalid sequence becomes U+FFFD. A UTF-16 file arrives with a \
           NUL between its letters, and costs twice the bytes.",
    remedy: "Save the file as UTF-8, and remove any `working-tree-encoding` that applies to it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let findings = input.choices().filter_map(|choice| {
        let text = choice.document.text().ok()?;
        let finding = match lines::wide_encoding(&text) {
            Some(encoding) => choice.finding(format!("{} is {encoding}, not UTF-8", choice.path)).line(Some(1)),
            None => {
                let offset = std::str::from_utf8(&text).err()?.valid_up_to();
                choice.finding(format!("{} is not valid UTF-8", choice.path)).pointing_at(
                    &text,
                    offset,
                    "the first invalid byte",
                )
            }
        };
        Some(finding.help("save it as UTF-8"))
    });
    findings.collect()
}
