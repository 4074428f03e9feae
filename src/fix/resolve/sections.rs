//! Keeps headings true to their pointers: a new section stays loaded, and no pointer is left without its heading.

use super::draft::{Gap, SlotText};
use super::placement::Placement;
use super::whereabouts::{LineHome, SOURCE};

pub fn arrange(placement: &mut Placement<'_>) {
    for file in SOURCE + 1..placement.drafts.len() {
        let Some(pointer) = placement.found.pointer_to(file) else { continue };
        let Some(top) = placement.found.top_level(placement.base, file) else { continue };
        for line in 0..placement.drafts[file].slots.len() {
            lift_new_sections(placement, LineHome { file, line }, pointer, top);
        }
        replace_deleted_heading(placement, file, pointer);
    }
}

/// Between two sections that moved together, a new one would be behind a pointer that says nothing of it. So it goes
/// next to that pointer. `top` is the highest level that the moved sections had.
fn lift_new_sections(placement: &mut Placement<'_>, LineHome { file, line }: LineHome, pointer: usize, top: u8) {
    let (editor, draft) = (placement.editor, &mut placement.drafts[file]);
    let inserted: Vec<_> = draft.slots[line].inserted.iter().map(|&(_, line)| line).collect();
    let is_top = |&line: &usize| editor.level(line).is_some_and(|level| level <= top);
    let Some(heading) = inserted.iter().copied().find(is_top) else { return };
    let lines = editor.opening(heading, inserted[0])..inserted[inserted.len() - 1] + 1;
    let level = lines.clone().filter_map(|line| editor.level(line)).min().unwrap_or(top);
    // A heading above text that was there before only divides that text anew.
    let is_whole = lines.end == editor.end() || editor.level(lines.end).is_some_and(|next| next <= level);
    if !is_whole || lines.clone().any(|line| !inserted.contains(&line)) {
        return;
    }
    let stays = inserted.len() - lines.len();
    let mut lifted = draft.slots[line].inserted.split_off(stays);
    lifted[0].0 = Gap::AtLeast(editor.line_end.to_owned());
    if stays == 0 {
        draft.slots[line].gap = Gap::AtLeast(draft.mover.lines[line].gap.clone());
    }

    let is_first = first_own_line(placement, file).is_none_or(|first| first > lines.start);
    let source = placement.drafts[SOURCE].mover;
    let (slot, index) = if is_first && source.level(pointer - 1) == Some(top) {
        let slot = source.opening(pointer - 1, source.inner().start);
        (slot, placement.drafts[SOURCE].slots[slot].inserted.len())
    } else {
        next_section(placement, pointer, lines.end, level)
    };
    placement.drafts[SOURCE].slots[slot].inserted.splice(index..index, lifted);
}

/// Where the first section of at most this level begins, after a pointer and after the editor's line `after`: a line of
/// the file, and a place among the lines that are inserted above it.
fn next_section(placement: &Placement<'_>, pointer: usize, after: usize, level: u8) -> (usize, usize) {
    let (editor, draft) = (placement.editor, &placement.drafts[SOURCE]);
    let ends_section = |found: Option<u8>| found.is_some_and(|found| found <= level);
    for (line, slot) in draft.slots.iter().enumerate().skip(pointer + 1) {
        let inserted = || slot.inserted.iter().map(|&(_, line)| line);
        if let Some(heading) = inserted().find(|&line| line >= after && ends_section(editor.level(line))) {
            let start = editor.opening(heading, after);
            return (line, inserted().take_while(|&line| line < start).count());
        }
        let own = match slot.content {
            Some(SlotText::Own { line, .. }) => draft.mover.level(line),
            Some(SlotText::Carried { editor: line, .. }) => editor.level(line),
            None => None,
        };
        if ends_section(own) {
            let line = draft.mover.opening(line, pointer + 1);
            return (line, draft.slots[line].inserted.len());
        }
    }
    (draft.mover.end(), draft.slots[draft.mover.end()].inserted.len())
}

/// If the editor deleted the first of several sections that moved together, the next one lends the pointer its heading.
fn replace_deleted_heading(placement: &mut Placement<'_>, file: usize, pointer: usize) {
    let (editor, source) = (placement.editor, &placement.drafts[SOURCE]);
    if source.mover.level(pointer - 1).is_none() || source.slots[pointer - 1].content.is_some() {
        return;
    }
    if let Some(heading) = first_own_line(placement, file).filter(|&line| editor.level(line).is_some())
        && !placement.files_by_line()[heading].contains(&SOURCE)
    {
        placement.drafts[SOURCE].slots[pointer - 1].content =
            Some(SlotText::Carried { editor: heading, replaces: None });
    }
}

/// The first of the editor's lines that a moved file ends up with, a borrowed title aside.
fn first_own_line(placement: &Placement<'_>, file: usize) -> Option<usize> {
    let (draft, title) = (&placement.drafts[file], placement.borrowed_title(file));
    draft.contents().into_iter().filter(|&content| Some(content) != title).find_map(SlotText::editor_line)
}
