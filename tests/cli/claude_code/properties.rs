//! Seeded properties, on the layouts that `tests/external/claude_code.rs` holds against the real program.
#![cfg_attr(not(target_os = "linux"), allow(unused_imports))]

use fastrand::Rng;
use serde_json::Value;

use crate::properties::{make_every_file_differ, without_assumptions};
#[cfg(target_os = "linux")]
use crate::support::{claude_layouts, column, random};

/// A file that differs from the index has no id, so here `--worktree` recomputes every scope on both sides.
#[test]
#[cfg(target_os = "linux")]
fn no_change_to_a_chain_or_a_finding_is_missed() {
    let mut affected = 0;
    for seed in 0..80 {
        let rng = &mut Rng::with_seed(seed);
        let repo = claude_layouts::repository(rng);
        let flags = format!("--harness claude-code --imports {}", random::pick(rng, &["approved", "unapproved"]));
        (0..rng.usize(1..3)).for_each(|_| claude_layouts::mutate(rng, &repo));
        random::check_out_again(repo.stage());
        let judge = |change: &str| {
            let report = without_assumptions(repo.json(&format!("check {change} {flags}")));
            // Without ids, a move can be recognised differently.
            let stayed = |dir: &&Value| dir["cwd"] == dir["baseline_cwd"] && !dir["after"].is_null();
            let directories: Vec<_> =
                report["directories"].as_array().unwrap().iter().filter(stayed).cloned().collect();
            (directories, ["severity", "rule", "path"].map(|key| column(&report["findings"], key)))
        };
        let index = judge("");
        make_every_file_differ(&repo);
        let everything = judge("--worktree");
        assert_eq!(index, everything, "seed {seed}");
        repo.commit();
        assert_eq!(judge("HEAD~1"), everything, "seed {seed}");
        affected += everything.0.len();
    }
    assert!(affected > 60, "only {affected} directories were affected");
}

#[test]
#[cfg(target_os = "linux")]
fn every_directory_has_the_chain_of_its_nearest_scope() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let repo = claude_layouts::repository(rng);
        let flags = format!("--harness claude-code --imports {}", random::pick(rng, &["approved", "unapproved"]));
        let scan = repo.json(&format!("scan {flags}"));
        let scope = |dir: &str| scan["directories"].as_array().unwrap().iter().find(|chain| chain["cwd"] == dir);
        for dir in random::DIRS {
            let nearest = std::path::Path::new(dir).ancestors().find_map(|above| scope(above.to_str().unwrap()));
            let (scope, own) = (nearest.or(scope(".")).unwrap(), repo.json(&format!("show ./{dir} {flags}")));
            assert_eq!(scope["charged_bytes"], own["charged_bytes"], "seed {seed} in {dir}");
        }
    }
}
