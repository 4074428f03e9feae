mod causes;
mod clean_up;
mod remedies;
mod verdict;

use std::cmp::Reverse;
use std::collections::HashSet;

use self::causes::Causes;
use self::verdict::{Case, Verdict};
use super::{ChangeInput, Check, Rule, group};
use crate::gate::effect::Effect;
use crate::gate::finding::{Age, Cause, Finding, Overflow};
use crate::load::{Chain, ChainFile};
use crate::policy::Severity;
use crate::text::{Place, RepoPath, lines, words};

pub const RULE: Rule = Rule {
    name: "overflow",
    severity: Severity::Error,
    summary: "Bytes are lost",
    harm: "Codex joins one file per directory from the root down, and stops at the limit. The most specific rules are \
           read last, so they are the first to go. In `check`, `block-on` decides which loss is an error. By default \
           that is any directory that loses more than it did before, unless the change is a clean-up.",
    remedy: "Run `git codex-budget fix`, which moves text into linked files. Or trim a file that is on every failing \
             chain, or raise `project_doc_max_bytes` in the config that governs them, which works only in trusted \
             projects. Moving text between the files of one chain does not help.",
    check: Check::Change(check),
};

const MOST_NAMED_SECTIONS: usize = 4;
const MOST_NAMED_CAUSES: usize = 3;

fn check(input: &ChangeInput<'_>) -> Vec<Finding> {
    let (old, mut cases): (Vec<_>, Vec<_>) =
        verdict::judge(input).into_iter().partition(|case| case.verdict == Verdict::Accepted);
    cases.sort_by_key(|case| (case.verdict != Verdict::Blocks, Reverse(case.excess()), case.chain().tightness()));
    let advisor = remedies::Advisor::new(input, &cases);
    let causes = Causes::new(input);
    let cuts = group(&cases, |case| {
        case.chain().first_cut().map(|file| (file.path.clone(), file.read_bytes, case.verdict == Verdict::Waived))
    });
    let mut findings: Vec<_> = cuts.values().filter_map(|cases| finding(input, cases, &advisor, &causes)).collect();

    let errors: Vec<_> = cases.iter().filter(|case| case.verdict == Verdict::Blocks).collect();
    let mut blocking: Vec<_> = findings.iter_mut().filter(|finding| finding.severity == Severity::Error).collect();
    let count = blocking.len();
    if let Some(worst) = blocking.iter_mut().rev().max_by_key(|finding| finding.weight).filter(|_| count > 1)
        && let Some(trim) =
            remedies::single_trims(&errors, &suspects(worst.overflow.iter().flat_map(|overflow| &overflow.causes)))
                .first()
    {
        let bytes = words::bytes(trim.bytes);
        let all = if count == 2 { "both".to_owned() } else { format!("all {}", words::number(count as u64)) };
        worst
            .details
            .push(("all at once", format!("trimming {bytes} from {} clears {all} overflow errors", trim.path)));
    }
    findings.extend(older_loss(&old));
    findings
}

