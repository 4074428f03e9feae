//! The flags that several commands share.
//! The structs have plain comments, since clap would show a doc comment as each command's description.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::fix::request::Mode;
use crate::gate::change::Change;
use crate::gate::rules;
use crate::gate::workspace::{Options, Workspace};
use crate::hooks::Stage;
use crate::hooks::agents::Agent;
use crate::load::{HARNESSES, Harness, Imports, Trust};
use crate::policy::{BlockOn, Overrides, Severity, Shares};
use crate::repo::git::Eol;
use crate::repo::snapshot::Id;
use crate::text::{Result, words};

// What to assume about the harness and the checkout.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Settings")]
pub struct Assume {
    /// Assume this budget, such as 65536 or 64KiB, whatever Codex's config says
    #[arg(long, value_name = "BYTES", value_parser = crate::text::size::parse, hide_short_help = true)]
    pub max_bytes: Option<u64>,

    /// Assume this fallback file name (repeatable)
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub fallback: Vec<String>,

    /// Assume this project root marker (repeatable)
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub root_marker: Vec<String>,

    /// Assume this trust entry [default: trusted]
    #[arg(long, value_enum, hide_short_help = true)]
    pub trust: Option<Trust>,

    /// Judge a checkout with these line ends [default: lf]
    #[arg(long, value_enum, hide_short_help = true)]
    pub eol: Option<Eol>,

    /// With false, judge a checkout in which each link is a text file [default: true]
    #[arg(long, value_name = "BOOL", hide_short_help = true)]
    pub symlinks: Option<bool>,

    /// Whether Claude Code may import from outside its working directory [default: approved]
    #[arg(long, value_enum, hide_short_help = true)]
    pub imports: Option<Imports>,

    /// Judge this agent (repeatable) [default: codex; a check adds each agent that it detects]
    #[arg(long, value_name = "NAME", value_parser = harness_parser())]
    pub harness: Vec<&'static Harness>,

    /// Do not judge directories that match this gitignore-style pattern (repeatable)
    #[arg(long, value_name = "PATTERN", hide_short_help = true)]
    pub exclude: Vec<String>,

    /// Take the policy from this file, in place of the snapshot's .codex-budget.toml
    #[arg(long, value_name = "FILE", conflicts_with = "policy_rev", hide_short_help = true)]
    pub policy: Option<PathBuf>,

    /// Take .codex-budget.toml from this revision
    #[arg(long, value_name = "REV", hide_short_help = true)]
    pub policy_rev: Option<String>,

    /// Begin chains at this directory [default: the repository root]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, hide_short_help = true)]
    pub project_root: Option<PathBuf>,

    /// Also read your own Codex settings from $CODEX_HOME
    #[arg(long, hide_short_help = true)]
    pub user_config: bool,

    /// Also read $CODEX_HOME/NAME.config.toml
    #[arg(long, value_name = "NAME", requires = "user_config", hide_short_help = true)]
    pub profile: Option<String>,
}

fn harness_parser() -> impl TypedValueParser<Value = &'static Harness> {
    PossibleValuesParser::new(HARNESSES.iter().map(|harness| harness.name))
        .try_map(|name| Harness::named(&name).ok_or("unknown harness"))
}

// Which findings fail.
#[derive(Args, Default)]
#[command(next_help_heading = "Verdict")]
pub struct Strictness {
    /// The lowest severity that fails [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY", hide_short_help = true)]
    pub fail_on: Option<Severity>,

    /// The same as --fail-on warning
    #[arg(long, conflicts_with = "fail_on")]
    pub strict: bool,
}

// The flags of every command that judges a change.
#[derive(Args)]
pub struct Judging {
    /// Show every finding in full
    #[arg(long, help_heading = "Output")]
    pub all: bool,

    /// Which loss blocks [default: worse]
    #[arg(long, value_enum, value_name = "LOSS", help_heading = "Verdict")]
    pub block_on: Option<BlockOn>,

    /// Let no waiver count
    #[arg(long, help_heading = "Verdict", hide_short_help = true)]
    pub no_waivers: bool,

    #[command(flatten)]
    pub strictness: Strictness,

    #[command(flatten)]
    pub assume: Assume,
}

// Which snapshot to read.
#[derive(Args, Default)]
pub struct SnapshotArgs {
    /// Read this commit or tree instead of the index
    #[arg(long, value_name = "REV", conflicts_with = "worktree")]
    pub rev: Option<String>,

    /// Read the disk instead of the index, untracked and ignored files included
    #[arg(long)]
    pub worktree: bool,
}

