//! Text that has come back, as when a merge conflict was settled by taking the side without the `fix`.
//! The file that it had moved to is still there, with no pointer to it. It goes there again.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::moves::{Grouping, Move, Terms};
use crate::fix::divide::giver::Giver;
use crate::fix::divide::givers::{self, Givers};
use crate::fix::divide::passages::{Parts, Role};
use crate::fix::read::corpus::Corpus;
use crate::fix::read::page::Page;
use crate::gate::pointers::Pointers;
use crate::repo::snapshot::Kind;
use crate::text::RepoPath;
use crate::text::markdown::has_markdown_name;

/// The Markdown files in `folder` that the real file `path` does not lead to.
pub fn orphans(corpus: &Corpus, path: &RepoPath, folder: &RepoPath) -> Vec<RepoPath> {
    let (snapshot, fix_dir) = (&corpus.project.snapshot, &corpus.project.policy.fix_dir);
    let listing = snapshot.listing(folder);
    let files = listing.iter().filter(|(_, entry)| entry.kind == Kind::File).map(|(name, _)| folder.join(name));
    let mut orphans: Vec<_> = files.filter(has_markdown_name).collect();
    if !orphans.is_empty() {
        let reached = Pointers { snapshot, fix_dir }.moved_from(path);
        orphans.retain(|orphan| !reached.contains_key(orphan));
    }
    orphans
}

/// A move for each orphan most of whose text is in `giver` again, in the order of the file.
pub fn moves(givers: &Givers, giver: &Giver) -> Vec<Move> {
    let (corpus, parts) = (&givers.corpus, &giver.parts);
    let mut places = HashMap::<_, Vec<_>>::new();
    for (index, passage) in parts.passages.iter().enumerate() {
        places.entry(giver.page.digest(&(passage.range.start..passage.first_end))).or_default().push(index);
    }
    let (mut groups, mut files) = (vec![None; parts.passages.len()], Vec::new());
    for path in orphans(corpus, &giver.page.path, &giver.surroundings.folder) {
        let Ok(page) = corpus.page(&path) else { continue };
        if corpus.readers().contains_key(&path) || givers::why_closed(&page, &giver.page).is_some() {
            continue;
        }
        let Some((first, last)) = span(&page, giver, &places) else { continue };
        let is_free = |index: usize| giver.pins[index].is_none() && parts.passages[index].role != Role::Pointer;
        if (first..=last).all(|index| is_free(index) && groups[index].is_none()) {
            groups[first..=last].fill(Some(files.len()));
            files.push(Terms { to: Some(path), ..Terms::default() });
        }
    }
    let grouping =
        Grouping { giver, group_of: &|passage| groups[passage], is_kept: &|_| false, terms_of: &|group| &files[group] };
    let moves = grouping.moves(0..groups.len()).into_iter().flatten();
    moves.map(|moved| Move { has_returned: true, ..moved }).collect()
}

/// The first and the last of the passages of `giver` that `orphan` was made of, with what was added beside them.
fn span(orphan: &Page, giver: &Giver, places: &HashMap<u64, Vec<usize>>) -> Option<(usize, usize)> {
    let (theirs, ours) = (Parts::new(orphan, &[]), &giver.parts);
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
    if first >= before.start && is_little(giver.size(&(before.start..first)).bytes) {
        first = before.start;
    }
    let rest = (last + 1).min(after.end)..after.end;
    Some((first, if is_little(giver.size(&rest).bytes) { last.max(after.end - 1) } else { last }))
}

/// The passages of a reused file whose text is nowhere in `giver`. They stay in that file, and its title may be the first.
pub fn left_over(orphan: &Page, giver: &Giver) -> Vec<Range<usize>> {
    let ours = (0..giver.parts.passages.len()).map(|passage| giver.parts.content(&giver.page, passage));
    let known: HashSet<_> = ours.map(|range| giver.page.digest(&range)).collect();
    let theirs = Parts::new(orphan, &[]);
    let contents = (0..theirs.passages.len()).map(|passage| theirs.content(orphan, passage));
    contents.filter(|range| !known.contains(&orphan.digest(range))).collect()
}
