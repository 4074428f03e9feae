mod capped;
mod chains;
mod files;
mod older_files;

use std::cmp::Reverse;

use super::excuse_first_push;
use crate::gate::description::Shrink;
use crate::gate::ratchet::Parents;
use crate::gate::rule::{Age, ChangeInput, Check, Fixer, Rule, Topic, Violation};
use crate::gate::violation::{Excess, Quantity};
use crate::policy::{Cap, FILE_NAME, Severity};
use crate::text::{RepoPath, lines, words};

pub const RULE: Rule = Rule {
    name: "over-budget",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "A file or a chain exceeds a `[[budget]]`",
    harm: "What is over its cap already may stay, shrink or be renamed, but may not grow: under a cap of 5,000 bytes, \
           a file of 8,000 is blocked at 8,001. `doctor` reports all that is over.",
    remedy: "Trim the file, raise the cap, or for Markdown run `git codex-budget fix`.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let budgets = &input.after.policy.budgets;
    let (mut violations, fixer) = (Vec::new(), Fixer::new(input, &RULE));
    if !budgets.on_files.is_empty() && input.is_first_harness() {
        violations.extend(files::check(input, &fixer));
    }
    if !budgets.on_chains.is_empty() {
        violations.extend(chains::check(input, &fixer));
    }
    violations.into_iter().map(|violation| excuse_first_push(input, violation)).collect()
}

/// One cap that is exceeded.
struct Overrun {
    cap: Cap,
    size: u64,
    /// The excess that the parents allow.
    allowed: u64,
    /// The excess that `HEAD` had.
    in_head: u64,
}

impl Overrun {
    /// Of the `caps` on one measure, the most severe that `size` newly exceeds, else the most severe that it exceeds.
    fn worst<T>(caps: &[Cap], size: u64, parents: &Parents<T>, excess: impl Fn(&T, Cap) -> u64) -> Option<Self> {
        let overruns = caps.iter().filter(|cap| size > cap.most).map(|&cap| Self {
            cap,
            size,
            allowed: parents.allowance(|side| excess(side, cap)),
            in_head: parents.head.as_ref().map_or(0, |head| excess(head, cap)),
        });
        overruns.max_by_key(|overrun| (overrun.is_new(), overrun.cap.severity, Reverse(overrun.cap.most)))
    }

    fn excess(&self) -> u64 {
        self.size - self.cap.most
    }

    fn is_new(&self) -> bool {
        self.excess() > self.allowed
    }

    /// How much must go for it to pass.
    fn surplus(&self) -> u64 {
        self.excess().saturating_sub(self.allowed)
    }

    fn for_waiver(&self, quantity: Quantity, path: &RepoPath) -> Excess {
        let merge_allowance = self.allowed - self.in_head;
        Excess { quantity, path: path.clone(), former_path: None, amount: self.surplus(), merge_allowance }
    }

    /// `subject` is what is measured, as a sentence begins with it.
    fn violation(&self, input: &ChangeInput<'_>, subject: &str, path: &RepoPath, dir: &RepoPath) -> Violation {
        let (size, most) = (self.cap.measure.spoken(self.size), words::number(self.cap.most));
        let message = if self.is_new() && self.in_head > 0 {
            let growth = self.cap.measure.spoken(self.excess() - self.in_head);
            format!("{subject} would grow by {growth}, and is over its budget of {most} already")
        } else {
            let verb = if self.is_new() && input.parents.is_some() { "would have" } else { "has" };
            format!("{subject} {verb} {size}, {} over its budget of {most}", words::number(self.excess()))
        };
        let age = if self.is_new() { Age::New } else { Age::Old };
        let mut violation = Violation { max_severity: self.cap.severity, age, ..Violation::new(path, dir, message) };
        if self.is_new() && self.in_head > 0 {
            let was = words::number(self.cap.most + self.in_head);
            violation = violation.remark("change", format!("{was} -> {size}; what is over may shrink, but not grow"));
        }
        if self.is_new() {
            let line = lines::line_at(input.project.file.text.as_bytes(), self.cap.offset);
            violation =
                violation.remark("budget", format!("max-{}, in the table at {FILE_NAME}:{line}", self.cap.measure));
        }
        violation.weight(self.surplus()).shrink(Shrink::Cap)
    }
}

/// How much of `size` counts as over `cap` already, for something whose own caps were `own`.
/// Text that was within those, or had none, gains no excuse by moving under a tighter one.
fn carried_excess(size: u64, cap: Cap, own: impl IntoIterator<Item = Cap>) -> u64 {
    let alike = own.into_iter().filter(|own| own.measure == cap.measure && own.severity >= cap.severity);
    alike.map(|own| size.saturating_sub(own.most.max(cap.most))).max().unwrap_or(0)
}
