//! Every line, block, link, reference and pair of tags survives.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;

use super::file_set::{FileSet, is_in_definition, line_from, place, text_lines};
use crate::fix::read::page::Page;
use crate::text::RepoPath;
use crate::text::markdown::{Link, Target};

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Kind {
    Line,
    Block,
    Link,
    Reference,
    #[strum(to_string = "pair of tags")]
    Tags,
}

/// Something that is true of a file before, and must be true of some file afterwards.
struct Fact {
    kind: Kind,
    offset: usize,
    digest: u64,
}

/// How a file that is there already takes new text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// It may share a lead-in, a table's head or a definition with that.
    More,
    /// It shares most of its lines with that, and their links may differ.
    Replacement,
}

/// Describes the first fact of `before` that `after` lacks.
pub fn first_loss(
    before: &FileSet<'_>,
    after: &FileSet<'_>,
    takes: impl Fn(&RepoPath) -> Option<Takes>,
) -> Option<String> {
    let mut kept = foldhash::HashMap::<u64, usize>::default();
    for fact in after.pages.iter().flat_map(|page| facts(after, page)) {
        *kept.entry(fact.digest).or_default() += 1;
    }
    before.pages.iter().find_map(|page| {
        let takes = takes(&page.path);
        let mut survives = |fact: &Fact| match kept.get_mut(&fact.digest) {
            _ if takes == Some(Takes::Replacement) && fact.kind != Kind::Line => true,
            Some(_) if takes.is_some() || is_in_definition(page, fact.offset) => true,
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        };
        let lost = facts(before, page).into_iter().find(|fact| !survives(fact))?;
        Some(format!("the {} at {} would not survive", lost.kind, place(page, lost.offset)))
    })
}

fn facts(file_set: &FileSet<'_>, page: &Page) -> Vec<Fact> {
    let structure = &page.structure;
    let mut facts = Vec::new();
    let mut add = |kind, range: &Range<usize>, detail: u64| {
        facts.push(Fact { kind, offset: range.start, digest: digest((kind, page.digest(range), detail)) });
    };
    text_lines(page).for_each(|line| add(Kind::Line, &line, 0));
    for block in &structure.blocks {
        add(Kind::Block, &line_from(page, block.range.start), block.kind as u64);
    }
    for used in &structure.references {
        add(Kind::Reference, &used.range, page.digest(&structure.definitions[used.definition].range));
    }
    for link in &structure.links {
        landing(file_set, page, link).into_iter().for_each(|landing| add(Kind::Link, &link.range, landing));
    }
    for pair in &page.tags {
        let close = page.digest(&line_from(page, pair.close.start));
        add(Kind::Tags, &line_from(page, pair.open.start), close);
    }
    facts
}

/// What a link leads to: the line of its anchor if that can move, or else a path. `None` if it leads nowhere.
fn landing(file_set: &FileSet<'_>, page: &Page, link: &Link) -> Option<u64> {
    if let Some((path, anchor)) = (file_set.anchored_target)(&page.path, link)
        && let Some(target) = file_set.page(&path)
    {
        return Some(target.digest(&line_from(target, target.structure.anchors.named(&anchor)?)));
    }
    let target = if link.destination.is_empty() { None } else { Target::resolve(&page.path, &link.destination) };
    Some(digest(target.map(|target| (target.path, target.anchor))))
}

fn digest(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
