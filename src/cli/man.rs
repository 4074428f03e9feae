use std::io::{self, Write};

use clap_mangen::Man;

use super::output::Output;
use crate::text::Result;

/// One page holds every command, since `git codex-budget --help` asks for only one.
pub fn run(definition: clap::Command, output: &Output) -> Result<bool> {
    let mut definition = definition.disable_help_subcommand(true);
    definition.build();
    output.write_raw(|out| {
        let page = Man::new(definition.clone()).manual("Git Manual");
        page.render_title(out)?;
        section(out, &|text| page.render_name_section(text), ".SH NAME")?;
        writeln!(out, ".SH SYNOPSIS\n\\fBgit codex\\-budget\\fR [\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]")?;
        section(out, &|text| page.render_description_section(text), ".SH DESCRIPTION")?;
        for command in definition.get_subcommands() {
            let page = Man::new(command.clone());
            let heading = format!(".SH {}", command.get_name().to_uppercase());
            section(out, &|text| page.render_synopsis_section(text), &heading)?;
            section(out, &|text| page.render_description_section(text), ".PP")?;
            section(out, &|text| page.render_options_section(text), ".PP")?;
        }
        section(out, &|text| page.render_extra_section(text), ".SH \"EXIT STATUS\"")
    })?;
    Ok(true)
}

/// Writes a generated section under another heading, with any further headings one level down.
fn section(out: &mut dyn Write, render: &dyn Fn(&mut dyn Write) -> io::Result<()>, heading: &str) -> io::Result<()> {
    let mut text = Vec::new();
    render(&mut text)?;
    let text = String::from_utf8_lossy(&text);
    let mut lines = text.lines().skip_while(|line| !line.starts_with(".SH"));
    let first = lines.next().filter(|first| heading == ".PP" && !matches!(*first, ".SH OPTIONS" | ".SH DESCRIPTION"));
    writeln!(out, "{heading}")?;
    first.into_iter().chain(lines).try_for_each(|line| match line.strip_prefix(".SH") {
        Some(title) => writeln!(out, ".SS{title}"),
        None => writeln!(out, "{line}"),
    })
}
