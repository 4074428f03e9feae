//! The list of moved headings with which a pointer ends.

use std::ops::Range;

use crate::fix::divide::giver::Giver;
use crate::fix::read::page::Page;
use crate::text::markdown::Heading;

const MOST_BYTES: usize = 200;
const SEPARATOR: &str = "; ";

/// The headings among `passages`, as the end of a sentence. Where they are too many, the deepest are left out first.
pub fn of(giver: &Giver, passages: &Range<usize>) -> String {
    let page = &giver.page;
    let headings = page.headings_in(&giver.parts.bytes(passages));
    let mut titles: Vec<_> = headings.iter().map(|heading| (heading.level, as_prose(page, heading))).collect();
    titles.retain(|(_, title)| !title.is_empty());
    let Some(highest) = titles.iter().map(|(level, _)| *level).min() else { return String::new() };
    for deepest in (highest..=6).rev() {
        titles.retain(|(level, _)| *level <= deepest);
        let list = titles.iter().map(|(_, title)| title.as_str()).collect::<Vec<_>>().join(SEPARATOR);
        if list.len() <= MOST_BYTES {
            return if list.ends_with(['?', '!', '。']) { list } else { list + "." };
        }
    }
    let mut list = String::new();
    for (_, title) in &titles {
        if list.len() + title.len() + SEPARATOR.len() > MOST_BYTES {
            break;
        }
        list.extend([title, SEPARATOR]);
    }
    if list.is_empty() { list } else { list + "…" }
}

/// The words of a heading as they are written, or without any markup if they may hold a link, a tag or an import.
pub fn as_prose(page: &Page, heading: &Heading) -> String {
    let written = page.heading_words(heading.offset).map(|words| page.text[words].trim_end_matches([' ', '#']));
    let words = match written.filter(|written| !written.contains(['[', '<', '@']) && !heading.title.ends_with('#')) {
        Some(written) => written.to_owned(),
        None => heading.title.replace(['*', '[', ']', '<', '>', '\\', '`', '~', '@'], ""),
    };
    words.replace(char::is_control, " ").trim_matches(['.', ':', ' ']).to_owned()
}
