//! What follows from the edits once they are all in place.

use super::draft::{Gap, SlotText};
use super::edition::START;
use super::outcome::{StuckEdit, Trouble};
use super::placement::Placement;
use super::whereabouts::{LineHome, SOURCE};
use super::{own_words, sections};

pub fn finish(placement: &mut Placement<'_>) -> Result<(), StuckEdit> {
    sections::arrange(placement);
    check_pairs(placement)?;
    copy_definitions(placement)?;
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
            placement.put(LineHome { file, line: mover.end() }, lines.clone());
            placement.drafts[file].slots[mover.end()].inserted[first].0 = Gap::Exactly(editor.line_end.to_owned());
            files[lines.start].insert(file);
        }
    }
    Ok(())
}

/// A new pair of marks, such as `<details>` or `<!-- BEGIN x -->`, must be in one file with all that it holds.
fn check_pairs(placement: &Placement<'_>) -> Result<(), StuckEdit> {
    let files = placement.files_by_line();
    let is_new = |line: usize| placement.pairs.binary_search_by_key(&line, |pair| pair.editor).is_err();
    for pair in placement.editor.pairs.iter().filter(|pair| is_new(pair.start) || is_new(pair.end - 1)) {
        let placed = || files[pair.clone()].iter().filter(|files| !files.is_empty());
        if placed().next().is_some_and(|first| !first.iter().any(|file| placed().all(|files| files.contains(file)))) {
            return Err(placement.stuck(Trouble::SpansFiles, pair.start));
        }
    }
    Ok(())
}

/// Deletes each moved file that has no text of its own left, and the pointers to it.
fn drop_emptied_files(placement: &mut Placement<'_>) -> Result<(), StuckEdit> {
    loop {
        let files = placement.files_by_line();
        let is_emptied = |&file: &usize| {
            let (draft, holder) = (&placement.drafts[file], &placement.found.files[file]);
            let is_frame = |content: &SlotText| match *content {
                SlotText::Own { line, editor: None } => {
                    let own = &holder.edition.lines[line];
                    holder.is_new[line] && (own.is_heading() || own_words::is_frame(&own.text, placement.base))
                }
                _ => content.editor_line().is_some_and(|line| files[line].contains(&SOURCE)),
            };
            !draft.is_deleted && draft.lines_removed() > 0 && draft.contents().iter().all(is_frame)
        };
        let Some(emptied) = (SOURCE + 1..placement.drafts.len()).find(is_emptied) else { return Ok(()) };
        drop_file(placement, emptied).map_err(|trouble| {
            let last = placement.found.files[emptied].origins.iter().flatten().max();
            let above = placement.pairs.iter().rfind(|pair| Some(&pair.base) < last);
            placement.stuck(trouble, above.map_or(START, |pair| pair.editor) + 1)
        })?;
    }
}

/// Nothing may go with the file but lines that `fix` is sure to have written.
fn drop_file(placement: &mut Placement<'_>, emptied: usize) -> Result<(), Trouble> {
    let (found, draft) = (placement.found, &mut placement.drafts[emptied]);
    let moved = draft.mover;
    let is_a_persons = |content: &SlotText| match *content {
        SlotText::Own { line, editor: None } => !own_words::is_frame(&moved.lines[line].text, placement.base),
        _ => false,
    };
    if draft.contents().iter().any(is_a_persons) {
        return Err(Trouble::RewordedPointer);
    }
    draft.is_deleted = true;
    for (file, holder) in found.files.iter().enumerate() {
        let edition = &holder.edition;
        for line in edition.inner().filter(|&line| holder.leads_to[line].contains(&emptied)) {
            let block = edition.block_of(line);
            let text = &edition.text[edition.lines[block.start].range.start..edition.lines[block.end - 1].range.end];
            if !own_words::is_pointer(text, &edition.path, moved) {
                return Err(Trouble::RewordedPointer);
            }
            // What the mover added below the pointer would be left in another section.
            if holder.is_addition(block.end) && !edition.lines[block.end].is_heading() {
                return Err(Trouble::ChangedByBoth);
            }
            placement.drafts[file].slots[line].content = None;
        }
    }
    Ok(())
}
