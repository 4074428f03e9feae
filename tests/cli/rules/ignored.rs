//! The rules about what an agent ignores or misreads in silence.

use crate::support::{POLICY, Repo};

fn with<'a>(repo: &'a Repo, harness: &str) -> &'a Repo {
    repo.write(POLICY, format!("harnesses = ['{harness}']"))
}

rules! {
    ignored_config:
        |repo| with(repo, "claude-code").write(".claude/settings.json", "{\"own\": 1}"),
        |repo| with(repo, "claude-code").write(".claude/settings.json", "{\n  \"model\": \"opus\",\n}");
    unsent_file:
        |repo| with(repo, "cursor").write("builds/AGENTS.md", "Text.").write(".cursor/rules/README.md", "Text."),
        |repo| with(repo, "cursor").write("build/AGENTS.md", "Text.").write(".cursor/rules/style.md", "Text.");
    misread_front_matter:
        |repo| with(repo, "cursor").write(".cursor/rules/ts.mdc", "---\nglobs: *.ts, *.js\n---\nText."),
        |repo| with(repo, "cursor").write(".cursor/rules/ts.mdc", "---\nglobs: [\"*.ts\", \"*.js\"]\n---\nText.");
    dead_glob:
        |repo| repo.write(".claude/rules/r.md", "---\npaths: pkg/*\n---\nText.\n"),
        |repo| repo.write(".claude/rules/r.md", "---\npaths: ./pkg/*\n---\nText.\n");
    skipped_skill:
        |repo| repo.write(".codex/skills/ship/SKILL.md", "---\ndescription: Ship it\n---\n"),
        |repo| repo.write(".codex/skills/ship/SKILL.md", "Tag it.\n");
}
