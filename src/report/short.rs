//! One line for each finding, as compilers write them, for problem matchers and quickfix lists.

use std::io::{self, Write};

use super::located::{Located, locate};
use super::terminal::safe;
use super::wording;
use crate::gate::verdict::Report;

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for Located { finding, primary, related, .. } in locate(&report.findings) {
        let (mut message, mut column) = (finding.description.message.clone(), 1);
        match (related, &finding.description.excerpt) {
            (Some(place), _) => message += &format!(" (at {place})"),
            (None, Some(excerpt)) => column = excerpt.column,
            (None, None) => {}
        }
        if let Some(reference) = &finding.reference {
            message += &format!(" (pushed to {reference})");
        }
        if let Some(waiver) = &finding.waiver {
            message += &format!("; waived: {}", wording::waiver(waiver));
        }
        let (line, label) = (primary.line.unwrap_or(1), wording::label(finding));
        writeln!(out, "{}:{line}:{column}: {label}: {}", safe(&primary.path), safe(message))?;
    }
    Ok(())
}
