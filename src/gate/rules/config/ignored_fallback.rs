use crate::gate::rule::{ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation, distinct};
use crate::load::{Setting, View};
use crate::text::{Place, RepoPath, words};

pub const RULE: Rule = Rule {
    name: "ignored-fallback",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Codex drops a fallback name",
    harm: "A fallback is a plain file name that Codex tries in each directory that has no `AGENTS.md`. It drops, \
           without a word, a name that is empty, is `.` or `..`, or holds a slash or a NUL. So with `docs/GUIDE.md` as \
           a fallback, the agent gets 0 bytes of that file.",
    remedy: "Use a plain file name. To load a file from elsewhere, make `AGENTS.md` a link to it.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let mut violations = input.aged(in_configs);
    let (view, root) = (input.after.view, RepoPath::root());
    if let Some(Setting { value: Some(names), origin }) = &view.assumed.fallbacks
        && let Some(place) = input.assumed_at(origin, "fallback-filenames")
        && (place.line.is_none() || input.project.policy_is_new)
    {
        violations.extend(dropped(view, names, &place, &root));
    }
    violations
}

fn in_configs(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let violations = input.dirs.iter().filter_map(|dir| {
        let (names, place) = input.view.loader.fallbacks_set_in(dir)?;
        Some(dropped(input.view, &names, &place, dir))
    });
    violations.flatten().collect()
}

fn dropped(view: &View, names: &[String], place: &Place, dir: &RepoPath) -> Vec<Violation> {
    let violations = distinct(names).into_iter().filter_map(|name| {
        let why = view.loader.why_fallback_is_dropped(name)?;
        let message = format!("{} drops the fallback name {}: {why}", view.harness.title, words::quoted(name));
        let violation = Violation::new(&place.path, dir, message).line(place.line).identity(name);
        Some(violation.help("use a plain file name, or remove it"))
    });
    violations.collect()
}
