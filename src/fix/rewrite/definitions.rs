//! Link definitions and footnotes go wherever they are used.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::fix::read::page::{Page, is_blank, within};

/// A definition that no list item or quote holds.
pub struct Definition<'a> {
    pub range: Range<usize>,
    pub label: &'a str,
    /// The indices of the texts that need it.
    pub homes: BTreeSet<usize>,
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
    for (index, definition) in structure.definitions.iter().enumerate() {
        // Without the definition, an indented block after it could become a part of the block before.
        let rest = &page.text[definition.range.end..];
        let shields = rest[..rest.len() - rest.trim_start_matches(is_blank).len()].ends_with([' ', '\t']);
        if homes[index].is_empty() || shields || !page.may_edit(&definition.range) {
            for (home, _) in ranges().filter(|(_, range)| range.contains(&definition.range.start)) {
                spread(&mut homes, index, home);
            }
        }
    }
    let all = structure.definitions.iter().zip(homes).filter(|(definition, _)| structure.is_top_level(definition));
    all.map(|(definition, homes)| Definition { range: definition.range.clone(), label: &definition.label, homes })
        .collect()
}
