use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "shadowed",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "An instruction file is never read, because another comes first",
    harm: "Codex takes one file from each directory. With a 200-byte `AGENTS.override.md` beside an `AGENTS.md` of \
           8,000, it reads the 200 and never the 8,000. A link to the file that loads, a copy of it, and a stub of up \
           to 256 bytes that only points to it are not reported.",
    remedy: "Move what matters into the selected file. If the hidden file is for another program, leave it.",
    check: Check::Snapshot(check),
};

/// A file this short that names the selected one is taken for a pointer to it, such as `@AGENTS.md`.
const MOST_STUB_BYTES: u64 = 256;

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut violations = Vec::new();
    for choice in input.choices().filter(|choice| !choice.document.is_blank()) {
        for hidden in choice.hidden {
            let Some(document) = input.view.document(&hidden.path) else { continue };
            let is_stub = document.len <= MOST_STUB_BYTES
                && document.text().is_ok_and(|text| bstr::ByteSlice::contains_str(&text[..], choice.path.name()));
            if !is_stub && !document.same_text(choice.document) {
                let message =
                    format!("{} never reads {}, because {} comes first", input.title(), hidden.path, choice.path);
                let help = format!("move what matters into {}", choice.path);
                violations.push(Violation::new(&hidden.path, choice.dir, message).help(help));
            }
        }
    }
    violations
}
