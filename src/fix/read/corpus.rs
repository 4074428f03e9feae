//! One snapshot as `fix` sees it: its chains, its Markdown files, each read once, and the links to their headings.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;

use super::copies;
use super::page::Page;
use super::readers::Readers;
use crate::fix::pointer::{self, Pointer};
use crate::gate::copies::{NAMES, ORIGINAL};
use crate::gate::generators::{self, Generated};
use crate::gate::project::Project;
use crate::load::Chain;
use crate::policy::Patterns;
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, Query, Resolved, Snapshot, Unknown, Why};
use crate::text::markdown::{Link, MARKDOWN_ENDINGS, Target, has_markdown_name};
use crate::text::{Error, RepoPath, Result, sort, words};

const MOST_NAMED_SOURCES: usize = 3;

/// A link to an anchor.
pub struct Referral {
    pub from: Rc<Page>,
    pub range: Range<usize>,
    pub anchor: String,
}

pub struct Corpus {
    pub project: Project,
    spare: Rc<Patterns>,
    /// Says which Markdown files are tracked, if the snapshot is the worktree.
    index: Option<Rc<Snapshot>>,
    chains: OnceCell<Vec<Chain>>,
    readers: OnceCell<foldhash::HashMap<RepoPath, Readers>>,
    pages: RefCell<HashMap<RepoPath, Rc<Page>>>,
    originals: RefCell<HashMap<RepoPath, RepoPath>>,
    /// The Markdown files that could not be searched for links, since Git LFS holds their text.
    pub skipped: RefCell<BTreeSet<RepoPath>>,
}

impl Corpus {
    pub fn new(project: Project, spare: Rc<Patterns>, index: Option<Rc<Snapshot>>) -> Self {
        let (chains, readers, pages, originals, skipped) = Default::default();
        Self { project, spare, index, chains, readers, pages, originals, skipped }
    }

    /// The same for the snapshot that some edits lead to.
    pub fn after(&self, project: Project) -> Self {
        Self::new(project, self.spare.clone(), self.index.clone())
    }

    pub fn is_worktree(&self) -> bool {
        self.index.is_some()
    }

    /// The chain of every scope, for each harness that is on.
    pub fn chains(&self) -> &[Chain] {
        self.chains.get_or_init(|| self.project.chains())
    }

    /// The directories that could not be searched for scopes.
    pub fn gaps(&self) -> impl Iterator<Item = &Unknown> {
        self.project.judged_scopes().flat_map(|(_, scopes)| &scopes.gaps)
    }

    /// For each real file that an agent loads.
    pub fn readers(&self) -> &foldhash::HashMap<RepoPath, Readers> {
        self.readers.get_or_init(|| Readers::of(self.chains()))
    }

    /// `path` is that of a real file.
    pub fn page(&self, path: &RepoPath) -> Result<Rc<Page>> {
        if let Some(page) = self.pages.borrow().get(path) {
            return Ok(page.clone());
        }
        let mut page = Page::read(&self.project.snapshot, path)?;
        if self.is_spared(path) {
            page.frozen = Some("is named by --spare".to_owned());
        } else if !self.readers().contains_key(path) && !has_markdown_name(path) {
            page.frozen = Some("is not Markdown".to_owned());
        } else if let Some(generated) = generators::generated(&self.project.snapshot, path, page.text.as_bytes()) {
            page.frozen = Some(describe(&generated));
        }
        if self.is_measured(path) {
            let protected = self.project.policy.protect.sections(&page.structure.outline, page.text.len());
            page.sealed.extend(protected.map(|(_, range)| range).collect::<Vec<_>>());
        }
        Ok(self.pages.borrow_mut().entry(path.clone()).or_insert(Rc::new(page)).clone())
    }

    pub fn pointers(&self, page: &Page) -> Vec<Pointer> {
        pointer::find(&page.path, &page.text, &page.structure, &self.project.policy.fix_dir)
    }

    /// The offset at which the tightest chain cuts the file, or its length.
    pub fn cut_at(&self, page: &Page) -> usize {
        let read = self.readers().get(&page.path).and_then(Readers::fewest_bytes);
        read.map_or(page.text.len(), |read| page.stored_offset(read as usize))
    }

    fn is_spared(&self, path: &RepoPath) -> bool {
        let names = self.readers().get(path).into_iter().flat_map(|readers| &readers.names);
        names.chain([path]).any(|name| self.spare.cover_file(name))
    }

    /// Whether an agent loads the real file `path`, or a budget caps it.
    pub fn is_measured(&self, path: &RepoPath) -> bool {
        self.readers().contains_key(path) || self.project.policy.budgets.for_file(path).next().is_some()
    }

    /// The file whose edits the real file `path` follows: the one that it is a copy of, or else itself.
    pub fn original(&self, path: &RepoPath) -> RepoPath {
        let find = || {
            let original = copies::original(&self.project.snapshot, path)?;
            self.page(path).ok()?.frozen.is_none().then_some(original)
        };
        let find = || find().unwrap_or_else(|| path.clone());
        self.originals.borrow_mut().entry(path.clone()).or_insert_with(find).clone()
    }

