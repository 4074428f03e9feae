//! Turns drafts into text, with each link leading where it led before.

use std::collections::HashMap;
use std::ops::Range;

use super::draft::{Draft, DraftHeading, Piece, Replacement};
use crate::fix::links::{self, rebase, relative};
use crate::fix::read::corpus::Corpus;
use crate::fix::read::page::{Page, within};
use crate::text::markdown::{self, Link};
use crate::text::{RepoPath, sort};

/// Where an anchor will be.
struct Home {
    path: RepoPath,
    /// Repeated titles are numbered, so a heading's anchor can change when another one leaves.
    renamed: Option<String>,
}

pub struct Relinker<'a> {
    corpus: &'a Corpus,
    /// The files that are edited, as they are.
    pages: HashMap<&'a RepoPath, &'a Page>,
    homes: HashMap<(&'a RepoPath, usize), Home>,
}

impl<'a> Relinker<'a> {
    pub fn new(corpus: &'a Corpus, drafts: &'a [Draft]) -> Self {
        let pages: HashMap<_, _> = drafts.iter().flat_map(|draft| &draft.old).map(|old| (&old.path, &**old)).collect();
        let mut old_names = HashMap::new();
        let mut offsets = HashMap::new();
        for (&path, page) in &pages {
            let headings = &page.structure.outline.headings;
            let places = headings.iter().map(|heading| (path, heading.offset));
            old_names.extend(places.zip(markdown::heading_anchors(headings)));
            let mut all: Vec<_> = page.structure.anchors.iter().map(|anchor| anchor.offset).collect();
            all.sort_unstable();
            offsets.insert(path, all);
        }
        let mut homes = HashMap::new();
        for draft in drafts {
            for piece in &draft.pieces {
                let Piece::Copied { page, range, is_echo: false } = piece else { continue };
                for &offset in within(&offsets[&page.path], range, |&offset| offset) {
                    homes.insert((&page.path, offset), Home { path: draft.path.clone(), renamed: None });
                }
            }
            let headings = draft.headings();
            let names = markdown::heading_anchors(headings.iter().map(|found| found.heading));
            for (DraftHeading { heading, home_of }, name) in headings.into_iter().zip(names) {
                if let Some(place) = home_of.map(|path| (path, heading.offset)).filter(|place| name != old_names[place])
                {
                    homes.insert(place, Home { path: draft.path.clone(), renamed: Some(name) });
                }
            }
        }
        Self { corpus, pages, homes }
    }

    pub fn text(&self, draft: &Draft) -> String {
        let mut text = String::new();
        for piece in &draft.pieces {
            match piece {
                Piece::Copied { page, range, .. } => text += &self.copied(draft, page, range),
                Piece::Written(line) | Piece::Title { line, .. } => text += line,
            }
        }
        text
    }

    fn copied(&self, draft: &Draft, page: &Page, range: &Range<usize>) -> String {
        let mut replacements = draft.shifts(page, range);
        for link in page.links_in(range) {
            if let Some(text) = self.destination(page, link, &draft.path)
                && (page.path != draft.path || page.may_edit(&link.range))
            {
                replacements.push(Replacement { range: link.written.clone(), text });
            }
        }
        sort::by_key(&mut replacements, |replacement| (replacement.range.start, replacement.range.end));
        let (mut text, mut copied_to) = (String::new(), range.start);
        for replacement in &replacements {
            text.extend([&page.text[copied_to..replacement.range.start], &replacement.text]);
            copied_to = replacement.range.end;
        }
        text += &page.text[copied_to..range.end];
        if page.line_end == draft.line_end {
            return text;
        }
        text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', draft.line_end)
    }

    /// What to write for a link of `page` that ends up in the file `holder`, unless that is what it has.
    fn destination(&self, page: &Page, link: &Link, holder: &RepoPath) -> Option<String> {
        let written = &page.text[link.written.clone()];
        let (path, tail) = links::split(written);
        let Some((old, home)) = self.home(page, link) else {
            return rebase(written, &page.path, holder);
        };
        let path = match path.starts_with('/') {
            _ if home.path == *holder && page.path != *holder => String::new(),
            _ if home.path == *old && path.is_empty() && old != holder => relative(&holder.dir(), old),
            _ if home.path == *old => rebase(path, &page.path, holder).unwrap_or_else(|| path.to_owned()),
            _ if home.path == *holder => String::new(),
            true => format!("/{}", relative(&RepoPath::root(), &home.path)),
            false => relative(&holder.dir(), &home.path),
        };
        Some(match &home.renamed {
            Some(name) => format!("{path}{}#{name}", tail.split('#').next().unwrap_or_default()),
            None => path + tail,
        })
    }

    /// For a link to an anchor in an edited file: that file, and where the anchor will be.
    fn home(&self, page: &Page, link: &Link) -> Option<(&RepoPath, &Home)> {
        let (path, anchor) = self.corpus.anchored_target(&page.path, link)?;
        let target = self.pages.get(&path)?;
        let offset = target.structure.anchors.named(&anchor)?;
        Some((&target.path, self.homes.get(&(&target.path, offset))?))
    }
}
