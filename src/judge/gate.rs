//! Runs the rules on a change or on a whole snapshot, and reaches the verdict.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use crate::judge::compare::{Baseline, Comparison, Merged, Pair};
use crate::judge::finding::{Age, Finding};
use crate::judge::policy::{BlockOn, Policy, Severity};
use crate::judge::rules::{self, Check, Context, Edits, Mode, Rule, Subject, Trial};
use crate::load::chain::Chain;
use crate::load::survey::Survey;
use crate::repo::snapshot::{Snapshot, Unknown};
use crate::text::path::RepoPath;
use crate::text::words;

/// What a snapshot is compared with.
#[derive(Default)]
pub struct Parents {
    /// `None` before the first commit.
    pub head: Option<Rc<Snapshot>>,
    pub merged: Vec<Merged<Rc<Snapshot>>>,
    /// Whether there is no `head` only because a remote has none of the history.
    pub is_first_push: bool,
}

#[derive(Default)]
pub struct Report {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The affected directories, if a change was judged.
    pub pairs: Option<Vec<Pair>>,
    /// How many scopes were judged, if a whole snapshot was.
    pub scopes: usize,
    pub notes: Vec<String>,
    pub passed: bool,
}

pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub context: &'a Context,
}

impl Gate<'_> {
    pub fn check(&self, surveys: &[Rc<Survey>], parents: &Parents) -> Report {
        let (mut findings, mut affected) = (Vec::new(), Vec::new());
        for survey in surveys {
            let side = |snapshot: &Rc<Snapshot>| Baseline::new(snapshot.clone(), survey);
            let baseline = parents.head.as_ref().map(side);
            let merged: Vec<_> = parents.merged.iter().map(|other| other.map(side)).collect();
            let Comparison { pairs, sites, mut gaps } = Comparison::new(baseline.as_ref(), survey, self.policy);

            let mut judged: Vec<_> = pairs.iter().filter(|pair| pair.after.is_some()).cloned().collect();
            let chains: Vec<_> = judged.iter().map(|pair| pair.latest().clone()).collect();
            if self.policy.block_on == BlockOn::Any {
                let everything = survey.all_sites().judged(survey, self.policy);
                let known: HashSet<_> = chains.iter().map(|chain| &chain.cwd).collect();
                let others = everything.chains(survey).into_iter().filter(|chain| !known.contains(&chain.cwd));
                judged.extend(others.map(|chain| Pair::new(baseline.as_ref(), chain)));
                gaps = everything.gaps;
            }
            let mode = match parents.is_first_push {
                true => Mode::FirstPush,
                false => Mode::Change { baseline: baseline.as_deref(), merged: &merged },
            };
            let subject = Subject::new(survey, self.policy, &chains, &sites);
            let trial = self.trial(subject, &judged, &gaps, mode);
            findings.extend(self.apply(rules::ALL, &trial));
            affected.extend(pairs);
        }
        Report { pairs: Some(affected), ..self.report(findings) }
    }

    pub fn doctor(&self, surveys: &[Rc<Survey>], rules: &[&Rule]) -> Report {
        let (mut findings, mut scopes) = (Vec::new(), 0);
        for survey in surveys {
            let all = survey.all_sites().judged(survey, self.policy);
            let chains = all.chains(survey);
            let sites: Vec<_> = all.dirs.into_iter().collect();
            let subject = Subject::new(survey, self.policy, &chains, &sites);
            let pairs: Vec<_> = chains.iter().map(|chain| Pair::new(None, chain.clone())).collect();
            findings.extend(self.apply(rules, &self.trial(subject, &pairs, &all.gaps, Mode::Snapshot)));
            scopes = scopes.max(chains.len());
        }
        Report { scopes, ..self.report(findings) }
    }

    /// Why one chain does not load in the ordinary way, whatever the policy says of those rules.
    pub fn problems(&self, survey: &Survey, chain: &Chain) -> Vec<Finding> {
        if chain.problem.is_none() {
            return Vec::new();
        }
        let (chains, pairs) = ([chain.clone()], [Pair::new(None, chain.clone())]);
        let subject = Subject::new(survey, self.policy, &chains, &[]);
        let trial = self.trial(subject, &pairs, &[], Mode::Snapshot);
        rules::PROBLEMS.iter().flat_map(|rule| run(rule, rule.severity, &trial)).collect()
    }

    fn trial<'a>(&'a self, subject: Subject<'a>, pairs: &'a [Pair], gaps: &'a [Unknown], mode: Mode<'a>) -> Trial<'a> {
        Trial { subject, pairs, gaps, mode, context: self.context, edits: Edits::default() }
    }

    fn apply(&self, rules: &[&Rule], trial: &Trial<'_>) -> Vec<Finding> {
        let enabled = rules.iter().filter_map(|rule| Some((rule, self.policy.severity(rule.name, rule.severity)?)));
        enabled.flat_map(|(rule, severity)| run(rule, severity, trial)).collect()
    }

    fn report(&self, findings: Vec<Finding>) -> Report {
        let (old, mut findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|finding| finding.age == Age::Old);
        let rank = |finding: &Finding| rules::ALL.iter().position(|rule| rule.name == finding.rule);
        findings.sort_by_cached_key(|finding| {
            (Reverse(finding.severity), rank(finding), Reverse(finding.weight), finding.path.clone())
        });
        let passed = findings.iter().all(|finding| finding.severity < self.policy.fail_on);
        Report { findings, notes: older_trouble(&old).into_iter().collect(), passed, ..Report::default() }
    }
}

