use crate::gate::description::Need;
use crate::gate::pointers::Pointers;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "shadowed",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "An instruction file is never read, because another comes first",
    harm: "Of a 200-byte `AGENTS.override.md` and an `AGENTS.md` of 8,000, Codex reads only the 200. A link to the \
           file that loads, a copy, or a stub of up to 256 bytes that points to it is not reported.",
    remedy: "Move what matters into the file that loads. Leave a file that is for another program.",
    check: Check::Snapshot(check),
};

/// A file this short that points to the selected one is a stub, such as `@AGENTS.md`.
const MOST_STUB_BYTES: u64 = 256;

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let pointers = Pointers { snapshot: &input.view.snapshot, fix_dir: &input.policy.fix_dir };
    let mut violations = Vec::new();
    for choice in input.choices().filter(|choice| !choice.document.is_blank()) {
        for hidden in choice.hidden {
            let Some(document) = input.view.document(&hidden.path) else { continue };
            let is_stub = document.len <= MOST_STUB_BYTES
                && document
                    .text()
                    .is_ok_and(|text| pointers.targets(&document.path, &text).contains(&choice.document.path));
            if !is_stub && !document.same_text(choice.document) {
                let message =
                    format!("{} never reads {}, because {} comes first", input.title(), hidden.path, choice.path);
                let help = format!("move what matters into {}", choice.path);
                violations.push(Violation::new(&hidden.path, choice.dir, message).by_hand(Need::Writing, help));
            }
        }
    }
    violations
}
