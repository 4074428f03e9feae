//! Says what keeps a plan from being complete, and what to do about it.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::fix::choose::allot::{Allotment, Share};
use crate::fix::demand::asked::Asked;
use crate::fix::demand::limits::Demand;
use crate::fix::divide::giver::{Giver, Pin};
use crate::fix::plan::Obstacle;
use crate::fix::read::corpus::Corpus;
use crate::fix::request::Mode;
use crate::gate::finding::Finding;
use crate::gate::project::Project;
use crate::gate::verdict::Report;
use crate::policy::Severity;
use crate::text::{sort, words};

/// The demands that the files cannot meet, worst first.
pub fn no_room(allotment: &Allotment<'_>, mode: Mode) -> Vec<Obstacle> {
    let overs =
        allotment.demands.iter().enumerate().map(|(index, demand)| (demand, allotment.shortfall(index).of_limit));
    let mut unmet: Vec<_> = overs.filter(|(_, over)| *over > 0).collect();
    sort::by_key(&mut unmet, |(_, over)| Reverse(*over));
    let mut seen = HashSet::new();
    unmet.retain(|(demand, _)| seen.insert((&demand.path, &demand.limit)));
    let obstacle = |(demand, over): (&Demand, i64)| {
        let shares = demand.files.iter().filter_map(|file| allotment.share(&file.path));
        let mut opened = demand.files.iter().filter_map(|file| allotment.givers.opened(&file.path)?.ok());
        let keeps_some = opened.any(|giver| giver.pins.contains(&Some(Pin::Kept)));
        let help = match mode {
            Mode::Change => {
                "run `git codex-budget fix --write`, which also mends the older loss, or accept \
                 the loss with `git codex-budget waive`"
            }
            Mode::All if keeps_some => "keep less, shorten what stays by hand, or raise the limit",
            Mode::All => "shorten what stays by hand, or raise the limit",
        };
        let message =
            format!("{} stays {} over {}", demand.path.spoken(), demand.measure.spoken(over as u64), demand.limit);
        let reasons = shares.map(|share| reason(allotment, demand, share, mode)).collect();
        Obstacle { path: demand.path.clone(), message, reasons, help: help.to_owned() }
    };
    unmet.into_iter().map(obstacle).collect()
}

/// Why a file gives no more.
fn reason(allotment: &Allotment<'_>, demand: &Demand, share: &Share, mode: Mode) -> String {
    let path = &share.document.path;
    let whole = demand.measure.of_file(&share.document).unwrap_or(0);
    let kept = demand.measure.spoken(whole.saturating_sub(share.selection.gain[demand.measure].max(0) as u64));
    match allotment.givers.opened(path) {
        Some(Err(why)) => format!("{path} is left alone, since it {why}"),
        Some(Ok(giver)) if mode == Mode::Change && giver.surroundings.cut_at == 0 => {
            format!("{path} gives nothing, since none of it is loaded, and so no pointer in it would be")
        }
        Some(Ok(giver)) => format!("{path} must keep {kept}: {}", what_stays(&giver, mode)),
        None if mode == Mode::Change && demand.root.as_ref() == Some(path) => {
            format!("{path} gives nothing, since it is the root file and this change did not make it larger")
        }
        None => format!("{path} must keep {kept}: protected sections"),
    }
}

fn what_stays(giver: &Giver, mode: Mode) -> String {
    let has = |is_it: fn(Pin) -> bool| giver.pins.iter().flatten().any(|&pin| is_it(pin));
    let is_cut = giver.surroundings.cut_at < giver.page.text.len();
    let kinds = [
        (giver.page.structure.body > 3, "front matter"),
        (has(|pin| pin == Pin::Sealed), "protected or generated blocks"),
        (has(|pin| matches!(pin, Pin::InTags(_) | Pin::Tag)), "text between tags"),
        (has(|pin| pin == Pin::Kept), "the sections that you asked to keep or sent there"),
        (has(|pin| pin == Pin::Import), "imports"),
        (has(|pin| pin == Pin::Linked), "headings and definitions that links rely on"),
        (mode == Mode::Change && is_cut, "text whose pointer would be cut"),
        (true, "its title"),
        (true, "pointers"),
    ];
    words::list(kinds.iter().filter(|(stays, _)| *stays).map(|(_, kind)| kind), "and", kinds.len())
}

/// The scopes that were asked about, and of which it cannot be said that they fit.
pub fn unknown(corpus: &Corpus, asked: &Asked) -> Vec<Obstacle> {
    let (project, help) = (&corpus.project, "mend that first, or leave the directory out with a PATH or --exclude");
    let mut problems = Vec::new();
    for chain in corpus.chains().iter().filter(|chain| chain.problem.is_some() && asked.covers(&chain.cwd)) {
        for found in project.problems(chain) {
            if project.policy.severity(found.rule.name, found.severity) == Some(Severity::Error) {
                problems.push((found.subject.path, found.description.message));
            }
        }
    }
    let gaps = corpus.gaps().filter(|gap| asked.covers(&gap.path));
    problems.extend(gaps.map(|gap| (gap.path.clone(), gap.to_string())));
    let mut seen = HashSet::new();
    problems.retain(|(_, message)| seen.insert(message.clone()));
    let obstacle = |(path, message)| Obstacle { path, message, reasons: Vec::new(), help: help.into() };
    problems.into_iter().map(obstacle).collect()
}

/// The findings that fail `check`.
pub fn failing(project: &Project, asked: &Asked, report: &Report) -> Vec<Obstacle> {
    let is_asked = |finding: &&Finding| {
        finding.subject.directories.iter().chain([&finding.subject.path]).any(|path| asked.covers(path))
    };
    let obstacle = |finding: &Finding| Obstacle {
        path: finding.subject.path.clone(),
        message: format!("`check` would still fail with {}: {}", finding.rule.name, finding.description.message),
        reasons: Vec::new(),
        help: format!("moving text does not mend that; see `git codex-budget explain {}`", finding.rule.name),
    };
    report.findings.iter().filter(|finding| project.fails(finding)).filter(is_asked).map(obstacle).collect()
}
