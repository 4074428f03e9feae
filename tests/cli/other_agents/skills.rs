//! `skipped-skill`.

use super::{NOTHING, repository};
use crate::support::POLICY;

const SHIP: &str = ".codex/skills/ship/SKILL.md";
const GOOD: &str = "---\nname: ship\ndescription: Ship a release\n---\nTag it.\n";

#[test]
fn a_skill_with_no_front_matter_is_reported_in_the_change_that_breaks_it() {
    let repo = repository(&[("AGENTS.md", "Text.\n"), (SHIP, GOOD)]);
    assert_eq!(repo.findings("doctor"), NOTHING);
    repo.write(SHIP, "Tag it.\n").stage();
    for command in ["check", "doctor"] {
        assert_eq!(repo.findings(command), [format!("warning skipped-skill {SHIP}")]);
    }
    repo.run("check").exits(0).says("Codex cannot use the skill").says("does not begin with front matter");
    repo.commit().write(SHIP, "Tag it twice.\n").stage();
    assert_eq!(repo.findings("check"), NOTHING);
}

#[test]
fn a_nested_skill_counts_unless_it_is_excluded_turned_off_or_a_template() {
    let repo = repository(&[(SHIP, GOOD), ("api/.agents/skills/db/SKILL.md", "---\nname: db\n---\n")]);
    repo.write(".codex/skills/ship/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    repo.write(".codex/skills/ship/template/SKILL.md", "Fill this in.\n").stage();
    assert_eq!(repo.findings("doctor"), ["warning skipped-skill api/.agents/skills/db/SKILL.md"]);
    assert_eq!(repo.write(POLICY, "exclude = ['api']").stage().findings("doctor"), NOTHING);
}

#[test]
fn each_agent_judges_by_its_own_reading_and_one_fault_is_one_finding() {
    let repo = repository(&[(".cursorrules", "Text.\n")]);
    repo.write(".agents/skills/a/SKILL.md", "---\ndescription: Use when: testing\n---\n").stage();
    repo.run("check").says("Cursor cannot use").omits("Codex cannot");
    assert_eq!(repo.write(".agents/skills/a/SKILL.md", "Text.\n").stage().findings("check").len(), 1);
    repo.commit().write(".claude/skills/b/SKILL.md", "---\ndisable-model-invocation: true\n---\n");
    assert_eq!(repo.write(".cursor/skills/a/SKILL.md", GOOD).stage().findings("check"), NOTHING);
}

#[test]
#[cfg(unix)]
fn a_skill_is_followed_through_links() {
    let repo = repository(&[("skills/a/SKILL.md", "Text.\n"), ("skills/b/SKILL.md", GOOD)]);
    repo.link(".agents/skills", "../skills").stage();
    assert_eq!(repo.findings("check"), ["warning skipped-skill .agents/skills/a/SKILL.md"]);
    repo.commit().write("skills/b/SKILL.md", "Text.\n").stage();
    assert_eq!(repo.findings("check"), ["warning skipped-skill .agents/skills/b/SKILL.md"]);
    repo.commit()
        .link(SHIP, "../../../skills/b/SKILL.md")
        .stage()
        .run("check")
        .says("make the skill's folder the link");
}
