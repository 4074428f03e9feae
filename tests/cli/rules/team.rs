use crate::support::{POLICY, text};

const BUDGET: &str = "[[budget]]\nfiles = ['pkg/AGENTS.md']\nmax-bytes = 480\n";

rules! {
    over_budget:
        |repo| repo.write(POLICY, BUDGET).sized(&[("pkg/AGENTS.md", 480)]),
        |repo| repo.write(POLICY, BUDGET).sized(&[("pkg/AGENTS.md", 481)]);
    protected_section:
        |repo| repo.write(POLICY, "protect = ['never']").write("pkg/AGENTS.md", "# Never\n# Rest\n".to_owned() + &text("pkg", 32_400)),
        |repo| repo.write(POLICY, "protect = ['never']").write("pkg/AGENTS.md", text("pkg", 32_400) + "# Never\nPush.\n");
    dead_pointer:
        |repo| repo.write("pkg/AGENTS.md", "See [the code](code), not `gone.md`.\n"),
        |repo| repo.write("pkg/AGENTS.md", "See [the guide](../docs/gone.md).\n");
    orphaned_file:
        |repo| repo.write("pkg/AGENTS.d/a.md", "Never push.\n").write("pkg/AGENTS.md", "Read `pkg/AGENTS.d/a.md`.\n"),
        |repo| repo.write("pkg/AGENTS.d/a.md", "Never push.\n").write("pkg/AGENTS.md", "[More](AGENTS.d/a.md)\n").commit().write("pkg/AGENTS.md", "Less.\n");
    diverged_copy:
        |repo| repo.write("pkg/CLAUDE.md", text("pkg", 400)).commit().write("pkg/CLAUDE.md", "@AGENTS.md\n"),
        |repo| repo.write("pkg/CLAUDE.md", text("pkg", 400)).commit().sized(&[("pkg/AGENTS.md", 440)]);
}
