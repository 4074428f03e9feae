use crate::gate::description::Need;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{ConfigFault, IgnoredConfig};
use crate::load::forms::Misfit;

pub const RULE: Rule = Rule {
    name: "ignored-config",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "Claude Code ignores a whole settings file",
    harm: "One trailing comma or wrongly typed value in `.claude/settings.json` turns off all its settings. A \
           `claudeMdExcludes` that kept out 30,000 characters then keeps out none.",
    remedy: "Correct the file. JSON allows no comments and no trailing commas.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let configs = input.flaws(|flaws| &flaws.ignored_configs);
    let violations = configs.map(|(dir, IgnoredConfig { path, fault })| {
        let because = |cause: &str| {
            Violation::new(path, dir, format!("{} ignores every setting in {path}, because {cause}", input.title()))
        };
        match fault {
            ConfigFault::NotJson { line } => because("it is not a valid JSON object")
                .line(Some(*line))
                .by_hand(Need::Intent, "correct it; JSON allows no comments and no trailing commas"),
            ConfigFault::Misfit(Misfit { key, wanted }) => because(&format!("it does not accept the value of {key}"))
                .by_hand(Need::Intent, format!("make it {wanted}, or remove it")),
        }
    });
    violations.collect()
}
