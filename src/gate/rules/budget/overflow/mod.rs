mod causes;
mod clean_up;
mod effect;
mod losses;
mod remedies;

use std::cmp::Reverse;
use std::collections::HashSet;

use self::losses::{Loss, Verdict};
use crate::gate::description::{Cause, Detail, Effect, Overflow, Shrink};
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, Topic, Violation, group};
use crate::load::{Chain, ChainFile};
use crate::text::{Place, RepoPath, lines, sort, words};

pub const RULE: Rule = Rule {
    name: "overflow",
    severity: Severity::Error,
    topic: Topic::Chain,
    summary: "Instructions lie past the limit, so the agent never gets them",
    harm: "Codex joins one file from each directory, from the root down, and stops at 32,768 bytes. With 20,000 at \
           the root and 15,000 in `web`, a start in `web` loses the last 2,232, which are its most specific rules. \
           `check` blocks more loss than before, unless a clean-up or `block-on` excuses it.",
    remedy: "Trim a file that is on every failing chain, or run `git codex-budget fix`. Raising \
             `project_doc_max_bytes` works only in trusted projects. Moving text within one chain does not help.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let (old, mut losses): (Vec<_>, Vec<_>) =
        losses::judge(input).into_iter().partition(|loss| loss.verdict == Verdict::Accepted);
    sort::by_key(&mut losses, |loss| {
        (loss.verdict != Verdict::Blocks, Reverse(loss.excess()), loss.chain().tightness())
    });
    let advisor = remedies::Advisor::new(input, &losses);
    let cuts = group(&losses, |loss| {
        loss.chain().first_cut().map(|file| (file.path.clone(), file.read_bytes, loss.verdict == Verdict::Waived))
    });
    let mut violations: Vec<_> = cuts.iter().filter_map(|losses| violation(input, losses, &advisor)).collect();

    let blocking: Vec<_> = losses.iter().filter(|loss| loss.verdict == Verdict::Blocks).collect();
    let errors = violations.iter_mut().filter(|violation| violation.max_severity == Severity::Error);
    let errors: Vec<_> = errors.map(|error| &mut error.description).collect();
    let count = errors.len();
    if count > 1
        && let Some(worst) = errors.into_iter().rev().max_by_key(|error| error.weight)
        && let Some(overflow) = &worst.overflow
        && let Some(trim) = remedies::single_trims(&blocking, &suspects(&overflow.causes)).into_iter().next()
    {
        worst.details.push(Detail::ClearsAll { trim, errors: count });
    }
    violations.extend(older_loss(&old));
    violations
}

/// `losses` share one cut, and are sorted with the one that needs the most first.
fn violation(input: &ChangeInput<'_>, losses: &[&Loss<'_>], advisor: &remedies::Advisor<'_>) -> Option<Violation> {
    let first = losses.first()?;
    let worst = losses.iter().min_by_key(|loss| loss.chain().tightness())?;
    let (chain, cut) = (worst.chain(), worst.chain().first_cut()?);
    let mut violation = Violation::new(&cut.path, &chain.cwd, message(input, chain, cut)).weight(first.excess());
    violation = match (chain.max_bytes(), cut.read_bytes as usize) {
        (Some(limit), at) => {
            violation.pointing_into(&cut.document, at, format!("the {}-byte budget ends here", words::number(limit)))
        }
        (None, 0) => violation.real_path(cut.document.path.clone()),
        (None, at) => violation.pointing_into(&cut.document, at, "the limit for one file is reached here"),
    };

    violation = violation.detail(Detail::Lost { lines: lost_lines(chain), files: chain.cut_files().count() });
    if let Some(before) = &first.pair.before
        && before.lost_bytes() > 0
        && first.pair.lost_delta() > 0
    {
        violation = violation.detail(loss_grew(before, first.chain()));
    }
    violation = violation.shared_by(losses.iter().map(|loss| loss.pair.cwd.clone())).detail(Detail::Causes);
    if let Verdict::Warns(excuse) = first.verdict {
        violation.max_severity = Severity::Warning;
        violation = violation.detail(Detail::NotBlocked(excuse));
    }
    let mut effect = None;
    if input.parents.is_some() {
        effect = Effect::of(losses.iter().map(|loss| loss.pair));
        violation.excesses = losses.iter().map(|loss| loss.before_waivers.clone()).collect();
    }

    let mut decisive = losses.to_vec();
    decisive.retain(|loss| (loss.verdict == Verdict::Blocks) == (first.verdict == Verdict::Blocks));
    let causes = causes::of(input, &decisive);
    let edit = causes.iter().find(|cause| cause.line.is_some());
    violation = violation.edit(edit.map(|cause| Place { path: cause.path.clone(), line: cause.line }));
    violation.description.help = advisor.offer(&decisive, &suspects(&causes));
    let lost_sections = lost_sections(chain).map(str::to_owned).collect();
    violation.description.overflow = Some(Overflow { lost_bytes: chain.lost_bytes(), lost_sections, causes, effect });
    Some(violation.shrink(Shrink::Loss))
}

fn suspects(causes: &[Cause]) -> Vec<RepoPath> {
    causes.iter().map(|cause| cause.path.clone()).collect()
}

fn message(input: &ChangeInput<'_>, chain: &Chain, cut: &ChainFile) -> String {
    let verb = if input.parents.is_none() { "loses" } else { "would lose" };
    let part = match (cut.read_bytes, cut.lost_bytes()) {
        (0, lost) if lost > 1 => format!("all {}", words::bytes(lost)),
        (_, 1) => "the last byte".to_owned(),
        (_, lost) => format!("the last {}", words::bytes(lost)),
    };
    let mut message = format!("{} {verb} {part} of {}", chain.harness.title, cut.path);
    if chain.lost_bytes() > cut.lost_bytes() {
        let (files, bytes) = (words::count(chain.cut_files().count(), "file"), words::bytes(chain.lost_bytes()));
        message += &format!("; started in {}, it {verb} {bytes} of {files}", chain.cwd.spoken());
    }
    message
}

fn lost_sections(chain: &Chain) -> impl Iterator<Item = &str> {
    chain.files().into_iter().flat_map(ChainFile::lost_sections)
}

fn lost_lines(chain: &Chain) -> usize {
    chain
        .cut_files()
        .filter_map(|file| Some(lines::count(&file.document.text().ok()?[file.read_bytes as usize..])))
        .sum()
}

fn loss_grew(before: &Chain, after: &Chain) -> Detail {
    let already: HashSet<_> = lost_sections(before).collect();
    let sections = lost_sections(after).filter(|title| !already.contains(title)).map(str::to_owned).collect();
    Detail::LossGrew { before: before.lost_bytes(), after: after.lost_bytes(), sections }
}

fn older_loss(losses: &[Loss<'_>]) -> Option<Violation> {
    let worst = losses.iter().map(Loss::chain).min_by_key(|chain| chain.tightness())?;
    let (title, lost) = (worst.harness.title, words::bytes(worst.lost_bytes()));
    let mut message = format!("for {title}, {} still loses {lost}", worst.cwd.spoken());
    if losses.len() > 1 {
        message += &format!(", the most of {}", words::count(losses.len(), "scope"));
    }
    Some(Violation { age: Age::Old, ..Violation::new(&worst.first_cut()?.path, &worst.cwd, message) })
}
