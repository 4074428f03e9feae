//! Tells text that went behind a pointer from text that was deleted. The agent loads neither.

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::gate::pointers::Pointers;
use crate::load::View;
use crate::repo::snapshot::Document;

/// A shorter line, such as a fence, is in many files by chance.
const FEWEST_LINE_BYTES: usize = 16;

pub fn is_behind_link(view: &View, fix_dir: &str, old: &Document, new: &Document) -> Option<bool> {
    let (old_text, new_text) = (old.text().ok()?, new.text().ok()?);
    let kept: HashSet<_> = new_text.lines().collect();
    let removed: HashSet<_> =
        old_text.lines().filter(|line| line.len() >= FEWEST_LINE_BYTES && !kept.contains(line)).collect();
    let targets = Pointers { snapshot: &view.snapshot, fix_dir }.targets(&new.path, &new_text);
    let mut texts = targets.iter().filter_map(|path| view.text(path));
    Some(texts.any(|text| text.lines().any(|line| removed.contains(line))))
}
