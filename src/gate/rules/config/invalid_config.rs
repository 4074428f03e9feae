use crate::gate::description::Need;
use crate::gate::rule::{Age, Check, Rule, Severity, SnapshotInput, Topic, Violation, directories, group};
use crate::load::Refusal;

pub const RULE: Rule = Rule {
    name: "invalid-config",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "Codex would refuse to start",
    harm: "Codex does not start if a `.codex/config.toml` on its path is unreadable, not UTF-8 or not TOML, or has a \
           budget setting of the wrong type, such as `\"65536\"` in quotes. Other settings are not checked.",
    remedy: "Correct the line that is named.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let groups = group(input.chains, |chain| Some((chain.refusal()?.place.to_string(), &chain.refusal()?.reason)));
    let violations = groups.iter().filter_map(|chains| {
        let Refusal { place, reason, is_personal } = chains[0].refusal()?;
        let message = format!("{} would refuse to start because of {}: {reason}", input.title(), place.path);
        let violation = Violation::new(&place.path, &chains[0].cwd, message).line(place.line).identity(reason);
        let violation = violation.shared_by(directories(chains)).by_hand(Need::Intent, format!("correct {place}"));
        // The user's config is the same on both sides, and would otherwise excuse itself.
        Some(Violation { age: if *is_personal { Age::Always } else { Age::New }, ..violation })
    });
    violations.collect()
}
