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
}
