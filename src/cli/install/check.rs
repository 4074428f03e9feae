//! `install --check`.

use serde::Serialize;
use serde_json::json;

use super::files::{self, HookFile};
use super::managers::Manager;
use super::{Hooks, advice, callers, shown};
use crate::cli::output::{Format, Output};
use crate::report::terminal::safe;
use crate::report::{human, json};
use crate::text::{Result, words};

#[derive(Serialize)]
pub struct StageStatus {
    stage: &'static str,
    pub runs: bool,
    /// The files, and the keys of git's config, that run the check.
    callers: Vec<String>,
    /// Why nothing does.
    reason: Option<String>,
}

pub fn run(hooks: &Hooks, output: &Output) -> Result<bool> {
    let stages = stages(hooks)?;
    let passed = stages.iter().all(|stage| stage.runs);
    let mut notes = repeats(&stages);
    notes.extend(advice::missing_binary());
    output.write(|out| {
        if output.format == Format::Json {
            return json::object(out, &json!({ "passed": passed, "stages": stages, "notes": notes }));
        }
        for StageStatus { stage, callers, reason, .. } in &stages {
            match reason {
                None => writeln!(out, "{stage} runs the check, through {}", safe(all(callers)))?,
                Some(reason) => writeln!(out, "{stage} does not run the check: {}", safe(reason))?,
            }
        }
        human::notes(out, &notes)?;
        let missing: Vec<_> = stages.iter().filter(|stage| !stage.runs).map(|stage| stage.stage).collect();
        if passed { Ok(()) } else { writeln!(out, "Run `git codex-budget install --stage {}`.", missing.join(",")) }
    })?;
    Ok(passed)
}

pub fn stages(hooks: &Hooks) -> Result<Vec<StageStatus>> {
    let status = |hook: HookFile| {
        let callers = [callers::in_config(&hooks.repository, &hook)?, callers::in_files(&hooks.repository, &hook)?];
        let callers = callers.concat();
        let reason = callers.is_empty().then(|| reason(&hook));
        Ok(StageStatus { stage: hook.stage.name(), runs: reason.is_none(), callers, reason })
    };
    hooks.files().map(status).collect()
}

/// A note for each stage that runs the check more than once.
pub fn repeats(stages: &[StageStatus]) -> Vec<String> {
    let note = |StageStatus { stage, callers, .. }: &StageStatus| {
        let cure = format!("`git codex-budget uninstall --stage {stage}` removes what `install` wrote");
        format!("{stage} runs the check more than once, through {}; {cure}", all(callers))
    };
    stages.iter().filter(|stage| stage.callers.len() > 1).map(note).collect()
}

fn all(callers: &[String]) -> String {
    words::list(callers, "and", callers.len())
}

fn reason(hook: &HookFile) -> String {
    let path = shown(&hook.path);
    match Manager::of_hook(&hook.path) {
        _ if !hook.path.exists() => format!("there is no {path}"),
        _ if !files::is_executable(&hook.path) => format!("{path} is not executable"),
        Some(manager) => format!("{}'s config has no entry that is sure to", manager.name()),
        None => format!("{path} does not call git-codex-budget"),
    }
}
