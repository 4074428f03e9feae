//! The values for which Claude Code ignores a whole settings file. It has many more keys than these usual ones.

use serde_json::Value;

use crate::load::forms::Form;

const PERMISSION_MODES: [&str; 7] =
    ["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];

pub const SETTING_FORMS: &[Form] = &[
    Form::new("an object", Value::is_object, "env permissions sandbox"),
    Form::new(
        "a string",
        Value::is_string,
        "$schema agent apiKeyHelper attribution.commit|pr language model outputStyle plansDirectory",
    ),
    Form::new(
        "true or false",
        Value::is_boolean,
        "alwaysThinkingEnabled autoMemoryEnabled disableAllHooks enableAllProjectMcpServers includeCoAuthoredBy \
         respectGitignore sandbox.enabled verbose",
    ),
    Form::new("a list", Value::is_array, "permissions.allow|ask|deny"),
    Form::new("a list of strings", is_string_list, "claudeMdExcludes permissions.additionalDirectories"),
    Form::new("an object, true or false", |value| value.is_object() || value.is_boolean(), "attribution"),
    Form::new("a whole number above 0", is_count, "cleanupPeriodDays"),
    Form::new("an object that sets each plugin to true or false", has_plugin_switches, "enabledPlugins"),
    Form::new("a known mode, such as \"default\" or \"plan\"", is_permission_mode, "permissions.defaultMode"),
    Form::new("an object with the type \"command\" and a command", is_status_line, "statusLine"),
    // These two events guard tools. A mistake in a hook of any other costs only that hook.
    Form::new("a key of \"hooks\"", is_empty, "PreToolUse|PermissionRequest"),
    Form::new("a list", |groups| groups.is_array() || groups.is_null(), "hooks.PreToolUse|PermissionRequest"),
    Form::new("an object with a list named \"hooks\"", is_hook_group, "hooks.PreToolUse|PermissionRequest.*"),
    Form::new("a string", Value::is_string, "hooks.PreToolUse|PermissionRequest.*.matcher"),
    Form::new(
        "a hook with a known type, the keys that the type needs, and options of the right types",
        is_hook,
        "hooks.PreToolUse|PermissionRequest.*.hooks.*",
    ),
];

fn is_string_list(value: &Value) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(Value::is_string))
}

fn is_empty(list: &Value) -> bool {
    list.is_null() || list.as_array().is_some_and(Vec::is_empty)
}

fn is_positive(number: &Value) -> bool {
    number.as_f64().is_some_and(|number| number > 0.0)
}

fn is_count(number: &Value) -> bool {
    is_positive(number) && number.as_f64().is_some_and(|number| number.fract() == 0.0)
}

fn has_plugin_switches(plugins: &Value) -> bool {
    plugins.as_object().is_some_and(|all| all.values().all(|switch| switch.is_boolean() || is_string_list(switch)))
}

fn is_permission_mode(mode: &Value) -> bool {
    mode.as_str().is_some_and(|mode| PERMISSION_MODES.contains(&mode))
}

fn is_status_line(line: &Value) -> bool {
    line["type"] == "command" && line["command"].is_string() && fits_if_set(line, "padding", Value::is_number)
}

fn is_hook_group(group: &Value) -> bool {
    group["hooks"].is_array()
}

pub fn is_hook(hook: &Value) -> bool {
    let has_own_keys = match hook["type"].as_str() {
        Some("command") => {
            hook["command"].is_string()
                && fits_if_set(hook, "args", is_string_list)
                && fits_if_set(hook, "async", Value::is_boolean)
                && fits_if_set(hook, "shell", |shell| shell == "bash" || shell == "powershell")
        }
        Some("prompt" | "agent") => hook["prompt"].is_string(),
        Some("http") => hook["url"].as_str().is_some_and(|url| url.contains(':')),
        Some("mcp_tool") => hook["server"].is_string() && hook["tool"].is_string(),
        _ => false,
    };
    has_own_keys
        && fits_if_set(hook, "timeout", is_positive)
        && fits_if_set(hook, "once", Value::is_boolean)
        && fits_if_set(hook, "if", Value::is_string)
        && fits_if_set(hook, "statusMessage", Value::is_string)
}

fn fits_if_set(object: &Value, key: &str, fits: fn(&Value) -> bool) -> bool {
    object.get(key).is_none_or(fits)
}
