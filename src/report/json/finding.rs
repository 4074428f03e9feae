//! One finding.

use serde::Serialize;

use crate::gate::description::{Cause, Help, HelpKind, Trim};
use crate::gate::finding::Finding;
use crate::gate::waivers::Waiver;
use crate::policy::Severity;
use crate::report::wording;
use crate::text::RepoPath;

#[derive(Serialize)]
pub struct FindingJson<'a> {
    rule: &'static str,
    severity: Severity,
    harness: &'static str,
    message: &'a str,
    path: &'a RepoPath,
    line: Option<usize>,
    directories: &'a [RepoPath],
    help: Vec<String>,
    help_kinds: Vec<Vec<HelpKind>>,
    #[serde(flatten)]
    overflow: Option<OverflowJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiver: Option<&'a Waiver>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    reference: Option<&'a str>,
}

#[derive(Serialize)]
struct OverflowJson<'a> {
    lost_bytes: u64,
    lost_sections: &'a [String],
    causes: Vec<CauseJson<'a>>,
    remedies: Vec<RemedyJson<'a>>,
}

impl<'a> FindingJson<'a> {
    pub fn of(finding: &'a Finding) -> Self {
        let Finding { subject, description, .. } = finding;
        Self {
            rule: finding.rule.name,
            severity: finding.severity,
            harness: finding.harness.name,
            message: &description.message,
            path: &subject.path,
            line: description.line,
            directories: &subject.directories,
            help: wording::help_of(finding),
            help_kinds: wording::help_kinds_of(finding),
            overflow: description.overflow.as_ref().map(|overflow| OverflowJson {
                lost_bytes: overflow.lost_bytes,
                lost_sections: &overflow.lost_sections,
                causes: overflow.causes.iter().map(CauseJson::of).collect(),
                remedies: description.help.iter().filter_map(RemedyJson::of).collect(),
            }),
            waiver: finding.waiver.as_ref(),
            reference: finding.reference.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct CauseJson<'a> {
    kind: &'static str,
    path: &'a RepoPath,
    line: Option<usize>,
    message: String,
}

impl<'a> CauseJson<'a> {
    fn of(cause: &'a Cause) -> Self {
        Self { kind: cause.kind.name(), path: &cause.path, line: cause.line, message: wording::cause(cause) }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum RemedyJson<'a> {
    Trim { files: &'a [Trim] },
    RaiseLimit { path: &'a RepoPath, max_bytes: u64 },
}

impl<'a> RemedyJson<'a> {
    fn of(help: &'a Help) -> Option<Self> {
        match help {
            Help::Trim(files) => Some(Self::Trim { files }),
            Help::RaiseLimit { setting, max_bytes, .. } => {
                Some(Self::RaiseLimit { path: &setting.path, max_bytes: *max_bytes })
            }
            _ => None,
        }
    }
}
