use bstr::ByteSlice;

use crate::gate::description::{Help, Need};
use crate::gate::rule::{Check, Choice, Rule, Severity, SnapshotInput, Topic, Violation, distinct};
use crate::load::{self, View};
use crate::repo::snapshot::{File, MAX_PATH_BYTES};
use crate::text::markdown::linked_paths;
use crate::text::{sort, words};

pub const RULE: Rule = Rule {
    name: "unexpanded-import",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "A file names another that Codex does not load in its place",
    harm: "Codex sends a file as it is written. Of the line `@docs/rules.md`, the model gets those 14 characters and \
           none of that file's text. The same goes for a file that holds only a path, as a link does that was \
           committed or checked out as text. A file that is on the chain anyway, or that the text also links to, is \
           not reported.",
    remedy: "Put the text in the file itself, or say in words when to read the other one. Commit a link as a link.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    if !input.view.harness.is_default() {
        return Vec::new();
    }
    let violations = input.choices().filter_map(|choice| {
        let text = choice.document.text().ok()?;
        lone_path(input, &choice, &text).or_else(|| imports(input.view, &choice, &text))
    });
    violations.collect()
}

/// The file that `written` leads to, unless the harness loads that too.
fn unloaded(view: &View, choice: &Choice<'_>, written: &[u8]) -> Option<File> {
    if written.starts_with(b"/") {
        return None;
    }
    let file = view.snapshot.file_in(&choice.document.path.dir(), written).ok()??;
    view.chain(choice.dir).files().iter().all(|loaded| loaded.document.path != file.path).then_some(file)
}

fn lone_path(input: &SnapshotInput<'_>, choice: &Choice<'_>, text: &[u8]) -> Option<Violation> {
    let written = Some(text.trim_ascii()).filter(|path| path.len() <= MAX_PATH_BYTES && !path.contains(&b'\n'))?;
    let (view, path, target) = (input.view, choice.path, unloaded(input.view, choice, written)?.path);
    let growth = view.document(&target)?.len.saturating_sub(text.len() as u64);
    let mut below = input.chains.iter().filter(|chain| chain.cwd.is_within(choice.dir));
    let fits = below.all(|chain| chain.headroom_bytes().is_none_or(|left| growth <= left));
    let is_link = view.snapshot.is_link_as_text(path);
    let state = if is_link { "is a link that is checked out as text" } else { "holds only a path" };
    let help = match fits && input.policy.checkout.symlinks && *path == choice.document.path {
        true => Help::link(path, &written.to_str_lossy()),
        false => Help::by_hand(Need::Writing, format!("replace {path} with a file that holds the text itself")),
    };
    let size = words::bytes(text.len() as u64);
    let message = format!("{path} {state}, so {} gets {size} and none of {target}", view.harness.title);
    Some(choice.violation(message).line(Some(1)).help(help))
}

fn imports(view: &View, choice: &Choice<'_>, text: &[u8]) -> Option<Violation> {
    let mut found: Vec<_> = Vec::new();
    for import in load::imports(text) {
        found.extend(unloaded(view, choice, import.path.as_bytes()).map(|file| (import, file.path)));
    }
    if !found.is_empty() {
        // A link to the same file leads every agent there, as in a pointer that `fix --import` wrote.
        let linked: Vec<_> = linked_paths(&choice.document.path, text).collect();
        found.retain(|(_, imported)| !linked.contains(imported));
    }
    sort::by_key(&mut found, |(import, _)| import.range.start);
    let first = found.first()?.0.range.start;
    let targets = words::list(distinct(found.iter().map(|(_, target)| target)), "or", 3);
    let message =
        format!("{} does not expand imports, so {} gives it none of {targets}", view.harness.title, choice.path);
    let violation = choice.violation(message).pointing_at(text, first, "sent as it is written");
    let violation =
        violation.help(Help::by_hand(Need::Writing, "put the text here, or say in words when to read that file"));
    Some(violation.identities(found.into_iter().map(|(import, _)| import.path)))
}
