//! A plan as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::sentences::FixReport;
use crate::fix::plan::{Cost, Loaded, Obstacle, OtherWays, PlannedFile, PlannedMove};
use crate::fix::read::readers::Audience;
use crate::gate::description::Help;
use crate::report::json::{DiffJson, object};
use crate::text::RepoPath;

pub fn plan(out: &mut dyn Write, FixReport { plan, is_written, .. }: &FixReport<'_>) -> io::Result<()> {
    let moves = plan.files.iter().flat_map(|file| file.moves.iter().map(|moved| planned_move(file, moved)));
    let files = plan.files.iter().map(|PlannedFile { path, bytes_before, bytes_after, importers, copies, .. }| {
        let others = importers.iter().map(|importer| &importer.path).filter(|importer| *importer != path);
        json!({
            "path": path,
            "bytes_before": bytes_before,
            "bytes_after": bytes_after,
            "imported_by": others.collect::<Vec<_>>(),
            "copies": copies,
        })
    });
    let obstacles = plan.obstacles.iter().map(|Obstacle { path, message, reasons, help }| {
        json!({ "path": path, "message": message, "reasons": reasons, "help": help })
    });
    let keys = json!({
        "complete": plan.obstacles.is_empty(),
        "written": is_written,
        "cost": {
            "harnesses": plan.costs.iter().map(cost).collect::<Vec<_>>(),
            "other_ways": plan.other_ways.as_ref().map(other_ways),
        },
        "moves": moves.collect::<Vec<_>>(),
        "files": files.collect::<Vec<_>>(),
        "relinked": plan.relinked,
        "mended": plan.mended,
        "created": plan.edits.iter().filter(|edit| edit.old.is_none()).map(|edit| &edit.path).collect::<Vec<_>>(),
        "obstacles": obstacles.collect::<Vec<_>>(),
    });
    object(out, &PlanJson { keys, diff: DiffJson::of(&plan.diff, false) })
}

#[derive(serde::Serialize)]
struct PlanJson<'a> {
    #[serde(flatten)]
    keys: Value,
    #[serde(flatten)]
    diff: DiffJson<'a>,
}

fn planned_move(file: &PlannedFile, moved: &PlannedMove) -> Value {
    let audience = |Audience { harness, whole, in_part, lost }: &Audience| json!({ "harness": harness.name, "loaded": whole, "cut": in_part, "lost": lost });
    json!({
        "from": file.path,
        "to": moved.to,
        "titles": moved.titles,
        "bytes": moved.bytes,
        "lines": [moved.lines.start(), moved.lines.end()],
        "partial": moved.shape.is_partial(),
        "scopes": moved.audiences.iter().map(audience).collect::<Vec<_>>(),
    })
}

fn cost(Cost { harness, root, other_scopes, median, worst }: &Cost) -> Value {
    let loaded = |Loaded { before, after }| json!({ "bytes_before": before, "bytes_after": after });
    let scope = |(cwd, Loaded { before, after }): &(RepoPath, Loaded)| json!({ "cwd": cwd, "bytes_before": before, "bytes_after": after });
    json!({
        "harness": harness.name,
        "root": loaded(*root),
        "other_scopes": other_scopes.len(),
        "median": median.map(loaded),
        "worst": worst.as_ref().map(scope),
    })
}

fn other_ways(OtherWays { room_below_root, equal_shares, raise_limit }: &OtherWays) -> Value {
    let raise_limit = match raise_limit {
        Some(Help::RaiseLimit { setting, max_bytes, .. }) => json!({ "path": setting.path, "max_bytes": max_bytes }),
        _ => Value::Null,
    };
    json!({
        "room_below_root": room_below_root,
        "equal_shares": equal_shares.map(|(root, median)| json!({ "root_bytes": root, "median_bytes": median })),
        "raise_limit": raise_limit,
    })
}
