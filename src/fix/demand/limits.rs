//! A demand for each chain that is cut, each cap that is broken and each file that is too long.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::asked::Asked;
use crate::fix::read::corpus::Corpus;
use crate::gate::description::Shrink;
use crate::gate::finding::Finding;
use crate::gate::project::Project;
use crate::gate::verdict::Report;
use crate::gate::violation::Excess;
use crate::gate::{rules, shares};
use crate::load::{Chain, ChainFile};
use crate::policy::{Cap, Measure, Policy, Severity};
use crate::repo::snapshot::Document;
use crate::text::{RepoPath, words};

/// Some files must shrink between them.
pub struct Demand {
    /// The directory or the file.
    pub path: RepoPath,
    /// What they must fit in, as in a sentence.
    pub limit: String,
    pub measure: Measure,
    /// From the root down.
    pub files: Vec<Rc<Document>>,
    /// The real path of the root file among them.
    pub root: Option<RepoPath>,
    pub excess: i64,
    /// What they should give beyond that, if they can.
    pub headroom: i64,
    /// The same, if the user asked for it. They give as if the limit were so much lower, so it yields to nothing.
    pub margin: i64,
    /// After how many bytes a harness cuts the files, if that is what the demand is about.
    pub cut_at: Option<i64>,
}

impl Demand {
    fn new(path: &RepoPath, files: Vec<Rc<Document>>, limit: String, measure: Measure, excess: i64) -> Self {
        Self { path: path.clone(), limit, measure, files, root: None, excess, headroom: 0, margin: 0, cut_at: None }
    }

    /// One that is met as far as it can be, and is no obstacle.
    fn softened(self) -> Self {
        Self { excess: 0, headroom: self.excess, ..self }
    }
}

/// The real files that the demands are made of.
pub fn files_of(demands: &[Demand]) -> BTreeSet<RepoPath> {
    demands.iter().flat_map(|demand| &demand.files).map(|file| file.path.clone()).collect()
}

/// For every scope that is asked about to lose nothing and to keep every cap.
pub fn to_fit(corpus: &Corpus, asked: &Asked, insists_on_headroom: bool) -> Vec<Demand> {
    let project = &corpus.project;
    let mut demands = Vec::new();
    for chain in corpus.chains().iter().filter(|chain| asked.covers(&chain.cwd)) {
        let headroom = wanted_headroom(project, chain);
        if insists_on_headroom && chain.headroom_bytes().is_some_and(|left| left < headroom) {
            demands
                .extend(of_chain(chain, 0, 0).into_iter().map(|demand| Demand { margin: headroom as i64, ..demand }));
        } else if chain.lost_bytes() > 0 {
            demands.extend(of_chain(chain, 0, headroom));
        }
    }
    if !project.policy.budgets.on_files.is_empty() || !project.policy.budgets.on_chains.is_empty() {
        for finding in &project.examine(&[&rules::team::over_budget::RULE]).findings {
            for (cap, demand) in of_budgets(corpus, asked, finding) {
                demands.push(if cap.severity == Severity::Error { demand } else { demand.softened() });
            }
        }
    }
    if rules::budget::oversized_file::RULE.severity_under(&project.policy).is_some() {
        demands.extend(of_long_files(corpus, asked).into_iter().map(Demand::softened));
    }
    of_originals(corpus, demands)
}

