use super::violation_at;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation, distinct, group, sorted_distinct};
use crate::load::claude_code::{self, CLAUDE_NAME};
use crate::load::flaws::{Outside, SkippedImport};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "needs-approval",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "An import lies outside the working directory",
    harm: "Claude Code follows such an import only once the user has approved, even within the repository, and an \
           unattended run skips it without a word. So a root `CLAUDE.md` that holds `@AGENTS.md` gives a run in a \
           subdirectory those 10 characters and none of the rules.",
    remedy: "Make `CLAUDE.md` a link to the file, which needs no approval, or start unattended runs at the root. \
             `--imports unapproved` shows what they get.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    // Nobody is likely to start in a directory that has no instructions of its own.
    let is_likely = |dir: &RepoPath| input.view.is_scope(dir) && !input.view.candidates(dir).is_empty();
    let skipped = input.flaws(|flaws| &flaws.imports_needing_approval).filter(|(dir, _)| is_likely(dir));
    let by_file = group(skipped, |(_, skipped)| Some(skipped.importer.clone()));
    let violations = by_file.iter().map(|all| {
        let written = sorted_distinct(all.iter().map(|(_, skipped)| skipped.import.path.clone()).collect());
        let mut violation = violation(input, all[0].1, all[0].0);
        if written.len() > 1 {
            let quoted = written.iter().map(|path| words::quoted(path));
            violation = violation.remark("imports", words::list(quoted, "and", 3));
        }
        violation.shared_by(distinct(all.iter().map(|&(dir, _)| dir.clone()))).identities(written)
    });
    violations.collect()
}

fn violation(input: &SnapshotInput<'_>, skipped: &SkippedImport<Outside>, dir: &RepoPath) -> Violation {
    let (importer, target) = (&skipped.importer, words::clip(&skipped.import.path, 200));
    let message = format!("{importer} imports {target}, which an unattended run in {} skips", dir.spoken());
    let violation = violation_at(skipped, dir, message, "outside the working directory");
    let by_hand = |advice| Help::by_hand(Need::Access, advice);
    match skipped.why {
        Outside::Repository => violation.help(by_hand("commit the file to this repository, if every run needs it")),
        Outside::WorkingDirectory => {
            let elsewhere = by_hand("start unattended runs in a directory that holds the imported file");
            link(input, skipped).into_iter().chain([elsewhere]).fold(violation, Violation::help)
        }
    }
}

/// A link does for a `CLAUDE.md` that holds one import and nothing else, if its target imports nothing itself.
fn link(
    input: &SnapshotInput<'_>,
    SkippedImport { importer, document, import, .. }: &SkippedImport<Outside>,
) -> Option<Help> {
    let (text, target) = (document.text().ok()?, input.view.text(&import.target(&importer.dir())?)?);
    let is_stub = importer.name() == CLAUDE_NAME.as_bytes()
        && *importer == document.path
        && text.trim_ascii() == text.get(import.range.clone())?;
    let works = input.policy.checkout.symlinks && claude_code::imports(&target).is_empty();
    (is_stub && works).then(|| Help::link(importer, &import.path))
}
