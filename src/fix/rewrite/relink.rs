//! Turns drafts into text, with each link leading where it led before.

use std::collections::HashMap;

use super::draft::{Draft, Piece};
use crate::fix::links::{self, rebase, relative};
use crate::fix::read::library::Library;
use crate::fix::read::page::{Page, within};
use crate::text::RepoPath;
use crate::text::markdown::{self, Link};

/// Where an anchor will be.
struct Home {
    path: RepoPath,
    /// Repeated titles are numbered, so a heading's anchor can change when another one leaves.
    renamed: Option<String>,
}

pub struct Relinker<'a> {
    library: &'a Library,
    /// The files that are edited, as they are.
    pages: HashMap<&'a RepoPath, &'a Page>,
    homes: HashMap<(&'a RepoPath, usize), Home>,
}

impl<'a> Relinker<'a> {
    pub fn new(library: &'a Library, drafts: &'a [Draft]) -> Self {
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
            let mut headings = Vec::new();
            for piece in &draft.pieces {
                let Piece::Copied { page, range, is_echo } = piece else { continue };
                let inside = within(&page.structure.outline.headings, range, |heading| heading.offset);
                headings.extend(inside.iter().map(|heading| (heading, (&page.path, heading.offset), *is_echo)));
                if *is_echo {
                    continue;
                }
                for &offset in within(&offsets[&page.path], range, |&offset| offset) {
                    homes.insert((&page.path, offset), Home { path: draft.path.clone(), renamed: None });
                }
            }
            let names = markdown::heading_anchors(headings.iter().map(|&(heading, ..)| heading));
            for ((_, place, is_echo), name) in headings.into_iter().zip(names) {
                if !is_echo && name != old_names[&place] {
                    homes.insert(place, Home { path: draft.path.clone(), renamed: Some(name) });
                }
            }
        }
        Self { library, pages, homes }
    }

    pub fn text(&self, draft: &Draft) -> String {
        let mut text = String::new();
        for piece in &draft.pieces {
            let (page, range) = match piece {
                Piece::Copied { page, range, .. } => (page, range),
                Piece::Written(line) => {
                    text += line;
                    continue;
                }
            };
            let mut copied_to = range.start;
            for link in within(&page.structure.links, range, |link| link.written.start) {
                if let Some(new) = self.destination(page, link, &draft.path)
                    && (page.path != draft.path || page.may_edit(&link.range))
                {
                    text.extend([&page.text[copied_to..link.written.start], &new]);
                    copied_to = link.written.end;
                }
            }
            text += &page.text[copied_to..range.end];
        }
        text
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
        let (path, anchor) = self.library.anchored_target(&page.path, link)?;
        let target = self.pages.get(&path)?;
        let offset = target.structure.anchors.named(&anchor)?;
        Some((&target.path, self.homes.get(&(&target.path, offset))?))
    }
}
