//! What keeps an agent from running a hook that is in its settings.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Agent, has_call};

const CODEX_CONFIG: &str = ".codex/config.toml";

pub enum Hindrance {
    /// The agent ignores the whole file for this key, which it does not know.
    UnknownKey(String),
    /// The same for a key whose value is not of the form that is named.
    WrongType { key: String, wanted: &'static str },
    /// This setting in this file turns off every hook.
    SwitchedOff { setting: &'static str, file: PathBuf },
    /// In a linked worktree Codex reads the file of the main checkout, which is here and lacks the hook.
    NotInMainCheckout(PathBuf),
}

/// What the values at some keys must be.
struct Form {
    name: &'static str,
    fits: fn(&Value) -> bool,
    /// Dotted, with a space between two. `*` is any event or position.
    keys: &'static str,
}

const fn form(name: &'static str, fits: fn(&Value) -> bool, keys: &'static str) -> Form {
    Form { name, fits, keys }
}

const CODEX_FORMS: &[Form] = &[
    form("a string", |value| value.is_string() || value.is_null(), "description hooks.*.*.matcher"),
    form("a list", Value::is_array, "hooks.* hooks.*.*.hooks"),
    form(
        "a hook with a known type, and a command, timeout and options of the right types",
        is_handler,
        "hooks.*.*.hooks.*",
    ),
];

/// Claude Code has many more keys. These are the usual ones.
const CLAUDE_CODE_FORMS: &[Form] = &[
    form("a string", Value::is_string, "$schema model outputStyle permissions.defaultMode"),
    form("a list", Value::is_array, "permissions.allow permissions.ask permissions.deny"),
    form("a list", Value::is_array, "permissions.additionalDirectories claudeMdExcludes"),
    form("an object", Value::is_object, "permissions env enabledPlugins statusLine sandbox attribution"),
    form("a number", Value::is_number, "cleanupPeriodDays"),
    form("true or false", Value::is_boolean, "disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers"),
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
    let mut found = Vec::new();
    for form in if agent == Agent::Codex { CODEX_FORMS } else { CLAUDE_CODE_FORMS } {
        let wrong =
            form.keys.split(' ').flat_map(|key| values_at(settings, key)).filter(|(_, value)| !(form.fits)(value));
        found.extend(wrong.map(|(key, _)| Hindrance::WrongType { key, wanted: form.name }));
    }
    let users = |variable: &str, dir: &str, name: &str| {
        let dir = env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(dir)));
        dir.map(|dir| dir.join(name))
    };
    if agent == Agent::ClaudeCode {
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

/// Each value that a dotted pattern matches, with its own dotted key.
fn values_at<'a>(root: &'a Value, pattern: &str) -> Vec<(String, &'a Value)> {
    let mut found = vec![(Vec::new(), root)];
    for wanted in pattern.split('.') {
        for (path, value) in std::mem::take(&mut found) {
            let members = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
            let items = value.as_array().into_iter().flatten().enumerate().map(|(at, inner)| (at.to_string(), inner));
            let is_event_or_position = |key: &str| key.starts_with(|c: char| c.is_uppercase() || c.is_numeric());
            let matching =
                members.chain(items).filter(|(key, _)| key == wanted || (wanted == "*" && is_event_or_position(key)));
            found.extend(matching.map(|(key, inner)| ([&path[..], &[key]].concat(), inner)));
        }
    }
    found.into_iter().map(|(path, value)| (path.join("."), value)).collect()
}

/// A file that cannot be read sets nothing.
fn read(path: &Path) -> Value {
    let text = path.is_file().then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default();
    match path.extension().is_some_and(|extension| extension == "toml") {
        true => toml::from_str(&text).unwrap_or_default(),
        false => serde_json::from_str(&text).unwrap_or_default(),
    }
}
