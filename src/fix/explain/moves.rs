//! Describes moves by their places in the file as it is today.

use crate::fix::choose::moves::Move;
use crate::fix::plan::PlannedMove;
use crate::fix::read::corpus::Corpus;
use crate::fix::rewrite::placing::{FileMoves, Placed};
use crate::text::{RepoPath, Result};

/// `today` is the snapshot before any edit. If earlier edits moved lines of the file, `old_lines` has where each was.
pub fn describe(
    today: &Corpus,
    FileMoves { giver, moves }: &FileMoves,
    placed: &[Placed],
    old_lines: Option<&Vec<usize>>,
    is_chosen: bool,
) -> Result<Vec<PlannedMove>> {
    let (page, parts, old) = (&giver.page, &giver.parts, today.page(&giver.page.path)?);
    let old_line = |offset: usize| {
        let line = page.line_at(offset);
        old_lines.map_or(line, |old_lines| old_lines[line.min(old_lines.len() - 1)])
    };
    let describe = |(moved, placed): (&Move, &Placed)| {
        let bytes = parts.bytes(&moved.passages);
        let (first, last) = (old_line(bytes.start), old_line(parts.content(page, moved.passages.end - 1).end - 1));
        let [start, end] =
            [first, last + 1].map(|line| (old.line_starts()[line] + if old.adds_cr { line } else { 0 }) as u64);
        let readers = today.readers().get(&page.path);
        let audiences = today.project.views.iter().filter_map(|view| readers?.audience(view.harness, start..end));
        let inside = page.headings_in(&bytes);
        let titles = giver.title(moved.section).into_iter().chain(inside.iter().map(|heading| heading.title.as_str()));
        PlannedMove {
            to: placed.to.clone(),
            titles: titles.map(str::to_owned).collect(),
            shape: moved.shape,
            bytes: page.size(bytes).bytes as u64,
            lines: first + 1..=last + 1,
            title: moved.terms.title().map(str::to_owned),
            wording: moved.terms.wording.clone(),
            pointer: placed.pointer.clone(),
            is_imported: placed.is_imported,
            is_chosen,
            audiences: audiences.collect(),
        }
    };
    Ok(moves.iter().zip(placed).map(describe).collect())
}

/// Counts the scopes that load the text of a move from `path` in its new file too.
pub fn count_keepers(after: &Corpus, path: &RepoPath, moved: &mut PlannedMove) {
    if !after.readers().contains_key(&moved.to) {
        return;
    }
    for audience in &mut moved.audiences {
        let keeps = after.chains().iter().filter(|chain| chain.harness == audience.harness).filter(|chain| {
            let files = chain.files();
            files.iter().any(|file| file.document.path == *path)
                && files.iter().any(|file| file.document.path == moved.to && file.lost_bytes() == 0)
        });
        audience.keep = keeps.count();
    }
}
