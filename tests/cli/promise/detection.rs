//! A model of which agents are detected, and of when a hidden `AGENTS.md` blocks a change.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use super::tree::{join, upwards};
use crate::support::{POLICY, Repo};

const DIRS: [&str; 4] = ["", "a", "a/b", "vendor"];
const IMPORT: &str = "@AGENTS.md\n";
const ALWAYS: &str = "---\nalwaysApply: true\n---\nA rule.\n";
const SEEDS: u64 = 120;

#[derive(Clone, Default)]
struct Files(BTreeMap<String, String>);

impl Files {
    fn toggle(&mut self, rng: &mut Rng) {
        let dir = DIRS[rng.usize(..DIRS.len())];
        let (path, text) = match rng.u8(..12) {
            0..4 => (join(dir, "AGENTS.md"), format!("The rules of /{dir}.\n")),
            4..6 => (join(dir, "CLAUDE.md"), format!("Notes on /{dir}.\n")),
            6..9 => (join(dir, "CLAUDE.md"), IMPORT.to_owned()),
            9 => (join(dir, ".cursor/rules/r.mdc"), ALWAYS.to_owned()),
            10 => (POLICY.to_owned(), "exclude = ['vendor']\n".to_owned()),
            _ => (POLICY.to_owned(), "harnesses = ['codex']\n".to_owned()),
        };
        if self.0.insert(path.clone(), text.clone()) == Some(text) {
            self.0.remove(&path);
        }
    }

    fn get(&self, dir: &str, name: &str) -> Option<&str> {
        self.0.get(&join(dir, name)).map(String::as_str)
    }

    fn judged_dirs(&self) -> impl Iterator<Item = &'static str> {
        let excludes = self.get("", POLICY).is_some_and(|policy| policy.contains("exclude"));
        DIRS.into_iter().filter(move |dir| !(excludes && *dir == "vendor"))
    }

    fn agents(&self) -> Vec<&'static str> {
        let is_off = self.get("", POLICY).is_some_and(|policy| policy.contains("harnesses"));
        let has = |name| !is_off && self.judged_dirs().any(|dir| self.get(dir, name).is_some());
        let agents = [("codex", true), ("claude-code", has("CLAUDE.md")), ("cursor", has(".cursor/rules/r.mdc"))];
        agents.into_iter().filter_map(|(name, is_judged)| is_judged.then_some(name)).collect()
    }

    /// Whether Claude Code, started in `dir`, gets the `AGENTS.md` there. `None` if there is none.
    fn sends(&self, dir: &str) -> Option<bool> {
        self.get(dir, "AGENTS.md")?;
        Some(self.get(dir, "CLAUDE.md") == Some(IMPORT) || upwards(dir).all(|dir| self.get(dir, "CLAUDE.md").is_none()))
    }

    fn stage(&self, repo: &Repo) {
        repo.git("rm -rqf --ignore-unmatch .");
        DIRS.iter().for_each(|dir| _ = repo.write(join(dir, "code"), "code"));
        self.0.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.stage();
    }
}

fn errors(report: &Value) -> BTreeSet<String> {
    let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    errors
        .map(|finding| format!("{} {}", finding["rule"].as_str().unwrap(), finding["path"].as_str().unwrap()))
        .collect()
}

#[test]
fn commits_ranges_and_servers_agree_with_the_model() {
    let (repo, mut before, mut blocked, mut first_files) = (Repo::new(), Files::default(), 0, 0);
    before.stage(&repo);
    repo.commit();
    for seed in 0..SEEDS {
        let (rng, mut after) = (&mut Rng::with_seed(seed), before.clone());
        if seed % 6 == 0 {
            after.0.retain(|path, _| path.ends_with("AGENTS.md"));
        } else {
            (0..rng.usize(1..3)).for_each(|_| after.toggle(rng));
        }
        let is_judged = after.agents().contains(&"claude-code");
        let is_newly_hidden =
            |dir: &&str| is_judged && before.sends(dir) == Some(true) && after.sends(dir) == Some(false);
        let hidden = after.judged_dirs().filter(is_newly_hidden);
        let expected: BTreeSet<_> = hidden.map(|dir| format!("hidden-agents-md {}", join(dir, "AGENTS.md"))).collect();

        after.stage(&repo);
        let staged = repo.json("hook");
        let named = repo.json(&format!("check --harness {}", after.agents().join(" --harness ")));
        assert_eq!(staged["directories"], named["directories"], "seed {seed}");
        let old = repo.git("rev-parse HEAD");
        let new = repo.commit().git("rev-parse HEAD");
        let range = repo.json("check HEAD~1 HEAD");
        // On a server, the branch has not moved yet.
        repo.git(&format!("update-ref HEAD {old}"));
        let server =
            repo.sh(&format!("echo {old} {new} refs/heads/main | git codex-budget hook pre-receive --format json"));
        repo.git(&format!("update-ref HEAD {new}"));
        for report in [staged, range, server.json()] {
            assert_eq!(errors(&report), expected, "seed {seed}");
        }
        blocked += usize::from(!expected.is_empty());
        first_files += usize::from(!expected.is_empty() && !before.agents().contains(&"claude-code"));
        before = after;
    }
    assert!(blocked >= 8 && first_files >= 3, "too tame: {blocked} blocked, {first_files} by a first CLAUDE.md");
}
