mod pointers;
mod reach;

use std::cell::OnceCell;
use std::collections::HashSet;

use bstr::ByteSlice;

use self::pointers::{DeadPointer, Fault, Follower};
use super::excuse_first_push;
use crate::gate::compare::Baseline;
use crate::gate::description::{Help, Need};
use crate::gate::excerpt::Excerpt;
use crate::gate::pointers::Pointers;
use crate::gate::rule::{Age, ChangeInput, Check, Fixer, Rule, Severity, Topic, Violation};
use crate::repo::snapshot::Resolved;
use crate::text::markdown::{Target, has_markdown_name};
use crate::text::{Place, RepoPath, sort, words};

pub const RULE: Rule = Rule {
    name: "dead-pointer",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "A link in an instruction file leads nowhere",
    harm: "The agent is told to read something that is not there. Relative links and anchors count, in instruction \
           files and in `AGENTS.d`. A path in a code span counts only in the change that removes its file, or in a \
           pointer that a rename left stale. It is an error if the target is in an `AGENTS.d`.",
    remedy: "Correct or remove the link, or restore its target. After a rename, run `git codex-budget fix`.",
    check: Check::Change(check),
};

/// An older snapshot.
struct OlderPointers<'a> {
    baseline: &'a Baseline,
    follower: Follower<'a>,
    /// The dead targets of the files that text can have moved out of.
    movable: OnceCell<HashSet<(RepoPath, Option<String>)>>,
}

impl OlderPointers<'_> {
    /// Whether it was dead in the same file, or in one that its text may have come from.
    fn had(&self, input: &ChangeInput<'_>, source: &RepoPath, pointer: &DeadPointer) -> bool {
        let older = self.follower.dead_in(&self.baseline.former_path(source));
        older.binary_search_by_key(&pointer.identity(), DeadPointer::identity).is_ok()
            || (pointer.is_link()
                && self.movable.get_or_init(|| self.find_movable(input)).contains(&key(&pointer.targets[0])))
    }

    fn find_movable(&self, input: &ChangeInput<'_>) -> HashSet<(RepoPath, Option<String>)> {
        let (before, after) = (&self.baseline.view, input.after.view);
        let paths = self.baseline.changes().paths.iter().map(|change| &change.path);
        let lost_text = |path: &&RepoPath| {
            before.document(path).is_some_and(|old| after.document(path).is_none_or(|new| new.len < old.len))
        };
        let mut targets = HashSet::new();
        for path in paths.filter(|path| has_markdown_name(path)).filter(lost_text) {
            let dead = self.follower.dead_in(path);
            targets.extend(dead.iter().filter(|dead| dead.is_link()).map(|dead| key(&dead.targets[0])));
        }
        targets
    }

    /// The reading of a code span that led to something here. A bare word is not taken for a directory.
    fn meant_by<'p>(&self, span: &'p DeadPointer) -> Option<&'p Target> {
        span.targets.iter().find(|target| match self.follower.resolve(&target.path) {
            Some(Resolved::Dir(_)) => span.written.contains('/'),
            resolved => matches!(resolved, Some(Resolved::File(_))),
        })
    }
}

fn key(target: &Target) -> (RepoPath, Option<String>) {
    (target.path.clone(), target.anchor.clone())
}

fn check<'a>(input: &ChangeInput<'a>) -> Vec<Violation> {
    let fix_dir = &input.after.policy.fix_dir;
    let after = Follower::new(&input.after.view.snapshot, fix_dir);
    let follow = |side: &'a Baseline| Follower::new(&side.view.snapshot, fix_dir);
    let parents =
        input.map_parents(|side| OlderPointers { baseline: side, follower: follow(side), movable: OnceCell::new() });
    let head = parents.head.as_ref();
    let (mut violations, fixer) = (Vec::new(), Fixer::new(input, &RULE));
    for source in reach::sources(input, head.map(|head| &head.follower), &after) {
        let (dead, mut lines) = (after.dead_in(&source), HashSet::new());
        let text = input.after.view.text(&source).unwrap_or_default();
        // Links sort first, so one that shows its own path as code is reported as the link.
        for pointer in dead.iter() {
            let target = match pointer.fault {
                Fault::Mention => head.and_then(|head| head.meant_by(pointer)),
                _ => pointer.targets.first(),
            };
            let Some(target) = target else { continue };
            if !lines.insert((pointer.line, target.path.clone())) && !pointer.is_link() {
                continue;
            }
            let is_old = parents.had(|side| side.had(input, &source, pointer));
            let mut violation = violation(input, &fixer, &source, pointer, target);
            violation.description.excerpt = text.get(pointer.offset).map(|_| excerpt(&text, pointer));
            violations.push(if is_old { Violation { age: Age::Old, ..violation } } else { violation });
        }
    }
    sort::by(&mut violations, |a, b| (&a.subject.path, a.description.line).cmp(&(&b.subject.path, b.description.line)));
    violations
}

