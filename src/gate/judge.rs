//! Runs the rules on a change or on a whole snapshot, and reaches the verdict.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::compare::{Baseline, Comparison, Pair};
use super::finding::{Age, Finding};
use super::project::{Project, Remarks};
use super::ratchet::Parents;
use super::rules::{self, ChangeInput, Check, EditFinder, Rule, SnapshotInput};
use super::{overlap, scopes};
use crate::load::{Chain, View};
use crate::policy::{BlockOn, Severity};
use crate::repo::snapshot::{Snapshot, Unknown};
use crate::text::words;

#[derive(Default)]
pub struct Report {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The affected directories, if a change was judged.
    pub pairs: Option<Vec<Pair>>,
    /// How many scopes were judged, if a whole snapshot was.
    pub scopes: usize,
    pub notes: Vec<String>,
    pub remarks: Remarks,
    pub passed: bool,
}

impl Project {
    pub fn check(&self, parents: &Parents<Rc<Snapshot>>) -> Report {
        let (mut findings, mut affected) = (Vec::new(), Vec::new());
        for view in &self.views {
            let parents = parents.map(|snapshot| Baseline::new(snapshot.clone(), view));
            let others: Vec<_> = parents.iter().skip(1).collect();
            let Comparison { pairs, dirs, mut gaps } =
                Comparison::merging(parents.head.as_ref(), &others, view, &self.policy);

            let mut judged: Vec<_> = pairs.iter().filter(|pair| pair.after.is_some()).cloned().collect();
            let chains: Vec<_> = judged.iter().map(|pair| pair.latest().clone()).collect();
            if self.policy.block_on == BlockOn::Any {
                let everything = scopes::all(view, &self.policy);
                let known: HashSet<_> = chains.iter().map(|chain| &chain.cwd).collect();
                let others = everything.chains(view).into_iter().filter(|chain| !known.contains(&chain.cwd));
                judged.extend(others.map(|chain| Pair::new(parents.head.as_ref(), chain)));
                gaps = everything.gaps;
            }
            let input = self.input(SnapshotInput::new(view, &self.policy, &chains, &dirs), &judged, &gaps);
            findings.extend(self.apply(&rules::ALL, &ChangeInput { parents: Some(&parents), ..input }));
            affected.extend(pairs);
        }
        Report { pairs: Some(affected), ..self.report(findings) }
    }

    /// Judges the whole snapshot.
    pub fn examine(&self, rules: &[&Rule]) -> Report {
        let (mut findings, mut scopes) = (Vec::new(), 0);
        for view in &self.views {
            let all = scopes::all(view, &self.policy);
            let chains = all.chains(view);
            let dirs: Vec<_> = all.dirs.into_iter().collect();
            let pairs: Vec<_> = chains.iter().map(|chain| Pair::new(None, chain.clone())).collect();
            let after = SnapshotInput::new(view, &self.policy, &chains, &dirs);
            findings.extend(self.apply(rules, &self.input(after, &pairs, &all.gaps)));
            scopes = scopes.max(chains.len());
        }
        Report { scopes, ..self.report(findings) }
    }

    /// Why one chain does not load in the ordinary way, whatever the policy says of those rules.
    pub fn problems(&self, view: &View, chain: &Chain) -> Vec<Finding> {
        let (chains, pairs) = ([chain.clone()], [Pair::new(None, chain.clone())]);
        let input = self.input(SnapshotInput::new(view, &self.policy, &chains, &[]), &pairs, &[]);
        rules::PROBLEMS.iter().flat_map(|rule| run(rule, None, &input)).collect()
    }

    fn input<'a>(&'a self, after: SnapshotInput<'a>, pairs: &'a [Pair], gaps: &'a [Unknown]) -> ChangeInput<'a> {
        ChangeInput { after, pairs, gaps, parents: None, project: self, edits: EditFinder::default() }
    }

    fn apply(&self, rules: &[&Rule], input: &ChangeInput<'_>) -> Vec<Finding> {
        let enabled = rules.iter().filter(|rule| self.policy.severity(rule.name, rule.severity).is_some());
        enabled.flat_map(|rule| run(rule, self.policy.chosen_severity(rule.name), input)).collect()
    }

    pub fn fails(&self, finding: &Finding) -> bool {
        let counts_notes = || {
            rules::FIRST_RELEASED.iter().any(|rule| rule.name == finding.rule)
                || self.policy.chosen_severity(finding.rule).is_some()
        };
        finding.severity >= self.policy.fail_on
            && finding.waiver.is_none()
            && (finding.severity > Severity::Note || counts_notes())
    }

    fn report(&self, findings: Vec<Finding>) -> Report {
        let (old, mut findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|finding| finding.age == Age::Old);
        let rank = |finding: &Finding| rules::ALL.iter().position(|rule| rule.name == finding.rule);
        findings.sort_by_cached_key(|finding| {
            (Reverse(finding.severity), rank(finding), Reverse(finding.weight), finding.path.clone())
        });
        let passed = !findings.iter().any(|finding| self.fails(finding));
        let (findings, old) = (overlap::merge(findings), overlap::merge(old));
        Report { findings, notes: older_trouble(&old).into_iter().collect(), passed, ..Report::default() }
    }
}

fn run(rule: &Rule, chosen: Option<Severity>, input: &ChangeInput<'_>) -> Vec<Finding> {
    let mut findings = match rule.check {
        Check::Change(check) => check(input),
        Check::Snapshot(check) => input.aged(check),
    };
    for finding in &mut findings {
        (finding.rule, finding.harness) = (rule.name, input.after.view.harness);
        finding.severity = finding.severity.min(chosen.or(finding.default_severity).unwrap_or(rule.severity));
        input.waive(finding);
    }
    findings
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
