//! What keeps an agent from running a hook that is in its settings.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Agent, Handler, handlers, has_call};
use crate::load::claude_code;
use crate::load::forms::{Form, Misfit, misfits, values_at};

const CODEX_CONFIG: &str = ".codex/config.toml";

pub enum Hindrance {
    /// The agent ignores the whole file for this key, which it does not know.
    UnknownKey(String),
    /// The same for a value of the wrong form.
    Misfit(Misfit),
    /// Claude Code skips our hook for this event, since a value in it or in its group has the wrong form.
    Mistyped(&'static str),
    /// This setting in this file turns off every hook.
    SwitchedOff { setting: &'static str, file: PathBuf },
    /// In a linked worktree Codex reads the file of the main checkout, which is here and lacks the hook.
    NotInMainCheckout(PathBuf),
}

const CODEX_FORMS: &[Form] = &[
    Form::new("a string", |value| value.is_string() || value.is_null(), "description hooks.*.*.matcher"),
    Form::new("a list", Value::is_array, "hooks.* hooks.*.*.hooks"),
    Form::new(
        "a hook with a known type, and a command, timeout and options of the right types",
        is_handler,
        "hooks.*.*.hooks.*",
    ),
];

fn is_handler(handler: &Value) -> bool {
    let fits = |key: &str, fits: fn(&Value) -> bool| handler[key].is_null() || fits(&handler[key]);
    let has_options =
        fits("timeout", Value::is_u64) && fits("async", Value::is_boolean) && fits("statusMessage", Value::is_string);
    match handler["type"].as_str() {
        Some("command") => handler["command"].is_string() && has_options,
        other => matches!(other, Some("mcp_tool" | "prompt" | "agent")),
    }
}

/// `settings` are those of the worktree at `top`, with the hook in them.
pub fn find(agent: Agent, settings: &Value, top: &Path, main_checkout: Option<&Path>) -> Vec<Hindrance> {
    let forms = if agent == Agent::Codex { CODEX_FORMS } else { claude_code::SETTING_FORMS };
    let mut found: Vec<_> = misfits(settings, forms).into_iter().map(Hindrance::Misfit).collect();
    let users = |variable: &str, dir: &str, name: &str| {
        let dir = env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(dir)));
        dir.map(|dir| dir.join(name))
    };
    if agent == Agent::ClaudeCode {
        found.extend(
            agent.events().iter().copied().filter(|event| is_mistyped(settings, event)).map(Hindrance::Mistyped),
        );
        let files = [".claude/settings.local.json", agent.settings_path()].map(|path| top.join(path));
        found.extend(switched_off(files, "disableAllHooks", true));
        // No project can overrule the user in this.
        found.extend(switched_off(users("CLAUDE_CONFIG_DIR", ".claude", "settings.json"), "disableAllHooks", true));
        return found;
    }
    let keys = settings.as_object().into_iter().flat_map(|settings| settings.keys().cloned());
    found.extend(keys.filter(|key| key != "hooks" && key != "description").map(Hindrance::UnknownKey));
    let configs = || [top.join(CODEX_CONFIG)].into_iter().chain(users("CODEX_HOME", ".codex", "config.toml"));
    found.extend(
        ["features.hooks", "features.codex_hooks"].into_iter().filter_map(|name| switched_off(configs(), name, false)),
    );
    let main = main_checkout.filter(|main| *main != top);
    let main = main.filter(|main| !has_call(&read(&main.join(agent.settings_path())), "PostToolUse"));
    found.extend(main.map(|main| Hindrance::NotInMainCheckout(main.to_owned())));
    found
}

fn is_mistyped(settings: &Value, event: &str) -> bool {
    let mut calls = handlers(settings, event).filter(Handler::calls_us);
    calls.any(|call| !claude_code::is_hook(call.value) || !call.group.get("matcher").is_none_or(Value::is_string))
}

/// Whether Codex's config has hooks too, of which it warns at each start.
pub fn has_inline_hooks(top: &Path) -> bool {
    !values_at(&read(&top.join(CODEX_CONFIG)), "hooks.*.*.hooks.*").is_empty()
}

/// The first of `files` that has the setting decides.
fn switched_off(files: impl IntoIterator<Item = PathBuf>, setting: &'static str, off: bool) -> Option<Hindrance> {
    let (value, file) =
        files.into_iter().find_map(|file| Some((values_at(&read(&file), setting).first()?.1.as_bool()?, file)))?;
    (value == off).then_some(Hindrance::SwitchedOff { setting, file })
}

/// A file that cannot be read sets nothing.
fn read(path: &Path) -> Value {
    let text = path.is_file().then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default();
    match path.extension().is_some_and(|extension| extension == "toml") {
        true => toml::from_str(&text).unwrap_or_default(),
        false => serde_json::from_str(&text).unwrap_or_default(),
    }
}
