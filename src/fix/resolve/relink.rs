//! Words the carried lines for the files that they go to, so that each link leads where the editor meant.

use super::draft::Content;
use super::outcome::{StuckEdit, Trouble};
use super::placement::Placement;
use super::version::Version;
use super::whereabouts::SOURCE;
use crate::fix::links;
use crate::gate::pointers::Pointers;
use crate::load;
use crate::text::RepoPath;
use crate::text::markdown::{Link, Target};

struct Relinker<'a> {
    placement: &'a Placement<'a>,
    pointers: Pointers<'a>,
    /// Each file as it will be but for its links, to learn its anchors from.
    outlines: Vec<Version>,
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
        Version::new(draft.mover.path.clone(), draft.text(editor, |line, _| editor.lines[line].text.clone()))
    });
    let relinker = Relinker { placement, pointers, outlines: outlines.collect() };
    let drafts = placement.drafts.iter().enumerate();
    Ok(drafts.map(|(file, draft)| draft.text(editor, |line, replaces| relinker.line(line, file, replaces))).collect())
}

impl Relinker<'_> {
    fn line(&self, line: usize, file: usize, replaces: Option<usize>) -> String {
        let (base, editor, holder) = (self.placement.base, self.placement.editor, &self.placement.found.files[file]);
        let replaced = replaces.and_then(|own| Some((holder.origins[own]?, own)));
        // What the mover made of the line that is replaced holds for the new wording too.
        let movers_links =
            replaced.iter().flat_map(|&(origin, own)| base.links(origin).iter().zip(holder.version.links(own)));
        let marker = match replaced {
            Some((origin, own)) if base.lines[origin].marker() == editor.lines[line].marker() => {
                holder.version.lines[own].marker().to_owned()
            }
            _ => self.marker(line, file),
        };
        editor.rewritten(line, &marker, |link| {
            match movers_links.clone().find(|(old, _)| base.written(old) == editor.written(link)) {
                Some((_, new)) => holder.version.written(new).to_owned(),
                None => self.destination(link, file),
            }
        })
    }

    /// A split by hand often raises the headings of a moved section, and a new heading must be raised with them.
    fn marker(&self, line: usize, file: usize) -> String {
        let (own, holder) = (&self.placement.editor.lines[line], &self.placement.found.files[file]);
        let mut shifts = holder.version.inner().filter_map(|line| {
            let (now, was) = (holder.version.level(line)?, self.placement.base.level(holder.origins[line]?)?);
            Some(isize::from(now) - isize::from(was))
        });
        match shifts.next_back() {
            Some(shift) if own.marker().starts_with('#') => {
                "#".repeat(own.marker_len.saturating_add_signed(shift).clamp(1, 6))
            }
            _ => own.marker().to_owned(),
        }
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

    /// The file that has one of the editor's anchors now, by preference `near`, and the anchor's name there.
    fn heading_home(&self, anchor: &str, near: usize) -> Option<(usize, &str)> {
        let editor = self.placement.editor;
        let heading = editor.line_at(editor.structure.anchors.named(anchor)?);
        let mut files =
            [near].into_iter().chain(0..self.outlines.len()).filter(|&file| !self.placement.drafts[file].is_deleted);
        files.find_map(|file| {
            let is_heading = |&(_, content): &(&str, Content)| content.editor_line() == Some(heading);
            let line = self.placement.drafts[file].lines().iter().position(is_heading)?;
            let outline = &self.outlines[file];
            let anchors = outline.structure.anchors.iter().filter(|anchor| outline.line_at(anchor.offset) == line);
            Some((file, anchors.min_by_key(|own| own.name != anchor.to_lowercase())?.name.as_str()))
        })
    }
}
