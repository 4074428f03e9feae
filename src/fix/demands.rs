//! What must shrink, and by how much: each chain that is cut, and each cap that is broken.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::asked::Asked;
use crate::gate::description::Help;
use crate::gate::finding::Finding;
use crate::gate::project::Project;
use crate::gate::rules;
use crate::gate::shares::excess;
use crate::gate::verdict::Report;
use crate::load::{Chain, ChainFile, Limit};
use crate::policy::{Cap, Measure, Severity};
use crate::repo::snapshot::Document;
use crate::text::{RepoPath, words};

/// Some files must shrink between them.
#[derive(Clone)]
pub struct Demand {
    /// The directory or the file.
    pub path: RepoPath,
    /// What they must fit in, as in a sentence.
    pub limit: String,
    pub measure: Measure,
    pub files: Vec<Member>,
    pub excess: i64,
    /// What they should give beyond that, if they can.
    pub margin: i64,
}

#[derive(Clone)]
pub struct Member {
    pub document: Rc<Document>,
    /// How much of it is read, if the demand is that of a chain which is cut.
    pub read_bytes: Option<u64>,
}

/// For every scope that is asked about to lose nothing and to keep every cap.
pub fn to_fit(project: &Project, asked: &Asked, chains: &[Chain]) -> Vec<Demand> {
    let cut = chains.iter().filter(|chain| chain.lost_bytes() > 0 && asked.covers(&chain.cwd));
    let mut demands: Vec<_> = cut.flat_map(|chain| of_chain(chain, 0, wanted_headroom(project, chain))).collect();
    for finding in &project.examine(&[&rules::team::over_budget::RULE]).findings {
        demands.extend(of_budgets(project, asked, finding, chains).into_iter().map(
            |(cap, demand)| match cap.severity {
                Severity::Error => demand,
                _ => Demand { excess: 0, margin: demand.excess, ..demand },
            },
        ));
    }
    demands
}

/// For the findings in `report`, which is of the staged change, to go away.
pub fn to_pass(project: &Project, asked: &Asked, report: &Report, chains: &[Chain]) -> Vec<Demand> {
    let pairs = report.pairs.iter().flatten();
    let before: HashMap<_, _> =
        pairs.filter_map(|pair| Some(((pair.latest().harness.name, &pair.cwd), pair.before.as_ref()?))).collect();
    let mut demands = Vec::new();
    for finding in report.findings.iter().filter(|finding| project.fails(finding)) {
        if finding.rule.name == OVER_BUDGET {
            let all = of_budgets(project, asked, finding, chains).into_iter();
            demands.extend(all.filter(|(cap, _)| cap.severity >= project.policy.fail_on).filter_map(|(_, demand)| {
                let mut grown = finding.excesses.iter();
                let grown =
                    grown.find(|grown| grown.path == demand.path && grown.quantity.measure() == demand.measure)?;
                Some(Demand { excess: demand.excess.min(grown.amount as i64), ..demand })
            }));
            continue;
        }
        let views = project.views.iter().filter(|view| view.harness == finding.harness);
        let dirs = finding.subject.directories.iter().filter(|dir| asked.covers(dir));
        for chain in views.flat_map(|view| dirs.clone().map(|dir| view.chain(dir))) {
            let before = before.get(&(chain.harness.name, &chain.cwd));
            let had = before.and_then(|before| before.headroom_bytes()).unwrap_or(u64::MAX);
            let is_margin_binding = project.policy.fail_on <= Severity::Warning || finding.rule.name == LOW_HEADROOM;
            let headroom = if is_margin_binding { wanted_headroom(project, &chain).min(had) } else { 0 };
            match finding.rule.name {
                OVERFLOW => {
                    let grown = finding.excesses.iter().find(|grown| grown.path == chain.cwd);
                    let excess = grown.map_or(0, |grown| grown.amount.min(sure_trim(finding)));
                    let accepted = chain.lost_bytes().saturating_sub(excess);
                    demands.extend(of_chain(&chain, accepted, headroom));
                }
                LOW_HEADROOM => demands.extend(of_chain(&chain, 0, headroom)),
                PROTECTED_SECTION => demands.extend(of_protected(project, &chain, finding)),
                _ => {}
            }
        }
    }
    demands
}

