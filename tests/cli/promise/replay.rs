//! Puts many cases into one real repository, and asks the binary about each in every way that git would.

use std::fmt::Write;
use std::{env, fs};

use super::cases::{Case, Event};
use super::history::Push;
use super::tree::Entry;
use super::waivers;
use crate::support::{BINARY, POLICY, Repo, Run};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// Returns the ids of each case's commits.
pub fn import(repo: &Repo, cases: &[Case]) -> Vec<Vec<String>> {
    let data = |text: &str| format!("data {}\n{text}\n", text.len());
    let (mut stream, mut first_mark) = (String::new(), 1);
    for case in cases {
        for (index, commit) in case.history.commits.iter().enumerate() {
            writeln!(stream, "reset refs/import\ncommit refs/import\nmark :{}", first_mark + index).unwrap();
            writeln!(stream, "committer Test <test@example.invalid> {} +0000", commit.date).unwrap();
            stream += &data(&format!("seed {}, commit {index}", case.seed));
            for (nth, parent) in commit.parents.iter().enumerate() {
                writeln!(stream, "{} :{}", if nth == 0 { "from" } else { "merge" }, first_mark + parent).unwrap();
            }
            stream += "deleteall\n";
            let policy = Some(commit.tree.policy.toml()).filter(|text| !text.is_empty()).map(Entry::Text);
            let waiver =
                |(&id, amounts)| (format!(".codex-budget/waivers/{id}.toml"), Entry::Text(waivers::toml(id, amounts)));
            let waivers: Vec<_> = commit.tree.waivers.iter().map(waiver).collect();
            let files = commit.tree.files.iter().chain(waivers.iter().map(|(path, entry)| (path, entry)));
            let files = files.map(|(path, entry)| (path.as_str(), entry));
            for (path, entry) in files.chain(policy.iter().map(|entry| (POLICY, entry))) {
                let (mode, content) = match entry {
                    Entry::Text(text) => ("100644", text),
                    Entry::Link(target) => ("120000", target),
                };
                write!(stream, "M {mode} inline {path}\n{}", data(content)).unwrap();
            }
        }
        first_mark += case.history.commits.len();
    }
    repo.write("../stream", stream).git("remote add origin ../server.git");
    repo.sh("git fast-import --quiet --export-marks=../marks < ../stream; git update-ref -d refs/import").exits(0);
    let marks = String::from_utf8(repo.read("../marks")).unwrap();
    let mut ids = marks.lines().map(|line| line.split_once(' ').unwrap().1.to_owned());
    cases.iter().map(|case| ids.by_ref().take(case.history.commits.len()).collect()).collect()
}

/// Each command, with `stdin` as its input, and its result.
fn ask(repo: &Repo, arguments: &str, stdin: &str) -> (String, Run) {
    let input = fs::File::open(repo.write("../stdin", stdin).dir.join("../stdin")).unwrap();
    let mut command = repo.command(env::var_os("PROMISE_BINARY").unwrap_or(BINARY.into()));
    let run = Run::of(command.args(arguments.split(' ')).arg("--format=json").stdin(input));
    (format!("{arguments}\n{stdin}"), run)
}

/// Replaces every ref. Writing the files saves starting git for each.
fn set_refs(repo: &Repo, head: &str, refs: impl IntoIterator<Item = (String, String)>) {
    for stale in ["MERGE_HEAD", "refs/remotes/origin/HEAD"] {
        _ = fs::remove_file(repo.dir.join(".git").join(stale));
    }
    let mut refs: Vec<_> = refs.into_iter().collect();
    refs.sort();
    let lines: Vec<_> = refs.iter().map(|(name, id)| format!("{id} {name}\n")).collect();
    repo.write(".git/packed-refs", lines.concat()).write(".git/HEAD", format!("ref: refs/heads/{head}\n"));
}

fn through_both_hooks(repo: &Repo, push: &Push, ids: &[String], seed: u64) -> Vec<(String, Run)> {
    let tip = &ids[push.tip];
    let remote =
        |prefix: &'static str| push.remote.iter().map(move |&(name, at)| (prefix.to_owned() + name, ids[at].clone()));
    let updates = |line: &dyn Fn(&str, &str) -> String| -> String {
        push.targets.iter().map(|name| line(name, push.old_tip(name).map_or(NO_COMMIT, |old| &ids[old]))).collect()
    };

    set_refs(repo, push.default_branch, remote("refs/heads/"));
    let server = ask(repo, "hook pre-receive", &updates(&|name, old| format!("{old} {tip} refs/heads/{name}\n")));

    set_refs(repo, "local", remote("refs/remotes/origin/").chain([("refs/heads/local".to_owned(), tip.clone())]));
    if !push.remote.is_empty() && (push.default_branch == "trunk" || seed.is_multiple_of(2)) {
        repo.write(".git/refs/remotes/origin/HEAD", format!("ref: refs/remotes/origin/{}\n", push.default_branch));
    }
    let stdin = updates(&|name, old| format!("refs/heads/local {tip} refs/heads/{name} {old}\n"));
    vec![server, ask(repo, "hook pre-push origin ../server.git", &stdin)]
}

pub fn replay(repo: &Repo, case: &Case, ids: &[String]) -> Vec<(String, Run)> {
    let (head, merging, staged) = match &case.event {
        Event::Push(push) => return through_both_hooks(repo, push, ids, case.seed),
        Event::Commit { head, merging, staged } => (&ids[*head], merging, &ids[*staged]),
    };
    set_refs(repo, "main", [("refs/heads/main".to_owned(), head.clone())]);
    repo.git(&format!("read-tree --reset -u {staged}"));
    let mut commands = vec!["hook".to_owned(), "check --worktree".to_owned()];
    if merging.is_empty() {
        commands.push(format!("check {head} {staged}"));
    } else {
        repo.write(".git/MERGE_HEAD", merging.iter().flat_map(|&at| [&ids[at], "\n"]).collect::<String>());
    }
    commands.iter().map(|arguments| ask(repo, arguments, "")).collect()
}
