//! The logic of `action.yml`: finds the change behind a workflow's event, and reports on it.

use std::io::{self, Write};
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use super::flags::Judging;
use super::output::{Format, Output};
use crate::commands::push;
use crate::gate::change::Change;
use crate::gate::project::Project;
use crate::gate::verdict::Report;
use crate::repo::git::Repository;
use crate::repo::snapshot::Id;
use crate::report::markdown;
use crate::text::{Context, Error, Result};

/// GitHub drops a larger step summary whole.
const MOST_SUMMARY_BYTES: usize = 1 << 20;
const FETCH_ALL: &str = "set `fetch-depth: 0` on actions/checkout";

#[derive(clap::Args)]
pub struct Args {
    /// Compare HEAD with this revision, whatever the event
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    let workspace = args.judging.open(false)?;
    let repository = workspace.repository()?;
    let head = repository.resolve("HEAD")?;
    let change = match args.base.as_deref().filter(|base| !base.is_empty()) {
        Some(base) => Some(Change::since_merge_base(repository, resolve_base(repository, base)?, head)?),
        None => change_of_event(repository, head)?,
    };
    let report = match change {
        Some(change) => change.judge(&workspace)?,
        None => {
            let mut report = Project::open(&workspace, Some(head))?.doctor(&workspace)?;
            let note = "this event has no base, so the whole snapshot was judged; the `base` input sets one";
            report.notes.push(note.into());
            report
        }
    };
    if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        append_summary(&report, path.as_ref())
            .context(format_args!("cannot write the step summary {}", path.display()))?;
    }
    let format = if output.format == Format::Human { Format::Github } else { output.format };
    Output { format }.report(report, args.judging.all, false)
}

fn append_summary(report: &Report, path: &Path) -> io::Result<()> {
    let mut summary = Vec::new();
    markdown::report(&mut summary, report, true)?;
    if summary.len() > MOST_SUMMARY_BYTES {
        summary.clear();
        markdown::report(&mut summary, report, false)?;
    }
    fs::OpenOptions::new().create(true).append(true).open(path)?.write_all(&summary)
}

/// A checkout has no local branch but the one that is checked out.
fn resolve_base(repository: &Repository, base: &str) -> Result<Id> {
    repository.resolve(base).map_err(|error| match repository.resolve(&format!("origin/{base}")) {
        Ok(_) => error.help(format!("the checkout has it only as a remote branch: set `base: origin/{base}`")),
        Err(_) => error,
    })
}

/// `None` for an event that is about no change, such as a schedule.
fn change_of_event(repository: &Repository, head: Id) -> Result<Option<Change>> {
    let outside = || {
        Error::new("GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not set").help("outside GitHub Actions, use `check`")
    };
    let (name, path) = env::var("GITHUB_EVENT_NAME").ok().zip(env::var_os("GITHUB_EVENT_PATH")).ok_or_else(outside)?;
    let doing = format!("cannot read the event {}", path.display());
    let event =
        Event { repository, payload: serde_json::from_slice(&fs::read(&path).context(&doing)?).context(&doing)? };
    match name.as_str() {
        "pull_request" | "pull_request_target" => event.pull_request(head).map(Some),
        "merge_group" => {
            Ok(Some(Change::between(event.commit("/merge_group/base_sha")?, event.commit("/merge_group/head_sha")?)))
        }
        "push" => event.push(head).map(Some),
        _ => Ok(None),
    }
}

struct Event<'a> {
    repository: &'a Repository,
    payload: Value,
}

impl Event<'_> {
    fn text(&self, pointer: &str) -> Result<&str> {
        let text = self.payload.pointer(pointer).and_then(Value::as_str);
        text.ok_or_else(|| Error::new(format!("the event has no {pointer}")))
    }

    fn id(&self, pointer: &str) -> Result<Id> {
        let id = self.repository.parse_id(self.text(pointer)?);
        id.ok_or_else(|| Error::new(format!("the event's {pointer} is no commit id")))
    }

    fn commit(&self, pointer: &str) -> Result<Id> {
        let id = self.id(pointer)?;
        self.repository.as_commit(id).ok_or_else(|| not_fetched(&format!("the commit {id} ({pointer})")))
    }

    fn pull_request(&self, head: Id) -> Result<Change> {
        let proposed = self.id("/pull_request/head/sha")?;
        match self.repository.commit(head)?.parents.as_slice() {
            // The usual checkout is GitHub's trial merge, whose first parent is the base as it stands now.
            &[base, merged] if merged == proposed => Ok(Change::between(base, head)),
            _ => {
                let proposed = self.commit("/pull_request/head/sha").map_err(|error| self.with_fork_advice(error))?;
                Change::since_merge_base(self.repository, self.commit("/pull_request/base/sha")?, proposed)
            }
        }
    }

    /// A fork's commits are on none of this repository's branches, so no depth of checkout brings them.
    fn with_fork_advice(&self, error: Error) -> Error {
        let [head, base] = ["head", "base"].map(|side| self.text(&format!("/pull_request/{side}/repo/full_name")).ok());
        match self.payload["number"].as_u64() {
            Some(number) if head != base => {
                let deepen = if self.repository.is_shallow() { format!(", and {FETCH_ALL}") } else { String::new() };
                error.help(format!("it is in a fork: run `git fetch origin pull/{number}/head` first{deepen}"))
            }
            _ => error,
        }
    }

    fn push(&self, head: Id) -> Result<Change> {
        let repository = self.repository;
        let (before, after) = (self.id("/before")?, self.id("/after")?);
        let unchanged = |commit| Change::between(commit, commit);
        if after.is_null() {
            return Ok(unchanged(head));
        }
        let (tip, old) = (self.commit("/after")?, repository.as_commit(before));
        // By now the remote has the pushed branch, so only the default branch tells what it had before.
        let default = self.text("/repository/default_branch")?;
        let is_default = self.text("/ref")?.strip_prefix("refs/heads/") == Some(default);
        let trunk = (!is_default).then(|| repository.resolve(&format!("refs/remotes/origin/{default}")).ok()).flatten();
        let known: Vec<_> = old.into_iter().chain(trunk).collect();
        match push::change_of(repository, old, tip, is_default, &known)? {
            Some(change) if !change.parents.is_first_push => Ok(change),
            Some(_) if repository.is_shallow() => Err(not_fetched("the history that this push builds on")),
            // A forced push leaves its old tip on no branch, so even a full checkout lacks it.
            Some(_) if old.is_none() && !before.is_null() => {
                Err(Error::new(format!("the commit {before}, which this push replaced, is not in the checkout"))
                    .help(format!("run `git fetch origin {before}` first, or set the `base` input")))
            }
            Some(_) if !is_default && trunk.is_none() && old.is_none() => {
                Err(not_fetched(&format!("origin/{default}")))
            }
            change => Ok(change.unwrap_or_else(|| unchanged(tip))),
        }
    }
}

fn not_fetched(what: &str) -> Error {
    Error::new(format!("{what} is not in the checkout")).help(FETCH_ALL)
}
