//! The words for a finding's helps, details and causes. Every format shares them, and escapes them for itself.

use std::rc::Rc;

use crate::gate::description::{Cause, CauseKind, Detail, Excuse, Help, HelpKind, Trim};
use crate::gate::finding::Finding;
use crate::gate::generators::Generated;
use crate::gate::waivers::Waiver;
use crate::policy::Severity;
use crate::text::RepoPath;
use crate::text::words::{self, bytes, number};

const MOST_NAMED_CAUSES: usize = 3;
const MOST_NAMED_DIRECTORIES: usize = 3;
pub const MOST_NAMED_FILES: usize = 4;
const MOST_NAMED_SECTIONS: usize = 4;
const MOST_NAMED_SOURCES: usize = 2;

/// A label and its text.
pub type Line = (&'static str, String);

/// Whether long lists are cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Short,
    Full,
}

impl Length {
    fn most(self, when_short: usize) -> usize {
        if self == Self::Short { when_short } else { usize::MAX }
    }
}

/// What is waived needs no remedy.
pub fn help_of(finding: &Finding) -> Vec<String> {
    if finding.waiver.is_some() { Vec::new() } else { help(&finding.description.help, Length::Short) }
}

/// The steps of each line of `help_of`.
pub fn help_kinds_of(finding: &Finding) -> Vec<Vec<HelpKind>> {
    let help = if finding.waiver.is_some() { &[][..] } else { &finding.description.help };
    by_line(help).map(|equal| equal[0].kinds()).collect()
}

/// Equal trims from different files share a line.
fn by_line(alternatives: &[Help]) -> impl Iterator<Item = &[Help]> {
    let plain_trim = |help: &Help| help.single_trim().filter(|trim| trim.generated.is_none()).map(|trim| trim.bytes);
    alternatives.chunk_by(move |a, b| plain_trim(a).is_some() && plain_trim(a) == plain_trim(b))
}

/// One line for each alternative.
pub fn help(alternatives: &[Help], length: Length) -> Vec<String> {
    let most = length.most(MOST_NAMED_FILES);
    let line = |equal: &[Help]| match &equal[0] {
        Help::Trim(trims) if equal.len() > 1 => {
            let paths = equal.iter().filter_map(Help::single_trim).map(|trim| &trim.path);
            format!("trim {} from {}", bytes(trims[0].bytes), words::list(paths, "or", most))
        }
        Help::Trim(trims) => {
            let part = |trim: &Trim| format!("{} from {}", bytes(trim.bytes), to_trim(&trim.path, &trim.generated));
            let rest = if trims.len() > most { " (--format json lists them)" } else { "" };
            format!("trim {}{rest}", words::list(trims.iter().map(part), "and", most))
        }
        Help::Shorten { measure, parts } => {
            let part =
                |trim: &Trim| format!("{} from {}", measure.spoken(trim.bytes), to_trim(&trim.path, &trim.generated));
            format!("trim {}", words::list(parts.iter().map(part), "and", usize::MAX))
        }
        Help::Fix { command, purpose, .. } => format!("run `{command}` {purpose}"),
        Help::RaiseLimit { setting, max_bytes, still_lost } => {
            let position = if setting.has_tables { "above the first table of" } else { "in" };
            let rest =
                still_lost.as_ref().map(|(dir, lost)| format!("; {} would still lose {}", dir.spoken(), bytes(*lost)));
            let (key, path, rest) = (setting.key, &setting.path, rest.unwrap_or_default());
            format!("set {key} = {max_bytes} {position} {path} (trusted projects only{rest})")
        }
        Help::Written { text, .. } => text.clone(),
    };
    by_line(alternatives).map(line).collect()
}

