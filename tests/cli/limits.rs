//! Huge and damaged input gets an answer or a clear refusal, within 512 MiB of address space.

use fastrand::Rng;

use crate::support::{CONFIG, Repo, Run, random};

/// The time limit only turns a hang into a failure. How fast these are is for the benchmark.
pub fn capped(repo: &Repo, arguments: &str) -> Run {
    let run = repo.sh(&format!("ulimit -v 524288; exec timeout 120 git-codex-budget {arguments}"));
    assert!((0..=2).contains(&run.code), "{arguments} ended with {}: {}", run.code, run.stderr);
    run.omits("internal error").omits("panicked")
}

#[test]
fn oversized_files_are_refused_from_their_headers() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.sh("head -c 209715200 /dev/zero > AGENTS.md; git -c core.compression=1 add AGENTS.md").exits(0);
    for arguments in ["check", "show --worktree"] {
        capped(&repo, arguments).exits(1).says("more than the 64 MiB");
    }
    repo.write("AGENTS.md", "x").write(CONFIG, "#".repeat(2 << 20)).stage();
    capped(&repo, "check").exits(1).says("error[incomplete]").says("more than the 1 MiB");
}

#[test]
fn extreme_configs_get_codexs_answer() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    for open in ["[", "{a=", "[{a="] {
        capped(repo.write(CONFIG, format!("x = {}", open.repeat(100_000))).stage(), "check")
            .exits(1)
            .says("invalid-config");
    }
    capped(repo.write(CONFIG, format!("{}b = 1", "a.".repeat(100_000))).stage(), "check")
        .exits(1)
        .says("invalid-config");
    capped(repo.write(crate::support::POLICY, format!("exclude = {}", "[".repeat(100_000))).stage(), "check").exits(2);
    repo.write(crate::support::POLICY, "").write(CONFIG, format!("project_doc_max_bytes = {}", i64::MAX)).commit();
    for arguments in
        ["check HEAD~1", "diff HEAD~1", "show", "scan", "doctor", "log", "show --max-bytes 18446744073709551615"]
    {
        capped(&repo, arguments).exits(0);
    }

    let names: Vec<_> = (0..10_000).map(|name| format!("'{name}.md'")).collect();
    repo.write(CONFIG, format!("project_doc_fallback_filenames = [{}]", names.join(",")))
        .sized(&[("a/9999.md", 40_000)]);
    capped(repo.stage(), "check").exits(1).says("a/9999.md");
}

#[test]
fn scopes_are_judged_to_a_depth_of_300_and_refused_below_that() {
    let repo = Repo::new();
    for depth in 0..=300 {
        repo.write("d/".repeat(depth) + "AGENTS.md", format!("{depth:<159}\n"));
    }
    capped(repo.stage(), "check").exits(1).says("up to 15,392 bytes in each of 97 directories").omits("incomplete");
    repo.commit();
    for depth in 301..1000 {
        repo.write("d/".repeat(depth) + "AGENTS.md", "Rule.\n");
    }
    for command in ["check", "doctor"] {
        capped(repo.stage(), command).exits(1).says("error[incomplete]").says("is more than 300 directories deep");
    }
    repo.git("reset -q --hard");
    repo.write("AGENTS.md", "x".repeat(161)).stage();
    capped(&repo, "check").exits(1).says("trim 1 byte ");
    for arguments in ["diff", "scan", "log"] {
        capped(&repo, arguments).exits(0);
    }
    // The first of 45,000 rows comes before the last is made.
    // The status of a pipeline is that of `head`, so ours is printed.
    let script = "ulimit -v 524288; set +e; { timeout 120 git-codex-budget diff --all; echo $? >&2; } | head -n 1";
    assert_eq!(repo.sh(script).says("15,393 lost (+1)").stderr, "0\n");
}

#[test]
fn a_truncated_index_and_a_corrupt_object_never_pass() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("a/AGENTS.md", 10)]);
    let index = repo.sized(&[("AGENTS.md", 20)]).stage().read(".git/index");
    for len in [0, 11, 12, 70, index.len() / 2, index.len() - 1] {
        capped(repo.write(".git/index", &index[..len]), "check").exits(2).says("index").says("corrupt").omits("Shared");
    }
    repo.write(".git/index", index);
    for (object, code) in [(":AGENTS.md", 1), ("HEAD^{tree}", 1), ("HEAD", 2)] {
        let id = repo.git(&format!("rev-parse {object}"));
        let path = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        let whole = repo.read(&path);
        for damaged in [&b"garbage"[..], &whole[..whole.len() - 6], b""] {
            assert_ne!(capped(repo.write(&path, damaged), "check").code, 0, "{object}");
            assert!(repo.run("check").code >= code, "{object}");
        }
        repo.write(&path, whole);
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]);
    for (arguments, code) in [("doctor", 1), ("doctor --format=json", 1), ("show --text", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(repo.command(crate::support::BINARY).args(arguments.split(' ')).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (code, ""));
    }
    repo.sh("git-codex-budget doctor > /dev/full").exits(2).says("cannot write the report");
}

fn damage(rng: &mut Rng, bytes: &mut Vec<u8>) {
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        match rng.u8(..5) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u8(..)),
            _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = rng.u8(..)),
        }
    }
}

#[test]
fn random_damage_causes_no_panic_and_no_hang() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let repo = random::repository(rng);
        // With no checksum, the damage reaches the parser and our own code.
        repo.sh(&format!(
            "git config index.skipHash true; git update-index --index-version {}",
            [2, 4][seed as usize % 2]
        ))
        .exits(0);
        let index = repo.write("AGENTS.override.md", "edit").stage().read(".git/index");
        for _ in 0..25 {
            let mut damaged = index.clone();
            damage(rng, &mut damaged);
            capped(repo.write(".git/index", damaged), random::pick(rng, &["check", "doctor", "scan"]));
        }
        repo.write(".git/index", index);
        for _ in 0..10 {
            let (mut config, mut target) = (random::config(rng).into_bytes(), b"../a/./b/../x.md".to_vec());
            damage(rng, &mut config);
            damage(rng, &mut target);
            repo.write("../config", config).write("../target", target);
            let stage = |mode, file, path| {
                format!("git update-index --add --replace --cacheinfo {mode},$(git hash-object -w ../{file}),{path};")
            };
            repo.sh(&(stage("100644", "config", CONFIG) + &stage("120000", "target", "d/AGENTS.override.md"))).exits(0);
            assert_ne!(capped(&repo, random::pick(rng, &["check", "doctor", "diff --patch"])).code, 2, "seed {seed}");
        }
    }
}
