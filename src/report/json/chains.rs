//! Chains, alone and before and after a change.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::finding::FindingJson;
use super::{Each, object};
use crate::commands::show::{Section, Shown};
use crate::gate::change::Diff;
use crate::gate::compare::{FilePair, Pair};
use crate::gate::verdict::Remarks;
use crate::load::{Chain, ChainFile, FileKind, Harness, Problem, SkippedSkill, UnchargedText};
use crate::report::patch;
use crate::text::RepoPath;

#[derive(Serialize)]
pub struct ShowJson<'a> {
    #[serde(flatten)]
    chain: ChainJson<'a>,
    sections: Vec<Section<'a>>,
    moved_bytes: u64,
    moved_files: Vec<MovedJson<'a>>,
    nested_files: Option<usize>,
    outside_budget: &'a [UnchargedText],
    skipped_skills: &'a [SkippedSkill],
    notes: &'a [String],
}

#[derive(Serialize)]
struct MovedJson<'a> {
    path: &'a RepoPath,
    bytes: u64,
}

impl<'a> ShowJson<'a> {
    pub fn of(shown: &'a Shown) -> Self {
        let chain = ChainJson::of(&shown.chain, &shown.remarks);
        Self {
            chain: ChainJson {
                requested_cwd: shown.requested.clone(),
                cwd: chain.cwd.filter(|_| shown.exists),
                ..chain
            },
            sections: shown.sections(),
            moved_bytes: shown.moved.values().sum(),
            moved_files: shown.moved.iter().map(|(path, &bytes)| MovedJson { path, bytes }).collect(),
            nested_files: shown.nested_files,
            outside_budget: &shown.uncharged.texts,
            skipped_skills: &shown.uncharged.skipped_skills,
            notes: &shown.notes,
        }
    }
}

pub fn show(out: &mut dyn Write, shown: &Shown) -> io::Result<()> {
    object(out, &ShowJson::of(shown))
}

#[derive(Serialize)]
pub struct DiffJson<'a> {
    directories: Each<'a, PairJson<'a>>,
    notes: &'a [String],
}

impl<'a> DiffJson<'a> {
    pub fn of(Diff { pairs, remarks, notes }: &'a Diff, with_patch: bool) -> Self {
        Self { directories: PairJson::each(pairs, remarks, with_patch), notes }
    }
}

#[derive(Serialize)]
pub struct ChainJson<'a> {
    requested_cwd: String,
    cwd: Option<&'a RepoPath>,
    harness: &'static str,
    outcome: &'static str,
    complete: bool,
    root: &'a RepoPath,
    max_bytes: Option<u64>,
    fallback_filenames: &'a [String],
    settings_from: BTreeMap<&'static str, String>,
    files: Vec<FileJson<'a>>,
    charged_bytes: Option<u64>,
    lost_bytes: Option<u64>,
    headroom_bytes: Option<u64>,
    rendered_bytes: Option<u64>,
    problems: Vec<FindingJson<'a>>,
    assumptions: Vec<&'static str>,
}

impl<'a> ChainJson<'a> {
    pub fn of(chain: &'a Chain, remarks: &'a Remarks) -> Self {
        let known = |bytes: u64| chain.is_complete().then_some(bytes);
        Self {
            requested_cwd: chain.cwd.to_string(),
            cwd: Some(&chain.cwd),
            harness: chain.harness.name,
            outcome: match chain.problem.as_deref() {
                Some(Problem::Refuses(_)) => "refuses",
                Some(Problem::Unknown(_)) => "unknown",
                _ if chain.charged_bytes() == 0 => "nothing",
                _ => "loads",
            },
            complete: chain.is_complete(),
            root: &chain.settings.root,
            max_bytes: chain.max_bytes().filter(|_| chain.settings.problem.is_none()),
            fallback_filenames: chain.settings.names.fallbacks(),
            settings_from: chain.settings.listed.iter().map(|setting| (setting.key, setting.origin.name())).collect(),
            files: chain.files().into_iter().map(|file| FileJson::of(file, chain, remarks)).collect(),
            charged_bytes: known(chain.charged_bytes()),
            lost_bytes: known(chain.lost_bytes()),
            headroom_bytes: chain.headroom_bytes().and_then(known),
            rendered_bytes: known(chain.rendered_bytes()),
            problems: remarks.problems(chain).iter().map(FindingJson::of).collect(),
            assumptions: remarks.assumptions(chain),
        }
    }
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a RepoPath,
    kind: FileKind,
    status: String,
    file_bytes: u64,
    read_bytes: u64,
    charged_bytes: u64,
    lost_bytes: u64,
    cumulative_bytes: u64,
    first_lost_line: Option<usize>,
    lost_sections: Vec<&'a str>,
    #[serde(flatten)]
    unlimited: Option<UnlimitedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link_target: Option<&'a RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<String>,
}

