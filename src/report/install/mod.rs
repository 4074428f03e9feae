//! What `install` and `uninstall` did, for people and as JSON.

pub mod add;
pub mod agents;
pub mod remove;
mod snippet;
pub mod status;

use std::path::Path;

use serde::Serialize;

use crate::hooks::{Caller, HookFile};

/// Short where the path is below the current directory.
fn shown(path: &Path) -> String {
    let cwd = dunce::canonicalize(".").unwrap_or_default();
    path.strip_prefix(cwd).unwrap_or(path).display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}

fn caller_name(caller: &Caller) -> String {
    match caller {
        Caller::Config(name) => format!("hook.{name}.command"),
        Caller::File(path) => shown(path),
    }
}

#[derive(Serialize)]
struct HookEntry {
    stage: &'static str,
    action: &'static str,
    path: String,
    kept: Option<String>,
}

impl HookEntry {
    fn new(hook: &HookFile, action: &'static str, has_kept: bool) -> Self {
        Self {
            stage: hook.stage.into_str(),
            action,
            path: shown(&hook.path),
            kept: has_kept.then(|| shown(&hook.kept)),
        }
    }
}
