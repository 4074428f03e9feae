//! Takes stock of a file in its repository: where its text can go, and what others rely on finding in it.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::library::{Library, Referral};
use super::names::Taken;
use super::page::Page;
use super::readers;
use super::stock::{Extract, Stock};
use crate::repo::snapshot::{Kind, Snapshot};
use crate::text::markdown::Structure;
use crate::text::{Error, RepoPath, Result, words};

/// The stock of a file, or why it is left alone, to follow "it".
pub type Stocked = std::result::Result<Rc<Stock>, String>;

pub struct Stocker<'a> {
    pub library: &'a Library<'a>,
    /// The links to each file that may be asked to give.
    pub referrals: &'a HashMap<RepoPath, Vec<Referral>>,
    /// Leaves alone the other files that count towards a limit, since a retargeted link is longer.
    pub spares_bystanders: bool,
}

impl Stocker<'_> {
    pub fn may_relink(&self, page: &Page) -> bool {
        let is_bystander = !self.referrals.contains_key(&page.path) && self.library.is_measured(&page.path);
        !(self.spares_bystanders && is_bystander)
    }

    /// `loaded` is where the file is cut today, and nothing moves from beyond `horizon`. Both are as checked out.
    pub fn stock(&self, path: &RepoPath, loaded: u64, horizon: Option<u64>) -> Result<Stocked> {
        let (project, page) = (self.library.project, self.library.page(path)?);
        let folder = path.dir().join(&project.policy.fix_dir);
        if let Some(reason) = page.frozen.clone().or_else(|| blocked(&project.snapshot, &folder)) {
            return Ok(Err(reason));
        }
        let mut pins = readers::imports(&project.snapshot, &page);
        pins.extend(horizon.map(|horizon| page.stored_offset(horizon as usize)..usize::MAX));
        for Referral { from, range, anchor } in &self.referrals[path] {
            if !from.may_edit(range) || !self.may_relink(from) {
                pins.extend(anchored(&page.structure, anchor));
            }
        }
        let reopen = |earlier: &RepoPath| {
            let earlier = self.library.page(earlier).ok().filter(|_| !self.library.is_measured(earlier));
            earlier.filter(|earlier| takes_more(earlier, &page))
        };
        Ok(Ok(Rc::new(Stock::new(page.clone(), folder, &pins, page.stored_offset(loaded as usize), reopen))))
    }
}

/// The names that a folder has already.
pub fn taken(snapshot: &Snapshot, folder: &RepoPath) -> Taken {
    let mut taken = Taken::default();
    for (name, _) in snapshot.list(folder).ok().flatten().unwrap_or_default().iter() {
        taken.add(&String::from_utf8_lossy(name));
    }
    taken
}

/// Why `folder` cannot be a plain directory on every file system.
fn blocked(snapshot: &Snapshot, folder: &RepoPath) -> Option<String> {
    let listing = snapshot.list(&folder.dir()).ok()??;
    let mut alike = listing.iter().filter(|(name, _)| name.eq_ignore_ascii_case(folder.name()));
    let (name, _) = alike.find(|(name, entry)| *name != folder.name() || entry.kind != Kind::Dir)?;
    Some(format!("has {} where its folder would be (`fix-dir` names another)", folder.dir().join(name)))
}

/// What must stay for an anchor to keep its name: its own place, and the headings that it is numbered after.
fn anchored(structure: &Structure, anchor: &str) -> Vec<Range<usize>> {
    let Some(offset) = structure.anchors.named(anchor) else { return Vec::new() };
    let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').to_lowercase();
    let alike = structure.anchors.iter().filter(|other| other.offset <= offset && stem(&other.name) == stem(anchor));
    alike.map(|other| other.offset).chain([offset]).map(|offset| offset..offset + 1).collect()
}

/// Whether text from `source` would keep its meaning at the end of `earlier`.
fn takes_more(earlier: &Page, source: &Page) -> bool {
    let probed = format!("{}\n\nx", earlier.text);
    let last = Structure::parse(probed.as_bytes()).blocks.pop();
    let is_closed = last.is_some_and(|block| block.range.start == probed.len() - 1);
    let shares_label = earlier.structure.definitions.iter().any(|theirs| {
        let meaning = |page: &Page, range: &Range<usize>| page.text[range.clone()].trim_end().replace("../", "");
        let ours = source.structure.definitions.iter().find(|ours| ours.label == theirs.label);
        ours.is_some_and(|ours| meaning(source, &ours.range).replace("./", "") != meaning(earlier, &theirs.range))
    });
    earlier.frozen.is_none() && is_closed && !shares_label
}

/// All that can move of the section that `--move` names by its title or its anchor.
pub fn chosen(stock: &Stock, title: &str) -> Result<Vec<Extract>> {
    let (page, all) = (&stock.page, 0..stock.sections.len());
    let offset = |section: usize| Some(page.structure.outline.headings[stock.sections[section].heading?].offset);
    let is_titled =
        |&section: &usize| stock.title(section).is_some_and(|own| own.to_lowercase() == title.to_lowercase());
    let titled: Vec<_> = all.clone().filter(is_titled).collect();
    let anchor = page.structure.anchors.named(title);
    let anchored = all.clone().find(|&section| anchor.is_some() && offset(section) == anchor);
    let section = match (titled.as_slice(), anchored) {
        (&[only], _) => only,
        (_, Some(section)) if titled.is_empty() || stock.title(section) != Some(title) => section,
        ([], _) => {
            let error = Error::new(format!("{} has no section {}", page.path, words::quoted(title)));
            let titles: Vec<_> = all.filter_map(|section| stock.title(section)).collect();
            let is_alike = |near: &&str| strsim::jaro_winkler(&title.to_lowercase(), &near.to_lowercase()) > 0.8;
            return Err(match words::nearest(title, titles.iter().copied()).filter(is_alike) {
                Some(near) => error.help(format!("did you mean \"{near}\"?")),
                None if titles.is_empty() => error,
                None => error.help(format!("it has {}", words::list(titles.into_iter().map(words::quoted), "and", 6))),
            });
        }
        (several, _) => {
            let is_theirs = |at: usize| several.iter().any(|&section| offset(section) == Some(at));
            let anchors = page.structure.anchors.iter().filter(|anchor| is_theirs(anchor.offset));
            let anchors = words::list(anchors.map(|anchor| format!("#{}", anchor.name)), "or", 5);
            let message = format!("{} has {} sections {}", page.path, several.len(), words::quoted(title));
            return Err(Error::new(message).help(format!("name one by its anchor: {anchors}")));
        }
    };
    let (mut extracts, mut pending) = (Vec::new(), vec![section]);
    while let Some(section) = pending.pop() {
        match stock.whole(section, section) {
            Some(whole) => extracts.push(whole),
            None => {
                extracts.extend(stock.stretches(section, |_| true));
                pending.extend(stock.sections[section].children.iter().rev());
            }
        }
    }
    let body = stock.sections[section].own.start..stock.sections[section].end;
    if extracts.is_empty() && !stock.has_pointer(&body) {
        return Err(Error::new(format!("nothing in {} of {} can move", words::quoted(title), page.path))
            .help("protected sections, generated blocks and imports stay where they are"));
    }
    Ok(extracts)
}
