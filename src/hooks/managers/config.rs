//! Reads a manager's config, to tell whether it runs the check at a stage.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde_json::Value;

use super::{Manager, lefthook_names};
use crate::hooks::calls::runs_check;
use crate::hooks::files::{self, HookFile};
use crate::hooks::stage::Stage;
use crate::text::yaml::{self, Node};

/// The ids in our `.pre-commit-hooks.yaml`, which names every stage.
const PUBLISHED_IDS: [&str; 2] = ["codex-budget", "codex-budget-system"];

impl Manager {
    /// The file in which the manager is told to run the check.
    pub fn config_with_check(self, top: &Path, hook: &HookFile) -> Option<PathBuf> {
        let first = |names: Vec<String>| names.into_iter().map(|name| top.join(name)).find(|path| path.is_file());
        let stage = hook.stage;
        match self {
            Self::PreCommit | Self::Prek => {
                first(self.config_names()).filter(|path| pre_commit_runs_check(stage, &parse(path)))
            }
            Self::Husky => {
                let dir = hook.dir.parent().filter(|_| hook.dir.ends_with("_"));
                let path = dir?.join(stage.into_str());
                // husky runs it with `sh -e`, whatever its first line says.
                let script = [b"set -e\n", &files::read(&path).ok()?[..]].concat();
                runs_check(stage, &script).then_some(path)
            }
            Self::Lefthook => {
                let mut paths = first(self.config_names()).into_iter().chain(first(lefthook_names("lefthook-local")));
                paths.find(|path| {
                    let config = parse(path);
                    let scripts = top.join(config["source_dir"].as_str().unwrap_or(".lefthook")).join(stage.into_str());
                    lefthook_runs_check(stage, &scripts, &config[stage.into_str()])
                })
            }
        }
    }
}

fn script_runs_check(stage: Stage, path: &Path) -> bool {
    files::read(path).is_ok_and(|text| runs_check(stage, &text))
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
            [Stage::PreCommit, stage].iter().any(|&stage| runs_check(stage, entry.as_bytes()))
                && allows(&hook["stages"]).or(allows(&config["default_stages"])).unwrap_or(true)
        }
        None => PUBLISHED_IDS.iter().any(|id| hook["id"] == *id) && allows(&hook["stages"]).unwrap_or(true),
    })
}

/// `job` is a hook, a group, a job or a command.
fn lefthook_runs_check(stage: Stage, scripts: &Path, job: &Value) -> bool {
    let is_true = |value: &Value| value == true || value == "true";
    let (run, named) = (job["run"].as_str().unwrap_or_default(), |key| job[key].as_object().into_iter().flatten());
    // Without stdin a push has no refs to judge, and without `{files}` lefthook skips the job for some pushes.
    let is_fed = |job: &Value| !stage.reads_stdin() || is_true(&job["use_stdin"]);
    let runs_script = |name: &str, job| is_fed(job) && script_runs_check(stage, &scripts.join(name));
    let mut inner =
        items(&job["jobs"]).chain(items(&job["group"]["jobs"])).chain(named("commands").map(|(_, job)| job));
    let command = run.replace("{files}", "");
    let may_be_skipped = !(job["skip"].is_null() || job["skip"] == false || job["skip"] == "false")
        || ["only", "glob"].iter().any(|key| !job[key].is_null());
    !may_be_skipped
        && (runs_check(stage, command.as_bytes()) && is_fed(job) && (!stage.reads_stdin() || run.contains("{files}"))
            || job["script"].as_str().is_some_and(|name| runs_script(name, job))
            || named("scripts").any(|(name, job)| runs_script(name, job))
            || inner.any(|job| lefthook_runs_check(stage, scripts, job)))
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
