//! Looking at a few paths of the disk must give the verdict that staging everything with git gives.

use fastrand::Rng;

use super::{context, shell};
use crate::support::{POLICY, Repo, claude_layouts, column, random};

/// Makes the index trust the times of the files, which it does not in the second in which it was written.
fn settle(repo: &Repo) {
    random::check_out_again(repo);
    repo.sh("find . -name .git -prune -o -exec touch -hd '1 hour ago' {} +; git update-index -q --refresh").exits(0);
}

/// Returns whether the commit is blocked.
fn compare_with_staging(repo: &Repo, seed: u64) -> bool {
    let findings = |flags: &str| {
        let findings = repo.json(&format!("check {flags}"))["findings"].take();
        ["severity", "rule", "path", "message"].map(|key| column(&findings, key))
    };
    let new_files = repo.git("ls-files --others").replace('\n', " ");
    let (told, on_disk) = (context(repo, &shell(repo, &format!("touch {new_files}"))), findings("--worktree"));
    let is_blocked = repo.stage().run("check").code == 1;
    assert_eq!(!told.is_empty(), is_blocked, "seed {seed}: {told}");
    assert_eq!(on_disk, findings(""), "seed {seed}");
    is_blocked
}

#[test]
fn the_hook_and_check_worktree_agree_with_the_commit() {
    let blocked = (0..80).filter(|&seed| {
        let rng = &mut Rng::with_seed(seed);
        let repo = random::repository(rng);
        settle(&repo);
        (0..rng.usize(1..6)).for_each(|_| random::mutate(rng, &repo));
        compare_with_staging(&repo, seed)
    });
    assert!((10..70).contains(&blocked.count()));
}

#[test]
fn they_agree_for_imports_too() {
    let blocked = (0..50).filter(|&seed| {
        let rng = &mut Rng::with_seed(seed);
        let repo = claude_layouts::repository(rng);
        repo.write(POLICY, "harnesses = ['claude-code']\n[[budget]]\nchains = ['**']\nmax-bytes = 1").commit();
        settle(&repo);
        (0..rng.usize(1..4)).for_each(|_| claude_layouts::mutate(rng, &repo));
        compare_with_staging(&repo, seed)
    });
    assert!((10..45).contains(&blocked.count()));
}
