//! `install --check`.

use std::io::{self, Write};

use serde::Serialize;

use super::{caller_name, shown};
use crate::hooks::{self, Absence, StageStatus};
use crate::report::terminal::safe;
use crate::report::{TOOL_NAME, human, json};
use crate::text::words;

pub fn human(out: &mut dyn Write, stages: &[StageStatus]) -> io::Result<()> {
    let mut missing = Vec::new();
    for status in stages {
        let stage = status.hook.stage.into_str();
        if let Some(reason) = reason(status) {
            writeln!(out, "{stage} does not run the check: {}", safe(reason))?;
            missing.push(stage);
        } else {
            writeln!(out, "{stage} runs the check, through {}", safe(callers(status)))?;
        }
    }
    human::notes(out, &notes(stages))?;
    if !missing.is_empty() {
        writeln!(out, "`git codex-budget install --stage {}` adds it, or says how to.", missing.join(","))?;
    }
    Ok(())
}

#[derive(Serialize)]
struct StatusDocument {
    passed: bool,
    stages: Vec<StageEntry>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct StageEntry {
    stage: &'static str,
    runs: bool,
    callers: Vec<String>,
    reason: Option<String>,
}

pub fn json(out: &mut dyn Write, stages: &[StageStatus]) -> io::Result<()> {
    let entry = |status: &StageStatus| StageEntry {
        stage: status.hook.stage.into_str(),
        runs: status.absence.is_none(),
        callers: status.callers.iter().map(caller_name).collect(),
        reason: reason(status),
    };
    let passed = stages.iter().all(|stage| stage.absence.is_none());
    json::object(out, &StatusDocument { passed, stages: stages.iter().map(entry).collect(), notes: notes(stages) })
}

pub(super) fn notes(stages: &[StageStatus]) -> Vec<String> {
    let mut notes = Vec::new();
    for status in stages.iter().filter(|status| status.callers.len() > 1) {
        let stage = status.hook.stage;
        let mut note = format!("{stage} runs the check more than once, through {}", callers(status));
        if status.is_removable() {
            note +=
                &format!("; to remove the one that `install` wrote, run `git codex-budget uninstall --stage {stage}`");
        }
        notes.push(note);
    }
    if hooks::binary_dir().is_none() {
        notes.push(format!("{TOOL_NAME} is not on PATH, so the hooks will fail until you add its directory"));
    }
    notes
}

fn callers(status: &StageStatus) -> String {
    words::list(status.callers.iter().map(caller_name), "and", status.callers.len())
}

fn reason(status: &StageStatus) -> Option<String> {
    let path = shown(&status.hook.path);
    Some(match status.absence.as_ref()? {
        Absence::NoHook => format!("there is no {path}"),
        Absence::NotExecutable => format!("{path} is not executable, so git skips it"),
        Absence::NotInConfig(manager) => {
            format!("{manager}'s config has no entry of the documented form that always runs {TOOL_NAME}")
        }
        Absence::NoCall => format!("{path} does not call `{TOOL_NAME} hook`, or may skip it or ignore its exit code"),
    })
}