fn excerpt(text: &[u8], pointer: &DeadPointer) -> Excerpt {
    let label = if pointer.fault == Fault::Anchor { "no such heading" } else { "no such file" };
    Excerpt::at(text, pointer.offset, label.to_owned())
}

fn violation(
    input: &ChangeInput<'_>,
    fixer: &Fixer<'_>,
    source: &RepoPath,
    pointer: &DeadPointer,
    target: &Target,
) -> Violation {
    let pointers = Pointers { snapshot: &input.after.view.snapshot, fix_dir: &input.after.policy.fix_dir };
    let (path, anchor) = (words::clip(&target.path.to_string(), 200), target.anchor.as_deref().unwrap_or_default());
    let written = &pointer.written;
    let relink =
        |to: String, why: &str| respell(input, source, pointer, &format!("({written}"), &format!("({to}"), why);
    let (message, help) = match pointer.fault {
        Fault::File => {
            let from_root = Target::resolve(&RepoPath::root(), written);
            let help = match from_root.filter(|meant| matches!(pointers.snapshot.file_at(&meant.path), Ok(Some(_)))) {
                Some(_) => relink(format!("/{written}"), "a link is read from its own directory"),
                None => Help::by_hand(Need::Intent, "correct the link, or remove it"),
            };
            (format!("links to {path}, which does not exist"), help)
        }
        Fault::Anchor => {
            let place = if target.path == *source { "its own file" } else { &path };
            let help = match pointers.new_home_of(&target.path, anchor) {
                Some(home) => relink(format!("/{home}#{anchor}"), &format!("that heading has moved to {home}")),
                None => Help::by_hand(Need::Intent, "correct the anchor"),
            };
            (format!("links to #{} in {place}, which has no such heading", words::clip(anchor, 60)), help)
        }
        Fault::Mention => (
            format!("names {path}, which this change removes"),
            Help::by_hand(Need::Intent, "name its new place, or remove the mention"),
        ),
        Fault::StalePath => (
            format!("tells the agent to read {}, but that file is now {path}", words::clip(written, 200)),
            respell(input, source, pointer, written, &path, "the agent goes by the text of the link"),
        ),
    };
    let mut violation = Violation::new(source, &source.dir(), format!("{source} {message}"));
    violation = violation.line(Some(pointer.line)).identity(written);
    if pointer.fault == Fault::StalePath && input.after.generated(source).is_none() {
        violation.description.help.extend(fixer.for_pointers(source.dir()));
    }
    violation = violation.help(help);
    if !pointers.is_in_fix_dir(&target.path) {
        return violation;
    }
    if matches!(pointer.fault, Fault::File | Fault::Mention) {
        let restore = match input.head().filter(|head| head.view.document(&target.path).is_some()) {
            Some(_) => Help::restore(&target.path),
            None => Help::by_hand(Need::Access, "restore the file"),
        };
        violation = violation.help(restore.aside("the agent can find that text in no other way"));
    }
    excuse_first_push(input, Violation { default_severity: Some(Severity::Error), ..violation })
}

/// The advice to write `new` for `old`, if the pointer's line has that as it stands, and an edit there would last.
fn respell(input: &ChangeInput<'_>, source: &RepoPath, pointer: &DeadPointer, old: &str, new: &str, why: &str) -> Help {
    let text = input.after.view.text(source).unwrap_or_default();
    let is_plain = text.lines().nth(pointer.line - 1).is_some_and(|line| line.contains_str(old));
    if !is_plain || input.after.generated(source).is_some() {
        return Help::by_hand(Need::Writing, format!("make it name {}", new.trim_start_matches('('))).aside(why);
    }
    let replace = Help::replace(&Place { path: source.clone(), line: Some(pointer.line) }, old, new);
    input.after.with_room(&source.dir(), new.len().saturating_sub(old.len()) as u64, replace).aside(why)
}
