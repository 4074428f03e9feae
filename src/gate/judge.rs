//! Runs the rules on a change or on a whole snapshot, and reaches the verdict.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::basis::Basis;
use super::compare::{Comparison, Pair};
use super::description::{Detail, Help};
use super::finding::Finding;
use super::project::{JudgedScopes, Project};
use super::rule::{Age, ChangeInput, Check, EditFinder, Rule, SnapshotInput, Violation, group, sorted_distinct};
use super::verdict::{Remarks, Report};
use super::workspace::Workspace;
use super::{overlap, rules};
use crate::load::Chain;
use crate::policy::{BlockOn, Severity};
use crate::repo::snapshot::Unknown;
use crate::text::{Result, sort, words};

impl Project {
    pub fn check(&self, basis: &Basis) -> Report {
        let (mut findings, mut affected) = (Vec::new(), Vec::new());
        for view in &self.views {
            let policy = self.policy_for(view.harness);
            let parents = basis.parents.map(|snapshot| self.baseline(snapshot, view));
            let others: Vec<_> = parents.iter().skip(1).collect();
            let Comparison { pairs, dirs, mut gaps } =
                Comparison::merging(parents.head.as_ref(), &others, view, policy);

            let mut judged: Vec<_> = pairs.iter().filter(|pair| pair.after.is_some()).cloned().collect();
            let chains: Vec<_> = judged.iter().map(|pair| pair.latest().clone()).collect();
            if policy.block_on == BlockOn::Any {
                let everything = self.scopes_of(view.harness);
                let known: HashSet<_> = chains.iter().map(|chain| &chain.cwd).collect();
                let others = everything.chains.iter().filter(|chain| !known.contains(&chain.cwd));
                judged.extend(others.map(|chain| Pair::new(parents.head.as_ref(), chain.clone())));
                gaps.clone_from(&everything.gaps);
            }
            let input = self.input(SnapshotInput::new(view, policy, &chains, &dirs), &judged, &gaps);
            let input = ChangeInput {
                parents: Some(&parents),
                waivers: &basis.waivers,
                policy_is_new: basis.policy_is_new,
                is_staged: basis.is_staged,
                ..input
            };
            findings.extend(self.apply(rules::ALL, &input));
            affected.extend(pairs);
        }
        Report { pairs: Some(affected), ..self.report(findings) }
    }

    /// Every rule on the whole snapshot.
    pub fn doctor(&self, workspace: &Workspace) -> Result<Report> {
        let mut report = self.examine(rules::ALL);
        if self.snapshot.is_disk() {
            report.notes.extend(self.remarks(workspace, &self.chains(), [])?.untracked_note());
        }
        Ok(report)
    }

