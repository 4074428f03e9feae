//! Where the editor has renamed a file's directory, the text that was moved out of that file follows it there.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::outcome::Carried;
use super::whereabouts::{SOURCE, SearchArea, Whereabouts, text_at};
use crate::fix::pointer;
use crate::repo::snapshot::{Kind, Overlay, Snapshot};
use crate::text::RepoPath;
use crate::text::markdown::Target;

pub struct Relocation {
    pub from: RepoPath,
    pub to: RepoPath,
    pub text: String,
}

/// The files that must go to where the mover's links now lead. `Err` has one that cannot.
pub fn relocations(found: &Whereabouts, around: &SearchArea<'_>) -> Result<Vec<Relocation>, RepoPath> {
    let (source, pointers) = (&found.files[SOURCE], around.pointers);
    let edition = &source.edition;
    // The text of a pointer has the old path from the root, so it still leads to the file.
    let mut known = pointers.targets(&edition.path, edition.text.as_bytes());
    known.extend(found.destinations());

    let mut moves = BTreeMap::new();
    for link in edition.inner().filter(|&line| source.is_new[line]).flat_map(|line| edition.links(line)) {
        let Some(Target { path: to, .. }) = Target::resolve(&edition.path, &link.destination) else { continue };
        let mut namesakes = known.iter().filter(|known| known.name() == to.name());
        let (None, Some(from)) = (pointers.snapshot.kind(&to), namesakes.next()) else { continue };
        let editor_has_it = around.editor.is_some_and(|editor| editor.kind(from).is_some());
        if namesakes.next().is_some() || editor_has_it || !pointers.is_in_fix_dir(from) || !pointers.is_in_fix_dir(&to)
        {
            return Err(from.clone());
        }
        let further = pointers.moved_from(from).into_keys().filter(|path| path.dir() == from.dir());
        moves.extend(further.chain([from.clone()]).map(|path| (path.clone(), to.dir().join(path.name()))));
    }

    let mut relocations = Vec::new();
    for (from, to) in moves {
        let text = text_at(pointers.snapshot, &from).filter(|_| pointers.snapshot.kind(&to).is_none());
        relocations.push(Relocation { text: text.ok_or_else(|| from.clone())?, from, to });
    }
    for index in 0..relocations.len() {
        relocations[index].text = relabelled(&relocations[index].text, &relocations);
    }
    Ok(relocations)
}

/// `text` with the new paths in its pointers.
pub fn relabelled(text: &str, relocations: &[Relocation]) -> String {
    let shown = |path| format!("[{}](", pointer::label(path));
    relocations.iter().fold(text.to_owned(), |text, moved| text.replace(&shown(&moved.from), &shown(&moved.to)))
}

pub fn applied(files: Rc<Snapshot>, relocations: &[Relocation]) -> Rc<Snapshot> {
    let edits = relocations.iter().flat_map(|Relocation { from, to, text }| {
        [(from.clone(), None), (to.clone(), Some((Kind::File, Rc::new(text.clone().into()))))]
    });
    Rc::new(Overlay::snapshot(Some(files), edits.collect()))
}

pub fn report(relocations: &[Relocation], carried: &mut Vec<Carried>) {
    for Relocation { from, to, .. } in relocations {
        let renamed_from = Some(from.clone());
        match carried.iter_mut().find(|file| file.path == *to) {
            Some(file) => file.renamed_from = renamed_from,
            None => carried.push(Carried { path: to.clone(), renamed_from, ..Carried::default() }),
        }
    }
}
