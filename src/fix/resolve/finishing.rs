//! What follows from the edits once they are all in place.

use std::collections::BTreeMap;

use super::draft::{Content, Gap};
use super::edits::Stretch;
use super::outcome::{StuckEdit, Trouble};
use super::placement::Placement;
use super::version::START;
use super::whereabouts::{Home, SOURCE};

pub fn finish(placement: &mut Placement<'_>) -> Result<(), StuckEdit> {
    copy_definitions(placement)?;
    check_tags(placement)?;
    drop_emptied_files(placement)
}

/// A reference such as `[text][label]` works only in a file that defines the label.
fn copy_definitions(placement: &mut Placement<'_>) -> Result<(), StuckEdit> {
    let (editor, mut files) = (placement.editor, placement.files_by_line());
    for used in &editor.structure.references {
        let (line, definition) = (editor.line_at(used.range.start), &editor.structure.definitions[used.definition]);
        let lines = editor.line_at(definition.range.start)..editor.line_at(definition.range.end - 1) + 1;
        for file in &files[line] - &files[lines.start] {
            let mover = placement.drafts[file].mover;
            if mover.structure.definitions.iter().any(|own| own.label == definition.label) {
                continue;
            }
            if files[lines.start].is_empty() {
                return Err(placement.stuck(Trouble::ChangedByBoth, line));
            }
            let first = placement.drafts[file].slots[mover.end()].inserted.len();
            placement.put(Home { file, line: mover.end() }, lines.clone());
            placement.drafts[file].slots[mover.end()].inserted[first].0 = Gap::Exactly(editor.line_end.to_owned());
            files[lines.start].insert(file);
        }
    }
    Ok(())
}

/// A new pair of tags on lines of their own, such as `<details>`, must open and close in one file.
fn check_tags(placement: &Placement<'_>) -> Result<(), StuckEdit> {
    let files = placement.files_by_line();
    let mut open: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for line in Stretch::all(&placement.pairs).flat_map(|stretch| stretch.added()) {
        let Some(tag) = placement.editor.lines[line].text.trim().strip_prefix('<') else { continue };
        let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap_or_default();
        if !tag.starts_with('/') {
            open.entry(name).or_default().push(line);
        } else if let Some(opening) = open.get_mut(name).and_then(Vec::pop)
            && files[opening] != files[line]
        {
            return Err(placement.stuck(Trouble::SpansFiles, opening));
        }
    }
    Ok(())
}

/// Deletes each moved file that has nothing left but copies, and the pointers to it.
fn drop_emptied_files(placement: &mut Placement<'_>) -> Result<(), StuckEdit> {
    loop {
        let files = placement.files_by_line();
        let is_emptied = |&file: &usize| {
            let is_copy = |content: &Content| content.editor_line().is_some_and(|line| files[line].contains(&SOURCE));
            let draft = &placement.drafts[file];
            !draft.is_deleted && draft.lines_removed() > 0 && draft.contents().iter().all(is_copy)
        };
        let Some(emptied) = (SOURCE + 1..placement.drafts.len()).find(is_emptied) else { return Ok(()) };
        placement.drafts[emptied].is_deleted = true;
        for (file, holder) in placement.found.files.iter().enumerate() {
            for line in holder.version.inner().filter(|&line| holder.leads_to[line].contains(&emptied)) {
                if holder.leads_to[line].len() > 1 || holder.version.block_of(line).any(|line| !holder.is_new[line]) {
                    let first = placement.found.files[emptied].origins.iter().flatten().next();
                    let above = placement.pairs.iter().rfind(|pair| Some(&pair.base) < first);
                    return Err(placement.stuck(Trouble::ChangedByBoth, above.map_or(START, |pair| pair.editor) + 1));
                }
                placement.drafts[file].slots[line].content = None;
            }
        }
    }
}
