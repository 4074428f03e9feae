//! Reads a manager's config, to tell whether it runs the check at a stage.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde_json::Value;

use super::{Manager, lefthook_names};
use crate::hooks::calls::{OnFailure, is_call, runs_check};
use crate::hooks::files::{self, HookFile};
use crate::hooks::stage::Stage;
use crate::text::yaml::{self, Node};

/// The ids in our `.pre-commit-hooks.yaml`, which names every stage.
const PUBLISHED_IDS: [&str; 2] = ["codex-budget", "codex-budget-system"];

impl Manager {
    /// The config that it reads, if there is one.
    pub fn config(self, top: &Path) -> Option<PathBuf> {
        first_file(top, self.config_names())
    }

    /// The file in which the manager is told to run the check.
    pub fn config_with_check(self, top: &Path, hook: &HookFile) -> Option<PathBuf> {
        let stage = hook.stage;
        match self {
            Self::PreCommit | Self::Prek => self.config(top).filter(|path| pre_commit_runs_check(stage, &parse(path))),
            Self::Husky => {
                let dir = hook.dir.parent().filter(|_| hook.dir.ends_with("_"));
                let path = dir?.join(stage.into_str());
                // husky runs it with `sh -e`, whatever its first line says.
                runs_check(stage, &files::read(&path).ok()?, OnFailure::Stops).then_some(path)
            }
            Self::Lefthook => {
                let mut paths = self.config(top).into_iter().chain(first_file(top, lefthook_names("lefthook-local")));
                paths.find(|path| lefthook_runs_check(stage, &parse(path)[stage.into_str()]))
            }
        }
    }
}

fn first_file(top: &Path, names: Vec<String>) -> Option<PathBuf> {
    names.into_iter().map(|name| top.join(name)).find(|path| path.is_file())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn pre_commit_runs_check(stage: Stage, config: &Value) -> bool {
    // `commit` and the like are the older names of the stages.
    let is_stage = |name: &Value| name == stage.into_str() || name == stage.into_str().trim_start_matches("pre-");
    let allows = |stages: &Value| stages.as_array().map(|stages| stages.iter().any(is_stage));
    items(&config["repos"]).flat_map(|repo| items(&repo["hooks"])).any(|hook| match hook["entry"].as_str() {
        // These managers tell `hook` the stage through variables.
        Some(entry) => {
            [Stage::PreCommit, stage].iter().any(|&stage| is_call(stage, entry))
                && allows(&hook["stages"]).or(allows(&config["default_stages"])).unwrap_or(true)
        }
        None => PUBLISHED_IDS.iter().any(|id| hook["id"] == *id) && allows(&hook["stages"]).unwrap_or(true),
    })
}

fn lefthook_runs_check(stage: Stage, hook: &Value) -> bool {
    let always_runs = |job: &Value| ["skip", "only", "glob"].iter().all(|key| job[key].is_null());
    let mut jobs = items(&hook["jobs"]).chain(hook["commands"].as_object().into_iter().flat_map(|jobs| jobs.values()));
    always_runs(hook)
        && jobs.any(|job| {
            let run = job["run"].as_str().unwrap_or_default();
            // Without stdin a push has no refs to judge, and without `{files}` lefthook skips the job for some pushes.
            let sees_pushes = (job["use_stdin"] == true || job["use_stdin"] == "true") && run.contains("{files}");
            always_runs(job) && is_call(stage, run) && (sees_pushes || !stage.reads_stdin())
        })
}

/// A config that cannot be read runs nothing.
fn parse(path: &Path) -> Value {
    let text = files::read(path).unwrap_or_default();
    let text = text.to_str_lossy();
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => toml::from_str(&text).unwrap_or_default(),
        Some("json" | "jsonc") => jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default(),
        _ => yaml::parse(&text).unwrap_or_default().into_iter().next().map_or(Value::Null, to_json),
    }
}

fn to_json(node: Node) -> Value {
    match node {
        Node::Scalar { text, .. } => text.into(),
        Node::List(items) => items.into_iter().map(to_json).collect(),
        Node::Map(entries) => entries.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
        Node::Skipped => Value::Null,
    }
}
