use crate::gate::compare::Pair;
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation, directories, group};
use crate::repo::snapshot::{Kind, Unknown, Why};
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "incomplete",
    severity: Severity::Error,
    topic: Topic::File,
    summary: "A chain cannot be determined",
    harm: "The chain needs something that the repository does not hold, so any count of bytes would be a guess. That \
           can be the target of a link out of the repository or into a submodule, a Git LFS file, an unmerged file, a \
           missing object, or a file too large to read. An `AGENTS.md` in Git LFS, for example, is stored as a pointer \
           of about 130 bytes, whatever its real size. The cause can also be a committed setting that this tool does \
           not model. Unlike other rules, this one fires whenever a change affects such a chain, even if the trouble \
           is old. In a partial clone, a missing link or config that is on none of the affected chains is only a note.",
    remedy: "Commit the text as an ordinary file, resolve the conflict, or fetch the object. To accept the gap, add \
             the directory to `exclude` or lower this rule in `[rules]`.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let chains = input.pairs.iter().map(|pair| pair.latest());
    let groups = group(chains, |chain| chain.unknown().map(ToString::to_string));
    let mut violations = Vec::new();
    for chains in groups.values() {
        let Some(unknown) = chains[0].unknown() else { continue };
        let message = format!("cannot tell what {} loads: {unknown}", input.after.title());
        violations.push(violation(input, unknown, message).shared_by(directories(chains)));
    }
    // A baseline that is unknown for good only excuses loss. One that can be fetched must be.
    let losing = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    for pairs in group(losing, |pair| absent_baseline(pair).map(ToString::to_string)).values() {
        let Some(unknown) = absent_baseline(pairs[0]) else { continue };
        let message = format!("cannot tell whether the loss is new: in the baseline, {unknown}");
        violations.push(violation(input, unknown, message).shared_by(pairs.iter().map(|pair| pair.cwd.clone())));
    }
    for gap in input.gaps.iter().filter(|gap| !groups.contains_key(&gap.to_string())) {
        let mut violation = violation(input, gap, format!("cannot tell whether more directories are affected: {gap}"));
        let is_leaf = input.after.view.snapshot.kind(&gap.path).is_some_and(|kind| kind != Kind::Dir);
        let is_lazy = input.project.fetch_command.is_some() && matches!(gap.why, Why::Missing(_));
        if is_lazy && is_leaf && input.parents.is_some_and(|parents| !parents.is_first_push) {
            violation.max_severity = Severity::Note;
        }
        violations.push(violation);
    }
    violations
}

fn absent_baseline(pair: &Pair) -> Option<&Unknown> {
    pair.before.as_ref()?.unknown().filter(|unknown| unknown.why.is_absent_object())
}

fn violation(input: &ChangeInput<'_>, unknown: &Unknown, message: String) -> Violation {
    let path = words::shell_word(&unknown.path.to_string());
    let violation = Violation::new(&unknown.path, &unknown.path.dir(), message);
    let accept = "add the directory to `exclude` in .codex-budget.toml";
    match (&unknown.why, &input.project.fetch_command) {
        (Why::Missing(_), Some(command)) => {
            violation.help(format!("this is a partial clone; fetch what is needed with: {command}"))
        }
        (Why::Missing(_) | Why::Corrupt(_), _) => {
            violation.help("run `git fsck`, then stage the file again or fetch it from another clone")
        }
        (Why::Unmerged, _) => violation.help(format!("resolve the conflict, then run: git add -- {path}")),
        (Why::LfsPointer(_), _) => {
            let help = format!("take it out of Git LFS: git lfs untrack -- {path} && git add --renormalize -- {path}");
            violation.help(help).help(accept)
        }
        (Why::InSubmodule { submodule, .. }, _) if *submodule == unknown.path => {
            violation.help("a submodule is its own project: check it out and run this command inside it")
        }
        (Why::LinkLeaves { .. } | Why::InSubmodule { .. } | Why::LinkUnwritable(_), _) => {
            violation.help("replace the link with a file, or point it at one in this repository").help(accept)
        }
        (Why::TooLarge { .. }, _) => violation.help("make the file smaller").help(accept),
        (Why::Unconvertible { .. }, _) => {
            violation.help("remove its working-tree-encoding from .gitattributes").help(accept)
        }
        (Why::NotUtf8(_), _) => violation.help("save it as UTF-8").help(accept),
        (Why::TooManyVariants { .. }, _) => violation.help("give these directories the same exclusions").help(accept),
        (Why::Unreadable(_), _) => violation.help("make it readable").help(accept),
        (Why::Unmodelled { .. }, _) => violation.help("remove the setting").help(accept),
        (Why::UnmodelledPattern { .. }, _) => violation
            .help("write it with `*`, `**` and `{a,b}` alone, and without the path of one machine")
            .help(accept),
        (Why::TooDeep, _) => violation.help(accept),
        (Why::NoSuchDirectory, _) => {
            violation.help("check the path; for a directory that git does not track, add --worktree")
        }
    }
}
