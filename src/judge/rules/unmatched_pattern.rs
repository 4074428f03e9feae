use super::{ChangeInput, Check, Finding, Rule, Severity};
use crate::judge::policy::FILE_NAME;
use crate::judge::scopes;
use crate::text::{RepoPath, lines, words};

pub const RULE: Rule = Rule {
    name: "unmatched-pattern",
    severity: Severity::Warning,
    summary: "A pattern in `directories` or `exclude` matches no directory",
    harm: "A typo in `directories` leaves directories unjudged, and one in `exclude` has no effect. `check` looks at \
           the patterns of `.codex-budget.toml` when that file changes, and at `--exclude` always.",
    remedy: "Correct the pattern, or remove it. Patterns match directories, never files.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Finding> {
    let (view, policy, root) = (input.after.view, input.after.policy, RepoPath::root());
    // Patterns are the same for every harness.
    if policy.harnesses.first() != Some(&view.harness) {
        return Vec::new();
    }
    let mut unmatched: Vec<_> =
        policy.patterns().filter(|pattern| pattern.offset.is_none() || input.project.policy_is_new).collect();
    scopes::any_directory(
        &view.snapshot,
        &root,
        |_| true,
        |dir| {
            unmatched.retain(|pattern| !pattern.names(dir));
            unmatched.is_empty()
        },
    );
    let findings = unmatched.into_iter().map(|pattern| {
        let line = pattern.offset.map(|offset| lines::line_at(input.project.file.text.as_bytes(), offset));
        let path = line.map_or_else(RepoPath::root, |_| RepoPath::new(FILE_NAME));
        let message = format!("the pattern {} matches no directory", words::quoted(&pattern.text));
        Finding::new(&path, &root, message).line(line).identity(&pattern.text).help("correct the pattern, or remove it")
    });
    findings.collect()
}
