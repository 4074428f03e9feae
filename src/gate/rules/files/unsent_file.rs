use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{Unsent, UnsentFile};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "unsent-file",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Cursor never sends a rule or an instruction file",
    harm: "Cursor says nothing when it passes over a `.md` file in `.cursor/rules`, an `.mdc` file with no front \
           matter, or a nested file below a name such as `build` or in an ignored directory. Of a 2,000-byte \
           `tools/build/AGENTS.md`, the agent gets 0 bytes, even when it starts there. A `README.md` among the rules \
           is not reported, nor is a file that a `.cursorignore` hides by its own name. Only `cursor` reports this.",
    remedy: "Give the file the name, the place or the front matter that the finding spells out.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let files = input.flaws(|flaws| &flaws.unsent_files);
    files.map(|(dir, file)| violation(input.title(), dir, file.clone())).collect()
}

fn violation(harness: &str, dir: &RepoPath, UnsentFile { path, why }: UnsentFile) -> Violation {
    let because = |cause: &str| Violation::new(&path, dir, format!("{harness} never sends {path}, because {cause}"));
    let begin = |lines: &[&str]| {
        format!("begin it with the lines {}", words::list(lines.iter().map(|line| format!("`{line}`")), "and", 9))
    };
    match why {
        Unsent::Misplaced { working, header } => {
            let (cause, verb) = if working.dir() == path.dir() {
                ("it reads no rule with that extension", "rename")
            } else {
                ("it does not look for such a file there", "move")
            };
            let header = header.map(|lines| format!(" and {}", begin(lines))).unwrap_or_default();
            because(cause).help(format!("{verb} it to {working}{header}"))
        }
        Unsent::NoFrontMatter { header } => {
            because("it does not begin with front matter that is closed and followed by text").help(begin(header))
        }
        Unsent::InSkippedDirectory(skipped) => {
            because(&format!("it skips every directory named {}", RepoPath::new(skipped.name())))
                .help(format!("move its text out of {skipped}, or give that directory another name"))
        }
        Unsent::Ignored { path: ignored, pattern, place } => {
            let hides = if ignored == path { "it".to_owned() } else { ignored.to_string() };
            because(&format!("the pattern {} in {place} hides {hides}", words::quoted(&pattern)))
                .help(format!("remove that pattern, or add the line `{}` below it", exception(&ignored, &place.path)))
                .help("move its text to a place that is not ignored")
        }
        Unsent::LinkLeaves => because("it links to a place outside the project").help("replace the link with a copy"),
        Unsent::Binary => because("its NULs or control bytes make it look binary").help("remove those bytes"),
    }
}

/// The line of `ignore_file` that takes `path` back.
fn exception(path: &RepoPath, ignore_file: &RepoPath) -> String {
    let relative = RepoPath::new(&path.bytes()[ignore_file.bytes().len() - ignore_file.name().len()..]).to_string();
    let escaped = relative.chars().flat_map(|it| r"\*?[".contains(it).then_some('\\').into_iter().chain([it]));
    format!("!/{}", escaped.collect::<String>())
}
