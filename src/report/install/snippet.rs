//! What a user adds to each manager's config.

use crate::hooks::{self, Manager, Stage, StageStatus};

pub fn snippet(manager: Manager, stages: &[StageStatus]) -> String {
    // No manager runs on a server.
    let stages = stages.iter().map(|status| status.hook.stage).filter(|&stage| stage != Stage::PreReceive);
    match manager {
        Manager::PreCommit | Manager::Prek => {
            local_hook(manager, &stages.map(|stage| stage.into_str()).collect::<Vec<_>>())
        }
        Manager::Husky => {
            let line = |stage: Stage| format!("Add this line to .husky/{stage}:\n\n{}\n", hooks::line(stage));
            stages.map(line).collect::<Vec<_>>().join("\n")
        }
        Manager::Lefthook => {
            let jobs: String = stages.map(lefthook_job).collect();
            format!("Add this to lefthook.yml, then run `lefthook install`:\n\n{jobs}")
        }
    }
}

fn local_hook(manager: Manager, stages: &[&str]) -> String {
    let types: String = stages.iter().map(|name| format!(" -t {name}")).collect();
    format!(
        "Add this under `repos:` in .pre-commit-config.yaml, then run `{manager} install{types}`:

  - repo: local
    hooks:
      - id: codex-budget
        name: codex-budget
        entry: git-codex-budget hook
        language: system
        always_run: true
        pass_filenames: false
        verbose: true
        stages: [{}]
",
        stages.join(", ")
    )
}

/// Lefthook skips a job unless its own idea of the change has files, or the job is given one. Its config is the
/// one file that is sure to exist, and `hook` ignores it.
fn lefthook_job(stage: Stage) -> String {
    let always = "{files}\n      files: git ls-files -co lefthook* .lefthook* .config/lefthook*\n";
    let rest = match stage {
        Stage::PreCommit => format!(" {always}"),
        Stage::PrePush => format!(" \"{{1}}\" {always}      use_stdin: true\n"),
        Stage::PreMergeCommit | Stage::PreReceive => "\n".to_owned(),
    };
    format!("{stage}:\n  jobs:\n    - name: codex-budget\n      run: git-codex-budget hook {stage}{rest}")
}
