//! What a user adds to each manager's config.

use super::Manager;
use crate::cli::hook::Stage;
use crate::cli::install::script;

impl Manager {
    pub fn snippet(self, stages: &[Stage]) -> String {
        // No manager runs on a server.
        let stages = stages.iter().copied().filter(|&stage| stage != Stage::PreReceive);
        match self {
            Self::PreCommit | Self::Prek => self.local_hook(&stages.map(Stage::name).collect::<Vec<_>>()),
            Self::Husky => {
                let line =
                    |stage: Stage| format!("Add this line to .husky/{}:\n\n{}\n", stage.name(), script::line(stage));
                stages.map(line).collect::<Vec<_>>().join("\n")
            }
            Self::Lefthook => {
                let jobs: String = stages.map(lefthook_job).collect();
                format!("Add this to lefthook.yml, then run `lefthook install`:\n\n{jobs}")
            }
        }
    }

    fn local_hook(self, stages: &[&str]) -> String {
        let types: String = stages.iter().map(|name| format!(" -t {name}")).collect();
        format!(
            "Add this under `repos:` in .pre-commit-config.yaml, then run `{} install{types}`:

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
            self.name(),
            stages.join(", ")
        )
    }
}

/// Lefthook skips a job unless its own idea of the change has files, or the job is given one. Its config is the
/// one file that is sure to exist, and `hook` ignores it.
fn lefthook_job(stage: Stage) -> String {
    let name = stage.name();
    let always = "{files}\n      files: git ls-files -co lefthook* .lefthook* .config/lefthook*\n";
    let rest = match stage {
        Stage::PreCommit => format!(" {always}"),
        Stage::PrePush => format!(" \"{{1}}\" {always}      use_stdin: true\n"),
        Stage::PreMergeCommit | Stage::PreReceive => "\n".to_owned(),
    };
    format!("{name}:\n  jobs:\n    - name: codex-budget\n      run: git-codex-budget hook {name}{rest}")
}
