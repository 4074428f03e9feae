use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation, directories, group};
use crate::load::{Chain, Problem};
use crate::repo::snapshot::MAX_NAME_BYTES;
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "broken-link",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "A lookup error makes Codex drop every project file",
    harm: "A `web/AGENTS.md` that links to itself also costs `web` all 12,000 bytes of a good root file. The causes \
           are a loop, more than 40 links in a row, a file used as a directory, and a name of over 255 bytes in a \
           link or a fallback.",
    remedy: "Point the link at a file, or remove it. Shorten or remove the fallback name.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let violations = group(input.chains, fault).into_iter().filter_map(|chains| {
        let (path, line, reason, is_link) = fault(&chains[0])?;
        let message = format!("{} would drop every instruction file: {reason}", input.title());
        let violation = Violation::new(&path, &chains[0].cwd, message).line(line).shared_by(directories(&chains));
        Some(match is_link {
            true => violation.by_hand(Need::Intent, "point the link at a file").help(Help::delete(&path)),
            false => violation.by_hand(Need::Intent, "shorten the name, or remove it"),
        })
    });
    violations.collect()
}

/// The place, the reason, and whether a link is to blame.
fn fault(chain: &&Chain) -> Option<(RepoPath, Option<usize>, String, bool)> {
    match chain.problem.as_deref() {
        Some(Problem::Broken { path, error }) if path.name().len() <= MAX_NAME_BYTES => {
            Some((path.clone(), None, format!("{path} {error}"), true))
        }
        // Even where the scope itself loads, the name fails in any directory below that has no file.
        _ if chain.is_complete() && chain.settings.names.too_long.is_some() => {
            let place = chain.settings.names_origin.place();
            let reason = format!("a fallback name of more than {MAX_NAME_BYTES} bytes fails wherever it is tried");
            let path = place.map(|place| place.path.clone()).unwrap_or_default();
            Some((path, place.and_then(|place| place.line), reason, false))
        }
        _ => None,
    }
}
