//! GitHub Actions workflow commands, which become remarks.

use std::io::{self, Write};

use super::located::locate;
use super::terminal::safe;
use crate::gate::verdict::Report;
use crate::policy::Severity;

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for located in locate(&report.findings) {
        let command = match located.finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let mut properties = Vec::new();
        if !located.primary.path.is_root() {
            properties.push(format!("file={}", property(&located.primary.path.to_string())));
            properties.extend(located.primary.line.map(|line| format!("line={line}")));
        }
        properties.push(format!("title=codex-budget {}", located.finding.rule.name));
        writeln!(out, "::{command} {}::{}", properties.join(","), data(&located.lines().join("\n")))?;
    }
    report.all_notes().try_for_each(|note| writeln!(out, "::notice title=codex-budget::{}", data(&safe(note))))
}

fn data(text: &str) -> String {
    safe(text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
