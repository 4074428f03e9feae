//! Text keeps its order, and a list item keeps its lead-in and its number.
//!
//! Only a line that occurs once on each side can be followed to its new place, so only those are checked.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::file_set::{FileSet, is_in_definition, line_from, place, text_lines};
use crate::fix::pointer;
use crate::fix::read::page::{Page, is_blank};
use crate::text::RepoPath;
use crate::text::markdown::BlockKind;

#[derive(Clone, Copy)]
struct Place<'a> {
    page: &'a Page,
    offset: usize,
}

/// Where each line is, by its digest. `None` for one that occurs twice.
type Places<'a> = HashMap<u64, Option<Place<'a>>>;

/// Each line that can be followed, with its new place, in the order of the file.
type Trail<'a> = Vec<(usize, Place<'a>)>;

/// Describes the first line that is out of place. `is_extended` says which files were there already and take more text.
pub fn first_fault(
    before: &FileSet<'_>,
    after: &FileSet<'_>,
    fix_dir: &str,
    is_extended: impl Fn(&RepoPath) -> bool,
) -> Option<String> {
    let (mut old, new) = (Places::default(), places(after));
    let mut digests = Vec::new();
    for page in &before.pages {
        let own: Vec<_> = lines(page).collect();
        own.iter().for_each(|&(offset, digest)| note(&mut old, digest, Place { page, offset }));
        digests.push(own);
    }
    let follow = |&(offset, digest): &(usize, u64)| Some((offset, old[&digest].and(*new.get(&digest)?)?));
    let mut trails = HashMap::<_, Trail<'_>>::default();
    for (page, own) in before.pages.iter().zip(&digests) {
        trails.insert(&page.path, own.iter().filter_map(follow).collect());
    }
    before.pages.iter().find_map(|page| {
        let trail = &trails[&page.path];
        if trail.iter().all(|(_, new)| new.page.path == page.path) && !is_extended(&page.path) {
            return None;
        }
        let new = after.page(&page.path)?;
        let misplaced = within_each_file(trail)
            .or_else(|| around_old_pointers([page, new], trail, &trails, fix_dir))
            .or_else(|| around_new_pointers(page, new, trail, fix_dir));
        misplaced.map(|offset| format!("the line at {} would be out of order", place(page, offset))).or_else(|| {
            let offset = misread_item(page, trail, fix_dir, &is_extended)?;
            Some(format!("the item at {} would lose its lead-in or its number", place(page, offset)))
        })
    })
}

fn lines(page: &Page) -> impl Iterator<Item = (usize, u64)> {
    text_lines(page).filter(|line| !is_in_definition(page, line.start)).map(|line| (line.start, page.digest(&line)))
}

fn places<'a>(file_set: &FileSet<'a>) -> Places<'a> {
    let mut places = Places::default();
    for &page in &file_set.pages {
        lines(page).for_each(|(offset, digest)| note(&mut places, digest, Place { page, offset }));
    }
    places
}

fn note<'a>(places: &mut Places<'a>, digest: u64, place: Place<'a>) {
    match places.entry(digest) {
        Entry::Occupied(known) => *known.into_mut() = None,
        Entry::Vacant(unknown) => _ = unknown.insert(Some(place)),
    }
}

/// Lines that end up in one file are in the same order there.
fn within_each_file(trail: &Trail<'_>) -> Option<usize> {
    let mut last = HashMap::default();
    let misplaced = trail.iter().find(|(_, new)| last.insert(&new.page.path, new.offset) > Some(new.offset));
    misplaced.map(|&(offset, _)| offset)
}

