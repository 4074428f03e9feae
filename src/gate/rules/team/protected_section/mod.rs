mod cut;
mod hidden;
mod sections;

use self::sections::Sections;
use super::excuse_first_push;
use crate::gate::rule::{ChangeInput, Check, Fixer, Rule, Severity, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "protected-section",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "A section that `protect` names is cut, or its file stops loading",
    harm: "If such a section ends 32,700 bytes into the chain, 69 more bytes above it cut its end. `check` blocks \
           that, a new one that is cut, and one that is left in a file which no longer loads. No clean-up, `block-on` \
           or waiver excuses these.",
    remedy: "Move the section up, or trim the text before it. Copy a hidden one into the file that loads.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let protect = &input.after.policy.protect;
    if protect.is_empty() {
        return Vec::new();
    }
    let now = Sections::new(protect);
    let parents = input.map_parents(|side| (side, Sections::new(protect)));
    let mut violations = cut::check(input, &Fixer::new(input, &RULE), &now, &parents);
    violations.extend(hidden::check(input, &now, &parents));
    violations.into_iter().map(|violation| excuse_first_push(input, violation)).collect()
}
