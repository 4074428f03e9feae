use bstr::ByteSlice;

use super::unloading::Unloaded;
use crate::gate::compare::Baseline;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::repo::snapshot::{File, Kind, Resolved};
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "dangling-link",
    severity: Severity::Warning,
    topic: Topic::File,
    summary: "An instruction file is a link that leads nowhere",
    harm: "An agent passes over a link to a missing file or to a directory. If you never committed the target's 5,000 \
           bytes, no other clone gets them. It is an error in the change that makes loaded text stop loading.",
    remedy: "Commit or restore the target, point the link at a file, or remove it.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let mut violations = input.aged(dangling);
    let Some(head) = input.head() else { return violations };
    for violation in violations.iter_mut().filter(|violation| violation.age == Age::New) {
        let (link, dir) = (&violation.subject.path, &violation.subject.directories[0]);
        if let Some(unloaded) =
            unloaded_in_place(input, head, link, dir).or_else(|| Unloaded::by_move(input, head, link, dir))
        {
            let undo = if unloaded.path == *link { unloaded.restore(input, head) } else { None };
            violation.description.help.splice(..0, undo);
            unloaded.make_error(input, violation);
        }
    }
    violations
}

fn unloaded_in_place(input: &ChangeInput<'_>, head: &Baseline, link: &RepoPath, dir: &RepoPath) -> Option<Unloaded> {
    let view = input.after.view;
    if view.harness.takes_one_file {
        let Some(own) = view.own_file(dir) else { return Unloaded::own_file(input, head, dir) };
        let names = &view.loader.settings(dir).names;
        // A file that comes first would have taken the link's place anyway.
        if names.rank(own.path.name()) < names.rank(link.name()) {
            return None;
        }
    }
    let former = head.former_path(link);
    Unloaded::between(&head.chain_for(dir), &view.chain(dir), |file| file.path == former)
}

fn dangling(input: &SnapshotInput<'_>) -> Vec<Violation> {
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
        let target = snapshot.link_target(&link).ok()?;
        // `echo` and editors end a line, and in a link that is part of the name.
        let trimmed = target.bytes().trim_ascii();
        let shown = if trimmed == target.bytes() { target.to_string() } else { format!("\"{target}\"") };
        let meant = snapshot.file_in(&dir, trimmed).ok().flatten().and_then(|file| input.view.document(&file.path));
        let mend = match meant {
            Some(meant) => input.with_room(&owner, meant.len, Help::link(&link.path, &trimmed.to_str_lossy())),
            None => Help::by_hand(Need::Intent, "point the link at a committed file"),
        };
        let violation = Violation::new(&link.path, &owner, format!("{} links to {shown}, which {fault}", link.path));
        Some(violation.help(mend).help(Help::delete(&link.path).aside("if no text is wanted there")))
    });
    violations.collect()
}
