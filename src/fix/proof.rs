//! Checks that edits lose nothing. It parses the result afresh, and knows nothing of how it was made.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::FixedState;

use super::page::{Page, is_blank, within};
use super::relink::anchored_target;
use crate::repo::snapshot::Snapshot;
use crate::text::RepoPath;
use crate::text::lines;
use crate::text::markdown::{Link, Target};

/// The files that a plan touches, on one side of it.
pub struct Side<'a> {
    pub snapshot: &'a Snapshot,
    pub pages: HashMap<&'a RepoPath, &'a Page>,
}

/// Something that is true of a file before, and must be true of some file afterwards.
struct Fact {
    what: &'static str,
    offset: usize,
    digest: u64,
}

/// Describes the first line, block, link or reference of `before` that `after` lacks.
pub fn first_loss(before: &Side<'_>, after: &Side<'_>) -> Option<String> {
    let mut kept: foldhash::HashMap<u64, usize> = foldhash::HashMap::default();
    for fact in after.pages.values().flat_map(|page| after.facts(page)) {
        *kept.entry(fact.digest).or_default() += 1;
    }
    let mut pages: Vec<_> = before.pages.values().collect();
    pages.sort_by_key(|page| &page.path);
    pages.into_iter().find_map(|page| {
        let mut take = |digest| kept.get_mut(&digest).filter(|left| **left > 0).map(|left| *left -= 1);
        let Fact { what, offset, .. } = before.facts(page).into_iter().find(|fact| take(fact.digest).is_none())?;
        Some(format!("the {what} at {}:{}", page.path, lines::line_at(page.text.as_bytes(), offset)))
    })
}

impl Side<'_> {
    fn facts(&self, page: &Page) -> Vec<Fact> {
        let structure = &page.structure;
        let mut facts = Vec::new();
        let mut add = |what, range: &Range<usize>, detail: u64| {
            facts.push(Fact { what, offset: range.start, digest: digest((what, words(page, range), detail)) });
        };
        let mut start = 0;
        for line in page.text.split_inclusive(['\r', '\n']) {
            let own = line.trim_start_matches('\u{feff}');
            if !own.chars().all(is_blank) {
                add("line", &(start + line.len() - own.len()..start + line.len()), 0);
            }
            start += line.len();
        }
        for block in &structure.blocks {
            add("block", &line_from(page, block.range.start), block.kind as u64);
        }
        for used in &structure.references {
            add("reference", &used.range, words(page, &structure.definitions[used.definition].range));
        }
        for link in &structure.links {
            self.landing(page, link).into_iter().for_each(|landing| add("link", &link.range, landing));
        }
        facts
    }

    /// What a link leads to: the line of its anchor if that can move, or else a path. `None` if it leads nowhere.
    fn landing(&self, page: &Page, link: &Link) -> Option<u64> {
        if let Some((path, anchor)) = anchored_target(self.snapshot, &page.path, link)
            && let Some(target) = self.pages.get(&path)
        {
            return Some(words(target, &line_from(target, target.structure.anchors.named(&anchor)?)));
        }
        let target = Target::resolve(&page.path, &link.destination).filter(|_| !link.destination.is_empty());
        Some(digest(target.map(|target| (target.path, target.anchor))))
    }
}

fn digest(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn line_from(page: &Page, start: usize) -> Range<usize> {
    start..page.text[start..].find(['\r', '\n']).map_or(page.text.len(), |end| start + end)
}

/// A digest of the text without its link destinations and its last line end.
fn words(page: &Page, range: &Range<usize>) -> u64 {
    let end = range.start + page.text[range.clone()].trim_end_matches(['\r', '\n']).len();
    let (mut hasher, mut start) = (FixedState::default().build_hasher(), range.start);
    for link in within(&page.structure.links, &(start..end), |link| link.written.start) {
        page.text[start..link.written.start].hash(&mut hasher);
        start = link.written.end.min(end);
    }
    page.text[start..end].hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::snapshot::{Kind, Overlay};

    const BEFORE: &str = "# A\n\n[up](#a) [out](x.md) [ref]\n\n[ref]: y.md\n";

    fn loss(after: &[(&str, &str)]) -> Option<String> {
        let [before, after] = [&[("a.md", BEFORE)], after].map(|files| {
            let stored = |text: &str| Some((Kind::File, text.as_bytes().to_vec().into()));
            let edits = files.iter().map(|(path, text)| (RepoPath::new(path), stored(text))).collect();
            let pages = files.iter().map(|(path, text)| Page::new(RepoPath::new(path), text.as_bytes()));
            (Overlay::snapshot(None, edits), pages.collect::<Vec<_>>())
        });
        let [before, after] = [&before, &after]
            .map(|(snapshot, pages)| Side { snapshot, pages: pages.iter().map(|page| (&page.path, page)).collect() });
        first_loss(&before, &after)
    }

    #[test]
    fn a_faithful_move_passes_and_each_kind_of_loss_is_named() {
        let good = "[up](../a.md#a) [out](../x.md) [ref]\n\n[ref]: ../y.md\n";
        let moved = |text: &str| loss(&[("a.md", "# A\n"), ("d/b.md", text)]);
        assert_eq!(moved(good), None);
        assert_eq!(moved(&good.replace("out", "in")).unwrap(), "the line at a.md:3");
        assert_eq!(moved(&good.replace("../x", "x")).unwrap(), "the link at a.md:3");
        assert_eq!(moved(&good.replace("../a.md", "")).unwrap(), "the link at a.md:3");
        let parted = [("a.md", "# A\n\n[ref]: y.md\n"), ("d/b.md", good.lines().next().unwrap())];
        assert_eq!(loss(&parted).unwrap(), "the reference at a.md:3");
    }
}
