//! The rules about what Claude Code loads.

use crate::support::{POLICY, Repo};

fn claude<'a>(repo: &'a Repo, root: &str) -> &'a Repo {
    repo.write(POLICY, "harnesses = ['claude-code']").write("CLAUDE.md", root).link("pkg/CLAUDE.md", "AGENTS.md")
}

rules! {
    hidden_agents_md:
        |repo| claude(repo, "").link("CLAUDE.md", "AGENTS.md"),
        |repo| claude(repo, "Be brief.\n");
    dead_import:
        |repo| claude(repo, "").write("AGENTS.md", "Ask @alice about @types/node, and `@gone.md`.\n"),
        |repo| claude(repo, "See @docs/gone.md and @pkg/guide.mdx.\n@AGENTS.md").write("pkg/guide.mdx", "text");
    needs_approval:
        |repo| claude(repo, "@pkg/notes.md").write("pkg/notes.md", "text"),
        |repo| claude(repo, "@AGENTS.md\n");
}
