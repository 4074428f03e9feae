//! `install`.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use super::snippet::snippet;
use super::{caller_name, hook_json, shown, status};
use crate::hooks::{self, Addition, HookAddition, Installation, Obstacle, PathUse, Refusal};
use crate::report::overview::{self, Sequel};
use crate::report::terminal::safe;
use crate::report::{TOOL_NAME, human, json};
use crate::text::words;

/// What the repository loses today, or why that is not known.
type Standing = Result<crate::commands::overview::Standing, String>;

pub fn human(out: &mut dyn Write, done: &Installation, standing: &Standing, dry_run: bool) -> io::Result<()> {
    done.additions.iter().try_for_each(|added| writeln!(out, "{}", safe(sentence(added, dry_run))))?;
    if let Some(advice) = by_hand(done) {
        return advice.lines().try_for_each(|line| writeln!(out, "{}", safe(line)));
    }
    if let Some(manager) = done.manager {
        write!(out, "{manager} manages the hooks here, ")?;
        if done.stages.iter().all(|stage| stage.absence.is_none()) {
            writeln!(out, "and they run the check already.")?;
        } else {
            writeln!(out, "so nothing was changed.\n{}", snippet(manager, &done.stages))?;
        }
    }
    for &(manager, ref config) in &done.inactive_managers {
        writeln!(out, "warning: {config} is tracked, and {manager} will replace these hooks once it is set up here.")?;
        writeln!(out, "{}", snippet(manager, &done.stages))?;
    }
    human::notes(out, &notes(done, standing))?;
    match standing {
        Ok(standing) => writeln!(out).and_then(|()| overview::write(out, &standing.overview, Sequel::Gate)),
        Err(excuse) => writeln!(out, "{}", safe(excuse)),
    }
}

pub fn json(out: &mut dyn Write, done: &Installation, standing: &Standing, dry_run: bool) -> io::Result<()> {
    let hooks = done.additions.iter().map(|added| {
        let action = if added.is_upgrade { "upgrade" } else { "install" };
        match added.addition {
            Addition::Done | Addition::Needless(_) => hook_json(&added.hook, "none", added.had_kept),
            Addition::Script => hook_json(&added.hook, action, added.had_kept),
            Addition::KeepAndScript => hook_json(&added.hook, action, true),
            Addition::Block | Addition::RestoreWithBlock => hook_json(&added.hook, action, false),
            Addition::Refused(_) => hook_json(&added.hook, "refuse", added.had_kept),
        }
    });
    let inactive = done.inactive_managers.iter().map(|&(manager, ref config)| {
        json!({ "manager": manager.to_string(), "config": config, "snippet": snippet(manager, &done.stages) })
    });
    let document = json!({
        "dry_run": dry_run,
        "hooks": Vec::from_iter(hooks),
        "manager": done.manager.map(|manager| manager.to_string()),
        "snippet": done.manager.map(|manager| snippet(manager, &done.stages)).or_else(|| by_hand(done)),
        "inactive_managers": Vec::from_iter(inactive),
        "notes": notes(done, standing),
        "standing": standing.as_ref().map_or_else(String::clone, |standing| overview::in_words(&standing.overview)),
    });
    json::object(out, &document)
}

fn sentence(added: &HookAddition, dry_run: bool) -> String {
    let (path, kept) = (shown(&added.hook.path), shown(&added.hook.kept));
    let verb = match (added.is_upgrade, dry_run) {
        (true, true) => "Would upgrade",
        (true, false) => "Upgraded",
        (false, true) => "Would install",
        (false, false) => "Installed",
    };
    match &added.addition {
        Addition::Done => format!("{path} is installed already"),
        Addition::Needless(caller) => {
            format!("{} runs the {} check already, and is left as it is", caller_name(caller), added.hook.stage)
        }
        Addition::Script => format!("{verb} {path}"),
        Addition::KeepAndScript => format!("{verb} {path}; the hook that was there runs first, as {kept}"),
        Addition::Block | Addition::RestoreWithBlock => {
            format!("{verb} {path}, as marked lines at the top of your own hook; the rest of it still runs first")
        }
        Addition::Refused(refusal) => {
            let earlier = if added.had_kept { kept } else { path };
            format!("Nothing was changed, since that could break {earlier}. {}", why(refusal))
        }
    }
}

fn why(refusal: &Refusal) -> String {
    let Refusal::NeedsPath(path_use, obstacle) = refusal else {
        return "It looks at the process that starts it, which would no longer be git.".to_owned();
    };
    let path_use = match path_use {
        PathUse::Mentioned => "it mentions its own path",
        PathUse::SourcedCode => "it loads other code, which may use its path",
        PathUse::LinkedTo => "another hook is a link to it",
        PathUse::NodeModule => "Node.js would not load it under another name",
        PathUse::UnknownProgram => "it is a program that may act differently under another name",
    };
    let obstacle = match obstacle {
        Obstacle::NotShell => "it is not a shell script",
        Obstacle::SharedTarget => "it is a link to a file that others may use",
        Obstacle::ReadsItself => "it may read its own text",
    };
    format!("It cannot be renamed, because {path_use}. No lines can be added to it, because {obstacle}.")
}

/// What to do about the hooks that were refused.
fn by_hand(done: &Installation) -> Option<String> {
    let advice = |added: &HookAddition| {
        let (path, stage) = (shown(&added.hook.path), added.hook.stage);
        let mut advice = String::new();
        if added.had_kept {
            advice = format!("First put it back, with `git codex-budget uninstall --stage {stage}`. ");
        }
        advice += &format!("End {path} with this line, or an `exec` of that command in the hook's own language. ");
        if stage.reads_stdin() {
            advice += "The command must get all of the hook's stdin. ";
        }
        format!("{advice}Then run `install` again.\n\n{} || exit\n", hooks::line(stage))
    };
    let advice: Vec<_> = done.additions.iter().filter(|added| added.is_refused()).map(advice).collect();
    (!advice.is_empty()).then(|| advice.join("\n"))
}

fn notes(done: &Installation, standing: &Standing) -> Vec<String> {
    let mut notes = status::notes(&done.stages);
    notes.extend(standing.iter().flat_map(|standing| standing.checkout_notes.clone()));
    if done.is_shared {
        let note = "core.hooksPath is set outside this repository, so these hooks serve your other repositories too";
        notes.push(note.into());
    }
    // `man` looks for pages beside each `bin` directory on PATH.
    let prefix =
        hooks::binary_dir().filter(|dir| dir.ends_with("bin")).and_then(|dir| dir.parent().map(Path::to_owned));
    let dir = prefix.or_else(|| Some(std::env::home_dir()?.join(".local"))).map(|prefix| prefix.join("share/man/man1"));
    if let Some(dir) = dir.filter(|dir| cfg!(unix) && !dir.join(format!("{TOOL_NAME}.1")).exists()) {
        let dir = words::shell_word(&dir.to_string_lossy());
        notes.push(format!(
            "`git codex-budget --help` needs a man page; to add it, run: mkdir -p {dir} && git codex-budget man > {dir}/{TOOL_NAME}.1"
        ));
    }
    notes
}
