//! Git LFS and our `pre-push` script want the same name, and both must work whichever came first.

use crate::support::Repo;

const TRACK: &str = "git lfs track '*.bin'";
const INSTALL: &str = "git codex-budget install --stage pre-push";

#[test]
#[ignore = "needs git-lfs"]
fn large_files_are_uploaded_and_overflow_is_refused_in_either_order() {
    for order in [
        format!("{INSTALL}; {TRACK}"),
        format!("{TRACK}; {INSTALL}"),
        format!("git config --global core.hooksPath ~/hooks; git config lfs.storage big; {INSTALL}; {TRACK}"),
        format!("{INSTALL}; sed -i 's/hook pre-push/& --strict/' .git/hooks/pre-push; {TRACK}"),
        format!("{TRACK}; {INSTALL}; git lfs update --force; {INSTALL}"),
    ] {
        let repo = Repo::with(&[("AGENTS.md", 100)]);
        repo.sh("git lfs install --skip-repo; git init -q --bare ../server.git").exits(0);
        repo.sh(&format!("git remote add origin file://$PWD/../server.git; {order}")).exits(0);
        repo.write("video.bin", "large").commit().git("push origin main");
        assert_eq!(repo.sh("find ../server.git/lfs/objects -type f -exec cat {} +").stdout, "large", "{order}");
        repo.sized(&[("AGENTS.md", 40_000)]).commit().try_git("push origin main").exits(1).says("error[overflow]");

        repo.git("reset -q --hard HEAD~");
        repo.write("lost.bin", "lost").commit().sh("rm $(grep -rlx lost .git/*/objects)").exits(0);
        repo.try_git("push origin main").exits(1).says("lost.bin");
    }
}

#[test]
#[ignore = "needs git-lfs"]
fn a_repository_that_has_no_large_files_never_starts_it() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.sh(&format!("git lfs install --skip-repo; git init -q --bare ../server.git; {INSTALL}")).exits(0);
    repo.sh("GIT_TRACE=1 git push ../server.git main").exits(0).says("hooks/pre-push").omits("git-lfs");
}
