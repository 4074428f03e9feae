use super::{ChangeInput, Check, Finding, Rule, Severity, directories, group};
use crate::gate::compare::Pair;
use crate::load::Problem;
use crate::repo::snapshot::{Kind, Unknown, Why};
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "incomplete",
    severity: Severity::Error,
    summary: "A chain cannot be determined",
    harm: "The chain needs something that the snapshot does not hold: the target of a link out of the repository \
           or into a submodule, a Git LFS file, an unmerged entry, a missing object, or a file too large to read. \
           Or it depends on a committed setting that this tool does not model. \
           Any byte count would be a guess. This rule does not ratchet: it fires whenever a change affects such a \
           chain. In a partial clone, an absent link or config that is off the affected chains is only a note.",
    remedy: "Commit the text as an ordinary file, resolve the conflict, or fetch the object. To accept the gap, add \
             the directory to `exclude` or lower this rule in `[rules]`.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Finding> {
    let chains = input.pairs.iter().map(|pair| pair.latest());
    let groups = group(chains, |chain| unknown_of(chain.problem.as_deref()?).map(ToString::to_string));
    let mut findings = Vec::new();
    for chains in groups.values() {
        let Some(unknown) = chains[0].problem.as_deref().and_then(unknown_of) else { continue };
        let message = format!("cannot tell what {} loads: {unknown}", input.after.title());
        findings.push(finding(input, unknown, message).shared_by(directories(chains)));
    }
    // A baseline that is unknown for good only excuses loss. One that can be fetched must be.
    let losing = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    for pairs in group(losing, |pair| absent_baseline(pair).map(ToString::to_string)).values() {
        let Some(unknown) = absent_baseline(pairs[0]) else { continue };
        let message = format!("cannot tell whether the loss is new: in the baseline, {unknown}");
        findings.push(finding(input, unknown, message).shared_by(pairs.iter().map(|pair| pair.cwd.clone())));
    }
    for gap in input.gaps.iter().filter(|gap| !groups.contains_key(&gap.to_string())) {
        let mut finding = finding(input, gap, format!("cannot tell whether more directories are affected: {gap}"));
        let is_leaf =
            input.after.view.snapshot.entry(&gap.path).ok().flatten().is_some_and(|entry| entry.kind != Kind::Dir);
        let is_lazy = input.project.fetch_command.is_some() && matches!(gap.why, Why::Missing(_));
        if is_lazy && is_leaf && input.parents.is_some_and(|parents| !parents.is_first_push) {
            finding.severity = Severity::Note;
        }
        findings.push(finding);
    }
    findings
}

fn absent_baseline(pair: &Pair) -> Option<&Unknown> {
    unknown_of(pair.before.as_ref()?.problem.as_deref()?).filter(|unknown| unknown.why.is_absent_object())
}

fn unknown_of(problem: &Problem) -> Option<&Unknown> {
    match problem {
        Problem::Unknown(unknown) => Some(unknown),
        _ => None,
    }
}

fn finding(input: &ChangeInput<'_>, unknown: &Unknown, message: String) -> Finding {
    let path = words::shell_word(&unknown.path.to_string());
    let finding = Finding::new(&unknown.path, &unknown.path.dir(), message);
    let accept = "add the directory to `exclude` in .codex-budget.toml";
    match (&unknown.why, &input.project.fetch_command) {
        (Why::Missing(_), Some(command)) => {
            finding.help(format!("this is a partial clone; fetch what is needed with: {command}"))
        }
        (Why::Missing(_) | Why::Corrupt(_), _) => {
            finding.help("run `git fsck`, then stage the file again or fetch it from another clone")
        }
        (Why::Unmerged, _) => finding.help(format!("resolve the conflict, then run: git add -- {path}")),
        (Why::LfsPointer(_), _) => {
            let help = format!("take it out of Git LFS: git lfs untrack -- {path} && git add --renormalize -- {path}");
            finding.help(help).help(accept)
        }
        (Why::InSubmodule { submodule, .. }, _) if *submodule == unknown.path => {
            finding.help("a submodule is its own project: check it out and run this command inside it")
        }
        (Why::LinkLeaves { .. } | Why::InSubmodule { .. } | Why::LinkUnwritable(_), _) => {
            finding.help("replace the link with a file, or point it at one in this repository").help(accept)
        }
        (Why::TooLarge { .. }, _) => finding.help("make the file smaller").help(accept),
        (Why::Unconvertible { .. }, _) => {
            finding.help("remove its working-tree-encoding from .gitattributes").help(accept)
        }
        (Why::Unreadable(_), _) => finding.help("make it readable").help(accept),
        (Why::Unmodelled { .. }, _) => finding.help("remove the setting").help(accept),
        (Why::UnmodelledPattern { .. }, _) => {
            finding.help("write it with `*`, `**` and `{a,b}` alone, and without the path of one machine").help(accept)
        }
        (Why::TooDeep, _) => finding.help(accept),
        (Why::NoSuchDirectory, _) => {
            finding.help("check the path; for a directory that git does not track, add --worktree")
        }
    }
}