const OVERFLOW: &str = rules::budget::overflow::RULE.name;
const OVER_BUDGET: &str = rules::team::over_budget::RULE.name;
const LOW_HEADROOM: &str = rules::budget::low_headroom::RULE.name;
const PROTECTED_SECTION: &str = rules::team::protected_section::RULE.name;

/// The bytes that clear an overflow by its own account, which knows what a merge allows.
fn sure_trim(finding: &Finding) -> u64 {
    let trims = finding.description.help.iter().filter_map(|remedy| match remedy {
        Help::Trim(files) => Some(files.iter().map(|trim| trim.bytes).sum()),
        _ => None,
    });
    trims.max().unwrap_or(u64::MAX)
}

fn wanted_headroom(project: &Project, chain: &Chain) -> u64 {
    chain.max_bytes().map_or(0, |limit| project.policy.headroom.bytes(limit))
}

fn demand(chain: &Chain, files: &[&ChainFile], limit: u64, excess: i64) -> Demand {
    let member = |file: &&ChainFile| Member { document: file.document.clone(), read_bytes: Some(file.read_bytes) };
    Demand {
        path: chain.cwd.clone(),
        limit: format!("{}'s {}", chain.harness.title, words::bytes(limit)),
        measure: Measure::Bytes,
        files: files.iter().map(member).collect(),
        excess,
        margin: 0,
    }
}

fn of_chain(chain: &Chain, accepted: u64, headroom: u64) -> Vec<Demand> {
    let files = chain.files();
    match chain.settings.limit {
        Limit::Shared(limit) => {
            let demand = demand(chain, &files, limit, excess(&files, limit.saturating_add(accepted)));
            vec![Demand { margin: headroom.min(limit) as i64, ..demand }]
        }
        Limit::PerFile(limit) => {
            let skipped = files.iter().filter(|file| file.lost_bytes() > 0);
            skipped.map(|&file| demand(chain, &[file], limit, excess(&[file], limit))).collect()
        }
        Limit::None => Vec::new(),
    }
}

/// For the protected section that a finding is about to be loaded to its end.
fn of_protected(project: &Project, chain: &Chain, finding: &Finding) -> Option<Demand> {
    let (files, limit) = (chain.files(), chain.max_bytes()?);
    let files = &files[..=files.iter().position(|file| file.path == finding.subject.path)?];
    let last = files.last()?;
    let protected = project.policy.protect.sections(last.document.outline(), last.file_bytes() as usize);
    let after_them = last.file_bytes() - protected.map(|(_, range)| range.end as u64).max()?;
    Some(demand(chain, files, limit, excess(files, limit.saturating_add(after_them))))
}

/// One for each broken cap on the file or the chains that an `over-budget` finding names.
fn of_budgets(project: &Project, asked: &Asked, finding: &Finding, chains: &[Chain]) -> Vec<(Cap, Demand)> {
    let Some(view) = project.views.iter().find(|view| view.harness == finding.harness) else { return Vec::new() };
    let budgets = &project.policy.budgets;
    let mut subjects = Vec::new();
    let on_asked_chain =
        |chain: &Chain| asked.covers(&chain.cwd) && chain.files().iter().any(|file| file.path == finding.subject.path);
    if asked.covers(&finding.subject.path) || chains.iter().any(on_asked_chain) {
        let caps: Vec<_> = budgets.for_file(&finding.subject.path).collect();
        subjects
            .extend(view.document(&finding.subject.path).map(|document| (&finding.subject.path, vec![document], caps)));
    }
    let dirs: BTreeSet<_> = finding.subject.directories.iter().filter(|dir| asked.covers(dir)).collect();
    for dir in dirs {
        let documents = view.chain(dir).files().iter().map(|file| file.document.clone()).collect();
        subjects.push((dir, documents, budgets.for_chain(dir).collect()));
    }
    let mut demands = Vec::new();
    for (path, documents, caps) in subjects {
        for cap in caps {
            let amount: u64 = documents.iter().map(|document| cap.measure.of_file(document).unwrap_or(0)).sum();
            let files = documents.iter().map(|document| Member { document: document.clone(), read_bytes: None });
            let demand = Demand {
                path: path.clone(),
                limit: format!("its budget of {}", cap.measure.spoken(cap.most)),
                measure: cap.measure,
                files: files.collect(),
                excess: amount.saturating_sub(cap.most) as i64,
                margin: 0,
            };
            demands.extend((demand.excess > 0).then_some((cap, demand)));
        }
    }
    demands
}
