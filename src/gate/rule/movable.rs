//! The text that `fix` is sure to be free to move. Planning takes several times as long as a check, so this stands in
//! for it, and counts nothing that is in doubt.

use std::ops::Range;

use bstr::ByteSlice;

use crate::load;
use crate::policy::Policy;
use crate::repo::snapshot::{Document, Kind, Snapshot};
use crate::text::markdown::{Structure, marked_blocks};
use crate::text::{lines, sort};

/// Runs of whole blocks, in order. `None` if `fix` leaves the file alone.
pub fn stretches(snapshot: &Snapshot, policy: &Policy, document: &Document) -> Option<Vec<Range<usize>>> {
    let bytes = document.text().ok()?;
    let (text, structure) = (bytes.to_str().ok()?, Structure::parse(&bytes));
    let folder = snapshot.kind(&document.path.dir().join(&policy.fix_dir));
    if text.contains('\0') || structure.is_partial || folder.is_some_and(|kind| kind != Kind::Dir) {
        return None;
    }
    let mut pinned = marked_blocks(text, &structure).ok()?;
    pinned.extend(structure.title());
    pinned.extend(policy.protect.sections(&structure.outline, text.len()).map(|(_, range)| range));
    pinned.extend(load::imports(&bytes).into_iter().map(|import| import.range));
    pinned.extend(text.match_indices(&policy.fix_dir).map(|(pointer, _)| pointer..pointer + 1));
    pinned.extend(between_tags(text, &structure));
    sort::by_key(&mut pinned, |range| range.start);

    let (mut pinned, mut stretches) = (pinned.into_iter().peekable(), Vec::new());
    let (mut pinned_until, mut open) = (0, None::<Range<usize>>);
    for block in structure.blocks.iter().map(|block| &block.range) {
        while let Some(range) = pinned.next_if(|range| range.start < block.end) {
            pinned_until = pinned_until.max(range.end);
        }
        if block.start < pinned_until {
            stretches.extend(open.take());
        } else {
            open.get_or_insert(block.clone()).end = block.end;
        }
    }
    stretches.extend(open);
    Some(stretches)
}

/// From the first line that opens a tag or a `:::` container to the last that closes one.
fn between_tags(text: &str, structure: &Structure) -> Option<Range<usize>> {
    let is_tag = |span: &Range<usize>| {
        let line = text[span.clone()].trim();
        let is_element = line.starts_with('<') && line.ends_with('>') && !line.starts_with("<!");
        (is_element || line.starts_with(":::")) && !structure.outline.is_verbatim(span.end - 1)
    };
    let mut tags = lines::spans(text.as_bytes()).filter(is_tag);
    Some(tags.next()?.start..tags.last()?.end)
}
