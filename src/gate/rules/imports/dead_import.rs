use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::violation_at;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{DeadImport, SkippedImport};
use crate::text::{Place, RepoPath, lines, words};

pub const RULE: Rule = Rule {
    name: "dead-import",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Claude Code skips an `@path` import",
    harm: "Claude Code says nothing when an imported file is missing, is more than four imports away, has a bare space \
           in its path, or has an extension that it skips, such as `.mdx`. A missing file counts only if its name ends \
           in `.md`, since any other `@name` is likely prose.",
    remedy: "Correct the path, which is relative to the importing file, and put a backslash before each space in it.",
    check: Check::Snapshot(check),
};

/// Past this many in one file, the last finding stands for the rest.
const MOST_FINDINGS_PER_FILE: usize = 20;

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let (mut violations, mut reported) = (Vec::<Violation>::new(), HashSet::default());
    let mut by_file: HashMap<RepoPath, Vec<usize>> = HashMap::default();
    for (dir, dead) in input.flaws(|flaws| &flaws.dead_imports) {
        let (importer, import) = (&dead.document.path, &dead.import);
        let written = match &dead.why {
            DeadImport::EndsAtSpace(_) => import.with_spaces.as_ref().unwrap_or(&import.path),
            _ => &import.path,
        };
        if !reported.insert((importer.clone(), written.clone())) {
            continue;
        }
        let earlier = by_file.entry(importer.clone()).or_default();
        match earlier.get(MOST_FINDINGS_PER_FILE - 1) {
            Some(&last) => violations[last].subject.identities.push(written.clone()),
            None => {
                earlier.push(violations.len());
                violations.push(violation(input.title(), dead, dir).identity(written));
            }
        }
    }
    let with_rest = |violation: Violation| match violation.subject.identities.len() - 1 {
        0 => violation,
        rest => violation.remark("also", format!("{} of this file", words::count(rest, "later import"))),
    };
    violations.into_iter().map(with_rest).collect()
}

fn violation(harness: &str, dead: &SkippedImport<DeadImport>, dir: &RepoPath) -> Violation {
    let (import, text) = (&dead.import, dead.document.text().unwrap_or_default());
    let place = Place { path: dead.document.path.clone(), line: Some(lines::line_at(&text, import.range.start)) };
    let by_hand = |advice| Help::by_hand(Need::Intent, advice);
    let as_link = || {
        let written = text.get(import.range.clone()).unwrap_or_default().to_str_lossy();
        let link = format!("[{}]({})", import.path, import.path.replace(' ', "%20"));
        Help::replace(&place, &written, &link).aside("the agent can then open it when it needs to")
    };
    let (target, fault, help) = match &dead.why {
        DeadImport::Missing(target) => {
            let help = by_hand("correct the path, which is relative to this file, or commit the target");
            (target, "which does not exist".into(), vec![help])
        }
        DeadImport::EndsAtSpace(target) => {
            let written = format!("@{}", import.with_spaces.as_deref().unwrap_or_default());
            let help = Help::replace(&place, &written, &written.replace(' ', "\\ "));
            (target, format!("but {harness} ends the path at the first space"), vec![help])
        }
        DeadImport::WrongExtension(target) => {
            let help = by_hand("move its text to a .md or .txt file, and import that");
            (target, format!("whose extension {harness} skips"), vec![help, as_link()])
        }
        DeadImport::TooDeep { target, most_hops } => {
            let help = by_hand("import it from the file higher up that needs it");
            (target, format!("but {harness} follows only {most_hops} imports in a row"), vec![help, as_link()])
        }
    };
    let message = format!("{} imports {}, {fault}", dead.importer, words::clip(&target.to_string(), 200));
    help.into_iter().fold(violation_at(dead, dir, message, "skipped in silence"), Violation::help)
}