/// `cases` share one cut, and are sorted with the one that needs the most first.
fn finding(
    input: &ChangeInput<'_>,
    cases: &[&Case<'_>],
    advisor: &remedies::Advisor,
    causes: &Causes<'_>,
) -> Option<Finding> {
    let first = cases.first()?;
    let worst = cases.iter().min_by_key(|case| case.chain().tightness())?;
    let (chain, cut) = (worst.chain(), worst.chain().first_cut()?);
    let mut finding = Finding::new(&cut.path, &chain.cwd, message(input, chain, cut)).weight(first.excess());
    finding.real_path = Some(cut.document.path.clone());
    if let (Ok(text), Some(limit)) = (cut.document.text(), chain.max_bytes()) {
        let label = format!("the {}-byte budget ends here", words::number(limit));
        finding = finding.pointing_at(&text, cut.read_bytes as usize, label);
    }

    let sections: Vec<_> = lost_sections(chain).collect();
    let lines = lost_lines(chain);
    finding = listing(finding, "lost", |most| describe_loss(&lines, &sections, most));
    if let Some(before) =
        first.pair.before.as_ref().filter(|before| before.lost_bytes() > 0 && first.pair.lost_delta() > 0)
    {
        finding = listing(finding, "change", |most| describe_change(before, first, most));
    }
    finding.effect = input.parents.and_then(|_| Effect::of(cases.iter().map(|case| case.pair)));
    finding = finding.shared_by(cases.iter().map(|case| case.pair.cwd.clone()));

    let decisive: Vec<_> = cases
        .iter()
        .copied()
        .filter(|case| (case.verdict == Verdict::Blocks) == (first.verdict == Verdict::Blocks))
        .collect();
    let causes = causes.of(&decisive);
    for cause in causes.iter().take(MOST_NAMED_CAUSES) {
        finding = finding.detail("cause", &cause.message);
    }
    if causes.len() > MOST_NAMED_CAUSES {
        finding = finding.detail("cause", format!("and {} more", causes.len() - MOST_NAMED_CAUSES));
        finding.full_details.extend(causes.iter().map(|cause| ("cause", cause.message.clone())));
    }
    if let Verdict::Warns(excuse) = &first.verdict {
        finding.severity = Severity::Warning;
        finding = finding.detail("not blocked", excuse);
    }
    let (remedies, help) = advisor.offer(&decisive, &suspects(&causes));
    let edit = causes.iter().find(|cause| cause.line.is_some());
    finding.edit = edit.map(|cause| Place { path: cause.path.clone(), line: cause.line });
    let lost_sections = sections.into_iter().map(str::to_owned).collect();
    let overflow = Overflow { lost_bytes: chain.lost_bytes(), lost_sections, causes, remedies };
    let excesses = cases.iter().filter(|_| input.parents.is_some()).map(|case| case.growth.clone()).collect();
    Some(Finding { overflow: Some(overflow), excesses, help, ..finding })
}

fn suspects<'a>(causes: impl IntoIterator<Item = &'a Cause>) -> Vec<RepoPath> {
    causes.into_iter().map(|cause| cause.path.clone()).collect()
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
        let (files, bytes) = (words::count(cut_files(chain).count(), "file"), words::bytes(chain.lost_bytes()));
        message += &format!("; started in {}, it {verb} {bytes} of {files}", chain.cwd.spoken());
    }
    message
}

fn lost_sections(chain: &Chain) -> impl Iterator<Item = &str> {
    chain.files().into_iter().flat_map(ChainFile::lost_sections)
}

fn cut_files(chain: &Chain) -> impl Iterator<Item = &ChainFile> {
    chain.files().into_iter().filter(|file| file.lost_bytes() > 0)
}

/// Adds a detail that names at most so many sections, and for `--all` one that names them all.
fn listing(mut finding: Finding, label: &'static str, describe: impl Fn(usize) -> String) -> Finding {
    finding.full_details.push((label, describe(usize::MAX)));
    finding.detail(label, describe(MOST_NAMED_SECTIONS))
}

fn name_sections(titles: &[&str], most: usize) -> String {
    let list = words::list(titles.iter().map(|title| words::quoted(title)), "and", most);
    format!("the section{} {list}", if titles.len() == 1 { "" } else { "s" })
}

fn lost_lines(chain: &Chain) -> String {
    let lines =
        |file: &ChainFile| file.document.text().map_or(0, |text| lines::count(&text[file.read_bytes as usize..]));
    let text = words::count(cut_files(chain).map(lines).sum(), "line");
    match cut_files(chain).count() {
        1 => text,
        files => format!("{text} of {}", words::count(files, "file")),
    }
}

fn describe_loss(lines: &str, sections: &[&str], most: usize) -> String {
    if sections.is_empty() { lines.to_owned() } else { format!("{lines}, with {}", name_sections(sections, most)) }
}

fn describe_change(before: &Chain, case: &Case<'_>, most: usize) -> String {
    let (was, now) = (words::number(before.lost_bytes()), words::number(case.chain().lost_bytes()));
    let mut text = format!("{was} -> {now} bytes lost ({})", words::signed(case.pair.lost_delta()));
    let already: HashSet<_> = lost_sections(before).collect();
    let newly: Vec<_> = lost_sections(case.chain()).filter(|title| !already.contains(title)).collect();
    if !newly.is_empty() {
        text += &format!(", now also {}", name_sections(&newly, most));
    }
    text
}

fn older_loss(cases: &[Case<'_>]) -> Option<Finding> {
    let worst = cases.iter().map(Case::chain).min_by_key(|chain| chain.tightness())?;
    let mut message = format!("{} still loses {}", worst.cwd.spoken(), words::bytes(worst.lost_bytes()));
    if cases.len() > 1 {
        message += &format!(", the most of {}", words::count(cases.len(), "scope"));
    }
    Some(Finding { age: Age::Old, ..Finding::new(&worst.first_cut()?.path, &worst.cwd, message) })
}
