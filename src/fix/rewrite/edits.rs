//! Turns the moves of all the files into edits.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::arrival::{Arrival, receive};
use super::definitions;
use super::draft::Draft;
use super::layout::{Labels, Layout, labels_of};
use super::placing::{self, FileMoves, Placed};
use super::relink::Relinker;
use crate::fix::choose::returned;
use crate::fix::divide::giver::Giver;
use crate::fix::divide::givers::Givers;
use crate::fix::read::page::Page;
use crate::repo::git::FileEdit;
use crate::text::{Error, RepoPath, Result, sort, words};

/// How some edits came about.
pub struct Rewritten {
    pub edited: Vec<RepoPath>,
    /// The files that are edited, and those that link to their anchors, in the order of their paths.
    pub drafts: Vec<Draft>,
    /// For each file that gives, for each of its moves.
    pub placed: Vec<Vec<Placed>>,
    /// In the order of their paths.
    pub reused: Vec<Reused>,
}

/// A file that text returns to.
pub struct Reused {
    pub path: RepoPath,
    /// How many of its passages are nowhere else.
    pub left_over: usize,
}

pub fn rewrite(givers: &Givers, files: &[FileMoves]) -> Result<(Vec<FileEdit>, Rewritten)> {
    let corpus = &givers.corpus;
    let placed = placing::place(&corpus.project.snapshot, files);
    let layouts: Vec<_> = files.iter().map(|file| Layout::new(&file.giver, &file.moves)).collect();
    let (mut drafts, mut arrivals) = (HashMap::new(), Vec::new());
    for (layout, placed) in layouts.iter().zip(&placed) {
        drafts.insert(layout.giver.page.path.clone(), layout.what_stays(placed));
        let joins = |&index: &usize| layout.moves[index].joins;
        let mut indices = Vec::from_iter(0..layout.moves.len());
        sort::by_key(&mut indices, joins);
        for indices in indices.chunk_by(|a, b| joins(a) == joins(b)) {
            if let Some(pointer) = joins(&indices[0]) {
                let draft = layout.joined(layout.giver.moved_file(pointer).expect("a move joins it"), indices);
                drafts.insert(draft.path.clone(), draft);
            } else {
                arrivals.extend(indices.iter().map(|&index| Arrival { layout, index, to: &placed[index].to }));
            }
        }
    }

    let mut reused = Vec::new();
    sort::by_key(&mut arrivals, |arrival| arrival.to);
    for arrivals in arrivals.chunk_by(|a, b| a.to == b.to) {
        let (to, giver) = (arrivals[0].to, arrivals[0].layout.giver);
        let old = corpus.project.snapshot.entry(to)?.map(|_| corpus.page(to)).transpose()?;
        let draft = match old {
            Some(old) if arrivals[0].moved().has_returned && !drafts.contains_key(to) => {
                let (draft, left_over) = refill(&old, giver, arrivals);
                reused.push(Reused { path: to.clone(), left_over });
                draft
            }
            Some(old) => {
                let mut draft = drafts.remove(to).unwrap_or_else(|| Draft::unchanged(&old));
                let text = (!old.structure.blocks.is_empty()).then_some(&*old);
                receive(&mut draft, &mut labels_of(&old), text, arrivals);
                draft
            }
            None => {
                let mut draft = Draft::new(to.clone(), None, giver.page.line_end);
                receive(&mut draft, &mut Labels::new(), None, arrivals);
                draft
            }
        };
        drafts.insert(to.clone(), draft);
    }
    drafts.values_mut().for_each(Draft::finish);

    let mut read_only = HashSet::new();
    for referral in files.iter().flat_map(|file| &givers.referrals[&file.giver.page.path]) {
        drafts.entry(referral.from.path.clone()).or_insert_with(|| {
            if !givers.may_relink(&referral.from) {
                read_only.insert(&referral.from.path);
            }
            Draft::unchanged(&referral.from)
        });
    }
    let mut drafts = Vec::from_iter(drafts.into_values());
    sort::by(&mut drafts, |a, b| a.path.cmp(&b.path));
    for draft in &drafts {
        if let Some((title, origin)) = draft.repeated_title() {
            let error = Error::new(format!("{} would have the heading {} twice", draft.path, words::quoted(title)));
            return Err(error.at(origin).help("give another `title`, or none"));
        }
    }
    let relinker = Relinker::new(corpus, &drafts);
    let edits = drafts.iter().filter(|draft| !read_only.contains(&draft.path)).map(|draft| FileEdit {
        path: draft.path.clone(),
        old: draft.old.as_ref().map(|old| old.text.clone()),
        new: relinker.text(draft),
    });
    let edits: Vec<_> = edits.filter(|edit| edit.old.as_ref() != Some(&edit.new)).collect();
    let edited = edits.iter().map(|edit| edit.path.clone()).collect();
    Ok((edits, Rewritten { edited, drafts, placed, reused }))
}

/// A file with the text that has come back to it, and then what only it has, since nothing may be lost. Also returns how
/// many passages those are.
fn refill(orphan: &Rc<Page>, giver: &Giver, arrivals: &[Arrival<'_>]) -> (Draft, usize) {
    let (mut draft, mut labels) =
        (Draft::new(orphan.path.clone(), Some(orphan.clone()), giver.page.line_end), Labels::new());
    let mut left_over = returned::left_over(orphan, giver);
    let title = orphan.structure.title().filter(|title| left_over.first() == Some(title));
    if title.is_some() {
        draft.copy(orphan, left_over.remove(0), false);
    }
    receive(&mut draft, &mut labels, title.map(|_| &**orphan), arrivals);

    left_over.iter().for_each(|range| draft.copy(orphan, range.clone(), false));
    for definition in definitions::homes(orphan, std::slice::from_ref(&left_over)) {
        let is_elsewhere = giver.page.structure.definitions.iter().any(|ours| ours.label == definition.label);
        if !labels.contains(definition.label) && (!definition.homes.is_empty() || !is_elsewhere) {
            draft.copy(orphan, definition.range, false);
        }
    }
    (draft, left_over.len())
}