// Which change to look at.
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
    pub fn request(&self, worktree: bool) -> Options {
        let flags = self.clone();
        let overrides = Overrides {
            max_bytes: flags.max_bytes,
            fallbacks: flags.fallback,
            root_markers: flags.root_marker,
            trust: flags.trust,
            eol: flags.eol,
            symlinks: flags.symlinks,
            imports: flags.imports,
            harnesses: flags.harness,
            exclude: flags.exclude,
            ..Overrides::default()
        };
        let Self { project_root, user_config, profile, policy: policy_file, policy_rev, .. } = flags;
        let rule_names = &rules::NAMES[..];
        Options {
            flags: self.typed(),
            overrides,
            project_root,
            user_config,
            profile,
            worktree,
            is_unstaged: worktree,
            policy_file,
            policy_rev,
            rule_names,
        }
    }

    pub fn open(&self, worktree: bool) -> Result<Workspace> {
        Workspace::open(self.request(worktree))
    }

    /// These flags as a shell would take them again.
    fn typed(&self) -> String {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let flags = [
            typed("max-bytes", self.max_bytes),
            typed("fallback", &self.fallback),
            typed("root-marker", &self.root_marker),
            typed("trust", self.trust.map(name)),
            typed("eol", self.eol.map(name)),
            typed("symlinks", self.symlinks),
            typed("imports", self.imports.map(name)),
            typed("harness", self.harness.iter().map(|harness| harness.name)),
            typed("exclude", &self.exclude),
            typed("policy", path(&self.policy)),
            typed("policy-rev", &self.policy_rev),
            typed("project-root", path(&self.project_root)),
            typed("profile", &self.profile),
        ];
        flags.concat() + if self.user_config { " --user-config" } else { "" }
    }
}

fn typed(flag: &str, values: impl IntoIterator<Item: ToString>) -> String {
    values.into_iter().map(|value| format!(" --{flag}={}", words::shell_word(&value.to_string()))).collect()
}

fn name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Judging {
    pub fn request(&self, worktree: bool) -> Options {
        let mut request = self.assume.request(worktree);
        (request.overrides.block_on, request.overrides.fail_on) = (self.block_on, self.strictness.severity());
        (request.overrides.no_waivers, request.overrides.detects) = (self.no_waivers, true);
        request.flags +=
            &(typed("block-on", self.block_on.map(name)) + &typed("fail-on", self.strictness.severity().map(name)));
        request
    }

    pub fn open(&self, worktree: bool) -> Result<Workspace> {
        Workspace::open(self.request(worktree))
    }
}

impl SnapshotArgs {
    /// The workspace, and the id that `--rev` names.
    pub fn open(&self, assume: &Assume) -> Result<(Workspace, Option<Id>)> {
        let workspace = assume.open(self.worktree)?;
        let revision = self.rev.as_deref().map(|rev| workspace.repository()?.resolve(rev)).transpose()?;
        Ok((workspace, revision))
    }
}

impl ChangeArgs {
    pub fn open(&self, options: Options) -> Result<(Workspace, Change)> {
        let workspace = Workspace::open(options)?;
        let change = Change::parse(&workspace, &self.revisions)?;
        Ok((workspace.with_all_edits()?, change))
    }
}

impl Strictness {
    pub fn severity(&self) -> Option<Severity> {
        self.fail_on.or(self.strict.then_some(Severity::Warning))
    }
}

/// Makes a flag's value of a type from a lower layer, where clap is not used.
macro_rules! choices {
    ($type:ty: $($variant:ident = $name:literal $(: $help:literal)?),+ $(,)?) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self { $(Self::$variant => PossibleValue::new($name)$(.help($help))?),+ })
            }
        }
    };
}

choices!(Agent: Codex = "codex", ClaudeCode = "claude-code");
choices!(Stage: PreCommit = "pre-commit", PreMergeCommit = "pre-merge-commit", PrePush = "pre-push", PreReceive = "pre-receive");
choices!(Severity: Note = "note", Warning = "warning", Error = "error");
choices!(Eol: Lf = "lf": "As on Linux and macOS", Crlf = "crlf": "As Git for Windows does by default");
choices!(Imports: Approved = "approved", Unapproved = "unapproved");
choices!(Trust:
    Trusted = "trusted": "Instructions load and project configs apply",
    None = "none": "No trust entry: instructions load, project configs are ignored",
    Untrusted = "untrusted": "No project instructions load",
);
choices!(BlockOn:
    New = "new": "Only where nothing was lost before",
    Worse = "worse": "Where a directory loses more than it did before",
    Any = "any": "While any directory loses a byte",
);
choices!(Mode:
    All = "all": "Until every scope fits, with its headroom",
    Change = "change": "Just enough for `check` to pass on the staged change",
);
choices!(Shares:
    Root = "root": "The root file keeps all that it can",
    Equal = "equal": "The largest files give first, the root file among them",
);
