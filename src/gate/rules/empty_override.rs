use super::{Check, Finding, Rule, Severity, SnapshotInput};

pub const RULE: Rule = Rule {
    name: "empty-override",
    severity: Severity::Warning,
    summary: "A blank file hides one that has text",
    harm: "Codex takes the first name that is a file, even a blank one, and tries no other. The directory then gives \
           no instructions at all, and Codex does not warn.",
    remedy: "Delete the blank file, or write the directory's instructions in it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let findings = input.choices().filter(|choice| choice.document.is_blank()).filter_map(|choice| {
        let hidden = choice.first_hidden_text(input.view)?;
        let finding = choice.finding(format!("{} is blank, and hides {}", choice.path, hidden.path));
        Some(finding.help(format!("delete {}, or write instructions in it", choice.path)))
    });
    findings.collect()
}
