//! What a user adds to each manager's config.

use super::shown;
use crate::hooks::{self, Installation, Manager, Stage};

pub fn snippet(manager: Manager, done: &Installation) -> String {
    // A stage that runs the check through this manager needs no second entry, and no manager runs on a server.
    let is_lacking = done.manager.is_some() && done.stages.iter().any(|status| status.absence.is_some());
    let stages = done.stages.iter().filter(|status| !is_lacking || status.absence.is_some());
    let stages = stages.map(|status| status.hook.stage).filter(|&stage| stage != Stage::PreReceive);
    // A new file could hide the config that the manager reads now.
    let config = |usual: &str| {
        let path = shown(&manager.config(&done.top).unwrap_or_else(|| done.top.join(usual)));
        if path.ends_with(".yml") || path.ends_with(".yaml") { path } else { format!("{path}, in that file's syntax") }
    };
    match manager {
        Manager::PreCommit | Manager::Prek => local_hook(
            manager,
            &config(".pre-commit-config.yaml"),
            &stages.map(|stage| stage.into_str()).collect::<Vec<_>>(),
        ),
        Manager::Husky => {
            let line = |stage: Stage| {
                format!(
                    "Add this line to .husky/{stage}, above any `exit`, and make that file executable:\n\n{}\n",
                    hooks::line(stage)
                )
            };
            stages.map(line).collect::<Vec<_>>().join("\n")
        }
        Manager::Lefthook => {
            let jobs: String = stages.map(lefthook_job).collect();
            format!("Merge this into {}, then run `lefthook install`:\n\n{jobs}", config("lefthook.yml"))
        }
    }
}

fn local_hook(manager: Manager, config: &str, stages: &[&str]) -> String {
    let types: String = stages.iter().map(|name| format!(" -t {name}")).collect();
    format!(
        "Add this to the `repos` of {config}, then run `{manager} install{types}`:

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
