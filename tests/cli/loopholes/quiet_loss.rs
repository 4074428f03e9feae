//! Loss that `overflow` on the index does not see.

use serde_json::json;

use super::overflows;
use crate::support::{POLICY, Repo, column, text};

#[test]
fn moving_a_loaded_section_below_the_cut_displaces_it() {
    let (section, rest) = (format!("# Security\n{}", text("security", 400)), text("rest", 40_000));
    let repo = Repo::new();
    repo.write("AGENTS.md", format!("{section}{rest}")).commit().write("AGENTS.md", format!("{rest}{section}")).stage();
    assert_eq!(repo.findings("check"), ["warning displaced AGENTS.md"]);
    repo.run("check --strict").exits(1);
}

#[test]
fn an_oversized_file_may_shrink_and_may_not_grow() {
    let repo = Repo::with(&[("AGENTS.md", 502), ("code", 1)]);
    repo.write(POLICY, "max-file-bytes = 500").commit();
    for size in [503, 25_000] {
        repo.sized(&[("AGENTS.md", size)]).stage();
        assert_eq!(repo.findings("check"), ["warning oversized-file AGENTS.md"], "{size}");
    }
    repo.sized(&[("AGENTS.md", 501)]).stage().run("check --strict").exits(0);
    repo.write("AGENTS.md", text("reworded", 502)).stage().run("check --strict").exits(0);
}

#[test]
fn raising_the_limit_needs_trust_even_where_old_loss_remains() {
    let repo = Repo::with(&[("AGENTS.md", 40_000), ("code", 1)]);
    repo.sized(&[("AGENTS.md", 45_000)]).limit("", 37_768).stage();
    assert_eq!(column(&repo.json("check")["findings"], "rule"), json!(["needs-trust"]));
    repo.run("check").exits(0);
    repo.run("check --strict").exits(1);
    repo.commit().sized(&[("AGENTS.md", 44_000)]).stage().run("check --strict").exits(0);
}

#[test]
fn a_scope_that_is_not_checked_out_is_read_from_the_index() {
    for options in ["", "--sparse-index", "--no-cone"] {
        let repo = Repo::with(&[("AGENTS.md", 100), ("near/AGENTS.md", 100), ("far/AGENTS.md", 20_000)]);
        let patterns = if options == "--no-cone" { "/* !/far/" } else { "near" };
        repo.git(&format!("sparse-checkout set {options} {patterns}"));
        assert!(!repo.dir.join("far").exists(), "{options}");
        assert_eq!(repo.json("diff --worktree")["directories"], json!([]), "{options}");

        repo.sized(&[("AGENTS.md", 20_000)]);
        assert_eq!(overflows(&repo, "check --worktree"), json!([["error", ["far"], 7232]]), "{options}");

        repo.sized(&[("AGENTS.md", 100)]).sh("rm -r near").exits(0);
        assert_eq!(column(&repo.json("diff --worktree")["directories"], "cwd"), json!(["near"]), "{options}");
    }
}