/// Counting characters decodes the file, which a harness that counts bytes need not pay for.
#[derive(Serialize)]
struct UnlimitedJson<'a> {
    imported_by: &'a Option<RepoPath>,
    loaded_chars: Option<u64>,
}

impl<'a> FileJson<'a> {
    fn of(file: &'a ChainFile, chain: &Chain, remarks: &Remarks) -> Self {
        let unlimited =
            || UnlimitedJson { imported_by: &file.imported_by, loaded_chars: file.loaded_chars(chain.harness) };
        Self {
            path: &file.path,
            kind: file.kind,
            status: file.status().to_string(),
            file_bytes: file.file_bytes(),
            read_bytes: file.read_bytes,
            charged_bytes: file.charged_bytes,
            lost_bytes: file.lost_bytes(),
            cumulative_bytes: file.cumulative_bytes,
            first_lost_line: file.first_lost_line(),
            lost_sections: file.lost_sections().collect(),
            unlimited: chain.max_bytes().is_none().then(unlimited),
            link_target: (file.path != file.document.path).then_some(&file.document.path),
            mark: remarks.untracked.get(&file.path).map(ToString::to_string),
        }
    }
}

#[derive(Serialize)]
pub struct PairJson<'a> {
    harness: &'static str,
    cwd: &'a RepoPath,
    baseline_cwd: Option<&'a RepoPath>,
    before: Option<ChainJson<'a>>,
    after: Option<ChainJson<'a>>,
    files: Vec<FilePairJson<'a>>,
}

#[derive(Serialize)]
struct FilePairJson<'a> {
    path: &'a RepoPath,
    before: Option<FileJson<'a>>,
    after: Option<FileJson<'a>>,
    charged_delta: Option<i64>,
    lost_delta: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<PatchJson<'a>>,
}

impl<'a> PairJson<'a> {
    pub(super) fn each(pairs: &'a [Pair], remarks: &'a Remarks, with_patch: bool) -> Each<'a, Self> {
        Each::of(move || pairs.iter().map(move |pair| Self::of(pair, remarks, with_patch)))
    }

    fn of(pair: &'a Pair, remarks: &'a Remarks, with_patch: bool) -> Self {
        let (chain, is_known) = (pair.latest(), pair.is_complete());
        let file = |file: FilePair<'a>| FilePairJson {
            path: &file.latest().path,
            before: file.before.map(|file| FileJson::of(file, chain, remarks)),
            after: file.after.map(|file| FileJson::of(file, chain, remarks)),
            charged_delta: is_known.then(|| file.charged_delta()),
            lost_delta: is_known.then(|| file.lost_delta()),
            patch: (with_patch && is_known).then_some(PatchJson { file, harness: chain.harness }),
        };
        Self {
            harness: chain.harness.name,
            cwd: &pair.cwd,
            baseline_cwd: pair.before.as_ref().map(|before| &before.cwd),
            before: pair.before.as_ref().map(|chain| ChainJson::of(chain, remarks)),
            after: pair.after.as_ref().map(|chain| ChainJson::of(chain, remarks)),
            files: pair.files().into_iter().map(file).collect(),
        }
    }
}

/// Reading the file can fail, and that fails the document.
struct PatchJson<'a> {
    file: FilePair<'a>,
    harness: &'static Harness,
}

impl Serialize for PatchJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lines = patch::lines(&self.file, self.harness).map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(&lines.iter().flat_map(|line| [line, "\n"]).collect::<String>())
    }
}
