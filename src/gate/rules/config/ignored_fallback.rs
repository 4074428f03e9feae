use crate::gate::description::Need;
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::Setting;
use crate::load::flaws::DroppedFallback;
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "ignored-fallback",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Codex drops a fallback name",
    harm: "Codex tries each fallback name where there is no `AGENTS.md`. It silently drops one that is empty, `.` or \
           `..`, or holds a slash or a NUL. So `docs/GUIDE.md` gives 0 bytes.",
    remedy: "Use a plain file name, or make `AGENTS.md` a link to the file.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let mut violations = input.aged(in_configs);
    let (view, root) = (input.after.view, RepoPath::root());
    if let Some(Setting { value: Some(names), origin }) = &view.assumed.fallbacks
        && view.harness.is_default()
        && let Some(place) = input.assumed_at(origin, "fallback-filenames")
        && (place.line.is_none() || input.policy_is_new)
    {
        violations.extend(
            DroppedFallback::among(names, &place).iter().map(|dropped| violation(&input.after, &root, dropped)),
        );
    }
    violations
}

fn in_configs(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut violations = Vec::new();
    for (dir, flaws) in input.all_flaws() {
        violations.extend(flaws.dropped_fallbacks.iter().map(|dropped| violation(input, dir, dropped)));
    }
    violations
}

fn violation(
    input: &SnapshotInput<'_>,
    dir: &RepoPath,
    DroppedFallback { name, place, why }: &DroppedFallback,
) -> Violation {
    let message = format!("{} drops the fallback name {}: {why}", input.title(), words::quoted(name));
    Violation::new(&place.path, dir, message)
        .line(place.line)
        .identity(name)
        .by_hand(Need::Intent, "use a plain file name, or remove it")
}
