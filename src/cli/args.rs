//! The commands, and the flags that several of them share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use toml::Spanned;

use super::output::Format;
use super::{check, completions, diff, doctor, github_action, hook, install, log, missing, scan, show};
use crate::judge::policy::{BlockOn, PolicyFile, Severity};
use crate::load::harness::{self, Harness};
use crate::load::settings::Trust;
use crate::repo::git::Eol;

/// Block the commit that pushes AGENTS.md files past the byte budget of OpenAI Codex
///
/// Codex joins one instruction file per directory, from the repository root down to where it
/// starts, and stops at 32,768 bytes. This tool reads what is staged, works out what each
/// directory would lose, and says why and what to do. With no command, it runs `check`.
#[derive(Parser)]
#[command(name = "git-codex-budget", bin_name = "git codex-budget", version, max_term_width = 100)]
#[command(override_usage = "git codex-budget [COMMAND] [OPTIONS]")]
#[command(after_help = "Exit status: 0 passed, 1 did not pass, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// How to write the report
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: clap::ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge a change, by default the staged one
    Check(check::Args),
    /// Show each affected directory's charged and lost bytes, before and after
    Diff(diff::Args),
    /// Show what is loaded in one directory
    Show(show::Args),
    /// List every candidate file and every scope
    Scan(scan::Args),
    /// Run every rule on a whole snapshot
    Doctor(doctor::Args),
    /// List the commits that changed a chain, and each episode of overflow
    Log(log::Args),
    /// Document a rule or list them all; given a path, do what `show` does
    Explain(show::Args),
    /// Judge the change that git or a hook manager is making
    Hook(hook::Args),
    /// Add the git hooks, keeping any that are there
    Install(install::Args),
    /// Remove the git hooks, and put back what was there
    Uninstall(install::Args),
    /// Judge the event of a GitHub Actions run, annotate, and write the step summary
    GithubAction(github_action::Args),
    /// List the objects that a partial clone must fetch; exit 1 if there are none
    Missing(missing::Args),
    /// Print a completion script
    Completions(completions::Args),
    /// Print the man page
    Man,
}

/// What to assume about the harness and the checkout.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Settings")]
pub struct Assume {
    /// Assume this budget, whatever Codex's config says
    #[arg(long, value_name = "BYTES")]
    pub max_bytes: Option<u64>,

    /// Assume this fallback file name (repeatable)
    #[arg(long, value_name = "NAME")]
    pub fallback: Vec<String>,

    /// Assume this project root marker (repeatable)
    #[arg(long, value_name = "NAME")]
    pub root_marker: Vec<String>,

    /// Assume this trust entry [default: trusted]
    #[arg(long, value_enum)]
    pub trust: Option<Trust>,

    /// Judge a checkout with these line ends [default: lf]
    #[arg(long, value_enum)]
    pub eol: Option<Eol>,

    /// Judge this program's budget (repeatable) [default: codex]
    #[arg(long, value_name = "NAME", value_parser = harness_parser())]
    pub harness: Vec<&'static Harness>,

    /// Do not judge directories that match this gitignore-style pattern (repeatable)
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,

    /// Begin chains at this directory [default: the repository root]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub project_root: Option<PathBuf>,

    /// Also read your own Codex settings from $CODEX_HOME
    #[arg(long)]
    pub user_config: bool,

    /// Also read $CODEX_HOME/NAME.config.toml
    #[arg(long, value_name = "NAME", requires = "user_config")]
    pub profile: Option<String>,
}

fn harness_parser() -> impl TypedValueParser<Value = &'static Harness> {
    PossibleValuesParser::new(harness::ALL.iter().map(|harness| harness.name))
        .try_map(|name| Harness::named(&name).ok_or("unknown harness"))
}

/// Which findings fail.
#[derive(Args, Default)]
#[command(next_help_heading = "Verdict")]
pub struct Strictness {
    /// The lowest severity that fails [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,

    /// The same as --fail-on warning
    #[arg(long, conflicts_with = "fail_on")]
    pub strict: bool,
}

/// The flags of every command that judges a change.
#[derive(Args)]
pub struct Judging {
    /// Show every finding in full
    #[arg(long, help_heading = "Output")]
    pub all: bool,

    /// Which loss blocks [default: worse]
    #[arg(long, value_enum, value_name = "LOSS", help_heading = "Verdict")]
    pub block_on: Option<BlockOn>,

    #[command(flatten)]
    pub strictness: Strictness,

    #[command(flatten)]
    pub assume: Assume,
}

/// Which snapshot to read.
#[derive(Args, Default)]
pub struct Subject {
    /// Read this commit or tree instead of the index
    #[arg(long, value_name = "REV", conflicts_with = "worktree")]
    pub rev: Option<String>,

    /// Read the disk instead of the index, untracked and ignored files included
    #[arg(long)]
    pub worktree: bool,
}

/// Which change to look at.
#[derive(Args)]
pub struct ChangeArgs {
    /// Nothing (HEAD against the index), REV (that against the index), A B, A..B or A...B
    #[arg(value_name = "CHANGE", num_args = 0..=2)]
    pub revisions: Vec<String>,

    /// Read the disk instead of the index, untracked and ignored files included
    #[arg(long)]
    pub worktree: bool,
}

impl Assume {
    /// The flags in the shape of the config file, which they override.
    pub fn as_policy(&self) -> PolicyFile {
        fn given<T: Clone>(values: &[T]) -> Option<Vec<T>> {
            (!values.is_empty()).then(|| values.to_vec())
        }
        PolicyFile {
            max_bytes: self.max_bytes,
            fallback_filenames: given(&self.fallback),
            root_markers: given(&self.root_marker),
            trust: self.trust,
            eol: self.eol,
            harnesses: given(&self.harness).map(|harnesses| Spanned::new(0..0, harnesses)),
            exclude: self.exclude.iter().map(|pattern| Spanned::new(0..0, pattern.clone())).collect(),
            ..PolicyFile::default()
        }
    }
}

impl Strictness {
    pub fn severity(&self) -> Option<Severity> {
        self.fail_on.or(self.strict.then_some(Severity::Warning))
    }
}
