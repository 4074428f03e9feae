mod markers;

use crate::gate::description::Need;
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation};
use crate::gate::scopes;
use crate::load::View;
use crate::policy::{FILE_NAME, MatchAs, Pattern, Patterns, Policy};
use crate::repo::snapshot::Kind;
use crate::text::{RepoPath, lines, words};

pub const RULE: Rule = Rule {
    name: "unmatched-pattern",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A pattern, a title in `protect` or a root marker matches nothing",
    harm: "With `directories = [\"pakages\"]`, 0 directories are judged and every commit passes. A typo in \
           `root-markers` has each directory judged alone, and any other does nothing. `check` looks when the policy \
           file changes or a match is removed, and always at `--exclude`.",
    remedy: "Correct the pattern, or remove it. Only those under `files` match files; the others match directories.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let (view, policy) = (input.after.view, input.after.policy);
    let mut violations = markers::check(input).unwrap_or_default();
    // Patterns are the same for every harness.
    if !input.is_first_harness() {
        return violations;
    }
    let is_due = |pattern: &Pattern| pattern.offset.is_none() || input.policy_is_new;
    let lists = (policy.directories.iter().chain([&policy.exclude]).map(|patterns| (patterns, MatchAs::Directory)))
        .chain(policy.budgets.on_chains.iter().map(|budget| (&budget.patterns, MatchAs::Chain)))
        .chain(policy.budgets.on_files.iter().map(|budget| (&budget.patterns, MatchAs::File)));
    let mut searches: Vec<_> = lists.map(|(patterns, target)| Search::new(patterns, target, is_due)).collect();
    if let Some(head) = input.head()
        && searches.iter().any(|search| !search.is_open.is_empty())
    {
        for gone in head.changes().paths.iter().filter(|change| change.after.is_none()) {
            searches.iter_mut().for_each(|search| search.reopen(&gone.path, gone.before == Some(Kind::Dir)));
        }
    }
    search(view, policy, &mut searches);

    for Search { patterns, target, is_open, .. } in searches {
        let noun = if target == MatchAs::File { "file" } else { "directory" };
        let is_narrowed =
            policy.exclude.iter().next().is_some() || (policy.directories.is_some() && target == MatchAs::Chain);
        let noun = if is_narrowed && target != MatchAs::Directory { &format!("{noun} that is judged") } else { noun };
        for (pattern, _) in patterns.iter().zip(is_open).filter(|(_, is_open)| *is_open) {
            let message = format!("the pattern {} matches no {noun}", words::quoted(&pattern.text));
            let help = match pattern.text.contains(|c: char| c == '\\' || c.is_control()) {
                true => "separate names with `/`: a backslash only escapes the next character",
                false => "correct the pattern, or remove it",
            };
            violations
                .push(violation(input, pattern.offset, message).identity(&pattern.text).by_hand(Need::Intent, help));
        }
    }
    violations.extend(unmatched_titles(input));
    violations
}

fn violation(input: &ChangeInput<'_>, offset: Option<usize>, message: String) -> Violation {
    let line = offset.map(|offset| lines::line_at(input.project.file.text.as_bytes(), offset));
    let path = line.map_or_else(RepoPath::root, |_| RepoPath::new(FILE_NAME));
    Violation::new(&path, &RepoPath::root(), message).line(line)
}

/// The patterns of one list that have matched nothing so far.
struct Search<'a> {
    patterns: &'a Patterns,
    target: MatchAs,
    is_open: Vec<bool>,
    open: usize,
}

impl<'a> Search<'a> {
    fn new(patterns: &'a Patterns, target: MatchAs, is_due: impl Fn(&Pattern) -> bool) -> Self {
        let is_open: Vec<_> = patterns.iter().map(is_due).collect();
        Self { patterns, target, open: is_open.iter().filter(|&&is_open| is_open).count(), is_open }
    }

    /// Asks again for the patterns that matched a path which is gone.
    fn reopen(&mut self, path: &RepoPath, is_dir: bool) {
        let target = match self.target {
            MatchAs::File if is_dir => MatchAs::Directory,
            MatchAs::Directory | MatchAs::Chain if !is_dir => return,
            target => target,
        };
        let open = |number: usize| self.open += usize::from(!std::mem::replace(&mut self.is_open[number], true));
        self.patterns.each_match(path, target, open);
    }

    /// A match counts only if `is_judged`.
    fn offer(&mut self, path: &RepoPath, target: MatchAs, is_judged: impl Fn() -> bool) {
        let close = |number: usize| {
            if self.is_open[number] && is_judged() {
                self.is_open[number] = false;
                self.open -= 1;
            }
        };
        self.patterns.each_match(path, target, close);
    }
}

fn search(view: &View, policy: &Policy, searches: &mut [Search<'_>]) {
    let open: Vec<_> = searches.iter().filter(|search| search.open > 0).map(|search| search.patterns).collect();
    let enter = |dir: &RepoPath| open.iter().any(|patterns| patterns.can_reach(dir));
    for dir in view.snapshot.directories(&RepoPath::root(), enter) {
        let dir = &dir;
        let is_included = || !policy.exclude.cover(dir);
        let has_judged_chain = || {
            let scope = dir.ancestors().find(|above| view.is_scope(above));
            is_included() && scope.is_some_and(|scope| scopes::is_judged(view, &scope, policy))
        };
        for search in searches.iter_mut().filter(|search| search.open > 0) {
            match search.target {
                MatchAs::Directory => search.offer(dir, MatchAs::Directory, || true),
                MatchAs::Chain => search.offer(dir, MatchAs::Chain, has_judged_chain),
                MatchAs::File if search.patterns.can_reach(dir) => {
                    search.offer(dir, MatchAs::Directory, || !dir.is_root() && is_included());
                    let listing = view.snapshot.listing(dir);
                    for (name, _) in listing.iter().filter(|(_, entry)| entry.kind != Kind::Dir) {
                        search.offer(&dir.join(name), MatchAs::File, is_included);
                    }
                }
                MatchAs::File => {}
            }
        }
        if searches.iter().all(|search| search.open == 0) {
            return;
        }
    }
}

fn unmatched_titles(input: &ChangeInput<'_>) -> Vec<Violation> {
    let project = input.project;
    let mut unmatched = if input.policy_is_new { project.policy.protect.iter().collect() } else { Vec::new() };
    for view in project.policy.harnesses.iter().map(|harness| project.view(harness)) {
        let dirs = if unmatched.is_empty() { Default::default() } else { view.all_watched_dirs().dirs };
        for pick in dirs.iter().flat_map(|dir| view.loader.own_files(dir)) {
            let headings = || pick.document.outline().headings.iter();
            unmatched.retain(|title| !headings().any(|heading| title.names(&heading.title)));
        }
    }
    let violations = unmatched.into_iter().map(|title| {
        let message = format!("no instruction file has a section titled {}", words::quoted(&title.text));
        let help = "write the whole title, without `#`, or put `*` for any text";
        violation(input, Some(title.offset), message).identity(&title.text).by_hand(Need::Intent, help)
    });
    violations.collect()
}
