//! Tells the lines that `fix` wrote from those of a person. Only the former may go when their file does.

use super::edition::Edition;
use crate::fix::{links, pointer};
use crate::text::RepoPath;

/// What follows the link, in any release.
const ADVICE: [&str; 5] = [
    "Read all of it before work on this topic",
    "Read it before work on this topic",
    "Read and follow it before work on this topic",
    "Read and follow it before any change",
    "It holds rules that always apply: read it before any change",
];
/// Each begins a list of what the file is about.
const LIST_OPENINGS: [&str; 3] = [" or on: ", ". It covers: ", " Also: "];
/// Keeps two lists apart.
const SEPARATOR: &str = "<!-- -->";

/// Whether all of a paragraph of the file `holder` is a pointer to `moved`, with no word that `fix` did not choose.
pub fn is_pointer(paragraph: &str, holder: &RepoPath, moved: &Edition) -> bool {
    let import = pointer::import(holder, &moved.path);
    let words = paragraph.lines().filter(|line| *line != import).flat_map(str::split_whitespace);
    let text = words.collect::<Vec<_>>().join(" ");
    let link = format!("[{}]({}", pointer::label(&moved.path), links::relative(&holder.dir(), &moved.path));
    let Some((opening, rest)) = text.split_once(&link) else { return false };
    let Some((anchor, sentences)) = rest.split_once(").") else { return false };
    let topics = ADVICE.iter().find_map(|advice| sentences.trim_start().strip_prefix(advice));
    let Some(topics) = topics.or(sentences.is_empty().then_some("")) else { return false };

    // Each topic was taken from the moved text, less its markup.
    let (topics, all) =
        (LIST_OPENINGS.iter().fold(topics.to_owned(), |text, at| text.replace(at, "; ")), letters(&moved.text));
    let mut topics = topics.split("; ").map(letters);
    pointer::OPENINGS.contains(&opening.trim_end())
        && !anchor.contains(' ')
        && topics.next().is_some_and(|before_the_list| before_the_list.is_empty())
        && topics.all(|topic| all.contains(&topic))
}

/// Whether `fix` put this line into a file for text from `source`: a separator, or a title that only repeats that file's
/// title or path.
pub fn is_frame(line: &str, source: &Edition) -> bool {
    let own_title = source.structure.outline.headings.first().map(|heading| letters(&heading.title));
    let names_source = |title: String| title == letters(&source.path.to_string()) || Some(title) == own_title;
    line == SEPARATOR || line.strip_prefix("# ").map(letters).is_some_and(names_source)
}

fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}
