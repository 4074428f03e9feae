//! Does what each help says, on a copy of the repository, and holds the result to the promise: the finding is gone, no
//! error is new, and no agent has lost text that the help did not name.

#[path = "../../../../src/gate/description/help_kind.rs"]
mod help_kind;
mod steps;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

pub use self::help_kind::HelpKind;
use crate::support::Repo;

const EVERY_AGENT: &str = "--harness codex --harness claude-code --harness cursor";

#[derive(Debug, Deserialize)]
pub struct Finding {
    pub rule: String,
    severity: String,
    harness: String,
    directories: BTreeSet<String>,
    help: Vec<String>,
    help_kinds: Vec<Vec<HelpKind>>,
}

impl Finding {
    fn is_like(&self, other: &Self) -> bool {
        (&self.rule, &self.severity, &self.harness) == (&other.rule, &other.severity, &other.harness)
            && !self.directories.is_disjoint(&other.directories)
    }
}

fn findings(repo: &Repo, command: &str) -> Vec<Finding> {
    serde_json::from_value(repo.json(command)["findings"].take()).unwrap()
}

/// Follows each remedy of the first `most` findings of each of `rules`, and returns those that it followed.
/// Everything must be staged.
pub fn remedies(repo: &Repo, command: &str, rules: &[&str], most: usize) -> Vec<String> {
    let (before, mut followed) = (findings(repo, command), Vec::new());
    for finding in rules.iter().flat_map(|rule| before.iter().filter(move |found| found.rule == *rule).take(most)) {
        assert!(!finding.help.is_empty() && finding.help.len() == finding.help_kinds.len(), "{finding:?}");
        for (line, kinds) in finding.help.iter().zip(&finding.help_kinds) {
            for help in steps::alternatives(line, kinds) {
                let Some(copy) = follow(repo, &help, kinds) else { continue };
                let (after, context) = (findings(&copy, command), format!("after {help:?} for {finding:?}"));
                let count = |all: &[Finding]| all.iter().filter(|other| finding.is_like(other)).count();
                assert!(count(&after) < count(&before), "`{command}` has it {context}:\n{}", copy.run(command).both());
                assert_eq!(new_errors(&before, &after), BTreeSet::new(), "{context}");
                assert_eq!(unnamed_loss(repo, &copy, &help), Vec::<String>::new(), "{context}");
                followed.push(help);
            }
        }
    }
    followed
}

/// A copy of the repository with the help carried out and staged. `None` if only a person can do that.
pub fn follow(repo: &Repo, help: &str, kinds: &[HelpKind]) -> Option<Repo> {
    if kinds.iter().any(|kind| matches!(kind, HelpKind::ByHand(_))) {
        return None;
    }
    repo.sh("rm -rf ../copy; cp -a . ../copy; git -C ../copy update-index -q --refresh").exits(0);
    let copy = repo.at("../copy");
    steps::take(&copy, help, kinds);
    copy.stage();
    Some(copy)
}

fn new_errors(before: &[Finding], after: &[Finding]) -> BTreeSet<(String, String)> {
    let errors = |all: &[Finding]| -> BTreeSet<_> {
        let errors = all.iter().filter(|finding| finding.severity == "error");
        errors.flat_map(|error| error.directories.iter().map(|dir| (error.rule.clone(), dir.clone()))).collect()
    };
    &errors(after) - &errors(before)
}

/// The files of which some agent loads a line no longer, other than those that the help names or says that it moves.
fn unnamed_loss(repo: &Repo, copy: &Repo, help: &str) -> Vec<String> {
    let diff = copy.json(&format!("diff {} --patch {EVERY_AGENT}", stored(repo, copy)));
    let is_named = |path: &Value| help.split([' ', ',', ':', '`']).any(|word| path == word);
    let everything = copy.sh("git ls-files -z | xargs -0 cat 2>/dev/null || true").stdout;
    let is_moved = |line: &str| {
        (help.contains("into linked files") && everything.contains(line))
            || (help.contains("correct its pointers") && line.contains("](AGENTS.d/"))
    };
    let mut lost = Vec::new();
    for directory in diff["directories"].as_array().unwrap() {
        let files = directory["files"].as_array().unwrap();
        let lines = |file: &Value, sign: char| -> Vec<String> {
            let patch = file["patch"].as_str().unwrap_or_default().lines().skip_while(|line| !line.starts_with("@@"));
            patch.filter_map(|line| line.strip_prefix(sign)).map(|line| line.trim().to_owned()).collect()
        };
        let added: Vec<_> = files.iter().flat_map(|file| lines(file, '+')).collect();
        // A line that the limit cut in two is part of a longer one now. Headings are not moved word for word.
        let is_kept = |line: &String| added.iter().any(|new| new.contains(line)) || is_moved(line.trim_matches('#'));
        for file in files.iter().filter(|file| !is_named(&file["path"]) && !is_named(&file["before"]["link_target"])) {
            let gone = lines(file, '-').into_iter().find(|line| !line.is_empty() && !is_kept(line));
            lost.extend(gone.map(|line| format!("{} in {}: {line}", file["path"], directory["cwd"])));
        }
    }
    lost
}

/// A commit in `copy` of what is staged in `repo`.
fn stored(repo: &Repo, copy: &Repo) -> String {
    let index = repo.dir.join(".git/index");
    let script = format!(
        "cp '{}' ../index; git commit-tree -m before $(GIT_INDEX_FILE=../index git write-tree)",
        index.display()
    );
    copy.sh(&script).exits(0).stdout.trim().to_owned()
}
