//! What `install` and `uninstall` did, for people and as JSON.

pub mod add;
pub mod agents;
pub mod remove;
mod snippet;
pub mod status;

use std::path::Path;

use serde_json::{Value, json};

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

fn hook_json(hook: &HookFile, action: &str, has_kept: bool) -> Value {
    let kept = has_kept.then(|| shown(&hook.kept));
    json!({ "stage": hook.stage.into_str(), "action": action, "path": shown(&hook.path), "kept": kept })
}
