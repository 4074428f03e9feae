use crate::support::text;

rules! {
    other_agents_only:
        |repo| repo.write("pkg/CLAUDE.md", "text").write("web/CLAUDE.md", "@../AGENTS.md").link("app/CLAUDE.md", "../AGENTS.md"),
        |repo| repo.write("web/CLAUDE.md", text("web", 900)).write("web/.claude/rules/style.md", "text");
    unexpanded_import:
        |repo| repo.write("pkg/AGENTS.md", "@../AGENTS.md, `@code`, @gone.md and me@code"),
        |repo| repo.write("pkg/AGENTS.md", "# Rules\nFollow @style.md here.\n").write("pkg/style.md", "text");
    case_overflow:
        |repo| repo.sized(&[("pkg/AGENTS.md", 16_000), ("Pkg/ui/AGENTS.md", 16_368), ("Pkg/ui/code", 1)]),
        |repo| repo.sized(&[("pkg/AGENTS.md", 16_000), ("Pkg/ui/AGENTS.md", 16_400), ("Pkg/ui/code", 1)]);
}
