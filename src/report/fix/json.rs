//! A plan as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::sentences::FixReport;
use crate::fix::plan::{Cost, EqualShares, Obstacle, OtherWays, PlannedFile, PlannedMove};
use crate::fix::read::readers::Audience;
use crate::gate::description::Help;
use crate::report::json::{DiffJson, object};
use crate::text::RepoPath;

pub fn plan(out: &mut dyn Write, FixReport { plan, is_written, .. }: &FixReport<'_>) -> io::Result<()> {
    let moves = plan.files.iter().flat_map(|file| file.moves.iter().map(|moved| MoveJson::of(file, moved)));
    let document = PlanJson {
        complete: plan.obstacles.is_empty(),
        written: *is_written,
        cost: CostsJson { harnesses: &plan.costs, other_ways: plan.other_ways.as_ref().map(OtherWaysJson::of) },
        moves: moves.collect(),
        files: plan.files.iter().map(FileJson::of).collect(),
        relinked: &plan.relinked,
        mended: &plan.mended,
        created: plan.edits.iter().filter(|edit| edit.old.is_none()).map(|edit| &edit.path).collect(),
        obstacles: &plan.obstacles,
        diff: DiffJson::of(&plan.diff, false),
    };
    object(out, &document)
}

#[derive(Serialize)]
struct PlanJson<'a> {
    complete: bool,
    written: bool,
    cost: CostsJson<'a>,
    moves: Vec<MoveJson<'a>>,
    files: Vec<FileJson<'a>>,
    relinked: &'a [RepoPath],
    mended: &'a [RepoPath],
    created: Vec<&'a RepoPath>,
    obstacles: &'a [Obstacle],
    #[serde(flatten)]
    diff: DiffJson<'a>,
}

#[derive(Serialize)]
struct CostsJson<'a> {
    harnesses: &'a [Cost],
    other_ways: Option<OtherWaysJson<'a>>,
}

#[derive(Serialize)]
struct OtherWaysJson<'a> {
    room_below_root: u64,
    equal_shares: Option<EqualShares>,
    raise_limit: Option<LimitJson<'a>>,
}

#[derive(Serialize)]
struct LimitJson<'a> {
    path: &'a RepoPath,
    max_bytes: u64,
}

impl<'a> OtherWaysJson<'a> {
    fn of(ways: &'a OtherWays) -> Self {
        let raise_limit = match &ways.raise_limit {
            Some(Help::RaiseLimit { setting, max_bytes, .. }) => {
                Some(LimitJson { path: &setting.path, max_bytes: *max_bytes })
            }
            _ => None,
        };
        Self { room_below_root: ways.room_below_root, equal_shares: ways.equal_shares, raise_limit }
    }
}

#[derive(Serialize)]
struct MoveJson<'a> {
    from: &'a RepoPath,
    to: &'a RepoPath,
    titles: &'a [String],
    bytes: u64,
    lines: [usize; 2],
    partial: bool,
    scopes: &'a [Audience],
}

impl<'a> MoveJson<'a> {
    fn of(file: &'a PlannedFile, moved: &'a PlannedMove) -> Self {
        Self {
            from: &file.path,
            to: &moved.to,
            titles: &moved.titles,
            bytes: moved.bytes,
            lines: [*moved.lines.start(), *moved.lines.end()],
            partial: moved.shape.is_partial(),
            scopes: &moved.audiences,
        }
    }
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a RepoPath,
    bytes_before: u64,
    bytes_after: u64,
    imported_by: Vec<&'a RepoPath>,
    copies: &'a [RepoPath],
}

impl<'a> FileJson<'a> {
    fn of(PlannedFile { path, bytes_before, bytes_after, importers, copies, .. }: &'a PlannedFile) -> Self {
        let imported_by =
            importers.iter().map(|importer| &importer.path).filter(|importer| *importer != path).collect();
        Self { path, bytes_before: *bytes_before, bytes_after: *bytes_after, imported_by, copies }
    }
}
