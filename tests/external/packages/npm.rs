//! The npm packages, on a machine with no Rust.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{VERSION, blocks_a_commit, newcomer, without_rust};
use crate::managers::{documented, guards};
use crate::support::{Repo, project_path};

#[test]
#[ignore = "needs maturin and npm"]
fn a_global_install_is_a_git_command() {
    let repo = newcomer();
    without_rust(&repo, r#"npm install -g --prefix ../prefix "$DIST"/npm/*.tgz "$DIST"/npm/platforms/*.tgz"#).exits(0);
    blocks_a_commit(repo);
}

/// The pushes also show that the launcher passes on its input.
#[test]
#[ignore = "needs maturin, npm and husky"]
fn husky_runs_the_projects_own_copy() {
    let repo = newcomer();
    let run = |script: &str| without_rust(&repo, script);
    repo.write(".gitignore", "node_modules\n").write("package.json", "{}");
    run(r#"npm install --save-dev "$DIST"/npm/*.tgz "$DIST"/npm/platforms/*.tgz; husky"#).exits(0);
    run(&documented("### husky")).exits(0);
    assert!(guards(&repo, run));
}

/// Packs a stand-in wheel for each tag that the workflow builds. Each one's program prints its tag.
fn packed_for_every_platform() -> Repo {
    let repo = Repo::plain();
    let mut tags = vec!["win_amd64".to_owned(), "macosx_10_12_x86_64".to_owned(), "macosx_11_0_arm64".to_owned()];
    for cpu in ["x86_64", "aarch64"] {
        tags.extend([format!("manylinux_2_17_{cpu}.manylinux2014_{cpu}"), format!("musllinux_1_2_{cpu}")]);
    }
    without_rust(&repo, r#"python3 -m zipfile -e "$DIST"/pypi/*.whl wheel; mkdir -p dist/pypi"#).exits(0);
    for tag in tags {
        let suffix = if tag == "win_amd64" { ".exe" } else { "" };
        let script = format!(
            "cd wheel/*.data/scripts; rm *; printf '#!/bin/sh\\necho {tag}' > git-codex-budget{suffix}
            cd ../..; python3 -m zipfile -c ../dist/pypi/a-1-py3-none-{tag}.whl *"
        );
        repo.sh(&script).exits(0);
    }
    without_rust(&repo, r#"python3 "$SOURCE/.ci/pack.py" dist"#).exits(0);
    repo
}

#[test]
#[ignore = "needs maturin and npm"]
fn npm_installs_the_package_of_one_platform_and_runs_no_script() {
    let repo = packed_for_every_platform();
    assert_eq!(repo.sh("cd dist/archives; sha256sum --check SHA256SUMS").exits(0).stdout.lines().count(), 7);
    let manifest = repo.sh("tar -xzOf dist/npm/git-codex-budget.tgz package/package.json").json();
    let platforms = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];
    let for_each = |value: &dyn Fn(&str) -> String| -> Value {
        platforms.iter().map(|platform| (format!("@git-codex-budget/{platform}"), value(platform))).collect()
    };
    assert_eq!(manifest["optionalDependencies"], for_each(&|_| VERSION.to_owned()));
    assert_eq!(manifest["repository"]["url"], format!("git+{}.git", env!("CARGO_PKG_REPOSITORY")));
    assert_eq!((&manifest["license"], manifest.get("scripts")), (&json!("MIT"), None));

    // The overrides stand in for the registry.
    let overrides = for_each(&|platform| format!("file:{}/dist/npm/platforms/{platform}.tgz", repo.dir.display()));
    let dependencies = json!({ "git-codex-budget": "file:dist/npm/git-codex-budget.tgz" });
    repo.write("package.json", json!({ "dependencies": dependencies, "overrides": overrides }).to_string());
    let install =
        |flags: &str| without_rust(&repo, &format!("rm -rf node_modules; npm install --silent {flags}")).exits(0);
    let installed = || repo.sh("cd node_modules/@git-codex-budget; echo */git-codex-budget*").stdout;
    install("--os win32 --cpu x64");
    assert_eq!(installed(), "win32-x64/git-codex-budget.exe\n");
    install("--os darwin --cpu arm64");
    assert_eq!(installed(), "darwin-arm64/git-codex-budget\n");
    install("");
    repo.sh("node_modules/.bin/git-codex-budget").exits(0).says("musllinux");
    install("--omit optional");
    repo.sh("node_modules/.bin/git-codex-budget").exits(2).says("needs the package @git-codex-budget/linux-");
}

/// The launcher, with a script in the place of the program.
fn launching(script: &str) -> Repo {
    let repo = Repo::plain();
    let platform = repo.sh("node -p 'process.platform + \"-\" + process.arch'").exits(0).stdout;
    let program = format!("node_modules/@git-codex-budget/{}/git-codex-budget", platform.trim());
    repo.script(&program, &format!("#!/bin/sh\n{script}\n"));
    repo.write("launcher.js", std::fs::read(project_path("npm/launcher.js")).unwrap());
    repo
}

#[test]
#[ignore = "needs Node.js"]
fn the_launcher_passes_on_arguments_input_and_the_exit_code() {
    let repo = launching(r#"printf '[%s]' "$@"; cat; echo said >&2; exit 3"#);
    let run = repo.sh("echo input | node launcher.js 'a b' '' '$c' --version").exits(3);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("[a b][][$c][--version]input\n", "said\n"));
    repo.sh("chmod -x node_modules/*/*/*; node launcher.js").exits(2).says("error: cannot run git-codex-budget");
    launching("kill -PIPE $$").sh("node launcher.js").exits(141);
}

#[test]
#[ignore = "needs Node.js"]
fn the_launcher_passes_on_signals_and_ends_as_the_program_does() {
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        for is_handled in [false, true] {
            let trap = if is_handled { format!("trap 'exit 7' {name}") } else { String::new() };
            let repo = launching(&format!("{trap}\necho ready; for _ in $(seq 600); do sleep 0.05; done"));
            let mut launcher = repo.command("node").arg("launcher.js").stdout(Stdio::piped()).spawn().unwrap();
            BufReader::new(launcher.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
            repo.sh(&format!("kill -{name} {}", launcher.id())).exits(0);
            let status = launcher.wait().unwrap();
            let expected = if is_handled { (Some(7), None) } else { (None, Some(number)) };
            assert_eq!((status.code(), status.signal()), expected, "{name}");
        }
    }
}
