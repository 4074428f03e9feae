use std::rc::Rc;

use super::literal_pattern;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::View;
use crate::load::flaws::{Unsent, UnsentFile};
use crate::repo::snapshot::{Edits, Kind, Overlay, Resolved};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "unsent-file",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Cursor never sends a rule or an instruction file",
    harm: "Cursor says nothing when it passes over a `.md` file in `.cursor/rules`, an `.mdc` file with no front \
           matter, a `.cursor/rules` that is a file, or a file below a name such as `build` or in an ignored \
           directory. A `README.md` among the rules is not reported, nor is a file that a `.cursorignore` names.",
    remedy: "Give the file the name, the place or the front matter that the finding spells out.",
    check: Check::Snapshot(check),
};

/// Trying a remedy reads the rules again, so only the first findings get one that needs a trial.
const MOST_TRIALS: usize = 20;

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let files = input.flaws(|flaws| &flaws.unsent_files);
    files.enumerate().map(|(index, (dir, file))| violation(input.view, dir, file, index < MOST_TRIALS)).collect()
}

fn violation(view: &View, dir: &RepoPath, UnsentFile { path, why }: &UnsentFile, may_try: bool) -> Violation {
    let harness = view.harness.title;
    let because = |cause: &str| Violation::new(path, dir, format!("{harness} never sends {path}, because {cause}"));
    let by_hand = |advice: &str| Help::by_hand(Need::Intent, advice);
    // What a link leads to may be another agent's, and must keep its name and its front matter.
    let is_own = view.snapshot.kind(path) == Some(Kind::File);
    let with_header = |help: Help, working, header: &Option<&[&str]>| match header {
        Some(lines) => help.then(Help::begin_with(working, lines)),
        None => help,
    };
    match why {
        Unsent::Misplaced { working, header } => {
            let cause = match working.dir() == path.dir() {
                true => "it reads no rule with that extension",
                false => "it does not look for such a file there",
            };
            because(cause).help(match is_own && is_free(view, working) {
                true => with_header(Help::rename(path, working), working, header),
                false => by_hand(&format!("put its text in {working}, or in another file that {harness} sends")),
            })
        }
        Unsent::NotAFolder { working, header } => {
            let (legacy, aside) = (dir.join(".cursorrules"), path.dir().join(working.name()));
            because("it is a file where a folder of rules is expected").help(match () {
                _ if *dir == view.project_root() && is_free(view, &legacy) => Help::rename(path, &legacy),
                _ if is_free(view, &aside) => {
                    with_header(Help::rename(path, &aside).then(Help::rename(&aside, working)), working, header)
                }
                _ => by_hand(&format!("put its text in {working}")),
            })
        }
        Unsent::NoFrontMatter { header } => {
            because("it does not begin with front matter that is closed and followed by text").help(match is_own {
                true => Help::begin_with(path, header),
                false => by_hand(&format!("give the file that it links to front matter, such as `{}`", header[1])),
            })
        }
        Unsent::InSkippedDirectory(skipped) => {
            because(&format!("it skips every directory named {}", RepoPath::new(skipped.name())))
                .help(by_hand(&format!("move its text out of {skipped}, or give that directory another name")))
        }
        Unsent::Ignored { path: ignored, pattern, place } => {
            let hides = if ignored == path { "it".to_owned() } else { ignored.to_string() };
            let mut violation = because(&format!("the pattern {} in {place} hides {hides}", words::quoted(pattern)));
            let line = exception(ignored, &place.path);
            if may_try && uncovers(view, dir, path, &place.path, &line) {
                violation = violation.help(Help::add_line(&place.path, &line));
            }
            violation.help(by_hand("narrow that pattern, or move the text to a place that is not ignored"))
        }
        Unsent::LinkLeaves => because("it links to a place outside the project")
            .help(Help::by_hand(Need::Access, "replace the link with a copy")),
        Unsent::Binary => because("its NULs or control bytes make it look binary").help(by_hand("remove those bytes")),
    }
}

fn is_free(view: &View, path: &RepoPath) -> bool {
    view.snapshot.kind(path).is_none() && view.snapshot.resolve(&RepoPath::root(), path.bytes()) == Ok(Resolved::Absent)
}

/// Whether one more `line` in `ignore_file` is enough for `path` to be sent.
fn uncovers(view: &View, dir: &RepoPath, path: &RepoPath, ignore_file: &RepoPath, line: &str) -> bool {
    let Some((Kind::File, text)) = view.snapshot.content(ignore_file) else { return false };
    let edit = (ignore_file.clone(), Some((Kind::File, [&text[..], b"\n", line.as_bytes()].concat().into())));
    let after = view.on(Rc::new(Overlay::snapshot(Some(view.snapshot.clone()), Edits::from([edit]))));
    after.loader.flaws(dir).unsent_files.iter().all(|file| file.path != *path)
}

/// The line of `ignore_file` that takes `path` back.
fn exception(path: &RepoPath, ignore_file: &RepoPath) -> String {
    let relative = RepoPath::new(&path.bytes()[ignore_file.bytes().len() - ignore_file.name().len()..]);
    format!("!/{}", literal_pattern(&relative))
}
