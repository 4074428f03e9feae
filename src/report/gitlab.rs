//! A GitLab Code Quality report.

use std::io::{self, Write};

use serde::Serialize;

use super::located::locate;
use super::pretty;
use crate::gate::verdict::Report;
use crate::policy::Severity;
use crate::text::RepoPath;

#[derive(Serialize)]
struct Issue {
    description: String,
    check_name: &'static str,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: RepoPath,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let issues = locate(&report.findings).into_iter().map(|located| Issue {
        description: located.lines().join("; "),
        check_name: located.finding.rule.name,
        fingerprint: located.fingerprint,
        severity: match located.finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        },
        location: Location { path: located.primary.path, lines: Lines { begin: located.primary.line.unwrap_or(1) } },
    });
    pretty::write(out, &issues.collect::<Vec<_>>())
}