/// For the findings in `report`, which is of the staged change, to go away.
pub fn to_pass(corpus: &Corpus, asked: &Asked, report: &Report) -> Vec<Demand> {
    let project = &corpus.project;
    let pairs = report.pairs.iter().flatten();
    let before: HashMap<_, _> =
        pairs.filter_map(|pair| Some(((pair.latest().harness.name, &pair.cwd), pair.before.as_ref()?))).collect();
    let (mut demands, mut seen, mut ends) = (Vec::new(), HashSet::new(), HashMap::new());
    for finding in report.findings.iter().filter(|finding| project.fails(finding)) {
        let (Some(shrink), subject) = (finding.description.shrink, &finding.subject) else { continue };
        let excess = |path: &RepoPath, measure| {
            let is_it = |excess: &&Excess| excess.path == *path && excess.quantity.measure() == measure;
            Some(finding.excesses.iter().find(is_it)?.amount)
        };
        if shrink == Shrink::Cap {
            for (cap, demand) in of_budgets(corpus, asked, finding) {
                if let Some(grown) =
                    excess(&demand.path, demand.measure).filter(|_| cap.severity >= project.policy.fail_on)
                {
                    demands.push(Demand { excess: demand.excess.min(grown as i64), ..demand });
                }
            }
            continue;
        }
        if shrink == Shrink::LongFile {
            demands.extend(of_long_files(corpus, asked).into_iter().filter(|demand| demand.path == subject.path));
            continue;
        }
        // Each protected section of a file has a finding, and one demand serves them all.
        if shrink == Shrink::Protected && !seen.insert((finding.harness.name, &subject.path, &subject.directories)) {
            continue;
        }

        let dirs = subject.directories.iter().filter(|dir| asked.covers(dir));
        for chain in dirs.map(|dir| project.view(finding.harness).chain(dir)) {
            let before = before.get(&(chain.harness.name, &chain.cwd));
            let had = before.and_then(|before| before.headroom_bytes()).unwrap_or(u64::MAX);
            let is_headroom_binding = project.policy.fail_on <= Severity::Warning || shrink == Shrink::Headroom;
            let headroom = if is_headroom_binding { wanted_headroom(project, &chain).min(had) } else { 0 };
            match shrink {
                Shrink::Loss => {
                    let accepted = chain.lost_bytes().saturating_sub(excess(&chain.cwd, Measure::Bytes).unwrap_or(0));
                    demands.extend(of_chain(&chain, accepted, headroom));
                }
                Shrink::Headroom => demands.extend(of_chain(&chain, 0, headroom)),
                Shrink::Protected => demands.extend(of_protected(&project.policy, &chain, &subject.path, &mut ends)),
                Shrink::Cap | Shrink::LongFile => {}
            }
        }
    }
    of_originals(corpus, demands)
}

/// A copy shrinks with its original, so that is asked in its place.
fn of_originals(corpus: &Corpus, mut demands: Vec<Demand>) -> Vec<Demand> {
    for demand in &mut demands {
        demand.root = demand.root.as_ref().map(|root| corpus.original(root));
        for document in &mut demand.files {
            let original = corpus.original(&document.path);
            if original != document.path
                && let Some(original) = corpus.project.snapshot.document(&original)
            {
                *document = original;
            }
        }
    }
    demands
}

fn wanted_headroom(project: &Project, chain: &Chain) -> u64 {
    chain.max_bytes().map_or(0, |limit| project.policy.headroom.bytes(limit))
}

fn root_of(chain: &Chain, files: &[&ChainFile]) -> Option<RepoPath> {
    files.iter().find(|file| shares::is_root_file(chain, file)).map(|file| file.document.path.clone())
}

/// For `files` to lose no more than `accepted` bytes to the harness's `limit`.
fn of_files(chain: &Chain, files: &[&ChainFile], limit: u64, accepted: u64) -> Demand {
    let spoken = format!("{}'s {}", chain.harness.title, words::bytes(limit));
    let documents = files.iter().map(|file| file.document.clone()).collect();
    let excess = shares::excess(files, limit.saturating_add(accepted));
    let demand = Demand::new(&chain.cwd, documents, spoken, Measure::Bytes, excess);
    Demand { root: root_of(chain, files), cut_at: Some(limit as i64), ..demand }
}

fn of_chain(chain: &Chain, accepted: u64, headroom: u64) -> Vec<Demand> {
    let accepted = if chain.max_bytes().is_some() { accepted } else { 0 };
    let demand = |(files, limit): (Vec<&ChainFile>, u64)| Demand {
        headroom: headroom.min(limit) as i64,
        ..of_files(chain, &files, limit, accepted)
    };
    shares::limits(chain).into_iter().map(demand).collect()
}