    /// `older` are chains of another snapshot.
    pub fn remarks<'a>(
        &self,
        workspace: &Workspace,
        chains: impl IntoIterator<Item = &'a Chain> + Clone,
        older: impl IntoIterator<Item = &'a Chain>,
    ) -> Result<Remarks> {
        let files = chains.clone().into_iter().flat_map(Chain::files).map(|file| file.path.clone());
        let mut problems = HashMap::new();
        for chain in chains.into_iter().chain(older).filter(|chain| chain.problem.is_some()) {
            problems.insert((chain.harness.name, chain.cwd.clone(), chain.problem.clone()), self.problems(chain));
        }
        Ok(Remarks { problems, untracked: workspace.untracked(files)?, checkout: self.snapshot.describe_checkout() })
    }

    /// Judges the whole snapshot.
    pub fn examine(&self, rules: &[&'static Rule]) -> Report {
        let (mut findings, mut scopes) = (Vec::new(), 0);
        for (view, JudgedScopes { dirs, chains, gaps }) in self.judged_scopes() {
            let pairs: Vec<_> = chains.iter().map(|chain| Pair::new(None, chain.clone())).collect();
            let after = SnapshotInput::new(view, self.policy_for(view.harness), chains, dirs);
            findings.extend(self.apply(rules, &self.input(after, &pairs, gaps)));
            scopes = scopes.max(chains.len());
        }
        Report { scopes, ..self.report(findings) }
    }

    /// Why one chain does not load in the ordinary way, whatever the policy says of those rules.
    pub fn problems(&self, chain: &Chain) -> Vec<Finding> {
        let (chains, pairs) = ([chain.clone()], [Pair::new(None, chain.clone())]);
        let input = self.input(SnapshotInput::new(self.view(chain.harness), &self.policy, &chains, &[]), &pairs, &[]);
        rules::PROBLEMS.iter().flat_map(|rule| run(rule, None, &input)).map(|(_, finding)| finding).collect()
    }

    fn input<'a>(&'a self, after: SnapshotInput<'a>, pairs: &'a [Pair], gaps: &'a [Unknown]) -> ChangeInput<'a> {
        ChangeInput {
            after,
            pairs,
            gaps,
            parents: None,
            waivers: &[],
            policy_is_new: true,
            is_staged: false,
            project: self,
            edits: EditFinder::default(),
        }
    }

    fn apply(&self, rules: &[&'static Rule], input: &ChangeInput<'_>) -> Vec<(Age, Finding)> {
        let policy = input.after.policy;
        let enabled = rules.iter().filter(|rule| rule.severity_under(policy).is_some());
        enabled.flat_map(|rule| run(rule, policy.chosen_severity(rule.name), input)).collect()
    }

    pub fn fails(&self, finding: &Finding) -> bool {
        finding.severity >= self.policy.fail_on && finding.waiver.is_none()
    }

    fn report(&self, aged: Vec<(Age, Finding)>) -> Report {
        let (mut old, mut findings) = (Vec::new(), Vec::new());
        for (age, finding) in aged {
            if age == Age::Old { old.push(finding) } else { findings.push(finding) }
        }
        let ranked = group(findings, |finding| {
            let rank = rules::ALL.iter().position(|rule| rule.name == finding.rule.name);
            Some((Reverse(finding.severity), rank, Reverse(finding.description.weight), finding.subject.path.clone()))
        });
        let mut findings: Vec<_> = ranked.into_iter().flatten().collect();
        self.withdraw_hopeless_help(&mut findings);
        let passed = !findings.iter().any(|finding| self.fails(finding));
        let (findings, old) = (overlap::merge(findings), overlap::merge(old));
        Report {
            findings,
            older_trouble: older_trouble(&old),
            passed,
            fails_on_notes: self.policy.fail_on == Severity::Note,
            ..Report::default()
        }
    }

    /// Takes back the remedies that would work for their own finding, but not in this report.
    fn withdraw_hopeless_help(&self, findings: &mut [Finding]) {
        // `fix --mode change` writes nothing unless the whole check then passes, so it must mend all that fails.
        let is_for_change = |help: &Help| matches!(help, Help::Fix { is_for_change: true, .. });
        let is_mended = |finding: &Finding| !self.fails(finding) || finding.description.help.iter().any(is_for_change);
        let can_pass = findings.iter().all(is_mended);
        let works = |help: &Help| (can_pass || !is_for_change(help)) && !(self.is_policy_pinned && help.edits_policy());
        findings.iter_mut().for_each(|finding| finding.description.help.retain(works));
    }
}

fn run(rule: &'static Rule, chosen: Option<Severity>, input: &ChangeInput<'_>) -> Vec<(Age, Finding)> {
    let violations = match rule.check {
        Check::Change(check) => check(input),
        Check::Snapshot(check) => input.aged(check),
    };
    let judge = |Violation { subject, description, age, max_severity, default_severity, excesses }| {
        let severity = max_severity.min(chosen.or(default_severity).unwrap_or(rule.severity));
        let harness = input.after.view.harness;
        let mut finding =
            Finding { rule, harness, severity, subject, description, excesses, waiver: None, reference: None };
        apply_waivers(input, &mut finding);
        (age, finding)
    };
    violations.into_iter().map(judge).collect()
}

/// Takes what is waived off the excesses of `finding`, and makes it a note if nothing is left.
fn apply_waivers(input: &ChangeInput<'_>, finding: &mut Finding) {
    let first = finding.excesses.iter().find_map(|excess| input.waivers_for(excess).first().copied());
    let Some(waiver) = first.map(|(added, _)| added.waiver.clone()) else { return };
    for excess in &mut finding.excesses {
        excess.amount = excess.amount.saturating_sub(input.waived(excess));
    }
    finding.excesses.retain(|excess| excess.amount > 0);
    match finding.excesses.iter().map(|excess| excess.amount).max() {
        Some(by) => finding.description.details.push(Detail::WaiverTooSmall { waiver: waiver.path, by }),
        None => (finding.severity, finding.waiver) = (Severity::Note, Some(waiver)),
    }
}

/// One line for everything that the change did not introduce. Old notes are not worth a mention.
fn older_trouble(old: &[Finding]) -> Option<String> {
    let mut worth: Vec<_> = old.iter().filter(|finding| finding.severity > Severity::Note).collect();
    sort::by_key(&mut worth, |finding| Reverse(finding.severity));
    let (worst, rest) = worth.split_first()?;
    let mut line = format!("older trouble remains: {}", worst.description.message);
    if !rest.is_empty() {
        let rules = sorted_distinct(rest.iter().map(|finding| finding.rule.name).collect());
        line += &format!("; also {}", words::list(rules, "and", 3));
    }
    Some(line + " (see `git codex-budget doctor`)")
}
