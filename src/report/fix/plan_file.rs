//! A plan as TOML, for a maintainer to edit and to give back with `--plan`.

use std::io::{self, Write};

use super::outline;
use crate::fix::plan::{Plan, PlanEntry, Survey};
use crate::fix::pointer::Wording;
use crate::text::{RepoPath, words};

const HEADER: &str = "\
# A plan for `git codex-budget fix --plan FILE`. Each entry moves one section, with its subsections.
# Change, add or delete entries as you like: `fix` moves more if it must, but nothing whose `action` is \"keep\".
# `through` names the last of several sections, and `to` may be any Markdown file.
# `title` is a new heading for what moves, and `when` is the pointer's sentence.";

pub fn plan(out: &mut dyn Write, plan: &Plan, survey: &Survey) -> io::Result<()> {
    writeln!(out, "{HEADER}\n# {}", outline::LEGEND)?;
    for file in &survey.files {
        writeln!(out, "\n# {}", outline::file(file))?;
        file.sections.iter().try_for_each(|section| writeln!(out, "# {}", outline::section(section)))?;
        file.entries.iter().try_for_each(|found| entry(out, &file.path, found, plan))?;
    }
    Ok(())
}

fn entry(out: &mut dyn Write, file: &RepoPath, entry: &PlanEntry, plan: &Plan) -> io::Result<()> {
    let when = match &entry.wording {
        Wording::Listing => None,
        Wording::Brief => Some(String::new()),
        Wording::When(sentence) => Some(sentence.clone()),
    };
    let keys = [
        ("file", Some(file.to_string())),
        ("anchor", Some(entry.anchor.clone())),
        ("through", entry.through.clone()),
        ("lines", entry.lines.as_ref().map(|lines| format!("{}-{}", lines.start(), lines.end()))),
        ("action", Some("move".to_owned())),
        // A plan may not name a file that git ignores. Without `to`, the file gets the same name.
        ("to", plan.ignored.binary_search(&entry.to).is_err().then(|| entry.to.to_string())),
        ("title", entry.title.clone()),
        ("when", when),
    ];
    writeln!(out, "\n[[section]]")?;
    let mut given = keys.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
    given.try_for_each(|(key, value)| writeln!(out, "{key} = {}", words::toml_string(value)))
}
