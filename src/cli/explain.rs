use super::output::{BASIC, Format, Output};
use super::show;
use crate::gate::project::Project;
use crate::gate::rules;
use crate::gate::workspace::Workspace;
use crate::policy::{Policy, PolicyFile};
use crate::repo::git::Repository;
use crate::report::{human, json};
use crate::text::{Error, Result, words};

/// Typos up to this far from a rule's name are taken for that rule, unless such a path exists.
const MOST_TYPOS: usize = 3;

pub fn run(args: &show::Args, output: &Output) -> Result<bool> {
    output.supports("explain", BASIC)?;
    let typed = args.path.as_ref().map(|path| path.to_string_lossy());
    let rule = rules::ALL.iter().find(|rule| Some(rule.name) == typed.as_deref());
    if let (Some(typed), None) = (&typed, rule) {
        let nearest = words::nearest(typed, rules::NAMES.iter().copied()).unwrap_or_default();
        if (strsim::levenshtein(typed, nearest) <= MOST_TYPOS || nearest.starts_with(&**typed)) && !is_path(args) {
            let help = format!("did you mean `{nearest}`?");
            return Err(Error::new(format!("unknown rule or path `{typed}`")).help(help));
        }
        return show::run(args, output);
    }
    // The rules can be read anywhere; only their severities depend on a repository.
    let policy = match (Repository::discover(".".as_ref())?, &args.assume.project_root) {
        (None, None) => Policy::new(&PolicyFile::default(), &Default::default()).into(),
        _ => open(args)?.1.policy,
    };
    output.write(|out| match (output.format, rule) {
        (Format::Json, _) => json::rules(out, rule.map_or(rules::ALL, std::slice::from_ref), &policy),
        (_, Some(rule)) => human::explain::rule(out, rule, &policy),
        (_, None) => human::explain::list(out, rules::ALL, &policy),
    })?;
    Ok(true)
}

fn open(args: &show::Args) -> Result<(Workspace, Project)> {
    let (workspace, revision) = args.snapshot.open(&args.assume)?;
    let project = Project::open(&workspace, revision)?;
    Ok((workspace, project))
}

fn is_path(args: &show::Args) -> bool {
    open(args).is_ok_and(|(workspace, project)| {
        let path = args.path.as_ref().and_then(|path| workspace.locate(path));
        path.is_some_and(|path| !matches!(project.snapshot.entry(&path), Ok(None)))
    })
}
