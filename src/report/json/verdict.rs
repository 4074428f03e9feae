//! The documents of the commands that judge, and of the rules that they judge by.

use std::io::{self, Write};

use serde::Serialize;

use super::chains::PairJson;
use super::finding::FindingJson;
use super::{Each, object};
use crate::gate::overview::AgentStanding;
use crate::gate::rule::Rule;
use crate::gate::verdict::Report;
use crate::policy::{Policy, Severity};
use crate::report::wording;

#[derive(Serialize)]
struct ReportJson<'a> {
    passed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    agents: Option<Vec<AgentJson>>,
    findings: Each<'a, FindingJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    directories: Option<Each<'a, PairJson<'a>>>,
    notes: Vec<&'a String>,
}

#[derive(Serialize)]
struct AgentJson {
    harness: &'static str,
    detected: bool,
    root_bytes: Option<u64>,
}

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let agent = |agent: &AgentStanding| AgentJson {
        harness: agent.harness.name,
        detected: agent.is_detected,
        root_bytes: agent.root_bytes,
    };
    let document = ReportJson {
        passed: report.passed,
        agents: report.overview.as_ref().map(|overview| overview.agents.iter().map(agent).collect()),
        findings: Each::of(|| report.findings.iter().map(FindingJson::of)),
        directories: report.pairs.as_ref().map(|pairs| PairJson::each(pairs, &report.remarks, false)),
        notes: report.all_notes().collect(),
    };
    object(out, &document)
}

#[derive(Serialize)]
struct RulesJson {
    rules: Vec<RuleJson>,
}

#[derive(Serialize)]
struct RuleJson {
    rule: &'static str,
    severity: String,
    default_severity: Severity,
    summary: &'static str,
    harm: &'static str,
    remedy: &'static str,
}

pub fn rules(out: &mut dyn Write, rules: &[&Rule], policy: &Policy) -> io::Result<()> {
    let rules = rules.iter().map(|rule| RuleJson {
        rule: rule.name,
        severity: wording::severity(rule.severity_under(policy)),
        default_severity: rule.severity,
        summary: rule.summary,
        harm: rule.harm,
        remedy: rule.remedy,
    });
    object(out, &RulesJson { rules: rules.collect() })
}
