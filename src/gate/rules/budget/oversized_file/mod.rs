mod characters;

use std::collections::HashSet;

use super::overflow;
use crate::gate::description::Shrink;
use crate::gate::rule::{Age, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::policy::Measure;
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "oversized-file",
    severity: Severity::Warning,
    topic: Topic::FileSize,
    summary: "One file alone exceeds `max-file-bytes`, or is too long for Claude Code",
    harm: "A large file leaves little room below it. With `max-file-bytes = 16384`, a file of 20,000 is reported \
           although it fits. The default is the limit, and a file that is cut gets only `overflow`. Claude Code's \
           limit is 40,000 UTF-16 units. It is reported again whenever the file grows, unless the agent was only detected.",
    remedy: "Trim the file, move parts to the directories that they concern, or link to it in place of importing it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let overflow_is_on = overflow::RULE.severity_under(input.policy).is_some();
    let too_long = characters::check(input);
    let reported: HashSet<_> = too_long.iter().map(|violation| violation.subject.path.clone()).collect();
    let violations = input.choices().filter_map(|choice| {
        let most = input.policy.max_file_bytes.or(input.view.loader.settings(choice.dir).limit.shared())?;
        let excess = choice.document.len.checked_sub(most).filter(|&excess| excess > 0)?;
        let is_cut = overflow_is_on
            && input.view.harness.takes_one_file
            && input.view.chain(choice.dir).files().last()?.lost_bytes() > 0;
        let (size, most) = (words::bytes(choice.document.len), words::number(most));
        let message = format!("{} holds {size}, more than the {most} allowed for one file", choice.path);
        let mut violation = choice.violation(message).magnitude(excess);
        // Another finding may speak for the file, but its size still counts in a baseline.
        if is_cut || reported.contains(choice.path) {
            (violation.age, violation.max_severity) = (Age::Old, Severity::Note);
        }
        Some(violation.help(input.shorten(excess, Measure::Bytes, &choice.document.path)).shrink(Shrink::LongFile))
    });
    violations.chain(too_long).collect()
}