fn run(rule: &Rule, severity: Severity, trial: &Trial<'_>) -> Vec<Finding> {
    let mut findings = match rule.check {
        Check::Direct(check) => check(trial),
        Check::Ratchet(check) => ratchet(check, trial),
    };
    for finding in &mut findings {
        (finding.rule, finding.harness) = (rule.name, trial.subject.survey.harness);
        finding.severity = finding.severity.min(severity);
    }
    findings
}

/// Marks as old each finding that, for every one of its directories, some parent has too.
fn ratchet(check: fn(&Subject<'_>) -> Vec<Finding>, trial: &Trial<'_>) -> Vec<Finding> {
    let mut findings = check(&trial.subject);
    let Mode::Change { baseline: Some(baseline), merged } = trial.mode else {
        return findings;
    };
    let dirs: BTreeSet<_> = findings.iter().flat_map(|finding| finding.directories.iter().cloned()).collect();
    let known = |side| Known::new(side, check, &dirs, trial.subject.policy);
    let head = known(baseline);
    let others: Vec<_> = merged.iter().map(|side| (known(&side.parent), side.base.as_deref().map(known))).collect();
    for finding in findings.iter_mut().filter(|finding| finding.age == Age::New) {
        let is_old = |dir: &RepoPath, identity: &String| {
            let has = |side: &Known<'_>| side.has(&finding.path, dir, identity);
            // As with loss, a stale branch does not bring back what was mended.
            has(&head) || others.iter().any(|(parent, base)| has(parent) && !base.as_ref().is_some_and(has))
        };
        if finding.directories.iter().all(|dir| finding.identity.iter().all(|identity| is_old(dir, identity))) {
            finding.age = Age::Old;
        }
    }
    findings
}

/// What one rule finds in an older snapshot.
struct Known<'a> {
    side: &'a Baseline,
    findings: HashSet<(RepoPath, RepoPath, String)>,
}

impl<'a> Known<'a> {
    fn new(
        side: &'a Baseline,
        check: fn(&Subject<'_>) -> Vec<Finding>,
        dirs: &BTreeSet<RepoPath>,
        policy: &Policy,
    ) -> Self {
        let sites: Vec<_> = dirs.iter().map(|dir| side.dir_for(dir)).collect::<BTreeSet<_>>().into_iter().collect();
        let chains: Vec<_> = sites.iter().map(|dir| side.survey.chain(dir)).collect();
        let mut findings = HashSet::new();
        for finding in check(&Subject::new(&side.survey, policy, &chains, &sites)) {
            for dir in &finding.directories {
                findings.extend(
                    finding.identity.iter().map(|identity| (finding.path.clone(), dir.clone(), identity.clone())),
                );
            }
        }
        Self { side, findings }
    }

    fn has(&self, path: &RepoPath, dir: &RepoPath, identity: &str) -> bool {
        self.findings.contains(&(self.side.former_path(path), self.side.dir_for(dir), identity.to_owned()))
    }
}

/// One line for everything that the change did not introduce. Old notes are not worth a mention.
fn older_trouble(old: &[Finding]) -> Option<String> {
    let mut worth: Vec<_> = old.iter().filter(|finding| finding.severity > Severity::Note).collect();
    worth.sort_by_key(|finding| Reverse(finding.severity));
    let (worst, rest) = worth.split_first()?;
    let mut line = format!("older trouble remains: {}", worst.message);
    if !rest.is_empty() {
        let rules: BTreeSet<_> = rest.iter().map(|finding| finding.rule).collect();
        line += &format!("; also {}", words::list(rules, "and", 3));
    }
    Some(line + " (see `git codex-budget doctor`)")
}
