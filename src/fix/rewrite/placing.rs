//! Gives each move its file, and the words of its pointer.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::fix::choose::moves::Move;
use crate::fix::choose::names::{self, Taken};
use crate::fix::divide::giver::Giver;
use crate::fix::pointer;
use crate::repo::snapshot::Snapshot;
use crate::text::{RepoPath, markdown};

/// The moves of one file.
pub struct FileMoves {
    pub giver: Rc<Giver>,
    pub moves: Vec<Move>,
}

pub struct Placed {
    pub to: RepoPath,
    /// Its lines. There are none if another pointer stands for the move too.
    pub pointer: Vec<String>,
    /// Whether a pointer imports the file.
    pub is_imported: bool,
}

/// For each file, for each of its moves.
pub fn place(snapshot: &Snapshot, files: &[FileMoves]) -> Vec<Vec<Placed>> {
    let mut folders = HashMap::<RepoPath, Taken>::new();
    for FileMoves { giver, .. } in files {
        let folder = &giver.surroundings.folder;
        let taken = folders.entry(folder.clone()).or_default();
        snapshot.listing(folder).iter().for_each(|(name, _)| _ = taken.add(&String::from_utf8_lossy(name)));
    }
    for to in files.iter().flat_map(|file| &file.moves).filter_map(|moved| moved.terms.to.as_ref()) {
        folders.entry(to.dir()).or_default().add(&String::from_utf8_lossy(to.name()));
    }
    let placed = files.iter().map(|file| {
        let taken = folders.entry(file.giver.surroundings.folder.clone()).or_default();
        with_pointers(snapshot, file, destinations(file, taken))
    });
    placed.collect()
}

fn destinations(FileMoves { giver, moves }: &FileMoves, taken: &mut Taken) -> Vec<RepoPath> {
    let mut subjects = HashSet::new();
    let destination = |moved: &Move| {
        let joined = moved.joins.and_then(|pointer| giver.moved_file(pointer)).map(|file| &file.page.path);
        joined.or(moved.terms.to.as_ref()).cloned().unwrap_or_else(|| {
            // The parent's title tells two sections of one title apart. The parts of one section are numbered.
            let subject = moved.subject(giver);
            let is_first = subjects.insert(subject) && !moved.shape.is_partial();
            let parent =
                giver.parts.sections[subject].parent.filter(|&parent| is_first && !giver.parts.is_title(parent));
            let parent = parent.and_then(|parent| giver.title(parent)).map(names::slug);
            giver.surroundings.folder.join(taken.claim(&moved.slug(giver), parent.as_deref()))
        })
    };
    moves.iter().map(destination).collect()
}

fn with_pointers(
    snapshot: &Snapshot,
    FileMoves { giver, moves }: &FileMoves,
    destinations: Vec<RepoPath>,
) -> Vec<Placed> {
    let earlier = giver.pointers.iter().map(|pointer| pointer::unwrapped(&giver.page.text[pointer.block.clone()]));
    let (mut written, mut last_moves): (HashSet<_>, _) = (earlier.collect(), HashMap::<RepoPath, &Move>::new());
    let mut all = Vec::new();
    for (moved, to) in moves.iter().zip(destinations) {
        if let Some(file) = moved.joins.and_then(|pointer| giver.moved_file(pointer)) {
            all.push(Placed { to, pointer: Vec::new(), is_imported: file.is_imported });
            continue;
        }
        // Importing a file that is there already would load all its other text too.
        let is_imported = giver.surroundings.writes_imports && snapshot.kind(&to).is_none();
        let last = last_moves.insert(to.clone(), moved);
        let mut lines = Vec::new();
        if last.is_none_or(|last| last.section != moved.section || last.terms.wording != moved.terms.wording) {
            lines = moved.pointer(giver, &to, None);
            if !written.insert(pointer::unwrapped(&lines.join(" "))) {
                let given = moved.terms.title().filter(|_| moved.is_retitled);
                let anchor = given.or(giver.title(moved.section)).map(markdown::slug);
                lines = moved.pointer(giver, &to, anchor.as_deref());
            }
        }
        lines.extend((is_imported && last.is_none()).then(|| pointer::import(&giver.page.path, &to)));
        all.push(Placed { to, pointer: lines, is_imported });
    }
    all
}
