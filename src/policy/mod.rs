//! What the repository asks of this tool, through `.codex-budget.toml` and flags.

mod budgets;
mod file;
mod keys;
mod mistakes;
mod pattern_index;
mod patterns;
mod protect;
mod sizes;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub use self::budgets::{Budgets, Cap, Measure};
pub use self::file::{FILE_NAME, PolicyFile};
pub use self::patterns::{MatchAs, Pattern, Patterns};
pub use self::protect::Protected;
pub use self::sizes::Headroom;
use crate::load::{Assumptions, HARNESSES, Harness, Imports, Origin, Setting, Trust};
use crate::repo::git::{CheckoutStyle, Eol};

// Ordered from lenient to strict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum BlockOn {
    /// Only where nothing was lost before
    New,
    /// Where a directory loses more than it did before
    #[default]
    Worse,
    /// While any directory loses a byte
    Any,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, strum::Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    Note,
    Warning,
    #[default]
    Error,
}

// Whether `fix` takes text from a root file that fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Shares {
    /// The root file keeps all that it can
    #[default]
    Root,
    /// The largest files give first, the root file among them
    Equal,
}

/// What the flags say, which overrides the file.
#[derive(Clone, Default)]
pub struct Overrides {
    pub max_bytes: Option<u64>,
    pub fallbacks: Vec<String>,
    pub root_markers: Vec<String>,
    pub trust: Option<Trust>,
    pub eol: Option<Eol>,
    pub symlinks: Option<bool>,
    pub imports: Option<Imports>,
    pub no_waivers: bool,
    pub harnesses: Vec<&'static Harness>,
    /// Whether the command also judges the agents that it detects, if none is named.
    pub detects: bool,
    pub exclude: Vec<String>,
    pub block_on: Option<BlockOn>,
    pub fail_on: Option<Severity>,
    pub headroom: Option<Headroom>,
    pub fix_shares: Option<Shares>,
    pub fix_import: bool,
}

pub struct Policy {
    pub block_on: BlockOn,
    pub fail_on: Severity,
    pub checkout: CheckoutStyle,
    pub allows_waivers: bool,
    /// The folder, beside an instruction file, that `fix` moves text to.
    pub fix_dir: String,
    pub fix_shares: Shares,
    /// Whether `fix` also writes each moved file as an import.
    pub fix_import: bool,
    /// Those that were named, or else Codex.
    pub harnesses: Vec<&'static Harness>,
    pub names_harnesses: bool,
    /// Whether this is the variant for an agent that nobody named.
    pub is_for_detected: bool,
    pub directories: Option<Patterns>,
    pub exclude: Patterns,
    pub headroom: Headroom,
    pub max_file_bytes: Option<u64>,
    pub budgets: Budgets,
    pub protect: Protected,
    /// `None` turns a rule off.
    rules: HashMap<String, Option<Severity>>,
}

impl Policy {
    pub fn new(file: &PolicyFile, flags: &Overrides) -> Self {
        let mut harnesses: Vec<&Harness> = Vec::new();
        let named = given(&flags.harnesses).or(file.harnesses());
        for &harness in named.unwrap_or(&HARNESSES[..1]) {
            if !harnesses.contains(&harness) {
                harnesses.push(harness);
            }
        }
        Self {
            block_on: flags.block_on.or(file.block_on).unwrap_or_default(),
            fail_on: flags.fail_on.or(file.fail_on).unwrap_or_default(),
            checkout: CheckoutStyle {
                eol: flags.eol.or(file.eol).unwrap_or_default(),
                symlinks: flags.symlinks.or(file.symlinks).unwrap_or(true),
            },
            allows_waivers: !flags.no_waivers && file.waivers != Some(false),
            fix_dir: file.fix_dir.as_ref().map_or("AGENTS.d", |name| name.get_ref()).to_owned(),
            fix_shares: flags.fix_shares.or(file.fix_shares).unwrap_or_default(),
            fix_import: flags.fix_import || file.fix_import == Some(true),
            harnesses,
            names_harnesses: named.is_some(),
            is_for_detected: false,
            directories: file.directories.as_ref().map(|patterns| Patterns::new(patterns, &[])),
            exclude: Patterns::new(&file.exclude, &flags.exclude),
            headroom: flags.headroom.or(file.headroom).unwrap_or_default(),
            max_file_bytes: file.max_file_bytes,
            budgets: Budgets::new(&file.budget),
            protect: Protected::new(&file.protect),
            rules: file.rules.iter().map(|(rule, level)| (rule.get_ref().clone(), level.severity())).collect(),
        }
    }

    /// A detected agent gets our rules, and not the settings that a team wrote with Codex in mind.
    pub fn for_detected(mut self) -> Self {
        self.budgets.on_chains.clear();
        let incomplete = self.rules.entry("incomplete".to_owned()).or_insert(Some(Severity::Note));
        *incomplete = incomplete.map(|_| Severity::Note);
        Self {
            block_on: self.block_on.min(BlockOn::Worse),
            protect: Protected::default(),
            is_for_detected: true,
            ..self
        }
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.directories.iter().chain([&self.exclude]).flat_map(Patterns::iter)
    }

    /// What `[rules]` says of a rule that is on.
    pub fn chosen_severity(&self, rule: &str) -> Option<Severity> {
        *self.rules.get(rule)?
    }

    /// `None` if the rule is off.
    pub fn severity(&self, rule: &str, default: Severity) -> Option<Severity> {
        self.rules.get(rule).copied().unwrap_or(Some(default))
    }
}

/// Lays what the file and the flags say to assume over `base`.
pub fn assume(mut base: Assumptions, file: &PolicyFile, flags: &Overrides) -> Assumptions {
    fn pick<T>(file: Option<T>, flag: Option<T>, name: &'static str) -> Option<Setting<T>> {
        let source = if flag.is_some() { name } else { FILE_NAME };
        flag.or(file).map(|value| Setting { value: Some(value), origin: Origin::Assumed(source) })
    }
    let list = |file: &Option<Vec<String>>, flags, name| {
        pick(file.as_deref().map(Into::into), given(flags).map(Into::into), name)
    };
    base.max_bytes = pick(file.max_bytes, flags.max_bytes, "--max-bytes");
    base.imports = flags.imports.or(file.imports).unwrap_or_default();
    base.fallbacks = list(&file.fallback_filenames, &flags.fallbacks, "--fallback");
    base.root_markers = list(&file.root_markers, &flags.root_markers, "--root-marker");
    base.trust = pick(file.trust, flags.trust, "--trust");
    base
}

fn given<T>(values: &[T]) -> Option<&[T]> {
    (!values.is_empty()).then_some(values)
}
