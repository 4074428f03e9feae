//! Seeded properties, on real repositories.

use fastrand::Rng;
use serde_json::Value;

use crate::support::{LIMIT, Repo, random, text};

/// Assumptions say where a chain was read from, so they are meant to differ.
pub fn without_assumptions(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.remove("assumptions");
            fields.values_mut().for_each(|field| *field = without_assumptions(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = without_assumptions(item.take())),
        _ => {}
    }
    value
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn the_index_a_tree_and_a_clean_checkout_give_the_same_chains() {
    for seed in 0..60 {
        let repo = random::repository(&mut Rng::with_seed(seed));
        random::check_out_again(&repo);
        let [index, tree, disk] =
            ["", "--rev HEAD", "--worktree"].map(|from| without_assumptions(repo.json(&format!("scan {from}"))));
        assert_eq!(index, tree, "seed {seed}");
        assert_eq!(index, disk, "seed {seed}");
    }
}

/// Stages other text at every path. The worktree stays as it is.
pub fn make_every_file_differ(repo: &Repo) {
    let script = r#"id=$(echo other | git hash-object -w --stdin)
        git ls-files -s | sed "s/ [0-9a-f]* / $id /" | git update-index --index-info"#;
    repo.sh(script).exits(0);
}

/// A file that differs from the index has no id, so here `--worktree` recomputes every scope on both sides.
#[test]
fn the_shortcuts_of_the_index_and_of_trees_equal_recomputing_everything() {
    let mut affected = 0;
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let repo = random::repository(rng);
        (0..rng.usize(1..4)).for_each(|_| random::mutate(rng, &repo));
        random::check_out_again(repo.stage());
        let diff = |change: &str| {
            let all = without_assumptions(repo.json(&format!("diff {change}")));
            // Without ids, a move can be recognised differently.
            let stayed =
                |directory: &&Value| directory["cwd"] == directory["baseline_cwd"] && !directory["after"].is_null();
            list(&all["directories"]).iter().filter(stayed).cloned().collect::<Vec<_>>()
        };
        let index = diff("");
        make_every_file_differ(&repo);
        let everything = diff("--worktree");
        repo.commit();
        assert_eq!(index, everything, "seed {seed}");
        assert_eq!(diff("HEAD~1"), everything, "seed {seed}");
        assert_eq!(diff("HEAD~1 HEAD"), everything, "seed {seed}");
        affected += everything.len();
    }
    assert!(affected > 80, "only {affected} directories were affected");
}

#[test]
fn log_equals_scanning_each_commit() {
    let (mut compared, mut changed) = (0, 0);
    for seed in 0..15 {
        let rng = &mut Rng::with_seed(seed);
        let repo = random::repository(rng);
        for _ in 0..12 {
            (0..rng.usize(1..3)).for_each(|_| random::mutate(rng, &repo));
            repo.commit();
        }
        let (log, mut latest) = (repo.json("log"), None);
        let figures = |value: &Value| [value["lost_bytes"].clone(), value["headroom_bytes"].clone()];
        let mut previous = [0, LIMIT].map(Value::from);
        for id in repo.git("rev-list --reverse HEAD").lines() {
            let listed = list(&log["commits"]).iter().find(|commit| commit["id"] == id);
            latest = listed.or(latest);
            let scan = repo.json(&format!("scan --rev {id}"));
            let sound = list(&scan["directories"]).iter().find(|chain| list(&chain["problems"]).is_empty());
            let Some(tightest) = sound else { continue };
            if std::mem::replace(&mut previous, figures(tightest)) != figures(tightest) {
                assert!(listed.is_some(), "seed {seed}: commit {id} changed the tightest scope and is not listed");
                changed += 1;
            }
            if let Some(commit) = latest {
                assert_eq!(figures(commit), figures(tightest), "seed {seed}, commit {id}");
                assert_eq!(commit["complete"], list(&scan["directories"][0]["problems"]).is_empty(), "seed {seed}");
                compared += 1;
            }
        }
    }
    assert!(compared > 120 && changed > 40, "too tame: {compared}, {changed}");
}

/// Returns whether it made a blank part, which can let less than the offered amount pass.
fn resize(rng: &mut Rng, repo: &Repo, steps: usize) -> bool {
    let mut has_blank = false;
    for _ in 0..steps {
        let dir = random::pick(rng, random::DIRS);
        let path = repo.dir.join(dir).join("AGENTS.md");
        match rng.u8(..20) {
            0..=2 => _ = repo.limit(dir, rng.usize(10_000..50_000)),
            3 if !dir.is_empty() => _ = repo.link(path, "../AGENTS.md"),
            4 => {
                has_blank = true;
                repo.write(path, " ".repeat(rng.usize(..20_000)) + &text(dir, rng.usize(..2) * 3000));
            }
            _ => _ = repo.write(path, text(dir, rng.usize(1..36_000))),
        }
    }
    has_blank
}

/// Does what the remedy says, less `short` bytes.
fn apply(repo: &Repo, remedy: &Value, short: usize) {
    let amount = |value: &Value| value.as_u64().unwrap() as usize;
    match remedy["path"].as_str() {
        Some(config) => {
            repo.write(config, format!("project_doc_max_bytes = {}", amount(&remedy["max_bytes"]) - short));
        }
        None => {
            for (index, trim) in list(&remedy["files"]).iter().enumerate() {
                let (path, bytes) =
                    (trim["path"].as_str().unwrap(), amount(&trim["bytes"]) - if index == 0 { short } else { 0 });
                let old = repo.read(path);
                repo.write(path, &old[..old.len().saturating_sub(bytes)]);
            }
        }
    }
    repo.stage();
}

#[test]
fn any_one_remedy_per_finding_clears_every_overflow_and_a_byte_less_does_not() {
    let (mut applied, mut shown_least) = (0, 0);
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let repo = Repo::with(&[("a/b/c/code", 1), ("d/code", 1)]);
        let has_blank = resize(rng, &repo, 5) | resize(rng, repo.commit(), 2);
        let command = random::pick(rng, &["check", "check", "check --block-on new", "doctor"]);
        let overflows = || {
            list(&repo.json(command)["findings"])
                .iter()
                .filter(|finding| finding["rule"] == "overflow")
                .cloned()
                .collect::<Vec<_>>()
        };
        let errors = || overflows().into_iter().filter(|finding| finding["severity"] == "error").collect::<Vec<_>>();
        let tree = repo.stage().git("write-tree");
        let findings = errors();
        let choices: Vec<_> = findings
            .iter()
            .map(|finding| &finding["remedies"][rng.usize(..list(&finding["remedies"]).len())])
            .collect();

        for (finding, remedy) in findings.iter().zip(&choices).filter(|_| !has_blank) {
            let is_spread = remedy["files"].as_array().is_some_and(|files| files.len() > 1);
            apply(&repo, remedy, 1);
            let remaining = overflows();
            // A limit is shared by the findings under one config, so it need only be the least for all of them.
            let still_fails = |left: &Value| {
                remedy["kind"] != "trim"
                    || list(&left["directories"]).iter().any(|dir| list(&finding["directories"]).contains(dir))
            };
            assert!(is_spread || remaining.iter().any(still_fails), "seed {seed}: less than {remedy} is enough");
            shown_least += 1;
            repo.git(&format!("read-tree --reset -u {tree}"));
        }
        choices.iter().for_each(|remedy| apply(&repo, remedy, 0));
        assert_eq!(errors(), [] as [Value; 0], "seed {seed}: after {choices:?}");
        applied += choices.len();
    }
    assert!(applied > 80 && shown_least > 50, "too tame: {applied}, {shown_least}");
}
