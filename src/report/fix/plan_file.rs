//! A plan as TOML, for a maintainer to edit and to give back with `--plan`.

use std::io::{self, Write};

use crate::fix::plan::{Plan, PlannedSection};
use crate::report::terminal::safe;
use crate::text::words;
use crate::text::words::toml_string;

const HEADER: &str = "\
# A plan for `git codex-budget fix --plan FILE`. Each entry is one section, without the subsections that are listed.
# Set `action` to \"keep\" or \"move\". Delete an entry to leave the choice to `fix`, which moves more if it must.
# `to` may be any Markdown file, and neighbours with the same `to` share a pointer. `when` is the pointer's last sentence.";

pub fn plan(out: &mut dyn Write, plan: &Plan) -> io::Result<()> {
    writeln!(out, "{HEADER}")?;
    for file in &plan.files {
        let [before, after] = [file.bytes_before, file.bytes_after].map(words::number);
        writeln!(out, "\n# ---- {}: {before} -> {after} bytes", safe(&file.path))?;
        for section in &file.sections {
            writeln!(out, "\n# {}\n[[section]]", safe(comment(section)))?;
            writeln!(out, "file = {}\nanchor = {}", toml_string(&file.path.to_string()), toml_string(&section.anchor))?;
            writeln!(out, "action = \"{}\"", if section.to.is_some() { "move" } else { "keep" })?;
            let lines = section.lines.as_ref().map(|lines| format!("{}-{}", lines.start(), lines.end()));
            let to = section.to.as_ref().map(|to| to.to_string());
            for (key, value) in [("lines", lines), ("to", to), ("when", section.when.clone())] {
                value.iter().try_for_each(|value| writeln!(out, "{key} = {}", toml_string(value)))?;
            }
        }
    }
    Ok(())
}

fn comment(section: &PlannedSection) -> String {
    let title = section.title.as_deref().map_or_else(|| "the text above any heading".to_owned(), words::quoted);
    let state = match section.cut_bytes {
        0 => "loaded today".to_owned(),
        cut if cut == section.bytes => "cut today".to_owned(),
        cut => format!("of which {} are cut today", words::number(cut)),
    };
    let (part, rules) =
        (if section.lines.is_some() { "Part of " } else { "" }, if section.holds_rules { ", rules" } else { "" });
    format!("{part}{title}: {}, {state}{rules}", words::bytes(section.bytes))
}
