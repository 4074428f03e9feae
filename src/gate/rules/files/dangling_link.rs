use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::repo::snapshot::{File, Kind, Resolved};

pub const RULE: Rule = Rule {
    name: "dangling-link",
    severity: Severity::Warning,
    topic: Topic::File,
    is_opt_in: false,
    summary: "A candidate points at nothing",
    harm: "A link to a missing file or to a directory counts as absent, so the next name is tried, or the directory \
           gives nothing. A target that is not committed is missing from every other clone.",
    remedy: "Commit the target, point the link at a file, or remove it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let snapshot = &input.view.snapshot;
    let violations =
        input.candidates().filter(|candidate| candidate.entry.kind == Kind::Link).filter_map(|candidate| {
            let (link, dir) = (File { path: candidate.path.clone(), id: candidate.entry.id }, candidate.path.dir());
            let owner = input.view.loader.owner_of(&link.path).unwrap_or_else(|| dir.clone());
            let fault = match snapshot.resolve(&dir, link.path.name()).ok()? {
                Resolved::Absent => "leads to no file",
                Resolved::Dir(_) => "is a directory",
                _ => return None,
            };
            let message = format!("{} links to {}, which {fault}", link.path, snapshot.link_target(&link).ok()?);
            Some(Violation::new(&link.path, &owner, message).help("point the link at a committed file, or remove it"))
        });
    violations.collect()
}
