use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;

use crate::gate::copies::{self, ORIGINAL};
use crate::gate::description::{Help, Need};
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation};
use crate::load::{self, View};
use crate::repo::snapshot::{Bytes, Kind};
use crate::text::{RepoPath, words};

const MOST_NAMED_LINES: usize = 3;

pub const RULE: Rule = Rule {
    name: "diverged-copy",
    severity: Severity::Note,
    topic: Topic::File,
    summary: "A change makes `AGENTS.md` differ from a copy of it",
    harm: "A `CLAUDE.md` or `GEMINI.md` had the text of the `AGENTS.md` beside it, titles aside. If only one gains a \
           41st line, some agent never gets that rule. `doctor` never reports this.",
    remedy: "Make the same edit in both files, or replace the copy with the line `@AGENTS.md`.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let (Some(head), true) = (input.head(), input.is_first_harness()) else { return Vec::new() };
    let is_named =
        |path: &&RepoPath| copies::NAMES.iter().chain([&ORIGINAL]).any(|name| name.as_bytes() == path.name());
    let changed = head.changes().paths.iter().map(|change| &change.path).filter(is_named);
    let dirs: BTreeSet<_> = changed.map(RepoPath::dir).chain(input.after.dirs.iter().cloned()).collect();

    let mut violations = Vec::new();
    for dir in dirs.iter().filter(|dir| !input.after.policy.exclude.cover(dir)) {
        for name in copies::NAMES {
            let paths = [dir.join(ORIGINAL), dir.join(name)];
            let is_untouched = |path: &RepoPath| {
                let versions = head.view.document(path).zip(input.after.view.document(path));
                versions.is_some_and(|(before, after)| before.same_text(&after))
            };
            if input.after.view.document(&paths[1]).is_none() || paths.iter().all(is_untouched) {
                continue;
            }
            let Some(now) = texts(input.after.view, &paths) else { continue };
            let before =
                input.map_parents(|side| texts(&side.view, &paths.each_ref().map(|path| side.former_path(path))));
            let differed = before.had(|texts| texts.as_ref().is_none_or(|[one, other]| !copies::is_copy(one, other)));
            // Two names of one file are alike even when it has no text below its title.
            if !differed && now[0] != now[1] && !copies::is_copy(&now[0], &now[1]) && !imports_other(&paths, &now) {
                violations.push(violation(input.after.view, &paths, &now));
            }
        }
    }
    violations
}

fn texts(view: &View, paths: &[RepoPath; 2]) -> Option<[Bytes; 2]> {
    Some([view.text(&paths[0])?, view.text(&paths[1])?])
}

/// A file that imports the other has stopped being a copy on purpose.
fn imports_other(paths: &[RepoPath; 2], texts: &[Bytes; 2]) -> bool {
    [(0, 1), (1, 0)].into_iter().any(|(own, other)| {
        load::imports(&texts[own]).iter().any(|import| import.target(&paths[own].dir()).as_ref() == Some(&paths[other]))
    })
}

fn violation(view: &View, paths: &[RepoPath; 2], texts: &[Bytes; 2]) -> Violation {
    let [original, copy] = paths;
    let bodies = texts.each_ref().map(|text| copies::body(text));
    let only_in = [surplus(&bodies[0], &bodies[1]), surplus(&bodies[1], &bodies[0])];
    let shown = usize::from(only_in[0].is_empty() && !only_in[1].is_empty());
    let message = format!("{copy} was a copy of {original}, and this change makes them differ");
    let mut violation = Violation::new(&paths[shown], &original.dir(), message).identity(copy.to_string());
    violation = violation.line(only_in[shown].first().map(|&(number, _)| number));
    for (lines, (has, lacks)) in only_in.iter().zip([(original, copy), (copy, original)]) {
        let named = lines.iter().map(|(at, line)| format!("{} ({has}:{at})", words::quoted(&line.to_str_lossy())));
        if !lines.is_empty() {
            violation =
                violation.remark("missing", format!("{lacks} lacks {}", words::list(named, "and", MOST_NAMED_LINES)));
        }
    }
    if only_in.iter().all(Vec::is_empty) {
        violation = violation.remark("order", "they have the same lines, in a different order");
    }
    violation = violation.by_hand(Need::Writing, "make the same edit in both files");
    // An import would drop the lines that only the copy has.
    if !only_in[1].is_empty() {
        return violation;
    }
    let (import, is_link) = (format!("@{ORIGINAL}"), view.snapshot.kind(copy) == Some(Kind::Link));
    match is_link || view.snapshot.is_link_as_text(copy) {
        true => violation.help(Help::replace_link(copy, &import)),
        false => violation.help(Help::rewrite(copy, &import)),
    }
}

/// The lines that `own` has more often than `other`.
fn surplus<'a>(own: &[(usize, &'a [u8])], other: &[(usize, &[u8])]) -> Vec<(usize, &'a [u8])> {
    let mut unmatched: HashMap<&[u8], usize> = HashMap::new();
    for (_, line) in other {
        *unmatched.entry(line).or_default() += 1;
    }
    let mut surplus = Vec::new();
    for &(number, line) in own {
        match unmatched.get_mut(line) {
            Some(count @ 1..) => *count -= 1,
            _ => surplus.push((number, line)),
        }
    }
    surplus
}
