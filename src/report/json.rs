//! The JSON documents. Chains are written one at a time, since a deep repository has very many files on them.

use std::io::{self, Write};

use bstr::ByteSlice;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;
use serde_json::ser::{Compound, PrettyFormatter};

use super::pretty::Escaping;
use super::{patch, wording};
use crate::commands::log::{Episode, Log, Point};
use crate::commands::scan::{Listed, LostText, Scan};
use crate::commands::show::Shown;
use crate::gate::change::Diff;
use crate::gate::compare::{FilePair, Pair};
use crate::gate::description::{Cause, Help, Trim};
use crate::gate::finding::Finding;
use crate::gate::rule::Rule;
use crate::gate::verdict::{Remarks, Report};
use crate::load::{Chain, ChainFile, Harness, Problem};
use crate::policy::Policy;
use crate::text::RepoPath;

const SCHEMA_VERSION: u32 = 1;

/// Writes `key: value` pairs into a map, in the order given.
macro_rules! entries {
    ($map:ident, $($key:literal: $value:expr),+ $(,)?) => {
        $($map.serialize_entry($key, &$value)?;)+
    };
}

/// A list whose items are made as they are written.
struct Each<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Each<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((self.0)())
    }
}

type Root<'a, 'b> = Compound<'a, Escaping<'b>, PrettyFormatter<'static>>;

fn document(out: &mut dyn Write, fill: impl FnOnce(&mut Root<'_, '_>) -> serde_json::Result<()>) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::pretty(Escaping(out));
    let mut map = serializer.serialize_map(None)?;
    entries!(map, "schema_version": SCHEMA_VERSION);
    fill(&mut map)?;
    map.end()?;
    writeln!(out)
}

/// A document with the keys of a small object.
pub fn object(out: &mut dyn Write, value: &serde_json::Value) -> io::Result<()> {
    document(out, |map| {
        value.as_object().into_iter().flatten().try_for_each(|(key, value)| map.serialize_entry(key, value))
    })
}

pub fn show(out: &mut dyn Write, shown: &Shown) -> io::Result<()> {
    let remarks = &shown.remarks;
    document(out, |map| {
        entries!(map, "requested_cwd": shown.requested, "cwd": shown.exists.then_some(&shown.chain.cwd));
        ChainJson(&shown.chain, remarks).write(map)?;
        entries!(map,
            "sections": shown.sections(),
            "moved_bytes": shown.moved.values().sum::<u64>(),
            "moved_files": Each(|| shown.moved.iter().map(|(path, bytes)| json!({ "path": path, "bytes": bytes }))),
            "nested_files": shown.nested_files,
            "outside_budget": shown.uncharged.texts,
            "skipped_skills": shown.uncharged.skipped_skills,
            "notes": shown.notes,
        );
        Ok(())
    })
}

/// A diff, after the keys of a small object.
pub fn diff(out: &mut dyn Write, keys: &serde_json::Value, diff: &Diff, with_patch: bool) -> io::Result<()> {
    let Diff { pairs, remarks, notes } = diff;
    document(out, |map| {
        keys.as_object().into_iter().flatten().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        entries!(map, "directories": Each(|| pairs.iter().map(|pair| PairJson { pair, remarks, with_patch })), "notes": notes);
        Ok(())
    })
}

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let remarks = &report.remarks;
    document(out, |map| {
        entries!(map, "passed": report.passed, "findings": Each(|| report.findings.iter().map(FindingJson)));
        if let Some(pairs) = &report.pairs {
            entries!(map, "directories": Each(|| pairs.iter().map(|pair| PairJson { pair, remarks, with_patch: false })));
        }
        entries!(map, "notes": Each(|| report.all_notes()));
        Ok(())
    })
}

pub fn scan(out: &mut dyn Write, Scan { inventories, remarks, notes }: &Scan) -> io::Result<()> {
    let file = |harness: &Harness, file: &Listed| {
        json!({
        "harness": harness.name,
        "path": file.path,
        "scope": file.path.dir(),
        "kind": file.kind,
        "file_bytes": file.file_bytes,
        "selected": file.is_selected,
        "shadowed_by": file.shadowed_by,
        "moved_bytes": file.moved_bytes,
        "mark": remarks.untracked.get(&file.path).map(ToString::to_string),
        })
    };
    let files = || inventories.iter().flat_map(|all| all.files.iter().map(|one| file(all.harness, one)));
    let mut chains: Vec<_> = inventories.iter().flat_map(|inventory| &inventory.chains).collect();
    chains.sort_by_cached_key(|chain| chain.tightness());
    document(out, |map| {
        entries!(map, "files": Each(files), "directories": Each(|| chains.iter().map(|chain| ChainJson(chain, remarks))), "notes": notes);
        Ok(())
    })
}

