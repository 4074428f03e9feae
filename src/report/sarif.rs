//! SARIF 2.1.0, with the fields that GitHub code scanning requires.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;

use super::TOOL_NAME;
use super::located::{Located, locate};
use super::pretty;
use crate::gate::rules;
use crate::gate::verdict::Report;
use crate::policy::Severity;
use crate::text::place::Place;

const RESERVED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    tool: Tool,
    invocations: [Invocation; 1],
    results: Vec<Outcome<'a>>,
}

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Descriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    id: &'static str,
    short_description: Message,
    full_description: Message,
    help: Message,
    default_configuration: Configuration,
}

#[derive(Serialize)]
struct Configuration {
    level: Severity,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    tool_execution_notifications: Vec<Notification>,
}

#[derive(Serialize)]
struct Notification {
    level: Severity,
    message: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    rule_id: &'static str,
    level: Severity,
    message: Message,
    locations: [Location; 1],
    related_locations: Vec<RelatedLocation>,
    partial_fingerprints: Fingerprints<'a>,
    properties: Properties,
}

/// GitHub's upload computes `primaryLocationLineHash` itself, and warns of any other value.
#[derive(Serialize)]
struct Fingerprints<'a> {
    #[serde(rename = "codexBudget/v1")]
    ours: &'a str,
}

#[derive(Serialize)]
struct Properties {
    harness: &'static str,
}

#[derive(Serialize)]
struct RelatedLocation {
    id: u32,
    #[serde(flatten)]
    location: Location,
    message: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rules = rules::ALL.iter().map(|rule| Descriptor {
        id: rule.name,
        short_description: message(rule.summary),
        full_description: message(rule.harm),
        help: message(rule.remedy),
        default_configuration: Configuration { level: rule.severity },
    });
    let driver = Driver { name: TOOL_NAME, version: env!("CARGO_PKG_VERSION"), rules: rules.collect() };
    let notes = report.all_notes().map(|note| Notification { level: Severity::Note, message: message(plain(note)) });
    let invocations = [Invocation { execution_successful: true, tool_execution_notifications: notes.collect() }];
    let located = locate(&report.findings);
    let run = Run { tool: Tool { driver }, invocations, results: located.iter().map(outcome).collect() };
    pretty::write(out, &Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] })
}

fn outcome<'a>(located: &'a Located<'_>) -> Outcome<'a> {
    let finding = located.finding;
    let label = if finding.description.overflow.is_some() { "The lost text begins here" } else { "The effect is here" };
    let related = |place| RelatedLocation { id: 1, location: location(place), message: message(label) };
    // GitHub shows a related location only through a link to its id.
    let link = located.related.as_ref().map(|_| format!("\n[{label}](1)")).unwrap_or_default();
    Outcome {
        rule_id: finding.rule.name,
        level: finding.severity,
        message: message(plain(&located.lines().join("\n")) + &link),
        locations: [location(&located.primary)],
        related_locations: located.related.iter().map(related).collect(),
        partial_fingerprints: Fingerprints { ours: &located.fingerprint },
        properties: Properties { harness: finding.harness.name },
    }
}

fn location(place: &Place) -> Location {
    let encoded = percent_encode(place.path.bytes(), RESERVED_IN_PATH).to_string();
    let artifact_location = Artifact { uri: if place.path.is_root() { ".".to_owned() } else { encoded } };
    let line = place.line.unwrap_or(1);
    let region = Region { start_line: line, start_column: 1, end_line: line, end_column: 1 };
    Location { physical_location: PhysicalLocation { artifact_location, region } }
}

fn message(text: impl Into<String>) -> Message {
    Message { text: text.into() }
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn plain(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}
