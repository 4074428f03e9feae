//! What a committed `.claude/settings.json` says about instruction files.

use bstr::ByteSlice;
use serde_json::{Map, Value};

use super::patterns::{Denial, Exclusion};
use super::setting_forms::SETTING_FORMS;
use crate::load::flaws::{ConfigFault, IgnoredConfig};
use crate::load::forms;
use crate::repo::snapshot::{Id, Snapshot, Unknown};
use crate::text::encoding::without_bom;
use crate::text::{RepoPath, words};

const DISABLING_VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
const MOST_LISTED: usize = 3;
/// The plugin that loads `AGENTS.md`: its id, then its older id, which counts unless the same file has the newer.
const AGENTS_PLUGIN_IDS: [&str; 2] = ["cc-plugin-agents-md@builtin", "agents-md@builtin"];

pub struct Config {
    pub path: RepoPath,
    pub id: Option<Id>,
    pub exclusions: Vec<Exclusion>,
    pub denials: Vec<Denial>,
    pub disables_all: Option<bool>,
    pub disables_agents: Option<bool>,
}

/// The settings file at `relative`, if Claude Code ignores it.
pub fn ignored(snapshot: &Snapshot, dir: &RepoPath, relative: &str) -> Option<IgnoredConfig> {
    let bytes = snapshot.config_in(dir, relative).ok()??.text().ok()?;
    Some(IgnoredConfig { path: dir.join(relative), fault: parse(&bytes).err()? })
}

impl Config {
    /// `None` if there is no such file, Claude Code ignores it, or it says nothing of instruction files.
    pub fn read(snapshot: &Snapshot, dir: &RepoPath, relative: &str) -> Result<Option<Self>, Unknown> {
        let Some(file) = snapshot.config_in(dir, relative)? else { return Ok(None) };
        let Ok(json) = parse(&file.text()?) else { return Ok(None) };
        let plugin = AGENTS_PLUGIN_IDS.into_iter().find_map(|id| json["enabledPlugins"].get(id));
        let config = Self {
            path: dir.join(relative),
            id: file.id,
            exclusions: strings(&json["claudeMdExcludes"]).map(Exclusion::new).collect(),
            denials: strings(&json["permissions"]["deny"]).filter_map(Denial::new).collect(),
            disables_all: json["env"].get(DISABLING_VARIABLE).map(is_on),
            disables_agents: plugin.map(|switch| *switch != true),
        };
        let has_switch = config.disables_all.or(config.disables_agents).is_some();
        Ok((has_switch || !config.exclusions.is_empty() || !config.denials.is_empty()).then_some(config))
    }

    /// The patterns that can match a file outside the working directory.
    pub fn patterns_reaching_up(&self) -> impl Iterator<Item = String> {
        let denials = self.denials.iter().filter(|denial| !denial.is_relative()).map(|denial| &denial.text);
        self.exclusions.iter().map(|exclusion| &exclusion.text).chain(denials).cloned()
    }

    /// The JSON key, the label and the value of each setting that is in use.
    pub fn listed(&self) -> impl Iterator<Item = (&'static str, &'static str, String)> {
        let switch = |is_off: Option<bool>| is_off.map_or("", |is_off| if is_off { "off" } else { "on" }).to_owned();
        let settings = [
            ("excludes", "excluded", words::list(self.exclusions.iter().map(|one| &one.text), "and", MOST_LISTED)),
            ("denied_reads", "denied", words::list(self.denials.iter().map(|one| &one.text), "and", MOST_LISTED)),
            ("instruction_files", "instruction files", switch(self.disables_all)),
            ("agents_md", "AGENTS.md", switch(self.disables_agents)),
        ];
        settings.into_iter().filter(|(.., value)| !value.is_empty())
    }
}

fn parse(bytes: &[u8]) -> Result<Value, ConfigFault> {
    let text = without_bom(bytes).to_str_lossy();
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    let json =
        serde_json::from_str::<Map<_, _>>(&text).map_err(|error| ConfigFault::NotJson { line: error.line().max(1) })?;
    let json = Value::Object(json);
    match forms::misfits(&json, SETTING_FORMS).into_iter().next() {
        Some(misfit) => Err(ConfigFault::Misfit(misfit)),
        None => Ok(json),
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn is_on(variable: &Value) -> bool {
    let text = variable.as_str().map_or_else(|| variable.to_string(), str::to_lowercase);
    matches!(text.trim(), "1" | "true" | "yes" | "on")
}
