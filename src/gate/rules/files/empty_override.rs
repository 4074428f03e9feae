use super::unloading::Unloaded;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::Candidate;

pub const RULE: Rule = Rule {
    name: "empty-override",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A blank file hides one that has text",
    harm: "Codex takes the first name that it finds, so an `AGENTS.override.md` of 0 bytes hides all 8,000 of \
           `AGENTS.md`. It is an error in the change that makes loaded text stop loading.",
    remedy: "Delete the blank file, or write instructions in it.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let mut violations = input.aged(hiding);
    let Some(head) = input.head() else { return violations };
    for violation in violations.iter_mut().filter(|violation| violation.age == Age::New) {
        let (path, dir) = (violation.subject.path.clone(), violation.subject.directories[0].clone());
        let moved = |hidden: &Candidate| Unloaded::by_move(input, head, &hidden.path, &dir);
        if let Some(unloaded) = Unloaded::own_file(input, head, &dir) {
            // Going back to what loaded needs no room that was not there.
            let undo = if unloaded.path == path { unloaded.restore(input, head) } else { Some(Help::delete(&path)) };
            violation.description.help.splice(..1, undo);
            unloaded.make_error(input, violation);
        } else if let Some(unloaded) = input.after.view.candidates(&dir).iter().find_map(moved) {
            unloaded.make_error(input, violation);
        }
    }
    violations
}

fn hiding(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let violations = input.choices().filter(|choice| choice.document.is_blank()).filter_map(|choice| {
        let hidden = choice.first_hidden_text(input.view)?;
        let delete = input.with_room(choice.dir, input.view.document(&hidden.path)?.len, Help::delete(choice.path));
        let violation = choice.violation(format!("{} is blank, and hides {}", choice.path, hidden.path));
        Some(violation.help(delete).by_hand(Need::Writing, "write instructions in it"))
    });
    violations.collect()
}
