//! The format of `.codex-budget.toml`. The doc comments here become the JSON schema's descriptions.

use foldhash::HashMap;
use serde::Deserialize;
use toml::Spanned;
use toml::de::DeTable;

use super::budgets::BudgetTable;
use super::mistakes::{self, Mistake};
use super::sizes::{self, Headroom};
use super::{BlockOn, Severity, Shares};
use crate::load::{Harness, Imports, Trust};
use crate::repo::git::Eol;
use crate::repo::snapshot::{MAX_CONFIG_BYTES, MAX_NAME_BYTES, Resolved, Snapshot};
use crate::text::{Error, RepoPath, Result, encoding, lines, words};

pub const FILE_NAME: &str = ".codex-budget.toml";

/// Settings for git codex-budget.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = ".codex-budget.toml"))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PolicyFile {
    /// The budget to assume, in place of Codex's project_doc_max_bytes.
    #[serde(deserialize_with = "sizes::optional")]
    #[cfg_attr(test, schemars(with = "Option<sizes::Size>"))]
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
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub fix_dir: Option<Spanned<String>>,
    /// Whether `fix` keeps the root file whole where it can, or cuts all files down to equal shares.
    pub fix_shares: Option<Shares>,
    /// True makes `fix` also write each moved file as an @path import, where Claude Code reads the file.
    pub fix_import: Option<bool>,
    /// The programs whose budgets are judged.
    #[cfg_attr(test, schemars(with = "Vec<String>", length(min = 1)))]
    pub harnesses: Option<Spanned<Vec<&'static Harness>>>,
    /// Judge only the directories that match these gitignore-style patterns.
    #[cfg_attr(test, schemars(with = "Vec<String>", length(min = 1)))]
    pub directories: Option<Vec<Spanned<String>>>,
    /// Do not judge the directories that match these gitignore-style patterns.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub exclude: Vec<Spanned<String>>,
    /// Warn when less is left: a size, or a percentage such as "10%".
    pub headroom: Option<Headroom>,
    /// Warn about a file larger than this.
    #[serde(deserialize_with = "sizes::optional")]
    #[cfg_attr(test, schemars(with = "Option<sizes::Size>"))]
    pub max_file_bytes: Option<u64>,
    /// The titles of sections that must never be cut, with * for any text and in any case.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub protect: Vec<Spanned<String>>,
    /// The team's own caps.
    #[cfg_attr(test, schemars(with = "Vec<BudgetTable>"))]
    pub budget: Vec<Spanned<BudgetTable>>,
    /// A severity for each rule that should differ from its default.
    #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, RuleSetting>"))]
    pub rules: HashMap<Spanned<String>, RuleSetting>,
    /// The file as it was read, to turn spans into lines.
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RuleSetting {
    Error,
    Warning,
    Note,
    Off,
}

impl RuleSetting {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Note => Some(Severity::Note),
            Self::Off => None,
        }
    }
}

impl PolicyFile {
    /// Reads the file at the root of `snapshot`. `rules` are the names that `[rules]` may hold.
    pub fn read(snapshot: &Snapshot, rules: &[&str]) -> Result<Self> {
        let path = RepoPath::new(FILE_NAME);
        match snapshot.resolve(&RepoPath::root(), path.bytes())? {
            Resolved::File(file) => {
                Self::parse(&snapshot.open_stored(&file, MAX_CONFIG_BYTES)?.text()?, FILE_NAME, rules)
            }
            Resolved::Absent if snapshot.entry(&path)?.is_none() => Ok(Self::default()),
            _ => Err(Error::new(format!("{FILE_NAME} is not a file, or is a link that leads to none"))),
        }
    }

    /// Errors call the file `name`.
    pub fn parse(bytes: &[u8], name: &str, rules: &[&str]) -> Result<Self> {
        Self::decode(bytes, rules).map_err(|Mistake { offset, cause, cure }| Error {
            message: format!("{name}:{}: {cause}", lines::line_at(bytes, offset)),
            help: cure,
        })
    }

    fn decode(bytes: &[u8], rules: &[&str]) -> Result<Self, Mistake> {
        if let Some(encoding) = encoding::wide_encoding(bytes) {
            return Err(Mistake::new(0, format!("the file is {encoding}"), "save it as UTF-8"));
        }
        let text = std::str::from_utf8(bytes)
            .map_err(|error| Mistake::new(error.valid_up_to(), "the file is not valid UTF-8", "save it as UTF-8"))?;
        let document = DeTable::parse(text).map_err(|error| mistakes::in_syntax(text, &error))?;
        // Only serde decides whether the file is valid. `mistakes` only finds better words for a refusal.
        let explain = |mistake| mistakes::in_keys(document.get_ref(), rules).unwrap_or(mistake);
        let file: Self =
            toml::from_str(text).map_err(|error| explain(mistakes::in_value(document.get_ref(), &error)))?;
        if let Some(rule) = file.rules.keys().filter(|rule| !rules.contains(&rule.get_ref().as_str())).min() {
            let cause = format!("unknown rule {}", words::quoted(rule.get_ref()));
            return Err(explain(Mistake::new(rule.span().start, cause, "`git codex-budget explain` lists the rules")));
        }
        let directories = document.get_ref().keys().find(|key| key.get_ref() == "directories");
        file.flaw(directories.map_or(0, |key| key.span().start)).map_or(Ok(Self { text: text.to_owned(), ..file }), Err)
    }

    /// A value that has the right type and cannot work.
    fn flaw(&self, directories_offset: usize) -> Option<Mistake> {
        let empty = |offset, key| {
            Mistake::new(offset, format!("`{key}` is empty, so nothing would be judged"), "fill it, or remove it")
        };
        if let Some(harnesses) = self.harnesses.as_ref().filter(|harnesses| harnesses.get_ref().is_empty()) {
            return Some(empty(harnesses.span().start, "harnesses"));
        }
        if self.directories.as_ref().is_some_and(Vec::is_empty) {
            return Some(empty(directories_offset, "directories"));
        }
        if let Some(title) = self.protect.iter().find(|title| title.get_ref().trim().is_empty()) {
            return Some(Mistake::new(title.span().start, "a title in `protect` is blank", "remove it"));
        }
        if let Some(name) = self.fix_dir.as_ref().filter(|name| !is_plain_folder(name.get_ref())) {
            let cause = format!("`fix-dir` must be one plain folder name, not {}", words::quoted(name.get_ref()));
            let cure = "use letters, digits, `.`, `-` and `_`, as in \"AGENTS.d\"";
            return Some(Mistake::new(name.span().start, cause, cure));
        }
        self.budget.iter().find_map(|table| {
            let (flaw, cure) = table.get_ref().flaw()?;
            Some(Mistake::new(table.span().start, format!("this [[budget]] {flaw}"), cure))
        })
    }

    pub fn harnesses(&self) -> Option<&[&'static Harness]> {
        self.harnesses.as_ref().map(|harnesses| harnesses.get_ref().as_slice())
    }
}

/// Whether every system can check out a folder of this name, and a link can hold it without escapes.
fn is_plain_folder(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
        && !name.ends_with('.')
        && !name.eq_ignore_ascii_case(".git")
}
