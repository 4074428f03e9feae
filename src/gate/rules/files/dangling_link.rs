use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::repo::snapshot::{File, Kind, Resolved};

pub const RULE: Rule = Rule {
    name: "dangling-link",
    severity: Severity::Warning,
    topic: Topic::File,
    summary: "An instruction file is a link that leads nowhere",
    harm: "Codex treats a link to a missing file, or to a directory, as if it were not there. If `AGENTS.md` links to \
           a 5,000-byte file that you never committed, you get those 5,000 bytes and every other clone gets none.",
    remedy: "Commit the target, point the link at a file, or remove it.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let snapshot = &input.view.snapshot;
    let links = input.candidates().filter(|candidate| candidate.entry.kind == Kind::Link);
    let violations = links.filter_map(|candidate| {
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
