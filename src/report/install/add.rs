//! `install`.

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::snippet::snippet;
use super::{HookEntry, caller_name, shown, status};
use crate::hooks::{self, Addition, EditBarrier, HookAddition, Installation, PathUse, Refusal, Stage};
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
            writeln!(out, "so nothing was changed.\n{}", snippet(manager, done))?;
        }
    }
    for &(manager, ref config) in &done.inactive_managers {
        writeln!(out, "warning: {config} is tracked, and {manager} will replace these hooks once it is set up here.")?;
        writeln!(out, "{}", snippet(manager, done))?;
    }
    let mut notes = notes(done, standing);
    notes.extend((!dry_run && io::stdout().is_terminal()).then(|| man_page_note(done)).flatten());
    human::notes(out, &notes)?;
    match standing {
        Ok(standing) => writeln!(out).and_then(|()| overview::write(out, &standing.overview, Sequel::Gate)),
        Err(excuse) => writeln!(out, "{}", safe(excuse)),
    }
}

#[derive(Serialize)]
struct InstallDocument<'a> {
    dry_run: bool,
    hooks: Vec<HookEntry>,
    manager: Option<String>,
    snippet: Option<String>,
    inactive_managers: Vec<InactiveManager<'a>>,
    notes: Vec<String>,
    standing: String,
}

#[derive(Serialize)]
struct InactiveManager<'a> {
    manager: String,
    config: &'a str,
    snippet: String,
}

pub fn json(out: &mut dyn Write, done: &Installation, standing: &Standing, dry_run: bool) -> io::Result<()> {
    let hooks = done.additions.iter().map(|added| {
        let action = if added.is_upgrade { "upgrade" } else { "install" };
        match added.addition {
            Addition::Done | Addition::Needless(_) => HookEntry::new(&added.hook, "none", added.had_kept),
            Addition::Script => HookEntry::new(&added.hook, action, added.had_kept),
            Addition::KeepAndScript => HookEntry::new(&added.hook, action, true),
            Addition::Block | Addition::RestoreWithBlock => HookEntry::new(&added.hook, action, false),
            Addition::Refused(_) => HookEntry::new(&added.hook, "refuse", added.had_kept),
        }
    });
    let inactive = done.inactive_managers.iter().map(|&(manager, ref config)| InactiveManager {
        manager: manager.to_string(),
        config,
        snippet: snippet(manager, done),
    });
    let document = InstallDocument {
        dry_run,
        hooks: hooks.collect(),
        manager: done.manager.map(|manager| manager.to_string()),
        snippet: done.manager.map(|manager| snippet(manager, done)).or_else(|| by_hand(done)),
        inactive_managers: inactive.collect(),
        notes: notes(done, standing),
        standing: standing.as_ref().map_or_else(String::clone, |standing| overview::in_words(&standing.overview)),
    };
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
        EditBarrier::NotShell => "it is not a shell script",
        EditBarrier::SharedTarget => "it is a link to a file that others may use",
        EditBarrier::ReadsItself => "it may read its own text",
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
        advice +=
            &format!("Make {path} run this line, or the same in its own language, wherever it ends with success.");
        if stage.reads_stdin() {
            advice += " The command must get all of the hook's stdin.";
        }
        format!("{advice}\n\n{} || exit\n", hooks::line(stage))
    };
    let refused = done.additions.iter().filter(|added| added.is_refused());
    let advice: Vec<_> = refused.clone().map(advice).collect();
    let stages = done.stages.iter().map(|status| status.hook.stage);
    let others: Vec<_> = stages
        .filter(|&stage| refused.clone().all(|added| added.hook.stage != stage))
        .map(|stage| stage.into_str())
        .collect();
    let opening = match &others[..] {
        [] => String::new(),
        others => format!("To add the other hooks, run `git codex-budget install --stage {}`.\n", others.join(",")),
    };
    (!advice.is_empty()).then(|| opening + &advice.join("\n"))
}

fn notes(done: &Installation, standing: &Standing) -> Vec<String> {
    let mut notes = status::notes(&done.stages);
    notes.extend(standing.iter().flat_map(|standing| standing.checkout_notes.clone()));
    if done.is_shared {
        let note = "core.hooksPath is set outside this repository, so these hooks serve your other repositories too";
        notes.push(note.into());
    }
    notes
}

/// Only for the run that adds the commit hook, and only where the user can put a page that `man` finds.
fn man_page_note(done: &Installation) -> Option<String> {
    let added = done.additions.iter().find(|added| added.hook.stage == Stage::PreCommit && !added.is_upgrade)?;
    // `man` looks for pages beside each `bin` directory on PATH.
    let bin = hooks::binary_dir()
        .filter(|dir| dir.ends_with("bin") && std::env::home_dir().is_some_and(|home| dir.starts_with(home)))?;
    let dir = bin.with_file_name("share/man/man1");
    let is_new = !matches!(added.addition, Addition::Done | Addition::Needless(_));
    (cfg!(unix) && is_new && !dir.join(format!("{TOOL_NAME}.1")).exists()).then(|| {
        let dir = words::shell_word(&dir.to_string_lossy());
        format!("`git codex-budget --help` needs a man page; to add it, run: mkdir -p {dir} && git codex-budget man > {dir}/{TOOL_NAME}.1")
    })
}