/// Lines from above an earlier pointer come before what its file had, and lines from below it come after.
fn around_old_pointers(
    [old, new]: [&Page; 2],
    trail: &Trail<'_>,
    trails: &HashMap<&RepoPath, Trail<'_>>,
    fix_dir: &str,
) -> Option<usize> {
    let [pointers, new_pointers] =
        [old, new].map(|page| pointer::find(&page.path, &page.text, &page.structure, fix_dir));
    let mut counts = HashMap::<_, usize>::default();
    new_pointers.iter().for_each(|pointer| *counts.entry(&pointer.target).or_default() += 1);
    pointers.iter().find_map(|pointer| {
        // Text that a plan file sends to the same file gets a pointer of its own, and goes to the end.
        if counts.get(&pointer.target) != Some(&1) {
            return None;
        }
        let is_old_text = |(_, new): &&(usize, Place<'_>)| {
            let block = new.page.structure.block_at(new.offset);
            new.page.path == pointer.target && block.is_some_and(|block| block.kind != BlockKind::Heading)
        };
        let mut old_lines = trails.get(&pointer.target)?.iter().filter(is_old_text).map(|(_, new)| new.offset);
        let (first, last) = (old_lines.clone().next()?, old_lines.next_back()?);
        let mut joined = trail.iter().filter(|(_, new)| new.page.path == pointer.target);
        let is_misplaced = |(offset, new): &&(usize, Place<'_>)| {
            if *offset < pointer.block.start {
                new.offset > last
            } else {
                new.offset < first && !has_subsections(new.page)
            }
        };
        joined.find(is_misplaced).map(|&(offset, _)| offset)
    })
}

/// New text of the section itself goes before those.
fn has_subsections(page: &Page) -> bool {
    page.structure.outline.headings.len() > 1
}

/// The first pointer to each file stands where the first of that file's lines stood.
fn around_new_pointers(old: &Page, new: &Page, trail: &Trail<'_>, fix_dir: &str) -> Option<usize> {
    let known: HashSet<_> =
        pointer::find(&old.path, &old.text, &old.structure, fix_dir).into_iter().map(|p| p.target).collect();
    let mut pointers = HashMap::default();
    for pointer in pointer::find(&new.path, &new.text, &new.structure, fix_dir) {
        if !known.contains(&pointer.target) {
            pointers.entry(pointer.target).or_insert(pointer.block.start);
        }
    }
    let mut last = 0;
    let misplaced = trail.iter().find(|(_, place)| {
        let offset = if place.page.path == new.path { Some(place.offset) } else { pointers.remove(&place.page.path) };
        offset.is_some_and(|offset| std::mem::replace(&mut last, offset) > offset)
    });
    misplaced.map(|&(offset, _)| offset)
}

fn misread_item(
    page: &Page,
    trail: &Trail<'_>,
    fix_dir: &str,
    is_extended: impl Fn(&RepoPath) -> bool,
) -> Option<usize> {
    let (old, mut new) = (items(page, fix_dir), HashMap::default());
    let misread = trail.iter().find(|(offset, place)| {
        let Some(&(lead_in, number)) = old.get(offset) else { return false };
        let items = new.entry(&place.page.path).or_insert_with(|| items(place.page, fix_dir));
        items.get(&place.offset).is_none_or(|&(new_lead_in, new_number)| {
            // Items that join a list in an earlier file are counted with it.
            (lead_in.is_some() && new_lead_in != lead_in) || (new_number != number && !is_extended(&place.page.path))
        })
    });
    misread.map(|&(offset, _)| offset)
}

/// For the offset of each list item, the digest of the last line of its lead-in, and its number.
fn items(page: &Page, fix_dir: &str) -> HashMap<usize, (Option<u64>, Option<u64>)> {
    let pointers = pointer::find(&page.path, &page.text, &page.structure, fix_dir);
    let (mut items, mut lead_in) = (HashMap::default(), None);
    for block in &page.structure.blocks {
        let text = page.text[block.range.clone()].trim_end_matches(is_blank);
        match block.kind {
            BlockKind::Item => _ = items.insert(block.range.start, (lead_in, block.number)),
            BlockKind::Footnote => {}
            _ if pointers.binary_search_by_key(&block.range.start, |pointer| pointer.block.start).is_ok() => {}
            BlockKind::Paragraph if text.ends_with(':') && !text.starts_with(is_blank) => {
                let last_line = block.range.start + text.rfind('\n').map_or(0, |end| end + 1);
                lead_in = Some(page.digest(&line_from(page, last_line)));
            }
            _ => lead_in = None,
        }
    }
    items
}
