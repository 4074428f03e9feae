use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{MisreadFile, Misreading, Mistaken};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "misread-front-matter",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Cursor reads a rule's front matter differently from YAML",
    harm: "The front matter of an `.mdc` rule looks like YAML, and is not. With `alwaysApply: True`, the rule does not \
           always apply. `globs: [\"a\", \"b\"]` gives the 2 globs `[\"a\"` and `\"b\"]`, and `description: >-` \
           gives a description of 2 characters. Bare globs between commas work, and are never reported. It is only a \
           note where another key decides when the rule applies. Only `cursor` reports this.",
    remedy: "Write each key on one line: `alwaysApply: true`, `globs: a,b` and `description: the text`.",
    check: Check::Snapshot(check),
};

const MOST_NAMED_ITEMS: usize = 4;

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let files = input.flaws(|flaws| &flaws.misread_files);
    let in_file = |(dir, file): (_, &MisreadFile)| {
        Vec::from_iter(file.misreadings.iter().map(|one| violation(input, dir, file, one)))
    };
    files.flat_map(in_file).collect()
}

fn violation(input: &SnapshotInput<'_>, dir: &RepoPath, file: &MisreadFile, misreading: &Misreading) -> Violation {
    let (harness, path) = (input.title(), &file.path);
    let reads = |key: &str, value: String| (key.to_owned(), format!("{harness} reads {key} in {path} as {value}"));
    let (key, message) = match &misreading.mistaken {
        Mistaken::Switch { key, read } => reads(key, read.to_string()),
        Mistaken::List { key, read } if read.is_empty() => reads(key, "empty".into()),
        Mistaken::List { key, read } => {
            reads(key, words::list(read.iter().map(|item| format!("`{item}`")), "and", MOST_NAMED_ITEMS))
        }
        Mistaken::Text { key, read } if read.is_empty() => reads(key, "empty".into()),
        Mistaken::Text { key, read } => reads(key, format!("only {}", words::quoted(read))),
        Mistaken::End => {
            (String::new(), format!("{harness} ends the front matter of {path} at three dashes inside a line"))
        }
    };
    let help = match &misreading.working {
        Some(line) => format!("write it as the one line `{line}`"),
        None => "write `--` or `-` in place of those dashes".to_owned(),
    };
    let violation = Violation::new(path, dir, message).real_path(file.document.path.clone());
    let violation = violation.line(Some(misreading.line)).help(help);
    if misreading.has_effect {
        // It counts as more, so that it is reported again in the change that makes it matter.
        return violation.identity(key).magnitude(2);
    }
    let violation = violation.identity(key).remark("harmless for now", "another key decides when this rule applies");
    Violation { max_severity: Severity::Note, ..violation }
}
