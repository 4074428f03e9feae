use super::{Check, Finding, Rule, Severity, SnapshotInput, distinct};
use crate::load::{Origin, usable_fallback};
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "ignored-fallback",
    severity: Severity::Warning,
    summary: "Codex drops a fallback name",
    harm: "A fallback is a plain file name that is tried in each directory. Codex drops, in silence, a name that is \
           empty, is `.` or `..`, or holds a slash or a NUL, so a path such as `docs/GUIDE.md` never loads.",
    remedy: "Use a plain file name. To load a file from elsewhere, make `AGENTS.md` a link to it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (dir, config) in input.configs() {
        let Some(place) = Origin::of(&config.values.fallbacks).place().cloned() else { continue };
        for name in distinct(config.values.fallback_list().iter()) {
            if let Err(reason) = usable_fallback(name) {
                let message = format!("Codex drops the fallback name {}: {reason}", words::quoted(name));
                let finding = Finding::new(&place.path, dir, message).line(place.line).identity(name);
                findings.push(finding.help("use a plain file name, or remove it"));
            }
        }
    }
    findings
}
