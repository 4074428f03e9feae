//! A unified diff of the text that one file gives to the model.

use std::io;

use foldhash::HashSet;

use super::terminal::safe;
use super::{own_files, worst_first};
use crate::gate::compare::{FilePair, Pair};
use crate::load::{ChainFile, Harness};
use crate::repo::snapshot::Unknown;
use crate::text::{hunks, lines};

/// Each change to loaded text once, with the worst directory that sees it.
pub fn distinct(pairs: &[Pair]) -> io::Result<Vec<(&Pair, Vec<String>)>> {
    let side =
        |file: Option<&ChainFile>| file.map(|file| (file.path.clone(), file.document.path.clone(), file.charged_bytes));
    let (mut patches, mut seen) = (Vec::new(), HashSet::default());
    for pair in worst_first(pairs).into_iter().filter(|pair| pair.is_complete()) {
        for file in own_files(pair) {
            if seen.insert((side(file.before), side(file.after))) && !file.is_unchanged() {
                let lines = lines(&file, pair.latest().harness);
                patches.push((pair, lines.map_err(|unknown| io::Error::other(unknown.to_string()))?));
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
    if !lines::can_diff(old.as_bytes(), new.as_bytes()) {
        lines.push("\\ Too many lines to diff".to_owned());
        return Ok(lines);
    }
    lines.extend(hunks::unified(similar::Algorithm::Myers, &old, &new).split_terminator('\n').map(str::to_owned));
    Ok(lines)
}
