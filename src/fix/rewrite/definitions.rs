//! Link definitions and footnotes go wherever they are used.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::fix::read::page::{Page, is_blank, within};
use crate::text::markdown::{self, Block, BlockKind};
use crate::text::sort;

/// Among the texts, the one that stays in the file.
pub const ORIGIN: usize = 0;

/// A definition that no list item or quote holds.
pub struct Definition<'a> {
    pub range: Range<usize>,
    pub label: &'a str,
    /// The indices of the texts that need it.
    pub homes: BTreeSet<usize>,
    /// Whether the blocks before and after it would run together without it.
    pub parts_blocks: bool,
}

/// Those of `page`, in order. `texts` has for each new text the ranges of the page that go into it.
pub fn homes<'a>(page: &'a Page, texts: &[Vec<Range<usize>>]) -> Vec<Definition<'a>> {
    let structure = &page.structure;
    let uses = |range: &Range<usize>| within(&structure.references, range, |used| used.range.start);
    let mut homes = vec![BTreeSet::new(); structure.definitions.len()];
    // A footnote takes along the definitions that it uses itself.
    let spread = |homes: &mut [BTreeSet<usize>], definition: usize, home: usize| {
        let mut pending = vec![definition];
        while let Some(definition) = pending.pop() {
            if homes[definition].insert(home) {
                pending.extend(uses(&structure.definitions[definition].range).iter().map(|used| used.definition));
            }
        }
    };
    let ranges = || texts.iter().enumerate().flat_map(|(home, ranges)| ranges.iter().map(move |range| (home, range)));
    for (home, range) in ranges() {
        for used in uses(range).iter().filter(|used| !structure.is_in_footnote(used.range.start)) {
            spread(&mut homes, used.definition, home);
        }
    }
    page.redefinitions().iter().for_each(|again| spread(&mut homes, again.definition, ORIGIN));
    let mut in_order: Vec<_> = ranges().filter(|(_, range)| !range.is_empty()).collect();
    sort::by_key(&mut in_order, |(_, range)| (range.start, range.end));
    for (index, definition) in structure.definitions.iter().enumerate() {
        if homes[index].is_empty() || parts_blocks(page, &definition.range) || !page.may_edit(&definition.range) {
            let before = &in_order[..in_order.partition_point(|(_, range)| range.start <= definition.range.start)];
            if let Some((home, _)) = before.iter().rfind(|(_, range)| range.contains(&definition.range.start)) {
                spread(&mut homes, index, *home);
            }
        }
    }
    let all = structure.definitions.iter().zip(homes).filter(|(definition, _)| structure.is_top_level(definition));
    let definition = |(found, homes): (&'a markdown::Definition, _)| Definition {
        range: found.range.clone(),
        label: &found.label,
        homes,
        parts_blocks: parts_blocks(page, &found.range),
    };
    all.map(definition).collect()
}

/// An indented block after a definition could become a part of the block before it, and two lists could become one.
fn parts_blocks(page: &Page, definition: &Range<usize>) -> bool {
    let (blocks, rest) = (&page.structure.blocks, &page.text[definition.end..]);
    let gap = &rest[..rest.len() - rest.trim_start_matches(is_blank).len()];
    let (before, after) = blocks.split_at(blocks.partition_point(|block| block.range.start < definition.end));
    let is_item = |block: &Block| block.kind == BlockKind::Item;
    let follows_list = || before.iter().rfind(|block| block.kind != BlockKind::Footnote).is_some_and(is_item);
    let precedes_list =
        after.first().is_some_and(|next| is_item(next) && next.range.start == definition.end + gap.len());
    gap.ends_with([' ', '\t']) || (precedes_list && follows_list())
}
