//! Both push hooks on pushes of many refs, or of many merges, against the same push without a hook.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use crate::measure::{command, median, output, scratch};
use crate::monorepo::Monorepo;
use crate::row;

const ROUNDS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Push {
    NewTags,
    KnownTags,
    Branches,
    Topics,
}

/// A clone with refs to push, and a server that has what they build on.
struct Scene {
    local: PathBuf,
    refspec: &'static str,
    /// What git would write to the stdin of `pre-push`.
    lines: String,
}

fn import(dir: &Path, stream: &str) {
    fs::write(dir.join(".git/stream"), stream).unwrap();
    let input = fs::File::open(dir.join(".git/stream")).unwrap();
    assert!(command(dir, "git fast-import --quiet").stdin(input).status().unwrap().success());
}

fn commit(stream: &mut String, name: &str, parents: &str, path: &str) {
    let head = format!("commit {name}\ncommitter Bench <bench@example.invalid> 1800000000 +0000\ndata 0\n{parents}");
    writeln!(stream, "{head}M 100644 inline {path}\ndata {}\n{path}", path.len()).unwrap();
}

impl Scene {
    fn new(push: Push, count: usize) -> Self {
        let local = Monorepo::build(&scratch().join("pushing"), 10_000, 50, count * 5 + 1).dir;
        let (line, mut stream) = (output(&local, "git rev-list --reverse main"), String::new());
        let line: Vec<_> = line.lines().collect();
        for (n, id) in line.iter().step_by(5).skip(1).enumerate() {
            match push {
                Push::NewTags | Push::KnownTags => writeln!(stream, "reset refs/tags/v{n}\nfrom {id}\n").unwrap(),
                Push::Branches => commit(&mut stream, &format!("refs/heads/new/{n}"), &format!("from {id}\n"), "notes"),
                Push::Topics => {
                    let topic = format!("refs/heads/topic/{n}");
                    for step in 0..3 {
                        let from = if step == 0 { format!("from {id}\n") } else { String::new() };
                        commit(&mut stream, &topic, &from, &format!("topics/{n}/{step}"));
                    }
                    let from = if n == 0 { format!("from {}\n", line[line.len() - 1]) } else { String::new() };
                    commit(
                        &mut stream,
                        "refs/heads/new/next",
                        &format!("{from}merge {topic}\n"),
                        &format!("topics/{n}/0"),
                    );
                }
            }
        }
        import(&local, &stream);
        let _ = fs::remove_dir_all(scratch().join("template.git"));
        output(&local, "git init -q --bare -b main ../template.git");
        let main = if push == Push::NewTags { line[0] } else { "main" };
        output(&local, &format!("git push -q ../template.git {main}:refs/heads/main refs/heads/topic/*"));
        output(&local, "git fetch -q --no-tags ../template.git refs/heads/*:refs/remotes/origin/*");
        // With no fetch refspec, a push leaves the remote-tracking refs as they are for the next round.
        output(&local, "git config remote.origin.url ../server.git");
        output(&local, "git pack-refs --all");
        let refspec = if matches!(push, Push::NewTags | Push::KnownTags) { "refs/tags/*" } else { "refs/heads/new/*" };
        let refs = output(&local, &format!("git for-each-ref --format=%(objectname)%20%(refname) {refspec}"));
        let lines = refs.lines().map(|line| format!("local {line} {}\n", "0".repeat(40))).collect();
        Self { local, refspec, lines }
    }

    /// Milliseconds for a push to a fresh server, through the hook of `stage` if there is one.
    fn push(&self, stage: Option<&str>) -> f64 {
        let server = scratch().join("server.git");
        let _ = fs::remove_dir_all(&server);
        output(&scratch(), "cp -a template.git server.git");
        output(&server, "git config receive.autogc false");
        output(&self.local, "git-codex-budget uninstall");
        if let Some(stage) = stage {
            output(
                if stage == "pre-push" { &self.local } else { &server },
                &format!("git-codex-budget install --stage {stage}"),
            );
        }
        timed(command(&self.local, &format!("git push -q origin {}", self.refspec)).stdin(Stdio::null()))
    }

    fn hook_alone(&self) -> f64 {
        let path = self.local.join(".git/lines");
        fs::write(&path, &self.lines).unwrap();
        let hook = |_| {
            timed(command(&self.local, "git-codex-budget hook pre-push origin").stdin(fs::File::open(&path).unwrap()))
        };
        median((0..ROUNDS).map(hook).collect())
    }
}

fn timed(command: &mut std::process::Command) -> f64 {
    let start = Instant::now();
    assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success(), "{command:?} failed");
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn rows() {
    for (push, count, what) in [
        (Push::NewTags, 2000, "2,000 new tags, five commits apart"),
        (Push::KnownTags, 2000, "2,000 tags on known commits"),
        (Push::Branches, 2000, "2,000 one-commit branches"),
        (Push::Topics, 250, "one ref that merges 250 known topics"),
    ] {
        let tenth = Scene::new(push, count / 10).hook_alone();
        let scene = Scene::new(push, count);
        let stages = [None, Some("pre-push"), Some("pre-receive")];
        let rounds: Vec<_> = (0..ROUNDS).map(|_| stages.map(|stage| scene.push(stage))).collect();
        let [plain, client, server] = [0, 1, 2].map(|side| median(rounds.iter().map(|round| round[side]).collect()));
        row(&format!("Push through `pre-push`, {what}"), "ms", [client, plain], "the push without it", 3.0);
        row(&format!("Push through `pre-receive`, {what}"), "ms", [server, plain], "the push without it", 3.0);
        row(&format!("`hook pre-push`, {what}"), "ms", [scene.hook_alone(), tenth], "a tenth as many", 12.0);
    }
}
