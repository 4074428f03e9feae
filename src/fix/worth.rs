//! How much it is worth to keep a passage loaded. The unit is a byte of ordinary prose.

use super::page::{Page, within};
use super::passages::{Passage, is_labelled, leads_in};
use crate::text::markdown::BlockKind;

const BINDING_WORDS: [&str; 8] = ["must", "never", "always", "don", "shall", "required", "forbidden", "mandatory"];

/// Beginnings of words in titles, and what each does to the worth of the section.
const TITLE_WEIGHTS: [(f64, &[&str]); 4] = [
    (
        12.0,
        &["never", "always", "must", "ask", "critical", "important", "mandatory", "safety", "security", "forbidden"],
    ),
    (0.6, &["example", "reference", "appendix", "history", "changelog", "background", "faq", "troubleshoot", "map"]),
    (3.0, &["rule", "command", "convention", "principle", "constraint"]),
    (1.8, &["build", "test", "style", "guideline", "contract", "workflow", "gotcha", "pitfall"]),
];

/// A title is about all work, not about one subject, if it has a word of the first list and only words of the two.
const GENERAL_WORDS: [&str; 2] = [
    "always ask commands constraints conventions gotchas guidelines never patterns pitfalls practices principles \
     quality rules standards style workflow",
    "and best code coding common core critical cross cutting development first general important key project validation",
];

/// From this weight on, a passage is mostly rules.
pub const BINDING_WEIGHT: f64 = 2.5;

/// `None` if the title says nothing of it.
pub fn title_weight(title: &str) -> Option<f64> {
    let title = title.to_lowercase();
    let has = |stems: &[&str]| words(&title).any(|word| stems.iter().any(|stem| word.starts_with(stem)));
    TITLE_WEIGHTS.iter().find(|(_, stems)| has(stems)).map(|&(weight, _)| weight)
}

pub fn is_general(title: &str) -> bool {
    let is_in = |list: &str, word| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    let mut words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.clone().all(|word| GENERAL_WORDS.iter().any(|list| is_in(list, word)))
        && words.any(|word| is_in(GENERAL_WORDS[0], word))
}

/// The worth of each byte, going by the passage's own words.
pub fn weight(page: &Page, passage: &Passage) -> f64 {
    let text = &page.text[passage.range.clone()];
    let rules_per_kilobyte = rules(text) as f64 * 1000.0 / text.len() as f64;
    let blocks = within(&page.structure.blocks, &passage.range, |block| block.range.start);
    let is_for_lookup = blocks.iter().any(|block| matches!(block.kind, BlockKind::Code | BlockKind::Table));
    (if is_for_lookup { 0.6 } else { 1.0 }) * (1.0 + (rules_per_kilobyte * 0.4).min(3.0))
}

/// How often the text says what must or must not be done.
pub fn rules(text: &str) -> usize {
    let (mut count, mut previous) = (0, "");
    for word in words(text) {
        let denies = word.eq_ignore_ascii_case("not") && previous.eq_ignore_ascii_case("do");
        count += usize::from(denies || BINDING_WORDS.iter().any(|binding| word.eq_ignore_ascii_case(binding)));
        previous = word;
    }
    count
}

/// The harm of parting two neighbours.
pub fn seam(page: &Page, before: &Passage, after: &Passage) -> f64 {
    match (before.kind, after.kind) {
        (_, BlockKind::Heading) => 0.0,
        // A section's first words say what it is about.
        (BlockKind::Heading, _) => 1000.0,
        (BlockKind::Paragraph, _) if leads_in(page, before, after.range.start) => 2000.0,
        (BlockKind::Item, BlockKind::Item) => 2500.0,
        (_, BlockKind::Item | BlockKind::Code | BlockKind::Table) => 1200.0,
        _ if is_labelled(page, after) => 100.0,
        _ => 700.0,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}
