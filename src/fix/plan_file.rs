//! Reads a plan file: the TOML that `--emit-plan` prints, and a maintainer edits.

use std::ops::RangeInclusive;

use serde::Deserialize;
use toml::Spanned;

use super::pointer::Wording;
use super::request::{Action, Decision, Located, SectionName};
use crate::text::encoding::without_bom;
use crate::text::markdown::has_markdown_name;
use crate::text::{Error, RepoPath, Result, lines, words};

/// `--emit-plan` of format 3 wrote a `when` that begins so for each move. It is ours, and may stay on an entry that keeps.
const FORMAT_3_SENTENCES: [&str; 3] = [
    "Read it before work on this topic",
    "Read and follow it before work on this topic",
    "It holds rules that always apply",
];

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
    through: Option<Spanned<String>>,
    lines: Option<Spanned<String>>,
    to: Option<Spanned<String>>,
    title: Option<Spanned<String>>,
    when: Option<Spanned<String>>,
}

/// Errors call the file `name`.
pub fn parse(bytes: &[u8], name: &str) -> Result<Vec<Decision>> {
    let bytes = without_bom(bytes);
    let reader = Reader { name, line_starts: lines::spans(bytes).map(|line| line.start).collect() };
    let place = |offset| reader.place(offset);
    let text = str::from_utf8(bytes).map_err(|error| {
        Error::new(format!("{}: the file is not valid UTF-8", place(error.valid_up_to()))).help("save it as UTF-8")
    })?;
    let file: PlanFile = toml::from_str(text).map_err(|error| {
        Error::new(format!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message()))
            .help("`git codex-budget fix --emit-plan` prints a plan file to begin with")
    })?;
    file.section.iter().map(|entry| reader.decision(entry)).collect()
}

struct Reader<'a> {
    name: &'a str,
    line_starts: Vec<usize>,
}

/// Reads the value of one key. The error is its cause.
type Parser<T> = fn(&str) -> Result<T, String>;

impl Reader<'_> {
    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.name, self.line_starts.partition_point(|&start| start <= offset).max(1))
    }

    fn read<T>(&self, written: &Spanned<String>, parse: Parser<T>) -> Result<Located<T>> {
        let origin = self.place(written.span().start);
        let value = parse(written.get_ref()).map_err(|cause| Error::new(cause).at(&origin))?;
        Ok(Located { value, origin })
    }

    fn optional<T>(&self, written: &Option<Spanned<String>>, parse: Parser<T>) -> Result<Option<Located<T>>> {
        written.as_ref().map(|written| self.read(written, parse)).transpose()
    }

    fn decision(&self, entry: &Entry) -> Result<Decision> {
        let mut decision = Decision {
            file: self.read(&entry.file, path)?,
            section: self.read(&entry.anchor, anchor)?,
            action: entry.action,
            through: self.optional(&entry.through, anchor)?,
            lines: self.optional(&entry.lines, line_range)?.map(|lines| lines.value),
            to: self.optional(&entry.to, destination)?,
            title: self.optional(&entry.title, title)?,
            when: self.optional(&entry.when, wording)?,
        };
        if entry.action == Action::Keep {
            let is_ours =
                |when: &Spanned<String>| FORMAT_3_SENTENCES.iter().any(|ours| when.get_ref().starts_with(ours));
            decision.when.take_if(|_| entry.when.as_ref().is_some_and(is_ours));
            if let Some((key, origin)) = decision.own_words() {
                let error = Error::new(format!("this `{key}` would not be written, since its section is kept"));
                return Err(error.at(origin).help("remove it, or set `action` to \"move\""));
            }
        }
        Ok(decision)
    }
}

fn anchor(written: &str) -> Result<SectionName, String> {
    Ok(SectionName::Anchor(written.trim_start_matches('#').to_owned()))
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

fn one_line(key: &str, written: &str) -> Result<String, String> {
    if written.trim().contains(char::is_control) {
        return Err(format!("`{key}` holds a line break or another control character; write it on one line"));
    }
    Ok(written.trim().to_owned())
}

fn title(written: &str) -> Result<String, String> {
    let title = one_line("title", written)?;
    if title.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace) {
        return Err("`title` must be the words of a heading, without its #s".to_owned());
    }
    Ok(title)
}

fn wording(written: &str) -> Result<Wording, String> {
    let sentence = one_line("when", written)?;
    // Format 3 had such a line for text that joins the file of an earlier pointer.
    Ok(if sentence.is_empty() || sentence.starts_with("Also: ") { Wording::Brief } else { Wording::When(sentence) })
}
