//! The documents of the commands that judge, and of the rules that they judge by.

use std::io::{self, Write};

use serde::Serialize;

use super::chains::PairJson;
use super::finding::FindingJson;
use super::{Each, object};
use crate::gate::rule::Rule;
use crate::gate::verdict::Report;
use crate::policy::{Policy, Severity};
use crate::report::wording;

#[derive(Serialize)]
struct ReportJson<'a> {
    passed: bool,
    findings: Each<'a, FindingJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    directories: Option<Each<'a, PairJson<'a>>>,
    notes: Vec<&'a String>,
}

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let document = ReportJson {
        passed: report.passed,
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
