use super::{Check, Finding, Rule, Severity, SnapshotInput, overflow};
use crate::judge::finding::Age;
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "oversized-file",
    severity: Severity::Warning,
    summary: "One file alone exceeds `max-file-bytes`",
    harm: "A large file leaves little room for the directories below it. The default for `max-file-bytes` is the \
           limit itself, and a file that is cut is reported by `overflow` alone, so this rule mostly serves \
           repositories that set a smaller size.",
    remedy: "Trim the file, or move parts of it to the directories that they concern.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let overflow_is_on = input.policy.severity(overflow::RULE.name, overflow::RULE.severity).is_some();
    let findings = input.choices().filter_map(|choice| {
        let most = input.policy.max_file_bytes.or(input.view.loader.settings(choice.dir).limit.shared())?;
        let excess = choice.document.len.checked_sub(most).filter(|&excess| excess > 0)?;
        let is_cut = overflow_is_on && input.view.chain(choice.dir).files().last()?.lost_bytes() > 0;
        let (size, most) = (words::bytes(choice.document.len), words::number(most));
        let finding =
            choice.finding(format!("{} holds {size}, more than the {most} allowed for one file", choice.path));
        // `overflow` speaks for a file that is cut, but its size still counts in a baseline.
        let (age, severity) = if is_cut { (Age::Old, Severity::Note) } else { (Age::New, finding.severity) };
        Some(
            Finding { magnitude: excess, age, severity, ..finding }
                .weight(excess)
                .help(format!("trim {} from it", words::bytes(excess))),
        )
    });
    findings.collect()
}