    pub fn copies(&self, path: &RepoPath) -> Vec<RepoPath> {
        if path.name() != ORIGINAL.as_bytes() {
            return Vec::new();
        }
        NAMES.iter().map(|name| path.dir().join(name)).filter(|copy| self.original(copy) == *path).collect()
    }

    /// The real file and the anchor that a link in `file` names. A link to a copy counts as one to its original.
    pub fn anchored_target(&self, file: &RepoPath, link: &Link) -> Option<(RepoPath, String)> {
        let Target { path, anchor: Some(anchor) } = Target::resolve(file, &link.destination)? else { return None };
        Some((self.original(&self.project.snapshot.file_at(&path).ok()??.path), anchor))
    }

    /// Every tracked Markdown file and symlink, and those on the disk in the folders beside `beside`.
    fn markdown_paths(&self, beside: &BTreeSet<RepoPath>) -> Result<Vec<RepoPath>> {
        let query = Query::LinksAndEndings(MARKDOWN_ENDINGS);
        let mut found = self.index.as_ref().unwrap_or(&self.project.snapshot).search(&RepoPath::root(), query);
        if let Some(gap) = found.gaps.first() {
            return Err(self.unreadable(gap));
        }
        if self.is_worktree() {
            for folder in beside.iter().map(|path| path.dir().join(&self.project.policy.fix_dir)) {
                found.paths.extend(self.project.snapshot.search(&folder, query).paths);
            }
        }
        Ok(found.paths)
    }

    /// The links in every tracked Markdown file to an anchor in one of the real files `targets`.
    pub fn referrals(&self, targets: &BTreeSet<RepoPath>) -> Result<HashMap<RepoPath, Vec<Referral>>> {
        let snapshot = &self.project.snapshot;
        let paths = self.markdown_paths(targets)?;
        let copies: Vec<_> = targets.iter().flat_map(|target| self.copies(target)).collect();
        let mut names: HashSet<_> = targets.iter().chain(&copies).map(RepoPath::name).collect();
        let mut files = Vec::new();
        for path in paths.iter().chain(self.readers().keys()).chain(targets) {
            match snapshot.resolve(&path.dir(), path.name()) {
                Ok(Resolved::File(file)) if file.path == *path => files.push(file),
                Ok(Resolved::File(file)) if targets.contains(&file.path) => drop(names.insert(path.name())),
                Err(gap) if gap.why == Why::Unmerged => return Err(self.unreadable(&gap)),
                _ => {}
            }
        }
        sort::by(&mut files, |a, b| a.path.cmp(&b.path));
        files.dedup();
        let unread = files.iter().filter(|file| !self.readers().contains_key(&file.path));
        snapshot.expect(unread.filter_map(|file| file.id).collect());

        let mut referrals: HashMap<_, _> = targets.iter().map(|path| (path.clone(), Vec::new())).collect();
        for file in &files {
            let text = match snapshot.open_stored(file, MAX_DOCUMENT_BYTES).and_then(|document| document.text()) {
                Ok(text) => text,
                Err(Unknown { path, why: Why::LfsPointer(_) }) => {
                    self.skipped.borrow_mut().insert(path);
                    continue;
                }
                Err(gap) => return Err(self.unreadable(&gap)),
            };
            if !may_refer(&text, &names, targets.contains(&file.path)) || self.original(&file.path) != file.path {
                continue;
            }
            let from = self.page(&file.path)?;
            for link in &from.structure.links {
                if let Some((path, anchor)) = self.anchored_target(&from.path, link)
                    && let Some(referrals) = referrals.get_mut(&path)
                {
                    referrals.push(Referral { from: from.clone(), range: link.range.clone(), anchor });
                }
            }
        }
        Ok(referrals)
    }

    /// Whether a pattern of `--spare` matches no file, which is likely a typo.
    pub fn spares_nothing(&self, pattern: &String) -> bool {
        let spare = Patterns::new(&[], std::slice::from_ref(pattern));
        let paths = self.markdown_paths(&BTreeSet::new());
        let loaded = self.readers().values().flat_map(|readers| &readers.names);
        !loaded.chain(paths.iter().flatten()).any(|path| spare.cover_file(path))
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

/// Why a generator's output is left alone, and what to shorten in its place. It follows "it".
fn describe(generated @ Generated { generator, banner_line, sources }: &Generated) -> String {
    let Some((generator, command)) = generator.zip(generated.command()) else {
        return format!("says on line {} that it is generated", banner_line.unwrap_or(1));
    };
    let sized = sources.iter().map(|input| format!("{} ({})", input.path, words::bytes(input.bytes)));
    let sources = match sources.is_empty() {
        true => "its sources".to_owned(),
        false => format!("its largest sources, {},", words::list(sized.take(MOST_NAMED_SOURCES), "and", usize::MAX)),
    };
    format!("is generated by {}: shorten {sources} and run `{command}`", generator.name)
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
            || (word.contains(&b'%') && !word.ends_with(b" "))
            || names.iter().any(|name| word.ends_with(name) || path.ends_with(name))
    })
}
