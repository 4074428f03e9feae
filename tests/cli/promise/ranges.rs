//! What users rely on, with no formula of the gate: real commits, the real `waive`, and sizes that are counted here.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::tree::{join, upwards};
use crate::support::{POLICY, Repo, text};

const SEEDS: u64 = 12;
const LIMIT: usize = 1_000;
const POLICY_TEXT: &str = "max-bytes = 1000\n[[budget]]\nfiles = ['AGENTS.md']\nmax-bytes = 600\n";

/// Each file keeps its own words, so that one edit never looks like another's rename.
#[derive(Clone)]
struct File {
    first_dir: String,
    size: usize,
}

#[derive(Clone)]
struct Project {
    repo: Repo,
    files: BTreeMap<String, File>,
}

impl Project {
    fn new(rng: &mut Rng) -> Self {
        let mut project = Self { repo: Repo::new(), files: BTreeMap::new() };
        for dir in ["", "a", "a/x", "b"] {
            project.resize(dir, rng.usize(450..700));
        }
        project.repo.write(POLICY, POLICY_TEXT).commit().git("checkout -qb topic");
        project
    }

    fn resize(&mut self, dir: &str, size: usize) {
        let file = self.files.entry(dir.to_owned()).or_insert(File { first_dir: dir.to_owned(), size });
        file.size = size;
        self.repo.write(join(dir, "AGENTS.md"), text(&file.first_dir, size)).stage();
    }

    fn rename(&mut self, from: &str, to: &str) {
        self.repo.git(&format!("mv {from} {to}"));
        let renamed = |dir: String| dir.strip_prefix(from).map_or(dir.clone(), |rest| format!("{to}{rest}"));
        self.files = std::mem::take(&mut self.files).into_iter().map(|(dir, file)| (renamed(dir), file)).collect();
    }

    fn any_dir(&self, rng: &mut Rng) -> String {
        rng.choice(self.files.keys()).unwrap().clone()
    }

    fn loss(&self, dir: &str) -> usize {
        upwards(dir).filter_map(|dir| self.files.get(dir)).map(|file| file.size).sum::<usize>().saturating_sub(LIMIT)
    }

    /// Whether `command` blocks for overflow once so many more bytes of `a/x` are staged.
    fn overflows_with(&mut self, more: usize, command: &str) -> bool {
        let size = self.files["a/x"].size;
        self.resize("a/x", size + more);
        let findings = self.repo.findings(command);
        self.resize("a/x", size);
        findings.iter().any(|finding| finding.starts_with("error overflow"))
    }

    /// Waives the staged change if that is blocked. Returns what the waiver records of lost bytes, by directory.
    fn pass(&self) -> BTreeMap<String, usize> {
        if self.repo.run("check").code == 0 {
            return BTreeMap::new();
        }
        let waiver = self.repo.json("waive --reason why");
        self.repo.run("check").exits(0);
        let lost = waiver["amounts"].as_array().unwrap().iter().filter(|each| each["rule"] == "overflow");
        lost.map(|each| (each["path"].as_str().unwrap().to_owned(), each["amount"].as_u64().unwrap() as usize))
            .collect()
    }
}

/// The range is linear, keeps its policy and its waivers, and has no clean-up, since each commit edits one file.
#[test]
fn commits_that_each_passed_also_pass_as_a_range() {
    let mut waived_then_renamed = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (mut project, mut is_waived, mut renames) = (Project::new(rng), false, vec![("a", "m"), ("b", "n")]);
        for step in 0..7 {
            let dir = project.any_dir(rng);
            match (rng.u8(..6), renames.last().copied()) {
                (0 | 1, Some((from, to))) => {
                    project.rename(from, to);
                    renames.pop();
                    waived_then_renamed += usize::from(is_waived);
                }
                (2, _) => project.resize(&join(&dir, &format!("new{step}")), rng.usize(50..500)),
                _ => project.resize(&dir, rng.usize(450..700)),
            }
            is_waived |= !project.pass().is_empty();
            let range = project.repo.commit().run("check main topic");
            assert_eq!(range.code, 0, "seed {seed}, step {step}: {}", range.both());
        }
    }
    assert!(waived_then_renamed >= 5, "too tame: {waived_then_renamed}");
}

/// `main` grows as it likes and is merged now and then. The topic only grows, and waives each commit that is blocked.
#[test]
fn a_waiver_never_admits_more_bytes_than_it_records() {
    let mut waived_merges = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut topic = Project::new(rng);
        let (mut main, mut recorded) = (topic.clone(), BTreeMap::<_, usize>::new());
        // The root is `main`'s to edit, so that no merge conflicts. `a/x` is always cut, so each byte counts there.
        for _ in 0..3 {
            let is_merge = rng.bool();
            if is_merge {
                topic.repo.git("checkout -q main");
                main.resize("", main.files[""].size + rng.usize(1..200));
                topic.repo.commit().git("checkout -q topic");
                topic.repo.git("merge -q --no-commit --no-ff main");
                topic.files.insert(String::new(), main.files[""].clone());
            }
            let dir = ["a", "a/x"][rng.usize(..2)];
            topic.resize(dir, topic.files[dir].size + rng.usize(1..60));
            for (dir, amount) in topic.pass() {
                *recorded.entry(dir).or_default() += amount;
                waived_merges += usize::from(is_merge);
            }
            assert!(topic.overflows_with(1, "check"), "seed {seed}: the waiver holds more than the excess");
            topic.repo.commit();
        }
        let unused = recorded["a/x"] - (topic.loss("a/x") - main.loss("a/x"));
        assert!(!topic.overflows_with(unused, "check main"), "seed {seed}");
        assert!(topic.overflows_with(unused + 1, "check main"), "seed {seed}");
    }
    assert!(waived_merges >= 5, "too tame: {waived_merges}");
}
