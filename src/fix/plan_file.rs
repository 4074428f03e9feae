//! Reads a plan file: the TOML that `--emit-plan` prints, and a maintainer edits.

use std::ops::RangeInclusive;

use serde::Deserialize;
use toml::Spanned;

use super::request::{Action, Decision, SectionName};
use crate::text::encoding::without_bom;
use crate::text::markdown::has_markdown_name;
use crate::text::{Error, RepoPath, Result, lines, words};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanFile {
    #[serde(default)]
    section: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    file: Spanned<String>,
    anchor: Spanned<String>,
    action: Action,
    lines: Option<Spanned<String>>,
    to: Option<Spanned<String>>,
    when: Option<Spanned<String>>,
}

/// Errors call the file `name`.
pub fn parse(bytes: &[u8], name: &str) -> Result<Vec<Decision>> {
    let bytes = without_bom(bytes);
    let place = |offset| format!("{name}:{}", lines::line_at(bytes, offset));
    let text = str::from_utf8(bytes).map_err(|error| {
        Error::new(format!("{}: the file is not valid UTF-8", place(error.valid_up_to()))).help("save it as UTF-8")
    })?;
    let file: PlanFile = toml::from_str(text).map_err(|error| {
        Error::new(format!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message()))
            .help("`git codex-budget fix --emit-plan` prints a plan file to begin with")
    })?;
    let decision = |entry: &Entry| {
        let locate =
            |value: &Spanned<String>, cause: String| Error::new(format!("{}: {cause}", place(value.span().start)));
        let (lines, to, when) = (entry.lines.as_ref(), entry.to.as_ref(), entry.when.as_ref());
        Ok(Decision {
            origin: place(entry.anchor.span().start),
            file_origin: place(entry.file.span().start),
            to_origin: place(to.unwrap_or(&entry.anchor).span().start),
            file: path(entry.file.get_ref()).map_err(|cause| locate(&entry.file, cause))?,
            section: SectionName::Anchor(entry.anchor.get_ref().trim_start_matches('#').to_owned()),
            action: entry.action,
            lines: lines.map(|value| line_range(value.get_ref()).map_err(|cause| locate(value, cause))).transpose()?,
            to: to.map(|value| destination(value.get_ref()).map_err(|cause| locate(value, cause))).transpose()?,
            when: when.map(|value| sentence(value.get_ref()).map_err(|cause| locate(value, cause))).transpose()?,
        })
    };
    file.section.iter().map(decision).collect()
}

fn path(written: &str) -> Result<RepoPath, String> {
    let is_absolute = written.starts_with(['/', '\\', '~']) || written.get(1..2) == Some(":");
    match RepoPath::root().join_normalized(written.as_bytes()) {
        Some(path) if !is_absolute => Ok(path),
        _ => Err(format!("{} is outside the worktree; give a path from its root", words::quoted(written))),
    }
}

fn destination(written: &str) -> Result<RepoPath, String> {
    let (to, quoted) = (path(written)?, words::quoted(written));
    // Windows reads a backslash as a slash, and has other spellings of `.git`.
    let is_git = |name: &str| [".git", "git~1"].contains(&name.to_lowercase().trim_end_matches(['.', ' ']));
    if written.split(['/', '\\']).any(is_git) {
        Err(format!("{quoted} is inside .git; text can only go to a file in the worktree"))
    } else if written.contains(|c: char| c.is_control() || c == '\\') {
        Err(format!("{quoted} holds a backslash or a control character; write the path with slashes"))
    } else if !has_markdown_name(&to) {
        Err(format!("{quoted} is not a Markdown file; end its name in .md"))
    } else {
        Ok(to)
    }
}

fn line_range(written: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = written.split_once('-').unwrap_or((written, written));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if 0 < first && first <= last => Ok(first..=last),
        _ => Err(format!("{} is not a range of lines, such as \"120-164\"", words::quoted(written))),
    }
}

fn sentence(written: &str) -> Result<String, String> {
    if written.trim().contains(char::is_control) {
        return Err("`when` holds a line break or another control character; write it on one line".to_owned());
    }
    Ok(written.trim().to_owned())
}