/// The file, or its sources if a generator would undo an edit to it.
fn to_trim(path: &RepoPath, generated: &Option<Rc<Generated>>) -> String {
    let Some(generated) = generated else { return path.to_string() };
    let sources = &generated.sources;
    let largest =
        sources.iter().take(MOST_NAMED_SOURCES).map(|source| format!("{} ({})", source.path, bytes(source.bytes)));
    let mut text = format!("the sources that {path} is generated from");
    if !sources.is_empty() {
        text += &format!(", such as {}", words::list(largest, "and", MOST_NAMED_SOURCES));
    }
    match generated.command() {
        Some(command) => format!("{text}, then run `{command}`"),
        None => text,
    }
}

pub fn details_of(finding: &Finding) -> Vec<Line> {
    finding.description.details.iter().flat_map(|each| detail(finding, each, Length::Short)).collect()
}

pub fn detail(finding: &Finding, detail: &Detail, length: Length) -> Vec<Line> {
    let overflow = finding.description.overflow.as_ref();
    let line = match detail {
        Detail::Causes => return causes(finding.causes(), length),
        Detail::Directories => ("where", directories(&finding.subject.directories, length)),
        Detail::Lost { lines, files } => {
            let mut text = words::count(*lines, "line");
            if *files > 1 {
                text += &format!(" of {}", words::count(*files, "file"));
            }
            ("lost", text + &sections(", with", overflow.map_or(&[], |overflow| &overflow.lost_sections), length))
        }
        Detail::LossGrew { before, after, sections: titles } => {
            let text = format!("{} -> {} bytes lost (+{})", number(*before), number(*after), number(after - before));
            ("change", text + &sections(", now also", titles, length))
        }
        Detail::ClearsAll { trim: Trim { path, bytes: size, .. }, errors } => {
            let all = if *errors == 2 { "both".to_owned() } else { format!("all {}", number(*errors as u64)) };
            ("all at once", format!("trimming {} from {path} clears {all} overflow errors", bytes(*size)))
        }
        Detail::NotBlocked(why) => ("not blocked", excuse(*why)),
        Detail::WaiverTooSmall { waiver, by } => {
            ("waiver", format!("{waiver} is too small by {}; waive again for the rest", number(*by)))
        }
        Detail::Remark(label, text) => (*label, text.clone()),
    };
    vec![line]
}

fn directories(all: &[RepoPath], length: Length) -> String {
    if length == Length::Short && all.len() > 2 && all.iter().all(|dir| dir.is_within(&all[0])) {
        return format!("{} and {} below it", all[0].spoken(), words::count(all.len() - 1, "scope"));
    }
    list_directories(all, length)
}

pub fn list_directories<'a>(all: impl IntoIterator<Item = &'a RepoPath>, length: Length) -> String {
    words::list(all.into_iter().map(RepoPath::spoken), "and", length.most(MOST_NAMED_DIRECTORIES))
}

/// Empty if there are no titles.
fn sections(lead: &str, titles: &[String], length: Length) -> String {
    let list = words::list(titles.iter().map(|title| words::quoted(title)), "and", length.most(MOST_NAMED_SECTIONS));
    match titles.len() {
        0 => String::new(),
        1 => format!("{lead} the section {list}"),
        _ => format!("{lead} the sections {list}"),
    }
}

fn excuse(excuse: Excuse) -> String {
    match excuse {
        Excuse::FirstPush => "the remote has none of this history to compare with".into(),
        Excuse::UnknownBaseline => "the chain was broken or unknown before, so there is nothing to compare with".into(),
        Excuse::BlockOnNew => "block-on is \"new\", and it lost bytes before".into(),
        Excuse::CleanUp { recovered, newly_lost, moves_text } => {
            let (ended, added) = (bytes(recovered), number(newly_lost));
            let aside = if moves_text { "; the text that it puts behind pointers is moved out of context" } else { "" };
            format!("this is a clean-up, which cuts {ended} less and newly loses {added}{aside}")
        }
    }
}

