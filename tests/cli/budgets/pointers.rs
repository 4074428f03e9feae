//! `dead-pointer`.

use super::{NOTHING, found};
use crate::support::{POLICY, Repo};

#[track_caller]
fn dead(repo: &Repo) -> Vec<String> {
    let on_index = found(repo, "dead-pointer", "check");
    assert_eq!(on_index, found(repo, "dead-pointer", "check --worktree"));
    on_index
}

fn with(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    files.iter().for_each(|(path, text)| _ = repo.write(path, text));
    repo.commit();
    repo
}

#[test]
fn a_path_in_a_code_span_counts_only_in_the_change_that_removes_its_file() {
    let repo = with(&[("AGENTS.md", "# Gates\nRead `local/gates.md`, not `never/was.md`.\n"), ("local/gates.md", "x")]);
    repo.git("mv local/gates.md gates.md");
    assert_eq!(dead(&repo), ["note AGENTS.md:2"]);
    repo.run("check --fail-on note").exits(1).says("names local/gates.md, which this change removes");
    repo.write(POLICY, "[rules]\ndead-pointer = 'error'").stage().run("check").exits(1);
    assert_eq!(found(repo.commit(), "dead-pointer", "doctor"), NOTHING);
}

#[test]
fn a_code_span_is_read_from_its_directory_or_from_the_root() {
    let text = "`src/a.rs:12`\n`tools/`\n`tools`\n`README.md`\n[`b.md`](b.md)\n";
    let files = ["p/src/a.rs", "tools/x", "p/README.md", "p/b.md", "README.md"].map(|path| (path, "x"));
    let repo = with(&files);
    repo.write("p/AGENTS.md", text).commit().git("rm -rq p/src tools p/README.md p/b.md");
    assert_eq!(dead(&repo), ["note p/AGENTS.md:1", "note p/AGENTS.md:2", "note p/AGENTS.md:5"]);
}

#[test]
fn only_links_that_lead_nowhere_are_reported() {
    let alive = "# Own\n[a](#own) [b](../docs/a%20b.md#größe) [c](/docs) [d](https://x/no.md) [e](../../issues) \
                 [f](../code#L3) [g](../docs/a%20b.md?plain=1#L1-L2) `[h](no.md)`\n\n[comment]: unused\n\n";
    let repo = with(&[("docs/a b.md", "# Größe"), ("code", "")]);
    assert_eq!(dead(repo.write("p/AGENTS.md", alive)), NOTHING);
    repo.write("p/AGENTS.md", format!("{alive}[a](#gone)\n![b](code)\n[c](../docs/a%20b.md#no) [d]\n\n[d]: no.md"));
    assert_eq!(dead(&repo), [6, 7, 8, 10].map(|line| format!("note p/AGENTS.md:{line}")));
    assert_eq!(found(&repo, "dead-pointer", "doctor"), dead(&repo));
    repo.run("check --all").says("write `(/code` in place of `(code`");
}

#[test]
fn deleting_the_target_or_its_heading_is_enough() {
    let repo = with(&[("AGENTS.md", "[a](docs/a%20b.md#setup)\n[b](docs)\n"), ("docs/a b.md", "# Setup\n")]);
    assert_eq!(dead(repo.write("docs/a b.md", "# Set up\n")), ["note AGENTS.md:1"]);
    repo.git("rm -rfq docs");
    assert_eq!(dead(&repo), ["note AGENTS.md:1", "note AGENTS.md:2"]);
}

#[test]
fn moved_text_must_be_found_and_its_own_links_are_followed() {
    for (policy, folder) in [("", "AGENTS.d"), ("fix-dir = 'notes'", "notes")] {
        let (moved, pointer) = (format!("p/{folder}/a.md"), format!("[a]({folder}/a.md)"));
        let repo = with(&[(POLICY, policy), ("p/AGENTS.md", &pointer), (&moved, "[b](../b.rs)"), ("p/b.rs", "")]);
        repo.git("rm -q p/b.rs");
        assert_eq!(dead(&repo), [format!("note {moved}:1")]);
        repo.git(&format!("rm -q {moved}"));
        assert_eq!(dead(&repo), ["error p/AGENTS.md:1"]);
        repo.installed().try_commit().exits(1);
    }
}

