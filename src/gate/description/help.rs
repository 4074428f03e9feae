//! The remedies that a finding offers. People and agents do exactly what one says, so each is either a step that a test
//! can take, or says why only a person can.

use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::Serialize;

use super::help_kind::{HelpKind, Need};
use crate::gate::generators::Generated;
use crate::load::LimitSetting;
use crate::policy::{FILE_NAME, Measure};
use crate::text::{Place, RepoPath, words};

/// All the parts of a `Trim` or a `Shorten` are needed, and those of a `Shorten` count in its measure. `still_lost` is
/// the directory that then loses the most, with its bytes. Only the functions below make a `Written`.
#[derive(Clone, PartialEq, Eq)]
pub enum Help {
    Trim(Vec<Trim>),
    Shorten { measure: Measure, parts: Vec<Trim> },
    Fix { command: String, purpose: &'static str, is_for_change: bool },
    RaiseLimit { setting: LimitSetting, max_bytes: u64, still_lost: Option<(RepoPath, u64)> },
    Written { kinds: Vec<HelpKind>, text: String },
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Trim {
    pub path: RepoPath,
    pub bytes: u64,
    /// Set if the file's sources must be trimmed in its place.
    #[serde(skip)]
    pub generated: Option<Rc<Generated>>,
}

impl Trim {
    fn has_unknown_source(&self) -> bool {
        self.generated.as_ref().is_some_and(|generated| generated.generator.is_none() || generated.sources.is_empty())
    }
}

impl Help {
    fn step(kind: HelpKind, text: String) -> Self {
        Self::Written { kinds: vec![kind], text }
    }

    pub fn by_hand(need: Need, advice: impl Into<String>) -> Self {
        Self::step(HelpKind::ByHand(need), advice.into())
    }

    /// A shell command, which is run at the top of the worktree.
    pub fn run(command: &str) -> Self {
        Self::step(HelpKind::Run, format!("run `{command}`"))
    }

    /// A limit at which nothing is lost.
    pub fn raise_limit(setting: LimitSetting, max_bytes: u64) -> Self {
        Self::RaiseLimit { setting, max_bytes, still_lost: None }
    }

    pub fn turn_off(rule: &str) -> Self {
        Self::set_severity(rule, "off")
    }

    pub fn set_severity(rule: &str, level: &str) -> Self {
        Self::step(HelpKind::Set, format!("set {rule} = \"{level}\" under [rules] in {FILE_NAME}"))
    }

    pub fn exclude(pattern: &str) -> Self {
        Self::step(HelpKind::Exclude, format!("add {} to `exclude` in {FILE_NAME}", words::toml_string(pattern)))
    }

    pub fn delete(path: &RepoPath) -> Self {
        Self::step(HelpKind::Delete, format!("delete {path}"))
    }

    /// `to` must be free.
    pub fn rename(from: &RepoPath, to: &RepoPath) -> Self {
        let verb = if from.dir() == to.dir() { "rename" } else { "move" };
        Self::step(HelpKind::Rename, format!("{verb} {from} to {to}"))
    }

    pub fn restore(path: &RepoPath) -> Self {
        Self::step(HelpKind::Restore, format!("restore {path} as it was before this change"))
    }

    /// Whatever is at `path` is replaced. `target` is read from the link's directory.
    pub fn link(path: &RepoPath, target: &str) -> Self {
        Self::step(HelpKind::Link, format!("make {path} a link to {target}"))
    }

    /// The file is made if there is none.
    pub fn add_line(path: &RepoPath, line: &str) -> Self {
        Self::step(HelpKind::AddLine, format!("add the line `{line}` to {path}"))
    }

    pub fn begin_with(path: &RepoPath, lines: &[&str]) -> Self {
        let lines = words::list(lines.iter().map(|line| format!("`{line}`")), "and", usize::MAX);
        Self::step(HelpKind::BeginWith, format!("begin {path} with the lines {lines}"))
    }

    /// `path` must not be a link: see `replace_link`.
    pub fn rewrite(path: &RepoPath, line: &str) -> Self {
        Self::step(HelpKind::Rewrite, format!("write only the line `{line}` in {path}"))
    }

    /// Where links are checked out as text, git keeps a path a link, whatever is written in it, until it is removed.
    pub fn replace_link(path: &RepoPath, line: &str) -> Self {
        let remove = Self::run(&format!("git rm -f -- {}", words::shell_word(&path.to_string())));
        remove.then(Self::rewrite(path, line)).aside("this replaces the link with a file")
    }

    /// Replaces the first `old` on one line.
    pub fn replace(place: &Place, old: &str, new: &str) -> Self {
        Self::step(HelpKind::Replace, format!("write `{new}` in place of `{old}` at {place}"))
    }

    /// Lines are counted from 1.
    pub fn replace_lines(path: &RepoPath, lines: RangeInclusive<usize>, line: &str) -> Self {
        let (first, last) = lines.into_inner();
        let lines = if first == last { format!("line {first}") } else { format!("lines {first} to {last}") };
        Self::step(HelpKind::ReplaceLines, format!("replace {lines} of {path} with the line `{line}`"))
    }

    /// Joins two written helps.
    pub fn then(mut self, next: Self) -> Self {
        if let (Self::Written { kinds, text }, Self::Written { kinds: more, text: rest }) = (&mut self, next) {
            kinds.extend(more);
            *text += &format!(", then {rest}");
        }
        self
    }

    /// Ends a written help with when it suits, or what it costs.
    pub fn aside(mut self, aside: &str) -> Self {
        if let Self::Written { text, .. } = &mut self {
            *text += &format!(" ({aside})");
        }
        self
    }

    /// Its steps, in order.
    pub fn kinds(&self) -> Vec<HelpKind> {
        match self {
            Self::Trim(parts) | Self::Shorten { parts, .. } if parts.iter().any(Trim::has_unknown_source) => {
                vec![HelpKind::ByHand(Need::Access)]
            }
            Self::Trim(_) | Self::Shorten { .. } => vec![HelpKind::Trim],
            Self::Fix { .. } => vec![HelpKind::Run],
            Self::RaiseLimit { .. } => vec![HelpKind::Set],
            Self::Written { kinds, .. } => kinds.clone(),
        }
    }

    pub fn edits_policy(&self) -> bool {
        let is_edit = |kind: &HelpKind| matches!(kind, HelpKind::Set | HelpKind::Exclude);
        matches!(self, Self::Written { kinds, .. } if kinds.iter().any(is_edit))
    }

    /// The trim, if one file alone is to give it.
    pub fn single_trim(&self) -> Option<&Trim> {
        match self {
            Self::Trim(trims) if trims.len() == 1 => trims.first(),
            _ => None,
        }
    }
}
