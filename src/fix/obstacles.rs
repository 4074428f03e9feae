//! Says what keeps a plan from being complete, and what to do about it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use super::allot::Donor;
use super::asked::Asked;
use super::demands::Demand;
use super::{Mode, Obstacle};
use crate::gate::finding::Finding;
use crate::gate::project::Project;
use crate::gate::verdict::Report;
use crate::load::{View, WatchedDirs};
use crate::policy::Severity;
use crate::text::words;

/// `unmet` has each demand with the amount by which it is missed.
pub fn no_room(unmet: &[(&Demand, i64)], donors: &[Donor], mode: Mode) -> Vec<Obstacle> {
    let mut unmet = unmet.to_vec();
    unmet.sort_by_key(|(_, missing)| Reverse(*missing));
    let mut seen = HashSet::new();
    unmet.retain(|(demand, _)| seen.insert((&demand.path, &demand.limit)));
    let obstacle = |(demand, missing): (&Demand, i64)| {
        let own = demand.files.iter().filter_map(|file| {
            Some(&donors[donors.binary_search_by(|donor| donor.path.cmp(&file.document.path)).ok()?])
        });
        let reason = |donor: &Donor| {
            donor.left_alone().unwrap_or_else(|| {
                let unit = demand.measure as usize;
                let whole = demand.measure.of_file(&donor.document).unwrap_or(0);
                let kept = demand.measure.spoken(whole.saturating_sub(donor.choice.gain.0[unit].max(0) as u64));
                format!("{} must keep {kept}: {}", donor.path, what_stays(donor))
            })
        };
        let missing = demand.measure.spoken(missing as u64);
        Obstacle {
            path: demand.path.clone(),
            message: format!("{} stays {missing} over {}", demand.path.spoken(), demand.limit),
            reasons: own.map(reason).collect(),
            help: match mode {
                Mode::All => "shorten what stays by hand, or raise the limit".to_owned(),
                Mode::Change => "try `git codex-budget fix` without --mode change, or `git codex-budget waive`".into(),
            },
        }
    };
    unmet.into_iter().map(obstacle).collect()
}

fn what_stays(donor: &Donor) -> String {
    let Some(stock) = donor.stock() else { return "none of it is loaded, so a pointer would not be".to_owned() };
    let page = &stock.page;
    let kinds = [
        (page.structure.body > 3, "front matter"),
        (!page.sealed.is_empty(), "protected or generated blocks"),
        (donor.horizon.is_some_and(|horizon| horizon < donor.document.len), "text that is not loaded"),
        (page.sealed.is_empty() && stock.has_pins, "imports or anchors that others rely on"),
        (true, "headings"),
        (true, "pointers"),
    ];
    words::list(kinds.iter().filter(|(stays, _)| *stays).map(|(_, kind)| kind), "and", kinds.len())
}

/// The scopes that were asked about, and of which it cannot be said that they fit.
pub fn unknown(project: &Project, asked: &Asked, watched: &[(&Rc<View>, WatchedDirs)]) -> Vec<Obstacle> {
    let help = "mend that first, or leave the directory out with a PATH or --exclude";
    let mut obstacles = Vec::new();
    for (view, watched) in watched {
        let chains = watched.chains(view);
        let troubled = chains.iter().filter(|chain| chain.problem.is_some() && asked.covers(&chain.cwd));
        let findings = troubled.flat_map(|chain| project.problems(view, chain));
        let errors =
            findings.filter(|found| project.policy.severity(found.rule.name, found.severity) == Some(Severity::Error));
        let gaps = watched.gaps.iter().filter(|gap| asked.covers(&gap.path));
        let all = errors
            .map(|found| (found.subject.path, found.description.message))
            .chain(gaps.map(|gap| (gap.path.clone(), gap.to_string())));
        obstacles.extend(all.map(|(path, message)| Obstacle { path, message, reasons: Vec::new(), help: help.into() }));
    }
    let mut seen = HashSet::new();
    obstacles.retain(|obstacle| seen.insert(obstacle.message.clone()));
    obstacles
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
