//! A plan as JSON.

use std::io::{self, Write};

use serde_json::json;

use super::FixReport;
use crate::fix::{Audience, Move, Obstacle, Shape, Shrunk, Tie};
use crate::report::json::diff_with;

pub fn plan(out: &mut dyn Write, FixReport { plan, is_written, .. }: &FixReport<'_>) -> io::Result<()> {
    let audience = |Audience { harness, whole, in_part, lost }: &Audience| {
        json!({
            "harness": harness.name,
            "loaded": whole,
            "cut": in_part,
            "lost": lost,
        })
    };
    let moves = plan.files.iter().flat_map(|file| {
        file.moves.iter().map(|Move { to, titles, shape, bytes, audiences }| {
            let scopes: Vec<_> = audiences.iter().map(audience).collect();
            json!({
                "from": file.path,
                "to": to,
                "titles": titles,
                "bytes": bytes,
                "partial": *shape == Shape::Part,
                "scopes": scopes,
            })
        })
    });
    let files = plan.files.iter().map(|Shrunk { path, bytes_before, bytes_after, importers, .. }| {
        let (copies, importers): (Vec<_>, Vec<_>) = importers.iter().partition(|importer| importer.tie == Tie::Copy);
        let [copies, importers] = [copies, importers].map(|all| Vec::from_iter(all.iter().map(|one| &one.path)));
        json!({
            "path": path,
            "bytes_before": bytes_before,
            "bytes_after": bytes_after,
            "imported_by": importers,
            "copies": copies,
        })
    });
    let obstacles = plan.obstacles.iter().map(|Obstacle { path, message, reasons, help }| {
        json!({ "path": path, "message": message, "reasons": reasons, "help": help })
    });
    let keys = json!({
        "complete": plan.obstacles.is_empty(),
        "written": is_written,
        "moves": moves.collect::<Vec<_>>(),
        "files": files.collect::<Vec<_>>(),
        "relinked": plan.relinked,
        "obstacles": obstacles.collect::<Vec<_>>(),
    });
    diff_with(out, &keys, &plan.diff, false)
}
