//! `install`.

use std::fs;

use serde_json::json;

use super::files::HookFile;
use super::lock::Lock;
use super::managers::Manager;
use super::plan::Addition;
use super::script::{self, Script};
use super::{HookChange, Hooks, advice, callers, check, shown};
use crate::cli::hook::Stage;
use crate::cli::output::{Format, Output};
use crate::report::terminal::safe;
use crate::report::{human, json};
use crate::text::{Context, Result};

#[derive(Default)]
struct Outcome {
    changes: Vec<HookChange>,
    /// What to do by hand, if a hook was refused.
    by_hand: Option<String>,
}

pub fn run(hooks: &Hooks, dry_run: bool, output: &Output) -> Result<bool> {
    hooks.require_directory()?;
    let is_client = hooks.stages.iter().any(|&stage| stage != Stage::PreReceive);
    let manager = Manager::active(&hooks.dir).filter(|_| is_client);
    let Outcome { changes, by_hand } = if manager.is_none() { change(hooks, dry_run)? } else { Outcome::default() };
    let passed = by_hand.is_none();
    let stages = check::stages(hooks)?;
    let snippet = by_hand.or_else(|| Some(manager?.snippet(&hooks.stages)));

    let wrote_hooks = manager.is_none() && passed;
    let inactive = if wrote_hooks && is_client { Manager::tracked(&hooks.repository)? } else { Vec::new() };
    let inactive: Vec<_> = inactive
        .into_iter()
        .map(|(manager, config)| (manager.name(), config, manager.snippet(&hooks.stages)))
        .collect();
    let mut notes = check::repeats(&stages);
    notes.extend(advice::notes(&hooks.repository, wrote_hooks));
    let summary = advice::summary();
    output.write(|out| {
        if output.format == Format::Json {
            let inactive = inactive
                .iter()
                .map(|(name, config, snippet)| json!({ "manager": name, "config": config, "snippet": snippet }));
            let document = json!({
                "dry_run": dry_run,
                "hooks": changes,
                "manager": manager.map(Manager::name),
                "snippet": snippet,
                "inactive_managers": inactive.collect::<Vec<_>>(),
                "notes": notes,
                "standing": summary,
            });
            return json::object(out, &document);
        }
        changes.iter().try_for_each(|change| writeln!(out, "{}", safe(&change.sentence)))?;
        match (manager.map(Manager::name), &snippet) {
            (Some(name), _) if stages.iter().all(|stage| stage.runs) => {
                writeln!(out, "{name} manages the hooks here, and they run the check already.")?;
            }
            (Some(name), Some(snippet)) => {
                writeln!(out, "{name} manages the hooks here, so nothing was changed.\n{snippet}")?;
            }
            (None, Some(by_hand)) => return by_hand.lines().try_for_each(|line| writeln!(out, "{}", safe(line))),
            (_, None) => {}
        }
        for (name, config, snippet) in &inactive {
            writeln!(out, "warning: {config} is tracked, and {name} will replace these hooks once it is set up here.")?;
            writeln!(out, "{snippet}")?;
        }
        human::notes(out, &notes)?;
        writeln!(out, "{}", safe(&summary))
    })?;
    Ok(passed)
}

fn change(hooks: &Hooks, dry_run: bool) -> Result<Outcome> {
    if !dry_run {
        fs::create_dir_all(&hooks.dir).context(format_args!("cannot make {}", hooks.dir.display()))?;
    }
    let _lock = if dry_run { None } else { Lock::take(&hooks.dir)? };
    // Every hook is planned before any is written, so a refusal changes nothing.
    let mut plans = Vec::new();
    for hook in hooks.files() {
        let key = callers::in_config(&hooks.repository, &hook)?.pop();
        let addition = if key.is_some() { Addition::Needless } else { Addition::plan(&hook)? };
        plans.push((describe(&hook, &addition, key, dry_run)?, hook, addition));
    }
    let is_refusal = |addition: &Addition| matches!(addition, Addition::Refusal(_));
    let mut outcome = Outcome::default();
    if plans.iter().any(|(.., addition)| is_refusal(addition)) {
        plans.retain(|(.., addition)| is_refusal(addition));
        outcome.by_hand = Some(plans.iter().map(|(_, hook, _)| by_hand(hook)).collect::<Vec<_>>().join("\n"));
    } else if !dry_run {
        plans.iter().try_for_each(|(_, hook, addition)| addition.apply(hook))?;
    }
    outcome.changes = plans.into_iter().map(|(change, ..)| change).collect();
    Ok(outcome)
}

/// `key` is the one in git's config that runs the check.
fn describe(hook: &HookFile, addition: &Addition, key: Option<String>, dry_run: bool) -> Result<HookChange> {
    let (path, kept) = (shown(&hook.path), shown(&hook.kept));
    let is_upgrade = Script::recognise(hook.stage, &hook.text()?).is_some();
    let (action, verb) = match (is_upgrade, dry_run) {
        (true, true) => ("upgrade", "Would upgrade"),
        (true, false) => ("upgrade", "Upgraded"),
        (false, true) => ("install", "Would install"),
        (false, false) => ("install", "Installed"),
    };
    let keeps_one = hook.has_kept() && !hook.has_spare()?;
    let (action, has_kept, sentence) = match (addition, key) {
        (_, Some(key)) => ("none", keeps_one, format!("{key} runs the {} check already", hook.stage.name())),
        (Addition::Done, _) => ("none", keeps_one, format!("{path} is installed already")),
        (Addition::Needless, _) => {
            ("none", keeps_one, format!("{path} runs git-codex-budget already, and is left as it is"))
        }
        (Addition::Script, _) => (action, keeps_one, format!("{verb} {path}")),
        (Addition::KeepAndScript, _) => {
            (action, true, format!("{verb} {path}; the hook that was there runs first, as {kept}"))
        }
        (Addition::Block | Addition::RestoreWithBlock, _) => {
            (action, false, format!("{verb} {path}, as marked lines in your own hook, which runs first"))
        }
        (Addition::Refusal(reason), _) => {
            let earlier = if keeps_one { kept } else { path };
            ("refuse", keeps_one, format!("Nothing was changed: {earlier} {reason}."))
        }
    };
    Ok(HookChange::new(hook, action, has_kept, sentence))
}

fn by_hand(hook: &HookFile) -> String {
    let (path, stage) = (shown(&hook.path), hook.stage.name());
    let first = match hook.has_kept() {
        true => format!("Put it back with `git codex-budget uninstall --stage {stage}`. Then make"),
        false => "Make".to_owned(),
    };
    let stdin = if hook.stage.reads_stdin() { ", with all of its own stdin" } else { "" };
    let line = script::line(hook.stage);
    format!("{first} {path} run this line, or its like{stdin}, and run `install` again:\n\n{line} || exit\n")
}
