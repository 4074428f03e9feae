//! A unified diff of the text that one file gives to the model.

use std::collections::HashSet;
use std::ptr;

use similar::{DiffOp, DiffTag};

use super::terminal::safe;
use super::{own_files, worst_first};
use crate::judge::compare::{FilePair, Pair};
use crate::load::chain::ChainFile;
use crate::load::harness::Harness;
use crate::repo::snapshot::Unknown;
use crate::text::lines::LineDiff;

const CONTEXT_LINES: usize = 3;

/// Each change to loaded text once, with the worst directory that sees it.
pub fn distinct(pairs: &[Pair]) -> Result<Vec<(&Pair, Vec<String>)>, Unknown> {
    let side = |file: Option<&ChainFile>| {
        file.map(|file| (file.path.clone(), ptr::from_ref(&*file.document), file.charged_bytes))
    };
    let (mut patches, mut seen) = (Vec::new(), HashSet::new());
    for pair in worst_first(pairs)
        .into_iter()
        .filter(|pair| pair.before.iter().chain(&pair.after).all(|chain| chain.is_complete()))
    {
        for file in own_files(pair) {
            if seen.insert((side(file.before), side(file.after))) && !file.is_unchanged() {
                patches.push((pair, lines(&file, pair.latest().harness)?));
            }
        }
    }
    patches.retain(|(_, lines)| !lines.is_empty());
    Ok(patches)
}

/// A line of a patch, fit to be shown.
pub fn displayed(line: &str) -> String {
    safe(line.trim_end_matches('\r').replace('\t', "    "))
}

/// Two header lines and the hunks, without line ends. Empty if the text is the same.
pub fn lines(file: &FilePair<'_>, harness: &Harness) -> Result<Vec<String>, Unknown> {
    let text = |side: Option<&ChainFile>| side.map_or(Ok(String::new()), |file| file.text(harness));
    let (old, new) = (text(file.before)?, text(file.after)?);
    if old == new {
        return Ok(Vec::new());
    }
    let name = |prefix, side: Option<&ChainFile>| {
        side.map_or("/dev/null".to_owned(), |file| format!("{prefix}/{}", file.path))
    };
    let mut lines = vec![format!("--- {}", name("a", file.before)), format!("+++ {}", name("b", file.after))];
    let Some(diff) = LineDiff::new(old.as_bytes(), new.as_bytes()) else {
        lines.push("\\ Too many lines to diff".to_owned());
        return Ok(lines);
    };
    for hunk in similar::group_diff_ops(diff.ops, CONTEXT_LINES) {
        lines.push(format!("@@ -{} +{} @@", range(&hunk, DiffOp::old_range), range(&hunk, DiffOp::new_range)));
        for op in &hunk {
            let (old, new) = (&diff.old.lines[op.old_range()], &diff.new.lines[op.new_range()]);
            let sides = if op.tag() == DiffTag::Equal { [(' ', old), (' ', &[])] } else { [('-', old), ('+', new)] };
            for (sign, line) in sides.iter().flat_map(|(sign, side)| side.iter().map(move |line| (sign, line))) {
                lines.push(format!("{sign}{}", String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line))));
                lines.extend((!line.ends_with(b"\n")).then(|| "\\ No newline at end of file".to_owned()));
            }
        }
    }
    Ok(lines)
}

fn range(hunk: &[DiffOp], side: fn(&DiffOp) -> std::ops::Range<usize>) -> String {
    let start = hunk.first().map_or(0, |op| side(op).start);
    let len: usize = hunk.iter().map(|op| side(op).len()).sum();
    format!("{},{len}", start + usize::from(len > 0))
}