pub fn log(out: &mut dyn Write, Log { histories, dir, is_shallow, notes }: &Log) -> io::Result<()> {
    let commit = |harness: &Harness, point: &Point| {
        let mut commit = json!({
        "harness": harness.name,
            "id": point.commit.id.to_string(),
            "author": point.commit.author,
            "date": point.commit.date(),
            "subject": point.commit.subject,
            "cwd": point.tightest.as_ref().map(|scope| &scope.cwd),
            "headroom_bytes": point.tightest.as_ref().and_then(|scope| scope.headroom_bytes),
            "lost_bytes": point.tightest.as_ref().map(|scope| scope.lost_bytes),
            "complete": point.is_complete,
            "waivers": point.waivers,
        });
        if dir.is_some() {
            commit["files"] = json!(point.files.as_deref().unwrap_or_default());
            commit["size_delta"] = json!(point.size_delta());
        }
        commit
    };
    let episode = |harness: &Harness, episode: &Episode| {
        json!({
        "harness": harness.name,
                            "began": episode.began.id.to_string(),
                            "ended": episode.ended.as_ref().map(|commit| commit.id.to_string()),
                            "cwd": episode.cwd,
                            "most_lost_bytes": episode.most_lost_bytes,
        })
    };
    let commits = || histories.iter().flat_map(|all| all.points.iter().map(|one| commit(all.harness, one)));
    let episodes = || histories.iter().flat_map(|all| all.episodes.iter().map(|one| episode(all.harness, one)));
    document(out, |map| {
        entries!(map, "commits": Each(commits), "episodes": Each(episodes), "shallow": is_shallow, "notes": notes);
        Ok(())
    })
}

pub fn lost(out: &mut dyn Write, lost: &LostText) -> io::Result<()> {
    let line = |path, (line, text): (usize, &[u8])| json!({ "path": path, "line": line, "text": text.to_str_lossy() });
    let lines = || lost.files.iter().flat_map(|file| file.lines().map(|one| line(&file.path, one)));
    document(out, |map| {
        entries!(map, "lines": Each(lines), "notes": lost.notes);
        Ok(())
    })
}

pub fn rules(out: &mut dyn Write, rules: &[&Rule], policy: &Policy) -> io::Result<()> {
    let rules = rules.iter().map(|rule| {
        json!({
            "rule": rule.name,
            "severity": wording::severity(rule.severity_under(policy)),
            "default_severity": rule.severity,
            "summary": rule.summary,
            "harm": rule.harm,
            "remedy": rule.remedy,
        })
    });
    object(out, &json!({ "rules": rules.collect::<Vec<_>>() }))
}

struct ChainJson<'a>(&'a Chain, &'a Remarks);

impl ChainJson<'_> {
    fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let Self(chain, remarks) = *self;
        let known = |bytes: u64| chain.is_complete().then_some(bytes);
        let outcome = match chain.problem.as_deref() {
            Some(Problem::Refuses(_)) => "refuses",
            Some(Problem::Unknown(_)) => "unknown",
            _ if chain.charged_bytes() == 0 => "nothing",
            _ => "loads",
        };
        let origins = chain.settings.listed.iter().map(|setting| (setting.key, setting.origin.name()));
        let problems = remarks.problems(chain);
        entries!(map,
            "harness": chain.harness.name,
            "outcome": outcome,
            "complete": chain.is_complete(),
            "root": chain.settings.root,
            "max_bytes": if chain.settings.problem.is_none() { chain.max_bytes() } else { None },
            "fallback_filenames": chain.settings.names.fallbacks(),
            "settings_from": origins.collect::<std::collections::BTreeMap<_, _>>(),
            "files": Each(|| chain.files().into_iter().map(|file| FileJson(file, chain, remarks))),
            "charged_bytes": known(chain.charged_bytes()),
            "lost_bytes": known(chain.lost_bytes()),
            "headroom_bytes": chain.headroom_bytes().and_then(known),
            "rendered_bytes": known(chain.rendered_bytes()),
            "problems": Each(|| problems.iter().map(FindingJson)),
            "assumptions": remarks.assumptions(chain),
        );
        Ok(())
    }
}

