use super::{Check, Rule, Subject};
use crate::judge::finding::Finding;
use crate::judge::policy::Severity;
use crate::load::harness;
use crate::repo::snapshot::Kind;

pub const RULE: Rule = Rule {
    name: "empty-scope",
    severity: Severity::Note,
    summary: "A scope holds only instruction files",
    harm: "There is nothing in the directory to work on, so an agent is unlikely to start there. The code may have \
           moved and left its instructions behind.",
    remedy: "Move the file to where the code is, or delete it.",
    check: Check::Ratchet(check),
};

fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let findings = subject.choices().filter(|choice| !choice.dir.is_root()).filter_map(|choice| {
        let names = subject.survey.settings(choice.dir).names.clone();
        let is_instructions = |name: &[u8]| {
            let mut built_in = harness::ALL.iter().flat_map(|harness| harness.overrides.iter().chain(harness.standard));
            names.rank(name).is_some() || built_in.any(|known| known.as_bytes() == name)
        };
        let listing = subject.survey.snapshot.list(choice.dir).ok()??;
        listing.iter().all(|(name, entry)| entry.kind != Kind::Dir && is_instructions(name)).then(|| {
            let finding = choice.finding(format!("{} holds nothing but instruction files", choice.dir));
            finding.help("move them to where the code is, or delete them")
        })
    });
    findings.collect()
}
