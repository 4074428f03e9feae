//! SARIF 2.1.0, with the fields that GitHub code scanning requires.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::TOOL_NAME;
use super::located::{Located, locate};
use super::pretty;
use crate::gate::rules;
use crate::gate::verdict::Report;
use crate::text::place::Place;

const RESERVED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rules = rules::ALL.iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.summary },
            "fullDescription": { "text": rule.harm },
            "help": { "text": rule.remedy },
            "defaultConfiguration": { "level": rule.severity },
        })
    });
    let notes = report.all_notes().map(|note| json!({ "level": "note", "message": { "text": plain(note) } }));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": TOOL_NAME, "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes.collect::<Vec<_>>() }],
            "results": locate(&report.findings).iter().map(result).collect::<Vec<_>>(),
        }],
    });
    pretty::write(out, &log)
}

fn result(located: &Located<'_>) -> Value {
    let finding = located.finding;
    let label = if finding.description.overflow.is_some() { "The lost text begins here" } else { "The effect is here" };
    let related = |place| json!({ "id": 1, "physicalLocation": physical(place), "message": { "text": label } });
    // GitHub shows a related location only through a link to its id.
    let link = located.related.as_ref().map(|_| format!("\n[{label}](1)")).unwrap_or_default();
    json!({
        "ruleId": finding.rule.name,
        "level": finding.severity,
        "message": { "text": plain(&located.lines().join("\n")) + &link },
        "locations": [{ "physicalLocation": physical(&located.primary) }],
        "relatedLocations": located.related.iter().map(related).collect::<Vec<_>>(),
        // GitHub's upload computes `primaryLocationLineHash` itself, and warns of any other value.
        "partialFingerprints": { "codexBudget/v1": located.fingerprint },
        "properties": { "harness": finding.harness.name },
    })
}

fn physical(place: &Place) -> Value {
    let encoded = percent_encode(place.path.bytes(), RESERVED_IN_PATH).to_string();
    let uri = if place.path.is_root() { "." } else { &encoded };
    let line = place.line.unwrap_or(1);
    json!({
        "artifactLocation": { "uri": uri },
        "region": { "startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1 },
    })
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn plain(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}
