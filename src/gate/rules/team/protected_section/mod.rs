mod cut;
mod hidden;
mod sections;

use self::sections::Sections;
use super::excuse_first_push;
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation};

pub const RULE: Rule = Rule {
    name: "protected-section",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "A section that `protect` names is cut, or its file stops loading",
    harm: "The team has said that the agent must always get this section, with its subsections. If it ends 32,700 \
           bytes into the chain, then 69 more bytes above it cut its end, and `check` blocks that. It also blocks a \
           new protected section that is cut, and a change that leaves one in a file which no longer loads, as when a \
           new `AGENTS.override.md` hides `AGENTS.md`. No clean-up, `block-on` or waiver excuses any of these.",
    remedy: "Move the section up, or trim the text that is read before it. Copy a hidden one into the file that loads.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let protect = &input.after.policy.protect;
    if protect.is_empty() {
        return Vec::new();
    }
    let now = Sections::new(protect);
    let parents = input.map_parents(|side| (side, Sections::new(protect)));
    let mut violations = cut::check(input, &now, &parents);
    violations.extend(hidden::check(input, &now, &parents));
    violations.into_iter().map(|violation| excuse_first_push(input, violation)).collect()
}
