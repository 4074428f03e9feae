use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation, directories, group};
use crate::load::{Chain, Problem};
use crate::repo::snapshot::MAX_NAME_BYTES;
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "broken-link",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "A lookup error makes Codex drop every project file",
    harm: "If looking up an instruction file fails for any reason other than that it is missing, Codex drops the whole \
           chain and starts anyway. So a `web/AGENTS.md` that links to itself also costs `web` all 12,000 bytes of a \
           good root file. The causes are a loop of links, a run of more than 40 links, a file used as a directory, \
           and a name of more than 255 bytes in a link or among the fallback names.",
    remedy: "Point the link at a file, or remove it. Shorten or remove the fallback name.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let groups = group(input.chains, fault);
    let violations = groups.into_iter().map(|((path, line, reason, help), chains)| {
        let message = format!("{} would drop every instruction file: {reason}", input.title());
        Violation::new(&path, &chains[0].cwd, message).line(line).shared_by(directories(&chains)).help(help)
    });
    violations.collect()
}

fn fault(chain: &&Chain) -> Option<(RepoPath, Option<usize>, String, &'static str)> {
    match chain.problem.as_deref() {
        Some(Problem::Broken { path, error }) if path.name().len() <= MAX_NAME_BYTES => {
            Some((path.clone(), None, format!("{path} {error}"), "point the link at a file, or remove it"))
        }
        // Even where the scope itself loads, the name fails in any directory below that has no file.
        _ if chain.is_complete() && chain.settings.names.too_long.is_some() => {
            let place = chain.settings.names_origin.place();
            let reason = format!("a fallback name of more than {MAX_NAME_BYTES} bytes fails wherever it is tried");
            let path = place.map(|place| place.path.clone()).unwrap_or_default();
            Some((path, place.and_then(|place| place.line), reason, "shorten the name, or remove it"))
        }
        _ => None,
    }
}