#[test]
fn links_and_headings_count_in_moved_text_of_every_markdown_ending() {
    for moved in ["a.md", "a.mdx", "a.mdc", "a.MARKDOWN"].map(|name| format!("AGENTS.d/{name}")) {
        let pointer = format!("[a]({moved}#setup)");
        let repo = with(&[("AGENTS.md", &pointer), (&moved, "# Setup\n[b](../b.rs)"), ("b.rs", "")]);
        repo.git("rm -q b.rs");
        assert_eq!(dead(&repo), [format!("note {moved}:2")]);
        assert_eq!(dead(repo.write(&moved, "# Set up\n")), ["error AGENTS.md:1"]);
    }
}

#[test]
fn a_link_that_was_dead_may_stay_or_move_with_its_text() {
    let repo = with(&[("p/AGENTS.md", "Some text, and [a link](gone.md).\n"), ("p/code", "")]);
    repo.git("mv p q");
    assert_eq!(dead(&repo), NOTHING);
    repo.commit().write("q/AGENTS.md", "[a](AGENTS.d/a.md)").write("q/AGENTS.d/a.md", "[a link](../gone.md)");
    assert_eq!(dead(&repo), NOTHING);
    assert_eq!(dead(repo.commit().write("AGENTS.md", "[a](q/gone.md)")), ["note AGENTS.md:1"]);
}

#[cfg(unix)]
#[test]
fn links_belong_to_the_real_file_and_may_lead_through_a_symbolic_link() {
    let repo = with(&[("docs/real.md", "[a](alias.md)"), ("docs/target.md", "")]);
    repo.link("AGENTS.md", "docs/real.md").link("CLAUDE.md", "AGENTS.md").link("docs/alias.md", "target.md");
    assert_eq!(dead(&repo), NOTHING);
    repo.commit().git("rm -q docs/target.md");
    assert_eq!(found(&repo, "dead-pointer", "check --harness codex --harness shipfox-claude"), ["note docs/real.md:1"]);
}

#[test]
fn a_merge_is_not_blamed_for_what_one_side_killed_but_for_what_both_did_together() {
    let repo = with(&[("AGENTS.md", "[a](a.md) `a.md`\n"), ("a.md", "a"), ("b.md", "b")]);
    repo.git("switch -qc topic");
    repo.git("rm -q a.md b.md");
    repo.commit().git("switch -q main");
    repo.write("AGENTS.md", "[a](a.md) `a.md`\n[b](b.md)\n").commit().git("merge -q --no-commit topic");
    assert_eq!(dead(&repo), ["note AGENTS.md:2"]);
}

/// Reading a named pipe would hang, so the hook can only end if it leaves the object alone.
#[cfg(unix)]
#[test]
fn an_ordinary_edit_reads_no_instruction_file() {
    let policy = "[[budget]]\nfiles = ['*.md']\nmax-lines = 9\n[[budget]]\nchains = ['**']\nmax-chars = 99";
    let repo = with(&[(POLICY, policy), ("AGENTS.md", "[a](README.md#a)"), ("README.md", "# A\n"), ("code", "")]);
    repo.write("README.md", "# A\n# B\n").write("code", "edited").write("new", "").stage();
    let id = repo.git("rev-parse HEAD:AGENTS.md");
    let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    repo.sh(&format!("rm -f {object}; mkfifo {object}")).exits(0);
    let mut hook = repo.command(crate::support::BINARY).arg("hook").spawn().unwrap();
    let ended = (0..600).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        hook.try_wait().unwrap()
    });
    hook.kill().unwrap();
    hook.wait().unwrap();
    assert!(ended.is_some_and(|status| status.success()));
}