pub fn causes<'a>(all: impl IntoIterator<Item = &'a Cause>, length: Length) -> Vec<Line> {
    let mut all = all.into_iter();
    let mut lines: Vec<_> =
        all.by_ref().take(length.most(MOST_NAMED_CAUSES)).map(|each| ("cause", cause(each))).collect();
    match all.count() {
        0 => {}
        rest => lines.push(("cause", format!("and {} more", number(rest as u64)))),
    }
    lines
}

pub fn cause(Cause { kind, path, .. }: &Cause) -> String {
    let change = |[before, after]: &[u64; 2]| format!("({} -> {})", number(*before), number(*after));
    match kind {
        CauseKind::Growth { added, sizes } => format!("{path} grew by {} {}", bytes(*added), change(sizes)),
        CauseKind::NoLongerBlank { sizes } => format!("{path} is no longer blank, so it is charged {}", change(sizes)),
        CauseKind::NewFile { bytes: size } => format!("{path} is new ({})", bytes(*size)),
        CauseKind::JoinedChain { bytes: size } => format!("{path} ({}) is now on the chain", bytes(*size)),
        CauseKind::Removed { successor, bytes: size, .. } => {
            format!("{path} is gone, so {successor} ({}) loads in its place", bytes(*size))
        }
        CauseKind::Fallback { file, bytes: size } => {
            format!("the fallback names changed through {path}, so {file} ({}) now loads", bytes(*size))
        }
        CauseKind::LoweredLimit { limits: [before, after] } => {
            format!("the limit fell from {} to {} through {path}", number(*before), number(*after))
        }
        CauseKind::RetargetedLink { targets: [before, after], sizes } if after == path => {
            format!("{path} is now a file of its own instead of a link to {before} {}", change(sizes))
        }
        CauseKind::RetargetedLink { targets: [before, after], sizes } if before == path => {
            format!("{path} is now a link to {after} {}", change(sizes))
        }
        CauseKind::RetargetedLink { targets: [before, after], sizes } => {
            format!("{path} now leads to {after} instead of {before} {}", change(sizes))
        }
        CauseKind::Attributes { file, added, sizes } => {
            format!("attributes make {file} check out {} larger {}", bytes(*added), change(sizes))
        }
        CauseKind::Move { from, to } => format!("{to} moved here from {from}, under other files or settings"),
        CauseKind::Merge { accepted: 0 } => "the merge brings together sides that added no loss alone".to_owned(),
        CauseKind::Merge { accepted } => {
            format!("the merge loses more than the {} accepted from its sides", bytes(*accepted))
        }
        CauseKind::Size { files: 1, largest, .. } => format!("{path} alone holds {}", bytes(*largest)),
        CauseKind::Size { files, total, largest } => {
            format!("{files} files hold {}; the largest is {path} ({})", bytes(*total), bytes(*largest))
        }
    }
}

/// A cause and what follows from it, as one sentence. The effect is not its alone if there are `other_edits`.
pub fn cause_and_effect(blamed: &Cause, other_edits: usize, effect: &str) -> String {
    if other_edits > 0 {
        return format!("{}; with {}, {effect}", cause(blamed), words::count(other_edits, "other edit"));
    }
    let has_own_effect =
        matches!(blamed.kind, CauseKind::NoLongerBlank { .. } | CauseKind::Removed { .. } | CauseKind::Fallback { .. });
    format!("{}, {} {effect}", cause(blamed), if has_own_effect { "and" } else { "so" })
}

/// `None` stands for a rule that is off.
pub fn severity(severity: Option<Severity>) -> String {
    severity.map_or("off".to_owned(), |severity| severity.to_string())
}

/// `error[overflow]`.
pub fn label(finding: &Finding) -> String {
    format!("{}[{}]", finding.severity, finding.rule.name)
}

pub fn waiver(waiver: &Waiver) -> String {
    format!("{} ({})", waiver.reason, waiver.path)
}

/// Where something holds in `count` directories, of which `first` is one.
pub fn in_each(first: &RepoPath, count: usize) -> String {
    if count == 1 { first.spoken() } else { format!("each of {} directories", number(count as u64)) }
}
