//! Today's JSON documents, whole. A key that goes or changes its meaning breaks users' programs.

use crate::support::{POLICY, Repo, snapshot};

#[test]
fn each_document_is_as_recorded() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "# Guide\n\nBe kind.\n").write("web/AGENTS.md", "# Web\n\nUse hooks.\n");
    repo.write(POLICY, "max-bytes = 40\nheadroom = 0\n").commit();
    repo.write("AGENTS.md", "# Guide\n\nBe kind.\nBe brief.\n").stage();
    for (name, command) in [
        ("check", "check"),
        ("diff", "diff --patch HEAD"),
        ("doctor", "doctor"),
        ("scan", "scan"),
        ("lost", "scan --lost"),
        ("log", "log -- web"),
        ("rule", "explain empty-file"),
        ("waive", "waive -n --reason urgent"),
        ("missing", "missing"),
    ] {
        // One line each, since the snapshots are for comparing and not for reading.
        snapshot(&format!("json-{name}"), &format!("{}\n", repo.run(&format!("--format json {command}")).json()));
    }
}
