use std::collections::HashSet;

use super::literal_pattern;
use crate::gate::compare::Pair;
use crate::gate::description::{Help, Need};
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation, directories, group};
use crate::gate::scopes;
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::{Kind, Unknown, Why};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "incomplete",
    severity: Severity::Error,
    topic: Topic::File,
    summary: "A chain cannot be determined",
    harm: "Any count would be a guess. The cause is a link out of the repository or into a submodule, a file that is \
           in Git LFS, unmerged, missing, too large or over 300 directories deep, or a setting that is not modelled. \
           It fires whenever a change affects such a chain, even if the trouble is old. In a partial clone, a missing \
           link or config on no affected chain is a note.",
    remedy: "Commit the text as an ordinary file, resolve the conflict, or fetch the object. To accept the gap, \
             `exclude` a directory below the root, or lower this rule.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let chains = input.pairs.iter().map(|pair| pair.latest());
    let (mut violations, mut reported) = (Vec::new(), HashSet::new());
    for chains in group(chains, |chain| chain.unknown().map(ToString::to_string)) {
        let Some(unknown) = chains[0].unknown() else { continue };
        reported.insert(unknown.to_string());
        let message = format!("cannot tell what {} loads: {unknown}", input.after.title());
        violations.push(violation(input, unknown, message, directories(&chains).collect()));
    }
    // A baseline that is unknown for good only excuses loss. One that can be fetched must be.
    let losing = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    for pairs in group(losing, |pair| absent_baseline(pair).map(ToString::to_string)) {
        let Some(unknown) = absent_baseline(pairs[0]) else { continue };
        let message = format!("cannot tell whether the loss is new: in the baseline, {unknown}");
        violations.push(violation(input, unknown, message, pairs.iter().map(|pair| pair.cwd.clone()).collect()));
    }
    for gap in input.gaps.iter().filter(|gap| !reported.contains(&gap.to_string())) {
        let message = format!("cannot tell whether more directories are affected: {gap}");
        let mut violation = violation(input, gap, message, Vec::new());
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

/// `dirs` have the chains that are unknown. For a gap, there are none.
fn violation(input: &ChangeInput<'_>, unknown: &Unknown, message: String, dirs: Vec<RepoPath>) -> Violation {
    let mut violation = Violation::new(&unknown.path, &unknown.path.dir(), message).help(mend(input, unknown));
    let is_passing = unknown.why.is_absent_object() || matches!(unknown.why, Why::Unmerged | Why::NoSuchDirectory);
    if !is_passing {
        let is_dir = input.after.view.snapshot.has_dir(&unknown.path);
        let gap_dir = if is_dir { unknown.path.clone() } else { unknown.path.dir() };
        violation =
            violation.help(accept(input, &if dirs.is_empty() { gap_dir } else { scopes::common_ancestor(&dirs) }));
    }
    if dirs.is_empty() { violation } else { violation.shared_by(dirs) }
}

/// Every directory has the root's file, so no `exclude` gets round that.
fn accept(input: &ChangeInput<'_>, top: &RepoPath) -> Help {
    if !top.is_root() {
        return Help::exclude(&format!("/{}", literal_pattern(top))).aside("nothing in it is judged then");
    }
    let level = match (RULE.severity_under(input.after.policy), input.after.policy.fail_on) {
        (Some(Severity::Error), Severity::Error) => "warning",
        _ => "off",
    };
    Help::set_severity(RULE.name, level).aside("such chains then pass unjudged")
}

fn mend(input: &ChangeInput<'_>, Unknown { path, why }: &Unknown) -> Help {
    let word = words::shell_word(&path.to_string());
    let (need, advice) = match (why, &input.project.fetch_command) {
        (Why::Missing(_), Some(command)) => {
            (Need::Access, &*format!("this is a partial clone; fetch what is needed with: {command}"))
        }
        (Why::Missing(_) | Why::Corrupt(_), _) => {
            (Need::Access, "run `git fsck`, then stage the file again or fetch it from another clone")
        }
        (Why::Unmerged, _) => (Need::Writing, &*format!("resolve the conflict, then run: git add -- {word}")),
        (Why::LfsPointer(_), _) => {
            // `git lfs untrack` removes only a pattern that is spelt like the path.
            let pattern = literal_pattern(&RepoPath::new(path.name())).replace(' ', "[[:space:]]");
            let untrack =
                Help::add_line(&path.dir().join(ATTRIBUTES_FILE), &format!("/{pattern} !filter !diff !merge"));
            let stage = Help::run(&format!("git add --renormalize -- {word}"));
            return untrack.then(stage).aside("this takes it out of Git LFS; its text must be checked out");
        }
        (Why::InSubmodule { submodule, .. }, _) if submodule == path => {
            (Need::Access, "a submodule is its own project: check it out and run this command inside it")
        }
        (Why::LinkLeaves { .. } | Why::InSubmodule { .. } | Why::LinkUnwritable(_), _) => {
            (Need::Access, "replace the link with a file, or point it at one in this repository")
        }
        (Why::TooLarge { .. }, _) => (Need::Writing, "make the file smaller"),
        (Why::Unconvertible { .. }, _) => (Need::Intent, "remove its working-tree-encoding from .gitattributes"),
        (Why::NotUtf8(_), _) => (Need::Intent, "save it as UTF-8"),
        (Why::TooManyVariants { .. }, _) => (Need::Intent, "give these directories the same exclusions"),
        (Why::Unreadable(_), _) => (Need::Access, "make it readable"),
        (Why::Unmodelled { .. }, _) => (Need::Intent, "remove the setting"),
        (Why::UnmodelledPattern { .. }, _) => {
            (Need::Intent, "write it with `*`, `**` and `{a,b}` alone, and without the path of one machine")
        }
        (Why::TooDeep | Why::TooManyLevels { .. }, _) => (Need::Intent, "move it further up"),
        (Why::NoSuchDirectory, _) => {
            (Need::Intent, "check the path; for a directory that git does not track, add --worktree")
        }
    };
    Help::by_hand(need, advice)
}
