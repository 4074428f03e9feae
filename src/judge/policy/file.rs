//! The format of `.codex-budget.toml`. The doc comments here become the JSON schema's descriptions.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{BlockOn, Severity};
use crate::load::codex::Trust;
use crate::load::{Harness, Imports};
use crate::repo::git::Eol;
use crate::repo::snapshot::{MAX_CONFIG_BYTES, Resolved, Snapshot};
use crate::text::{Error, RepoPath, Result, lines, words};

pub const FILE_NAME: &str = ".codex-budget.toml";

/// Settings for git codex-budget.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = ".codex-budget.toml"))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PolicyFile {
    /// The budget to assume, in place of Codex's project_doc_max_bytes.
    pub max_bytes: Option<u64>,
    /// The names to assume, in place of Codex's project_doc_fallback_filenames.
    pub fallback_filenames: Option<Vec<String>>,
    /// The names to assume, in place of Codex's project_root_markers.
    pub root_markers: Option<Vec<String>>,
    /// The trust entry to assume.
    pub trust: Option<Trust>,
    /// Which loss blocks a change.
    pub block_on: Option<BlockOn>,
    /// The lowest severity that fails.
    pub fail_on: Option<Severity>,
    /// The line ends of the checkout to judge.
    pub eol: Option<Eol>,
    /// False judges a checkout in which each link is a text file that holds its target.
    pub symlinks: Option<bool>,
    /// Whether Claude Code may import files from outside its working directory.
    pub imports: Option<Imports>,
    /// False refuses waivers.
    pub waivers: Option<bool>,
    /// The folder, beside an instruction file, that `fix` moves text to.
    pub fix_dir: Option<String>,
    /// The programs whose budgets are judged.
    #[cfg_attr(test, schemars(with = "Vec<String>", length(min = 1)))]
    pub harnesses: Option<Spanned<Vec<&'static Harness>>>,
    /// Judge only the directories that match these gitignore-style patterns.
    #[cfg_attr(test, schemars(with = "Vec<String>", length(min = 1)))]
    pub directories: Option<Vec<Spanned<String>>>,
    /// Do not judge the directories that match these gitignore-style patterns.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub exclude: Vec<Spanned<String>>,
    /// Warn when less is left: bytes, or a percentage such as "10%".
    pub headroom: Option<Headroom>,
    /// Warn about a file larger than this.
    pub max_file_bytes: Option<u64>,
    /// A severity for each rule that should differ from its default.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Level>"))]
    pub rules: BTreeMap<Spanned<String>, Level>,
    /// The file as it was read, to turn spans into lines.
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Error,
    Warning,
    Note,
    Off,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Note => Some(Severity::Note),
            Self::Off => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "WrittenHeadroom")]
pub enum Headroom {
    Bytes(u64),
    Percent(f64),
}

const HEADROOM_FORMS: &str = "headroom must be a number of bytes, or a percentage from \"0%\" to \"100%\"";

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "headroom must be a number of bytes, or a percentage such as \"10%\"")]
enum WrittenHeadroom {
    Bytes(u64),
    Percent(#[cfg_attr(test, schemars(pattern(r"^[0-9]+(\.[0-9]+)? ?%$")))] String),
}

impl TryFrom<WrittenHeadroom> for Headroom {
    type Error = &'static str;

    fn try_from(written: WrittenHeadroom) -> Result<Self, Self::Error> {
        match written {
            WrittenHeadroom::Bytes(bytes) => Ok(Self::Bytes(bytes)),
            WrittenHeadroom::Percent(text) => {
                let percent = text.strip_suffix('%').and_then(|number| number.trim().parse().ok());
                percent.filter(|percent| (0.0..=100.0).contains(percent)).map(Self::Percent).ok_or(HEADROOM_FORMS)
            }
        }
    }
}

impl Default for Headroom {
    fn default() -> Self {
        Self::Percent(10.0)
    }
}

impl Headroom {
    pub fn bytes(self, limit: u64) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Percent(percent) => (limit as f64 * percent / 100.0).ceil() as u64,
        }
    }
}

impl PolicyFile {
    /// Reads the file at the root of `snapshot`. `rules` are the names that `[rules]` may hold.
    pub fn read(snapshot: &Snapshot, rules: &[&str]) -> Result<Self> {
        let path = RepoPath::new(FILE_NAME);
        match snapshot.resolve(&RepoPath::root(), path.bytes())? {
            Resolved::File(file) => Self::parse(&snapshot.open_stored(&file, MAX_CONFIG_BYTES)?.text()?, rules),
            Resolved::Absent if snapshot.entry(&path)?.is_none() => Ok(Self::default()),
            _ => Err(Error::new(format!("{FILE_NAME} is not a file, or is a link that leads to none"))),
        }
    }

    fn parse(bytes: &[u8], rules: &[&str]) -> Result<Self> {
        let at =
            |offset, message: &str| Error::new(format!("{FILE_NAME}:{}: {message}", lines::line_at(bytes, offset)));
        if let Some(encoding) = lines::wide_encoding(bytes) {
            return Err(at(0, &format!("the file is {encoding}")).help("save it as UTF-8"));
        }
        let text = std::str::from_utf8(bytes)
            .map_err(|error| at(error.valid_up_to(), "the file is not valid UTF-8").help("save it as UTF-8"))?;
        let file: Self = toml::from_str(text).map_err(|error| {
            let (offset, message) = (error.span().map_or(0, |span| span.start), error.message().trim_end());
            match unknown_name(message) {
                Some((what, typed, valid)) => suggest(at(offset, &format!("unknown {what} `{typed}`")), typed, &valid),
                None => at(offset, &message.replace("u64", "an integer, zero or more")),
            }
        })?;
        if let Some(rule) = file.rules.keys().find(|rule| !rules.contains(&rule.get_ref().as_str())) {
            let error = at(rule.span().start, &format!("unknown rule `{}`", rule.get_ref()));
            return Err(suggest(error, rule.get_ref(), rules));
        }
        if let Some(harnesses) = file.harnesses.as_ref().filter(|harnesses| harnesses.get_ref().is_empty()) {
            return Err(at(harnesses.span().start, "`harnesses` is empty, so nothing would be judged"));
        }
        if file.directories.as_ref().is_some_and(Vec::is_empty) {
            let offset = text.find("directories").unwrap_or(0);
            return Err(at(offset, "`directories` is empty, so nothing would be judged"));
        }
        Ok(Self { text: text.to_owned(), ..file })
    }

    pub fn harnesses(&self) -> Option<&[&'static Harness]> {
        self.harnesses.as_ref().map(|harnesses| harnesses.get_ref().as_slice())
    }
}

/// Takes apart serde's "unknown field `x`, expected one of `a`, `b`".
fn unknown_name(message: &str) -> Option<(&str, &str, Vec<&str>)> {
    let (what, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (typed, valid) = rest.rsplit_once("`, expected ")?;
    let what = match what {
        "field" => "key",
        "variant" => "value",
        other => other,
    };
    Some((what, typed, valid.split('`').skip(1).step_by(2).collect()))
}

fn suggest(error: Error, typed: &str, valid: &[&str]) -> Error {
    let nearest = words::nearest(typed, valid.iter().copied()).unwrap_or_default();
    match valid.len() {
        ..=4 => error.help(format!("did you mean `{nearest}`? The choices are {}", words::list(valid, "and", 4))),
        _ => error.help(format!("did you mean `{nearest}`?")),
    }
}
