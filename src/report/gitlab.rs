//! A GitLab Code Quality report.

use std::io::{self, Write};

use serde_json::json;

use super::located::locate;
use super::pretty;
use crate::gate::verdict::Report;
use crate::policy::Severity;

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let issues = locate(&report.findings).into_iter().map(|located| {
        json!({
            "description": located.lines().join("; "),
            "check_name": located.finding.rule.name,
            "fingerprint": located.fingerprint,
            "severity": match located.finding.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            "location": { "path": located.primary.path, "lines": { "begin": located.primary.line.unwrap_or(1) } },
        })
    });
    pretty::write(out, &issues.collect::<Vec<_>>())
}
