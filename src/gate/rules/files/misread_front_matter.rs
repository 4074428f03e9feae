use bstr::ByteSlice;

use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{MisreadFile, Misreading, Mistaken};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "misread-front-matter",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "An agent reads a rule's front matter differently from how it was meant",
    harm: "Cursor's front matter is not YAML: with `alwaysApply: True` the rule does not always apply, and \
           `globs: [\"a\", \"b\"]` gives the globs `[\"a\"` and `\"b\"]`. That is only a note where another key \
           decides when the rule applies. Claude Code knows only `paths:`, in valid YAML, so a rule with `globs:` or \
           `applyTo:` always loads.",
    remedy: "Write the line that the finding gives, such as `alwaysApply: true`, `globs: a,b` or `paths: \"a,b\"`.",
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
        Mistaken::OtherTools { key } => {
            (key.to_string(), format!("{harness} always loads {path}, because it ignores `{key}`"))
        }
        Mistaken::Invalid { key } => {
            (key.to_string(), format!("{harness} always loads {path}, because it cannot read its `{key}` as YAML"))
        }
    };
    let violation = Violation::new(path, dir, message).real_path(file.document.path.clone());
    let violation = violation.line(Some(*misreading.lines.start())).help(help(input, file, misreading));
    if misreading.has_effect {
        // It counts as more, so that it is reported again in the change that makes it matter.
        return violation.identity(key).magnitude(2);
    }
    let violation = violation.identity(key).remark("harmless for now", "another key decides when this rule applies");
    Violation { max_severity: Severity::Note, ..violation }
}

fn help(input: &SnapshotInput<'_>, file: &MisreadFile, misreading: &Misreading) -> Help {
    let real = &file.document.path;
    let by_hand = |advice: String| Help::by_hand(Need::Intent, advice);
    match (&misreading.mistaken, &misreading.working) {
        (Mistaken::End, _) => by_hand("write `--` or `-` in place of those dashes".to_owned()),
        (_, None) => by_hand("make its front matter valid YAML, and name its files in `paths`".to_owned()),
        (_, Some(line)) if input.generated(real).is_some() => {
            by_hand(format!("change the source that {real} is generated from, so that it gets the line `{line}`"))
        }
        // A rule that is linked in from elsewhere is the other tool's too.
        (Mistaken::OtherTools { .. }, Some(line)) if !real.bytes().contains_str(".claude/rules/") => {
            by_hand(format!("add the line `{line}` to its front matter"))
        }
        // The other tool that reads a linked rule needs valid YAML.
        (Mistaken::List { key, .. }, Some(line)) if file.path != *real => {
            let globs = line.split_once(": ").map_or("", |(_, globs)| globs);
            Help::replace_lines(real, misreading.lines.clone(), &format!("{key}: \"{globs}\""))
        }
        (_, Some(line)) => Help::replace_lines(real, misreading.lines.clone(), line),
    }
}
