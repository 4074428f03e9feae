//! Text that has come back, as when a merge conflict was settled by taking the side without the `fix`.
//! The file that it had moved to is still there, with no pointer to it. It goes there again.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::moves::{Grouper, Move, Style};
use crate::fix::divide::passages::{Parts, Role};
use crate::fix::divide::source::Source;
use crate::fix::divide::sources::{self, Sources};
use crate::fix::read::library::Library;
use crate::fix::read::page::Page;
use crate::gate::pointers::Pointers;
use crate::repo::snapshot::Kind;
use crate::text::RepoPath;
use crate::text::markdown::has_markdown_name;

/// The Markdown files in `folder` that the real file `path` does not lead to.
pub fn orphans(library: &Library, path: &RepoPath, folder: &RepoPath) -> Vec<RepoPath> {
    let (snapshot, fix_dir) = (&library.project.snapshot, &library.project.policy.fix_dir);
    let listing = snapshot.listing(folder);
    let files = listing.iter().filter(|(_, entry)| entry.kind == Kind::File).map(|(name, _)| folder.join(name));
    let mut orphans: Vec<_> = files.filter(has_markdown_name).collect();
    if !orphans.is_empty() {
        let reached = Pointers { snapshot, fix_dir }.moved_from(path);
        orphans.retain(|orphan| !reached.contains_key(orphan));
    }
    orphans
}

/// A move for each orphan most of whose text is in `source` again, in the order of the file.
pub fn moves(sources: &Sources<'_>, source: &Source) -> Vec<Move> {
    let (library, parts) = (sources.library, &source.parts);
    let mut places = HashMap::<_, Vec<_>>::new();
    for (index, passage) in parts.passages.iter().enumerate() {
        places.entry(source.page.digest(&(passage.range.start..passage.first_end))).or_default().push(index);
    }
    let (mut groups, mut files) = (vec![None; parts.passages.len()], Vec::new());
    for path in orphans(library, &source.page.path, &source.surroundings.folder) {
        let Ok(page) = library.page(&path) else { continue };
        if library.readers().contains_key(&path) || sources::why_closed(&page, &source.page).is_some() {
            continue;
        }
        let Some((first, last)) = span(&page, source, &places) else { continue };
        let is_free = |index: usize| source.pins[index].is_none() && parts.passages[index].role != Role::Pointer;
        if (first..=last).all(|index| is_free(index) && groups[index].is_none()) {
            groups[first..=last].fill(Some(files.len()));
            files.push(path);
        }
    }
    let mut moves = Grouper::new(source, Style::AS_DECIDED).moves(groups.clone(), |_| true);
    moves.retain(|moved| moved.joins.is_none());
    for moved in &mut moves {
        moved.to = moved.passages.clone().find_map(|index| groups[index]).map(|group| files[group].clone());
    }
    moves
}

/// The first and the last of the passages of `source` that `orphan` was made of, with what was added beside them.
fn span(orphan: &Page, source: &Source, places: &HashMap<u64, Vec<usize>>) -> Option<(usize, usize)> {
    let (theirs, ours) = (Parts::new(orphan, &[]), &source.parts);
    let (mut found, mut found_bytes) = (Vec::new(), 0);
    for (index, passage) in theirs.passages.iter().enumerate() {
        let Some(places) = places.get(&orphan.digest(&(passage.range.start..passage.first_end))) else { continue };
        found_bytes += passage.range.len();
        // The heading and the lead-in at the top are copies, which say nothing of where the text began.
        let is_copy = (index == 0 && passage.role == Role::Heading)
            || theirs.series.first().is_some_and(|series| series.opening.start <= 1 && series.opening.contains(&index));
        if let ([place], false) = (places.as_slice(), is_copy) {
            found.push(*place);
        }
    }
    if found_bytes * 2 <= orphan.text.len() {
        return None;
    }
    let (mut first, last) = (*found.iter().min()?, *found.iter().max()?);
    // Text that was edited or added at either end belongs to it, where little of the section lies beyond.
    let [before, after] = [first, last].map(|index| &ours.sections[ours.passages[index].section].own);
    let is_little = |bytes: i64| bytes * 4 <= found_bytes as i64;
    if first >= before.start && is_little(source.size(&(before.start..first)).bytes()) {
        first = before.start;
    }
    let rest = (last + 1).min(after.end)..after.end;
    Some((first, if is_little(source.size(&rest).bytes()) { last.max(after.end - 1) } else { last }))
}

/// The passages of a reused file whose text is nowhere in `source`. They stay in that file.
pub fn left_over(orphan: &Page, source: &Source) -> Vec<Range<usize>> {
    let ours = (0..source.parts.passages.len()).map(|passage| source.parts.content(&source.page, passage));
    let known: HashSet<_> = ours.map(|range| source.page.digest(&range)).collect();
    let theirs = Parts::new(orphan, &[]);
    let contents = (0..theirs.passages.len()).map(|passage| theirs.content(orphan, passage));
    contents.filter(|range| !known.contains(&orphan.digest(range))).collect()
}
