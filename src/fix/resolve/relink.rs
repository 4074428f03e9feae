//! Words the carried lines for the files that they go to, so that each link leads where the editor meant.

use std::collections::HashMap;

use super::draft::SlotText;
use super::edition::Edition;
use super::outcome::{StuckEdit, Trouble};
use super::placement::Placement;
use super::whereabouts::SOURCE;
use crate::fix::links;
use crate::gate::pointers::Pointers;
use crate::load;
use crate::text::RepoPath;
use crate::text::markdown::{Link, Target};

struct LineWriter<'a> {
    placement: &'a Placement<'a>,
    pointers: Pointers<'a>,
    /// Each file as it will be but for its links, to learn its anchors from.
    outlines: Vec<Edition>,
    /// For each file, the level that each of the editor's headings gets there, if headings shift in it.
    levels: Vec<HashMap<usize, u8>>,
}

/// The new text of each file.
pub fn texts(placement: &Placement<'_>, pointers: Pointers<'_>) -> Result<Vec<String>, StuckEdit> {
    let (editor, files) = (placement.editor, placement.files_by_line());
    let known = load::imports(placement.base.text.as_bytes());
    for import in load::imports(editor.text.as_bytes()) {
        let (line, target) = (editor.line_at(import.range.start), import.target(&editor.path.dir()));
        let names_file = target.is_some_and(|path| matches!(pointers.snapshot.entry(&path), Ok(Some(_))));
        let is_new = !known.iter().any(|known| known.path == import.path);
        if names_file && is_new && files[line].first().is_some_and(|&file| file != SOURCE) {
            return Err(placement.stuck(Trouble::AddsImport, line));
        }
    }
    let outlines = placement.drafts.iter().map(|draft| {
        Edition::new(draft.mover.path.clone(), draft.text(editor, |line, _| editor.lines[line].text.clone()))
    });
    let levels = (0..placement.drafts.len()).map(|file| shifted_levels(placement, file)).collect();
    let writer = LineWriter { placement, pointers, outlines: outlines.collect(), levels };
    let drafts = placement.drafts.iter().enumerate();
    Ok(drafts.map(|(file, draft)| draft.text(editor, |line, replaces| writer.line(line, file, replaces))).collect())
}

/// A move may raise headings. A new heading then takes the level of its sibling above it, or goes one below its parent.
fn shifted_levels(placement: &Placement<'_>, file: usize) -> HashMap<usize, u8> {
    let (editor, holder) = (placement.editor, &placement.found.files[file]);
    let shift = |line: usize| Some((placement.base.level(holder.origins[line]?)?, holder.edition.level(line)?));
    let Some((first_was, first_is)) = holder.edition.inner().filter_map(shift).find(|(was, is)| was != is) else {
        return HashMap::new();
    };
    // The headings that are still open, each with the level that it has for the editor and the one that it has here.
    let (mut open, mut levels) = (Vec::<(u8, u8)>::new(), HashMap::new());
    for content in placement.drafts[file].contents() {
        let (was, own) = match content {
            SlotText::Own { line, .. } => (shift(line).map(|(was, _)| was), Some(line)),
            SlotText::Carried { editor: line, replaces } => (editor.level(line), replaces),
        };
        let Some(was) = was else { continue };
        open.retain(|&(above, _)| above <= was);
        let is = match (own.and_then(shift), open.last()) {
            (Some((old, is)), _) if old == was => is,
            (_, Some(&(above, is))) => is + u8::from(above < was),
            (_, None) => (was + first_is).saturating_sub(first_was),
        };
        open.retain(|&(above, _)| above < was);
        open.push((was, is));
        levels.extend(content.editor_line().map(|line| (line, is.clamp(1, 6))));
    }
    levels
}

impl LineWriter<'_> {
    fn line(&self, line: usize, file: usize, replaces: Option<usize>) -> String {
        let (base, editor, holder) = (self.placement.base, self.placement.editor, &self.placement.found.files[file]);
        let replaced = replaces.and_then(|own| Some((holder.origins[own]?, own)));
        // What the mover made of the line that is replaced holds for the new wording too.
        let movers_links =
            replaced.iter().flat_map(|&(origin, own)| base.links(origin).iter().zip(holder.edition.links(own)));
        let (own, level) = (&editor.lines[line], self.levels[file].get(&line));
        let hashes = level.map(|&level| "#".repeat(level.into()) + " ");
        let marks = match (replaced, &hashes) {
            (Some((origin, other)), _) if base.lines[origin].marks() == own.marks() => {
                holder.edition.lines[other].marks()
            }
            (_, Some(hashes)) if own.words != own.range => [hashes.as_str(), ""],
            _ => own.marks(),
        };
        editor.rewritten(line, marks, |link| {
            match movers_links.clone().find(|(old, _)| base.written(old) == editor.written(link)) {
                Some((_, new)) => holder.edition.written(new).to_owned(),
                None => self.destination(link, file),
            }
        })
    }

    fn destination(&self, link: &Link, file: usize) -> String {
        let (editor, holder) = (self.placement.editor, &self.outlines[file].path);
        let written = editor.written(link);
        let way_to =
            |path: &RepoPath| if path == holder { String::new() } else { links::relative(&holder.dir(), path) };
        if let Some(Target { path, anchor: Some(anchor) }) = Target::resolve(&editor.path, &link.destination) {
            let tail = links::split(written).1;
            if path != editor.path {
                if let Some(home) = self.pointers.new_home_of(&path, &anchor) {
                    return way_to(&home) + tail;
                }
            } else if let Some((home, name)) = self.heading_home(&anchor, file) {
                match (name == anchor.to_lowercase(), home) {
                    (true, SOURCE) => {}
                    (true, _) => return way_to(&self.outlines[home].path) + tail,
                    (false, _) => return format!("{}#{name}", way_to(&self.outlines[home].path)),
                }
            }
        }
        links::rebase(written, &editor.path, holder).unwrap_or_else(|| written.to_owned())
    }

    /// The file that has one of the editor's anchors now, by preference `near`, and the anchor's name there. A
    /// borrowed title is not the place that a link means.
    fn heading_home(&self, anchor: &str, near: usize) -> Option<(usize, &str)> {
        let editor = self.placement.editor;
        let heading = editor.line_at(editor.structure.anchors.named(anchor)?);
        let mut files =
            [near].into_iter().chain(0..self.outlines.len()).filter(|&file| !self.placement.drafts[file].is_deleted);
        files.find_map(|file| {
            let title = self.placement.borrowed_title(file);
            let is_heading =
                |&(_, content): &(&str, SlotText)| content.editor_line() == Some(heading) && Some(content) != title;
            let line = self.placement.drafts[file].lines().iter().position(is_heading)?;
            let outline = &self.outlines[file];
            let anchors = outline.structure.anchors.iter().filter(|anchor| outline.line_at(anchor.offset) == line);
            Some((file, anchors.min_by_key(|own| own.name != anchor.to_lowercase())?.name.as_str()))
        })
    }
}
