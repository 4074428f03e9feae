//! Turns the moves of all the files into edits.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::definitions;
use super::draft::Draft;
use super::layout::Layout;
use super::relink::Relinker;
use crate::fix::choose::moves::Move;
use crate::fix::choose::names::{self, Taken};
use crate::fix::choose::returned;
use crate::fix::divide::source::Source;
use crate::fix::divide::sources::Sources;
use crate::fix::read::page::Page;
use crate::repo::git::FileEdit;
use crate::text::{RepoPath, Result};

/// The moves of one file.
pub struct FileMoves {
    pub source: Rc<Source>,
    pub moves: Vec<Move>,
    /// Whether they are of text that has come back, and replace what their files have of it.
    pub has_returned: bool,
}

/// How some edits came about.
pub struct Rewritten {
    pub edited: Vec<RepoPath>,
    /// The files that are edited, and those that link to their anchors.
    pub drafts: Vec<Draft>,
    /// For each file that gives, where each of its moves goes.
    pub destinations: Vec<Vec<RepoPath>>,
    /// The files that text returns to, each with the number of its passages that are nowhere else.
    pub reused: BTreeMap<RepoPath, usize>,
}

pub fn rewrite(sources: &Sources<'_>, files: &[FileMoves]) -> Result<(Vec<FileEdit>, Rewritten)> {
    let library = sources.library;
    let destinations = destinations(sources, files);
    let layouts: Vec<_> = files.iter().map(|file| Layout::new(&file.source, &file.moves)).collect();
    let mut drafts = BTreeMap::new();
    for (layout, destinations) in layouts.iter().zip(&destinations) {
        let draft = layout.what_stays(destinations);
        drafts.insert(draft.path.clone(), draft);
    }
    for (file, layout) in files.iter().zip(&layouts) {
        let mut joining = BTreeMap::<_, Vec<_>>::new();
        for (index, moved) in file.moves.iter().enumerate() {
            moved.joins.into_iter().for_each(|pointer| joining.entry(pointer).or_default().push(index));
        }
        for (pointer, indices) in joining {
            let draft = layout.joined(file.source.moved_file(pointer).expect("a move joins it"), &indices);
            drafts.insert(draft.path.clone(), draft);
        }
    }

    let (mut labels, mut reused) = (HashMap::<RepoPath, HashSet<String>>::new(), BTreeMap::new());
    for ((file, layout), destinations) in files.iter().zip(&layouts).zip(&destinations) {
        let mut orphans = Vec::new();
        for (index, to) in destinations.iter().enumerate().filter(|&(index, _)| file.moves[index].joins.is_none()) {
            if !drafts.contains_key(to) {
                let exists = library.project.snapshot.entry(to)?.is_some();
                let draft = match exists.then(|| library.page(to)).transpose()? {
                    Some(old) if file.has_returned => {
                        orphans.push(old.clone());
                        Draft::new(to.clone(), Some(old), file.source.page.line_end)
                    }
                    Some(old) => Draft::unchanged(&old),
                    None => Draft::new(to.clone(), None, file.source.page.line_end),
                };
                drafts.insert(to.clone(), draft);
            }
            let draft = drafts.get_mut(to).expect("it was just made");
            let labels = labels.entry(to.clone()).or_insert_with(|| {
                let old = draft.old.iter().filter(|_| !file.has_returned).flat_map(|old| &old.structure.definitions);
                old.map(|definition| definition.label.clone()).collect()
            });
            layout.append(draft, index, destinations[..index].iter().rposition(|other| other == to), labels);
        }
        for orphan in orphans {
            let (draft, labels) = (drafts.get_mut(&orphan.path), &labels[&orphan.path]);
            let count = keep_left_over(draft.expect("text went to it"), &orphan, &file.source, labels);
            reused.insert(orphan.path.clone(), count);
        }
    }

    drafts.values_mut().for_each(Draft::finish);
    let mut read_only = HashSet::new();
    for referral in files.iter().flat_map(|file| &sources.referrals[&file.source.page.path]) {
        drafts.entry(referral.from.path.clone()).or_insert_with(|| {
            if !sources.may_relink(&referral.from) {
                read_only.insert(&referral.from.path);
            }
            Draft::unchanged(&referral.from)
        });
    }
    let drafts: Vec<_> = drafts.into_values().collect();
    let relinker = Relinker::new(library, &drafts);
    let edits = drafts.iter().filter(|draft| !read_only.contains(&draft.path)).map(|draft| FileEdit {
        path: draft.path.clone(),
        old: draft.old.as_ref().map(|old| old.text.clone()),
        new: relinker.text(draft),
    });
    let edits: Vec<_> = edits.filter(|edit| edit.old.as_ref() != Some(&edit.new)).collect();
    let edited = edits.iter().map(|edit| edit.path.clone()).collect();
    Ok((edits, Rewritten { edited, drafts, destinations, reused }))
}

/// Adds to a reused file what only it has, since nothing may be lost. Returns how many passages those are.
fn keep_left_over(draft: &mut Draft, orphan: &Rc<Page>, source: &Source, labels: &HashSet<String>) -> usize {
    let left_over = [returned::left_over(orphan, source)];
    left_over[0].iter().for_each(|range| draft.copy(orphan, range.clone(), false));
    for definition in definitions::homes(orphan, &left_over) {
        let is_elsewhere = source.page.structure.definitions.iter().any(|ours| ours.label == definition.label);
        if !labels.contains(definition.label) && (!definition.homes.is_empty() || !is_elsewhere) {
            draft.copy(orphan, definition.range, false);
        }
    }
    left_over[0].len()
}

fn destinations(sources: &Sources<'_>, files: &[FileMoves]) -> Vec<Vec<RepoPath>> {
    let named: Vec<_> = files.iter().flat_map(|file| &file.moves).filter_map(|moved| moved.to.as_ref()).collect();
    let mut taken = HashMap::new();
    let mut all = Vec::new();
    for FileMoves { source, moves, .. } in files {
        let folder = &source.surroundings.folder;
        let taken = taken.entry(folder).or_insert_with(|| {
            let listing = sources.library.project.snapshot.listing(folder);
            let named = named.iter().filter(|to| to.dir() == *folder).map(|to| to.name());
            Taken::new(listing.iter().map(|(name, _)| name).chain(named))
        });
        let destination = |moved: &Move| {
            if let Some(file) = moved.joins.and_then(|pointer| source.moved_file(pointer)) {
                return file.page.path.clone();
            }
            moved.to.clone().unwrap_or_else(|| {
                // The parent's title tells two sections of one title apart. The parts of one section are numbered.
                let section = &source.parts.sections[moved.section];
                let parent = source.titles_above(moved.section).nth(1).map(names::slug);
                let parent = if moved.passages.start == section.own.start { parent } else { None };
                folder.join(taken.claim(&moved.slug(source), parent.as_deref()))
            })
        };
        all.push(moves.iter().map(destination).collect());
    }
    all
}
