use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;

use super::flags::{Assume, SnapshotArgs};
use super::output::{BASIC, Format, Output};
use super::show;
use crate::commands;
use crate::commands::show::Request;
use crate::gate::rule::{self, Rule};
use crate::gate::rules;
use crate::policy::{Policy, PolicyFile};
use crate::repo::git::Repository;
use crate::report::{human, json};
use crate::text::{Error, Result, words};

/// Typos up to this far from a rule's name are taken for that rule, unless such a path exists.
const MOST_TYPOS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A file or a directory, which need not exist, or else a rule [default: list the rules]
    #[arg(value_name = "PATH|RULE")]
    path: Option<PathBuf>,

    /// List the lines that hold this text, in any case, and what becomes of each
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    find: Option<String>,

    /// As in `show`
    #[arg(long, hide = true, conflicts_with = "find")]
    text: bool,

    /// As in `show`
    #[arg(long, hide = true, conflicts_with_all = ["find", "text"])]
    lost: bool,

    #[command(flatten)]
    snapshot: SnapshotArgs,

    /// Also list the rules that are for other files
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(Args { path, find, text, lost, snapshot, all, assume }: Args, output: &Output) -> Result<bool> {
    let args = &show::Args { path, text, lost, snapshot, all, assume };
    output.supports("explain", BASIC)?;
    let Some(typed) = args.path.as_deref().or(find.as_ref().map(|_| Path::new("."))) else {
        return explain_rules(args, None, output);
    };
    let name = typed.to_string_lossy();
    if let Some(rule) = rules::ALL.iter().find(|rule| rule.name == name && find.is_none()) {
        return explain_rules(args, Some(rule), output);
    }
    let nearest = words::nearest(&name, rules::NAMES.iter().copied()).unwrap_or_default();
    let is_like_a_rule = !name.contains(['.', '/', '\\'])
        && (strsim::levenshtein(&name, nearest) <= MOST_TYPOS || nearest.starts_with(&*name) || name.contains('-'));
    if is_like_a_rule && !exists(args, typed) {
        let help = format!("did you mean `{nearest}`? For a file that does not exist yet, write `./{name}`");
        return Err(Error::new(format!("unknown rule or path `{name}`")).help(help));
    }
    if args.text || args.lost {
        return show::run(args, output);
    }
    explain_path(args, typed, find.as_deref(), output)
}

fn explain_path(args: &show::Args, typed: &Path, find: Option<&str>, output: &Output) -> Result<bool> {
    let show::Opened { workspace, project, is_staged } = args.open(true)?;
    let view = project.main_view();
    let Some(target) = commands::explain::target(&workspace, view, typed) else {
        // `show` says why nothing is known of such a path.
        return show::run(args, output);
    };
    let request = Request { label: target.path.clone(), dir: Ok(target.dir().clone()) };
    let explained = commands::explain::explain(&workspace, &project, target, find, is_staged)?;
    if output.format == Format::Json {
        let mut shown = commands::show::show(&workspace, &project, view, request, is_staged)?;
        shown.notes = rule::distinct(shown.notes.iter().chain(&explained.notes).cloned());
        output.write(|out| json::explain(out, &shown, &explained))?;
    } else {
        output.write(|out| human::explain::path(out, &explained, args.all))?;
    }
    Ok(explained.passed())
}

/// The rules can be read anywhere; only their severities depend on a repository.
fn explain_rules(args: &show::Args, rule: Option<&&Rule>, output: &Output) -> Result<bool> {
    let policy = match (Repository::discover(".".as_ref())?, &args.assume.project_root) {
        (None, None) => Policy::new(&PolicyFile::default(), &Default::default()).into(),
        _ => args.open(false)?.project.policy,
    };
    output.write(|out| match (output.format, rule) {
        (Format::Json, _) => json::rules(out, rule.map_or(rules::ALL, std::slice::from_ref), &policy),
        (_, Some(rule)) => human::rules::rule(out, rule, &policy),
        (_, None) => human::rules::list(out, rules::ALL, &policy),
    })?;
    Ok(true)
}

fn exists(args: &show::Args, typed: &Path) -> bool {
    args.open(false).is_ok_and(|opened| {
        opened.workspace.locate(typed).is_some_and(|path| !matches!(opened.project.snapshot.entry(&path), Ok(None)))
    })
}
