//! What a rule reports: plain data, with the repository's text unescaped. Each format escapes it.

use bstr::ByteSlice;
use serde::Serialize;

use super::effect::Effect;
use crate::load::{HARNESSES, Harness};
use crate::policy::Severity;
use crate::text::{Place, RepoPath, lines};

/// How much of a long line is shown on each side of a mark.
const EXCERPT_CHARS: usize = 48;

#[derive(Clone)]
pub struct Finding {
    /// Filled in by the gate, like the harness.
    pub rule: &'static str,
    pub harness: &'static Harness,
    /// A rule sets the most that it may be. The gate lowers that to the configured severity.
    pub severity: Severity,
    /// Takes the place of the rule's default severity, though not of what `[rules]` says.
    pub default_severity: Option<Severity>,
    pub message: String,
    pub path: RepoPath,
    pub line: Option<usize>,
    /// The file that `path` leads to, if that is a link: CI services cannot annotate links.
    pub real_path: Option<RepoPath>,
    /// The edit that caused it, where that is known: only edited lines show on a pull request.
    pub edit: Option<Place>,
    /// The pushed ref that it was found on.
    pub reference: Option<String>,
    pub directories: Vec<RepoPath>,
    pub excerpt: Option<Excerpt>,
    pub details: Vec<(&'static str, String)>,
    /// With `--all`, these take the place of the details that have the same label.
    pub full_details: Vec<(&'static str, String)>,
    /// Set if an edit made directories lose more.
    pub effect: Option<Effect>,
    /// Alternatives, each enough by itself.
    pub help: Vec<String>,
    pub overflow: Option<Overflow>,
    /// With the rule and the path, what makes this the same finding in another snapshot.
    pub identity: Vec<String>,
    /// It is new where this exceeds what the baseline allows.
    pub magnitude: u64,
    /// What a waiver must hold to cover it. Empty if none can.
    pub excesses: Vec<Excess>,
    /// Set if waivers cover it. It then never fails.
    pub waiver: Option<Waiver>,
    pub age: Age,
    /// Larger sorts first within a severity.
    pub weight: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    /// Reported unless the baseline has it too.
    New,
    /// Only counted in the line about older trouble.
    Old,
    /// Reported even if the baseline has it too.
    Always,
}

/// By how much one magnitude exceeds `HEAD`'s.
#[derive(Clone)]
pub struct Excess {
    /// What is counted: a harness's lost bytes by its name, or a budget's unit. Waivers store it.
    pub measure: String,
    /// The directory or the file.
    pub path: RepoPath,
    pub amount: u64,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Waiver {
    pub path: RepoPath,
    pub reason: String,
}

#[derive(Clone, Serialize)]
pub struct Overflow {
    pub lost_bytes: u64,
    pub lost_sections: Vec<String>,
    pub causes: Vec<Cause>,
    pub remedies: Vec<Remedy>,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Cause {
    pub kind: &'static str,
    pub path: RepoPath,
    /// The line of the edit. `None` if `path` is gone, or is a link or a directory.
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Remedy {
    /// All of these trims together.
    Trim {
        files: Vec<Trim>,
    },
    RaiseLimit {
        path: RepoPath,
        max_bytes: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Trim {
    pub path: RepoPath,
    pub bytes: u64,
}

/// The line of a finding, split at the place to point at.
#[derive(Clone)]
pub struct Excerpt {
    pub before: String,
    pub after: String,
    pub label: String,
}

impl Excerpt {
    pub fn at(text: &[u8], offset: usize, label: String) -> Self {
        let start = text[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = text[offset..].find_byte(b'\n').map_or(text.len(), |newline| offset + newline);
        // A cut inside a character points at that character.
        let mark = (start.max(offset.saturating_sub(3))..offset)
            .find(|&first| matches!(bstr::decode_utf8(&text[first..end]), (Some(_), width) if first + width > offset))
            .unwrap_or(offset);

        let reach = EXCERPT_CHARS * 4 + 4;
        let before = text[start.max(mark.saturating_sub(reach))..mark].to_str_lossy();
        let before = before.trim_start_matches('\u{feff}');
        let before = match before.char_indices().nth_back(EXCERPT_CHARS) {
            Some((index, hidden)) => format!("...{}", &before[index + hidden.len_utf8()..]),
            None => before.to_owned(),
        };
        let after = text[mark..end.min(mark + reach)].to_str_lossy();
        let after =
            crate::text::words::clip(after.trim_start_matches('\u{feff}').trim_end_matches('\r'), EXCERPT_CHARS);
        Self { before: before.trim_end_matches('\r').to_owned(), after, label }
    }
}

impl Finding {
    pub fn new(path: &RepoPath, directory: &RepoPath, message: String) -> Self {
        Self {
            rule: "",
            harness: HARNESSES[0],
            severity: Severity::Error,
            default_severity: None,
            message,
            path: path.clone(),
            line: None,
            real_path: None,
            edit: None,
            reference: None,
            directories: vec![directory.clone()],
            excerpt: None,
            details: Vec::new(),
            full_details: Vec::new(),
            effect: None,
            help: Vec::new(),
            overflow: None,
            identity: vec![String::new()],
            magnitude: 1,
            excesses: Vec::new(),
            waiver: None,
            age: Age::New,
            weight: 0,
        }
    }

    pub fn line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    pub fn pointing_at(self, text: &[u8], offset: usize, label: impl Into<String>) -> Self {
        let excerpt = Excerpt::at(text, offset, label.into());
        Self { line: Some(lines::line_at(text, offset)), excerpt: Some(excerpt), ..self }
    }

    pub fn detail(mut self, label: &'static str, text: impl Into<String>) -> Self {
        self.details.push((label, text.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub fn identity(self, identity: impl Into<String>) -> Self {
        Self { identity: vec![identity.into()], ..self }
    }

    pub fn weight(self, weight: u64) -> Self {
        Self { weight, ..self }
    }

    /// Sets the directories that share the finding, and says which they are.
    pub fn shared_by(mut self, directories: impl IntoIterator<Item = RepoPath>) -> Self {
        self.directories = directories.into_iter().collect();
        self.directories.sort();
        let text = match self.directories.as_slice() {
            [top, below @ ..] if below.len() > 1 && below.iter().all(|dir| dir.is_within(top)) => {
                format!("{} and {} below it", top.spoken(), crate::text::words::count(below.len(), "scope"))
            }
            all => crate::text::words::list(all.iter().map(RepoPath::spoken), "and", 3),
        };
        self.detail("where", text)
    }

    /// Where the finding itself is, behind any link.
    pub fn place(&self) -> Place {
        Place { path: self.real_path.as_ref().unwrap_or(&self.path).clone(), line: self.line }
    }
}