/// For the protected sections of the file `path` to be loaded to their end. `ends` remembers where that is.
fn of_protected(policy: &Policy, chain: &Chain, path: &RepoPath, ends: &mut HashMap<RepoPath, u64>) -> Option<Demand> {
    let (files, limit) = (chain.files(), chain.max_bytes()?);
    let files = &files[..=files.iter().position(|file| file.path == *path)?];
    let document = &files.last()?.document;
    let find_end = || policy.protect.ranges(document).last().map_or(0, |range| range.end as u64);
    let end = *ends.entry(document.path.clone()).or_insert_with(find_end);
    Some(of_files(chain, files, limit, document.len - end))
}

/// One for each broken cap on the file or the chains that an `over-budget` finding names.
fn of_budgets(corpus: &Corpus, asked: &Asked, finding: &Finding) -> Vec<(Cap, Demand)> {
    let (project, path) = (&corpus.project, &finding.subject.path);
    let (view, budgets) = (project.view(finding.harness), &project.policy.budgets);
    let mut demands = Vec::new();
    let mut add = |path: &RepoPath, files: &[Rc<Document>], root: Option<RepoPath>, cap: Cap| {
        let amount: u64 = files.iter().map(|document| cap.measure.of_file(document).unwrap_or(0)).sum();
        if amount > cap.most {
            let limit = format!("its budget of {}", cap.measure.spoken(cap.most));
            let demand = Demand::new(path, files.to_vec(), limit, cap.measure, (amount - cap.most) as i64);
            demands.push((cap, Demand { root, ..demand }));
        }
    };
    let on_asked_chain =
        |chain: &Chain| asked.covers(&chain.cwd) && chain.files().iter().any(|file| file.path == *path);
    if (asked.covers(path) || corpus.chains().iter().any(on_asked_chain))
        && let Some(document) = view.document(path)
    {
        budgets.for_file(path).for_each(|cap| add(path, std::slice::from_ref(&document), None, cap));
    }
    let dirs: BTreeSet<_> = finding.subject.directories.iter().filter(|dir| asked.covers(dir)).collect();
    for dir in dirs {
        let chain = view.chain(dir);
        let documents: Vec<_> = chain.files().iter().map(|file| file.document.clone()).collect();
        let root = root_of(&chain, &chain.files());
        budgets.for_chain(dir).for_each(|cap| add(dir, &documents, root.clone(), cap));
    }
    demands
}

/// One for each file that has more characters than its harness allows, or is below the root and over `max-file-bytes`.
fn of_long_files(corpus: &Corpus, asked: &Asked) -> Vec<Demand> {
    let (mut demands, mut seen) = (Vec::new(), HashSet::new());
    for view in &corpus.project.views {
        let chains = corpus.chains().iter().filter(|chain| chain.harness == view.harness && asked.covers(&chain.cwd));
        for file in chains.clone().flat_map(|chain| view.loader.flaws(&chain.cwd).long_files) {
            let Some((most, _)) = file.limit.filter(|_| !file.is_skipped) else { continue };
            let Ok(text) = file.document.text() else { continue };
            if seen.insert(file.document.path.clone()) && (file.count_chars)(&text) > most {
                // The harness may count more than we do for some characters, and nothing for comments.
                let excess = (file.count_chars)(&text).max(Measure::Chars.of_text(&text)) - most;
                let limit = format!("{}'s {}", view.harness.title, Measure::Chars.spoken(most));
                demands.push(Demand::new(&file.path, vec![file.document], limit, Measure::Chars, excess as i64));
            }
        }
        let Some(most) = corpus.project.policy.max_file_bytes else { continue };
        let nested = chains.filter(|chain| chain.cwd != chain.settings.root);
        for file in nested.filter_map(|chain| view.own_file(&chain.cwd)) {
            if let Some(excess @ 1..) = file.document.len.checked_sub(most) {
                let limit = format!("the {} of `max-file-bytes`", words::bytes(most));
                demands.push(Demand::new(&file.path, vec![file.document], limit, Measure::Bytes, excess as i64));
            }
        }
    }
    demands
}
