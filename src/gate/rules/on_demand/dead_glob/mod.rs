mod repair;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use self::repair::{Matcher, Repair};
use crate::gate::compare::Baseline;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation};
use crate::gate::scopes;
use crate::load::on_demand::ScopedRule;
use crate::repo::snapshot::Kind;
use crate::text::{Place, RepoPath, lines, words};

pub const RULE: Rule = Rule {
    name: "dead-glob",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "No tracked file matches a rule's `paths` or `globs`",
    harm: "A rule for `server/**/*.go` stops applying, in silence, when `server` moves to `apps/server`. `check` \
           reports the change that writes the patterns or removes their last match. One pattern among others that \
           match is reported only when its files move. For Cursor, no reasonable reading of the globs may match.",
    remedy: "Write the pattern that the finding gives, or delete a rule whose files are gone.",
    check: Check::Change(check),
};

const MOST_NAMED_PATTERNS: usize = 3;

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let view = input.after.view;
    let Some(loader) = view.loader.on_demand() else { return Vec::new() };
    let sides = input.map_parents(Side::new);
    let mut above_deleted = BTreeSet::new();
    for path in sides.head.iter().flat_map(Side::deleted) {
        path.ancestors().skip(1).take_while(|dir| above_deleted.insert(dir.clone())).for_each(drop);
    }
    above_deleted.retain(|dir| view.snapshot.has_dir(dir));

    let (mut violations, mut seen) = (Vec::new(), HashSet::default());
    for dir in input.after.dirs.iter().chain(&above_deleted).filter(|dir| seen.insert(*dir)) {
        let rules = loader.scoped_rules(dir);
        if rules.is_empty() || !scopes::is_judged(view, dir, input.after.policy) {
            continue;
        }
        for rule in rules.iter().filter(|rule| !sides.had(|side| side.matched_no_more(dir, rule))) {
            let matcher = Matcher { snapshot: &view.snapshot, dir, rule };
            let is_dead = !matcher.finds_any(&rule.patterns);
            let repair = |pattern: &String| {
                let moved = input.head().and_then(|head| matcher.after_move(pattern, head));
                moved.or_else(|| is_dead.then(|| matcher.respelt(pattern))?)
            };
            let repairs: Vec<_> = rule.patterns.iter().filter_map(repair).collect();
            if is_dead || !repairs.is_empty() {
                violations.push(violation(input, dir, rule, is_dead, &repairs));
            }
        }
    }
    violations
}

/// An older snapshot.
struct Side<'a> {
    baseline: &'a Baseline,
    deleted: OnceCell<Vec<&'a RepoPath>>,
    rules: RefCell<HashMap<RepoPath, Vec<ScopedRule>>>,
}

impl<'a> Side<'a> {
    fn new(baseline: &'a Baseline) -> Self {
        Self { baseline, deleted: OnceCell::new(), rules: RefCell::default() }
    }

    fn deleted(&self) -> &[&'a RepoPath] {
        let is_file = |kind: Option<Kind>| kind.is_some_and(|kind| kind != Kind::Dir);
        self.deleted.get_or_init(|| {
            let changes = self.baseline.changes().paths.iter();
            changes.filter(|it| is_file(it.before) && !is_file(it.after)).map(|change| &change.path).collect()
        })
    }

    /// Whether it had these patterns, and no file that they matched is gone. That takes no search of either snapshot.
    fn matched_no_more(&self, dir: &RepoPath, rule: &ScopedRule) -> bool {
        let (older, view) = (self.baseline.dir_for(dir), &self.baseline.view);
        let is_unedited = rule.document.id.is_some()
            && view.snapshot.entry(&rule.document.path).is_ok_and(|was| was.and_then(|was| was.id) == rule.document.id);
        let had_patterns = || {
            let list = || view.loader.on_demand().map(|loader| loader.scoped_rules(&older)).unwrap_or_default();
            let mut rules = self.rules.borrow_mut();
            let mut rules = rules.entry(older.clone()).or_insert_with(list).iter();
            // A rule may have been renamed, but a second one with the patterns of another is new.
            rules.any(|old| {
                old.patterns == rule.patterns && (old.path == rule.path || self.deleted().contains(&&old.path))
            })
        };
        let lost_a_file = || {
            let readings = (rule.readings)(&older, &rule.patterns);
            self.deleted().iter().any(|path| readings.iter().any(|globs| globs.cover(path.bytes())))
        };
        (is_unedited || had_patterns()) && (self.deleted().is_empty() || !lost_a_file())
    }
}

fn violation(
    input: &ChangeInput<'_>,
    dir: &RepoPath,
    rule: &ScopedRule,
    is_dead: bool,
    repairs: &[Repair],
) -> Violation {
    let (harness, path) = (input.after.title(), &rule.path);
    let dead: Vec<&str> = match is_dead {
        true => rule.patterns.iter().map(String::as_str).collect(),
        false => repairs.iter().map(|repair| repair.old.as_str()).collect(),
    };
    let patterns =
        words::list(dead.iter().map(|one| format!("`{}`", words::clip(one, 80))), "and", MOST_NAMED_PATTERNS);
    let message = match is_dead {
        true => format!("{harness} applies {path} only to {patterns}, which no tracked file matches"),
        false => format!("{harness} no longer applies {path} to the files that moved away from {patterns}"),
    };
    let text = rule.document.text().unwrap_or_default();
    let offset = offset_of(&text, rule.key, dead[0]).or_else(|| text.find(rule.key)).unwrap_or(0);
    let violation = Violation::new(path, dir, message).pointing_into(&rule.document, offset, "matches no tracked file");

    let is_generated = input.after.generated(&rule.document.path).is_some();
    let steps = repairs.iter().map(|Repair { old, new }| {
        let written = offset_of(&text, rule.key, old).filter(|_| !is_generated);
        written.and_then(|offset| replacement(rule, &text, offset, old, new)).unwrap_or_else(|| {
            let place =
                if is_generated { format!("the source that {path} is generated from") } else { path.to_string() };
            Help::by_hand(Need::Intent, format!("write `{new}` in place of `{old}` in {place}"))
        })
    });
    violation.help(steps.reduce(Help::then).unwrap_or_else(|| {
        Help::by_hand(
            Need::Intent,
            format!("name the files that it is about in `{}`, or delete it if they are gone", rule.key),
        )
    }))
}

/// Where `pattern` stands by itself after `key`.
fn offset_of(text: &[u8], key: &str, pattern: &str) -> Option<usize> {
    let start = text.find(format!("{key}:"))? + key.len();
    let is_edge = |at: usize| text.get(at).is_none_or(|byte| byte.is_ascii_whitespace() || b":,[]\"'".contains(byte));
    let mut offsets = text[start..].find_iter(pattern).map(|offset| start + offset);
    offsets.find(|&at| is_edge(at - 1) && is_edge(at + pattern.len()))
}

/// `None` if `old` also stands earlier in its line, so that the help would be ambiguous.
fn replacement(rule: &ScopedRule, text: &[u8], offset: usize, old: &str, new: &str) -> Option<Help> {
    let line = &text[text[..offset].rfind_byte(b'\n').map_or(0, |end| end + 1)..offset];
    // In YAML, a bare item of a list cannot begin with a wildcard.
    let needs_quotes = line.trim() == b"-" && new.starts_with(['*', '{', '[']);
    let new = if needs_quotes { format!("\"{new}\"") } else { new.to_owned() };
    let place = Place { path: rule.document.path.clone(), line: Some(lines::line_at(text, offset)) };
    (!line.contains_str(old)).then(|| Help::replace(&place, old, &new))
}
