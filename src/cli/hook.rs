//! Works out the change from what git, pre-commit or prek passes to a hook.

pub mod agent;

use std::env;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::flags::Judging;
use super::output::Output;
use super::{progress, ref_lines};
use crate::commands::Progress;
use crate::commands::amend;
use crate::commands::push::{self, Remote, Update};
use crate::gate::change::Change;
use crate::gate::verdict::Report;
use crate::gate::workspace::{Options, Workspace};
use crate::hooks::{self, Stage};
use crate::text::Result;

#[derive(Clone, Copy)]
enum Caller {
    Git(Stage),
    Agent,
}

impl ValueEnum for Caller {
    fn value_variants<'a>() -> &'a [Self] {
        use Stage::{PreCommit, PreMergeCommit, PrePush, PreReceive};
        &[Self::Git(PreCommit), Self::Git(PreMergeCommit), Self::Git(PrePush), Self::Git(PreReceive), Self::Agent]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Git(stage) => PossibleValue::new(stage.into_str()),
            Self::Agent => {
                PossibleValue::new("agent").help("After a tool call of Codex or Claude Code; always exits 0")
            }
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Extent {
    /// Under `pre-commit run`, the staged change if there is one, else the whole snapshot
    #[default]
    Auto,
    /// The staged change, even if there is none
    Change,
    /// The whole index, as `doctor` does
    Snapshot,
}

#[derive(clap::Args)]
pub struct Args {
    /// The hook that is running
    #[arg(value_enum, value_name = "STAGE", default_value_t = Caller::Git(Stage::PreCommit))]
    caller: Caller,

    /// What git passed to the hook
    #[arg(value_name = "ARGS")]
    arguments: Vec<std::ffi::OsString>,

    /// What to judge when no push or range is given
    #[arg(long, value_enum, default_value_t)]
    mode: Extent,

    #[command(flatten)]
    judging: Judging,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// `git commit -a` and `git commit FILE` stage into a `.lock` file, which git throws away if the commit is blocked.
fn has_temporary_index() -> bool {
    env::var_os("GIT_INDEX_FILE").is_some_and(|path| path.as_encoded_bytes().ends_with(b".lock"))
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let Caller::Git(stage) = args.caller else {
        agent::run(Ok(&args.judging));
        return Ok(true);
    };
    let options =
        Options { is_unstaged: stage == Stage::PreCommit && has_temporary_index(), ..args.judging.request(false) };
    // The process is about to end, and freeing a large index piece by piece would only cost time.
    let workspace = std::mem::ManuallyDrop::new(Workspace::open(options)?);
    let doing = if stage.reads_stdin() { "Judging the push" } else { "Judging the change" };
    let refs = if is_given_refs(stage, args) { Some(ref_lines::read()?) } else { None };
    let mut report = progress::showing(doing, |progress| judge(stage, args, refs.as_deref(), &workspace, progress))?;
    report.say_less();
    let passed = output.report(report, args.judging.all, true)?;
    if let (true, Stage::PrePush, [_remote, _url], Some(refs)) = (passed, stage, &args.arguments[..], refs) {
        hooks::stand_in_for_lfs(&args.arguments, &refs)?;
    }
    Ok(passed)
}

/// For a push, git passes the remote and the refs. A hook manager passes neither, and sets variables.
fn is_given_refs(stage: Stage, args: &Args) -> bool {
    let is_managed = || variable("PRE_COMMIT_TO_REF").or(variable("PRE_COMMIT_LOCAL_BRANCH")).is_some();
    stage == Stage::PreReceive || (stage == Stage::PrePush && (!args.arguments.is_empty() || !is_managed()))
}

fn judge(
    stage: Stage,
    args: &Args,
    refs: Option<&[u8]>,
    workspace: &Workspace,
    progress: Progress<'_>,
) -> Result<Report> {
    let repository = workspace.repository()?;
    let (from, to) = (variable("PRE_COMMIT_FROM_REF"), variable("PRE_COMMIT_TO_REF"));
    let local_branch = variable("PRE_COMMIT_LOCAL_BRANCH");
    let remote = args.arguments.first().map(|remote| remote.to_string_lossy());
    let judge_push = |updates: &[Update], remote: Remote| push::judge(workspace, updates, &remote, progress);
    match refs {
        Some(refs) if stage == Stage::PreReceive => {
            return judge_push(&ref_lines::of_pre_receive(repository, refs)?, Remote::server(repository));
        }
        Some(refs) => {
            return judge_push(
                &ref_lines::of_pre_push(repository, refs)?,
                Remote::tracked(repository, remote.as_deref()),
            );
        }
        None => {}
    }
    let remote = variable("PRE_COMMIT_REMOTE_NAME");
    if let Some(tip) = to.as_ref().or(local_branch.as_ref()).filter(|_| remote.is_some() || local_branch.is_some()) {
        let update = Update {
            name: variable("PRE_COMMIT_REMOTE_BRANCH").unwrap_or_else(|| tip.clone()),
            old: from.map(|from| repository.resolve(&from)).transpose()?,
            new: repository.resolve(tip)?,
        };
        return judge_push(&[update], Remote::tracked(repository, remote.as_deref()));
    }
    if let Some((from, to)) = from.zip(to) {
        let (from, to) = (repository.resolve(&from)?, repository.resolve(&to)?);
        return Change::since_merge_base(repository, from, to)?.judge(workspace);
    }
    commit(args.mode, workspace)
}

fn commit(mode: Extent, workspace: &Workspace) -> Result<Report> {
    let repository = workspace.repository()?;
    // In pre-merge-commit there is no MERGE_HEAD yet, only a variable named for each side.
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let merging = names.filter_map(|name| repository.as_commit(repository.parse_id(name.strip_prefix("GITHEAD_")?)?));
    let change = Change::staged(repository, merging.collect())?.open(workspace)?;
    let is_merge = !change.basis.parents.merged.is_empty();

    // `pre-commit run` looks the same with and without --all-files. Only the index tells them apart.
    let is_open = mode == Extent::Auto && variable("PRE_COMMIT").is_some() && env::var_os("GIT_INDEX_FILE").is_none();
    if mode == Extent::Snapshot || (is_open && change.is_empty()) {
        let mut report = change.project.doctor(workspace)?;
        if is_open {
            report.notes.push("nothing is staged, so the whole snapshot was judged".into());
            report.notes.extend((!report.passed).then(|| OLD_OVERFLOW_ADVICE.to_owned()));
        }
        return Ok(report);
    }
    let mut report = change.judge(workspace)?;
    if !is_merge {
        amend::hint(workspace, &mut report);
    }
    if is_open {
        report.notes.push("the staged change was judged; `--mode snapshot` judges everything".into());
    }
    Ok(report)
}

const OLD_OVERFLOW_ADVICE: &str = "to judge only changes while old overflow remains, give the hook \
    `args: [--mode, change]`, and in CI use `pre-commit run --from-ref BASE --to-ref HEAD`";