impl Serialize for ChainJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        entries!(map, "requested_cwd": self.0.cwd, "cwd": self.0.cwd);
        self.write(&mut map)?;
        map.end()
    }
}

struct FileJson<'a>(&'a ChainFile, &'a Chain, &'a Remarks);

impl Serialize for FileJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(file, chain, remarks), mut map) = (self, serializer.serialize_map(None)?);
        entries!(map,
            "path": file.path,
            "kind": file.kind,
            "status": file.status().to_string(),
            "file_bytes": file.file_bytes(),
            "read_bytes": file.read_bytes,
            "charged_bytes": file.charged_bytes,
            "lost_bytes": file.lost_bytes(),
            "cumulative_bytes": file.cumulative_bytes,
            "first_lost_line": file.first_lost_line(),
            "lost_sections": Each(|| file.lost_sections()),
        );
        // Counting characters decodes the file, which a harness that counts bytes need not pay for.
        if chain.max_bytes().is_none() {
            entries!(map, "imported_by": file.imported_by, "loaded_chars": file.loaded_chars(chain.harness));
        }
        if file.path != file.document.path {
            entries!(map, "link_target": file.document.path);
        }
        if let Some(mark) = remarks.untracked.get(&file.path) {
            entries!(map, "mark": mark.to_string());
        }
        map.end()
    }
}

#[derive(Clone, Copy)]
struct PairJson<'a> {
    pair: &'a Pair,
    remarks: &'a Remarks,
    with_patch: bool,
}

impl Serialize for PairJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (pair, mut map) = (self.pair, serializer.serialize_map(None)?);
        entries!(map,
            "harness": pair.latest().harness.name,
            "cwd": pair.cwd,
            "baseline_cwd": pair.before.as_ref().map(|before| &before.cwd),
            "before": pair.before.as_ref().map(|chain| ChainJson(chain, self.remarks)),
            "after": pair.after.as_ref().map(|chain| ChainJson(chain, self.remarks)),
            "files": Each(|| pair.files().into_iter().map(|file| FilePairJson(file, *self))),
        );
        map.end()
    }
}

struct FilePairJson<'a>(FilePair<'a>, PairJson<'a>);

impl Serialize for FilePairJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(file, PairJson { pair, remarks, with_patch }) = self;
        let (is_known, mut map) = (pair.is_complete(), serializer.serialize_map(None)?);
        entries!(map,
            "path": file.latest().path,
            "before": file.before.map(|file| FileJson(file, pair.latest(), remarks)),
            "after": file.after.map(|file| FileJson(file, pair.latest(), remarks)),
            "charged_delta": is_known.then(|| file.charged_delta()),
            "lost_delta": is_known.then(|| file.lost_delta()),
        );
        if *with_patch && is_known {
            let lines = patch::lines(file, pair.latest().harness).map_err(serde::ser::Error::custom)?;
            entries!(map, "patch": lines.iter().flat_map(|line| [line, "\n"]).collect::<String>());
        }
        map.end()
    }
}

struct FindingJson<'a>(&'a Finding);

impl Serialize for FindingJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (finding, mut map) = (self.0, serializer.serialize_map(None)?);
        entries!(map,
            "rule": finding.rule.name,
            "severity": finding.severity,
            "harness": finding.harness.name,
            "message": finding.description.message,
            "path": finding.subject.path,
            "line": finding.description.line,
            "directories": finding.subject.directories,
            "help": wording::help_of(finding),
        );
        if let Some(overflow) = &finding.description.overflow {
            entries!(map,
                "lost_bytes": overflow.lost_bytes,
                "lost_sections": overflow.lost_sections,
                "causes": Each(|| overflow.causes.iter().map(CauseJson::of)),
                "remedies": Each(|| finding.description.help.iter().filter_map(RemedyJson::of)),
            );
        }
        if let Some(waiver) = &finding.waiver {
            entries!(map, "waiver": waiver);
        }
        if let Some(name) = &finding.reference {
            entries!(map, "ref": name);
        }
        map.end()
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
            &Help::RaiseLimit { ref setting, max_bytes } => Some(Self::RaiseLimit { path: &setting.path, max_bytes }),
            _ => None,
        }
    }
}
