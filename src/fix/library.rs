//! The Markdown files of one snapshot, each read once, and the links that lead to their anchors.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;

use super::page::Page;
use super::relink::anchored_target;
use crate::gate::project::Project;
use crate::policy::Patterns;
use crate::repo::snapshot::{File, Kind, MAX_DOCUMENT_BYTES, Query, Resolved, Snapshot, Unknown, Why};
use crate::text::markdown::{MARKDOWN_ENDINGS, has_markdown_name};
use crate::text::{Error, RepoPath, Result};

/// A link to an anchor.
pub struct Referral {
    pub from: Rc<Page>,
    pub range: Range<usize>,
    pub anchor: String,
}

pub struct Library<'a> {
    pub project: &'a Project,
    spare: &'a Patterns,
    /// For each real file that an agent loads, the paths under which it does.
    loaded_as: &'a BTreeMap<RepoPath, Vec<RepoPath>>,
    pages: RefCell<HashMap<RepoPath, Rc<Page>>>,
}

impl<'a> Library<'a> {
    pub fn new(project: &'a Project, spare: &'a Patterns, loaded_as: &'a BTreeMap<RepoPath, Vec<RepoPath>>) -> Self {
        Self { project, spare, loaded_as, pages: RefCell::default() }
    }

    /// `path` is that of a real file.
    pub fn page(&self, path: &RepoPath) -> Result<Rc<Page>> {
        if let Some(page) = self.pages.borrow().get(path) {
            return Ok(page.clone());
        }
        let mut page = read(&self.project.snapshot, path)?;
        if self.loaded_as.get(path).into_iter().flatten().chain([path]).any(|name| self.spare.cover_file(name)) {
            page.frozen = Some("is named by --spare".to_owned());
        } else if !self.is_markdown(path) {
            page.frozen = Some("is not Markdown".to_owned());
        }
        if self.is_measured(path) {
            let protected = self.project.policy.protect.sections(&page.structure.outline, page.text.len());
            page.sealed.extend(protected.map(|(_, range)| range).collect::<Vec<_>>());
        }
        Ok(self.pages.borrow_mut().entry(path.clone()).or_insert(Rc::new(page)).clone())
    }

    /// Whether an agent loads the real file `path`, or a budget caps it.
    pub fn is_measured(&self, path: &RepoPath) -> bool {
        self.loaded_as.contains_key(path) || self.project.policy.budgets.for_file(path).next().is_some()
    }

    /// Whether `path` is a file that an agent loads, or has the name of a Markdown file.
    pub fn is_markdown(&self, path: &RepoPath) -> bool {
        self.loaded_as.contains_key(path) || has_markdown_name(path)
    }

    /// The links in every tracked Markdown file to an anchor in one of the real files `targets`.
    pub fn referrals(&self, targets: &[RepoPath]) -> Result<HashMap<RepoPath, Vec<Referral>>> {
        let snapshot = &self.project.snapshot;
        let wanted: HashSet<_> = targets.iter().collect();
        let found = snapshot.search(&RepoPath::root(), Query::LinksAndEndings(MARKDOWN_ENDINGS));
        found.gaps.into_iter().next().map_or(Ok(()), |gap| Err(self.unreadable(&gap)))?;
        let (mut names, mut files): (HashSet<_>, _) = (targets.iter().map(RepoPath::name).collect(), Vec::new());
        for path in found.paths.iter().chain(self.loaded_as.keys()).chain(targets) {
            match snapshot.resolve(&path.dir(), path.name()) {
                Ok(Resolved::File(file)) if file.path == *path => files.push(file),
                Ok(Resolved::File(file)) if wanted.contains(&file.path) => drop(names.insert(path.name())),
                Err(gap) if gap.why == Why::Unmerged => return Err(self.unreadable(&gap)),
                _ => {}
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup();
        let others = files.iter().filter(|file| !self.loaded_as.contains_key(&file.path));
        snapshot.expect(others.filter_map(|file| file.id).collect());

        let mut referrals: HashMap<_, _> = targets.iter().map(|path| (path.clone(), Vec::new())).collect();
        for file in &files {
            let text = snapshot.open_stored(file, MAX_DOCUMENT_BYTES).and_then(|document| document.text());
            if !may_refer(&text.map_err(|gap| self.unreadable(&gap))?, &names, wanted.contains(&file.path)) {
                continue;
            }
            let from = self.page(&file.path)?;
            for link in &from.structure.links {
                if let Some((path, anchor)) = anchored_target(snapshot, &from.path, link)
                    && let Some(referrals) = referrals.get_mut(&path)
                {
                    referrals.push(Referral { from: from.clone(), range: link.range.clone(), anchor });
                }
            }
        }
        Ok(referrals)
    }

    /// A note for each of `patterns` that spares no file, which is likely a typo.
    pub fn idle_spares(&self, patterns: &[String]) -> Vec<String> {
        let is_idle = |pattern: &&String| {
            let spare = Patterns::new(&[], std::slice::from_ref(pattern));
            let found = self.project.snapshot.search(&RepoPath::root(), Query::LinksAndEndings(MARKDOWN_ENDINGS));
            !self.loaded_as.values().flatten().chain(&found.paths).any(|path| spare.cover_file(path))
        };
        let note = |pattern| format!("--spare {pattern} matches no Markdown file; a pattern is read from the root");
        patterns.iter().filter(|pattern| !pattern.starts_with('!')).filter(is_idle).map(note).collect()
    }

    fn unreadable(&self, gap: &Unknown) -> Error {
        let error = Error::new(format!("cannot look for links to the text that would move: {gap}"));
        match &self.project.fetch_command {
            _ if gap.why == Why::Unmerged => error.help("resolve the conflict, `git add` the file, and run this again"),
            Some(_) => error.help("this is a partial clone; `git grep --cached -c . -- '*.md*'` fetches the files"),
            None => error,
        }
    }
}

pub fn read(snapshot: &Snapshot, path: &RepoPath) -> Result<Page> {
    let cannot = |gap: Unknown| Error::new(gap.to_string());
    match snapshot.entry(path).map_err(cannot)? {
        Some(entry) if entry.kind == Kind::File => {
            Page::read(snapshot, &File { path: path.clone(), id: entry.id }).map_err(cannot)
        }
        _ => Err(Error::new(format!("{path} is not a tracked file"))),
    }
}

/// Whether a `#` follows one of `names`, or with `is_target` begins a destination. It spares most files the parser.
fn may_refer(text: &[u8], names: &HashSet<&[u8]>, is_target: bool) -> bool {
    text.find_iter("#").any(|hash| {
        let before = &text[hash.saturating_sub(1000)..hash];
        if before.last().is_none_or(|last| b"#\n\r".contains(last)) {
            return false;
        }
        let word = before.rsplit(|&byte| byte == b'/' || byte == b'\n').next().unwrap_or_default();
        let path = word.split_str("?").next().unwrap_or_default();
        let opens = |rest: &[u8]| [&b"("[..], b"<", b"\"", b"'", b":", b"="].iter().any(|mark| rest.ends_with(mark));
        (is_target && opens(before.trim_ascii_end()))
            || word.contains(&b'%')
            || names.iter().any(|name| word.ends_with(name) || path.ends_with(name))
    })
}
