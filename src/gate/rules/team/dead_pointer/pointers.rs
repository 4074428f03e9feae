//! The pointers in a file, and which of them lead nowhere.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bstr::ByteSlice;

use crate::gate::pointers::readings;
use crate::repo::snapshot::{File, Resolved, Snapshot};
use crate::text::markdown::{Anchors, Link, Structure, Target, has_markdown_name};
use crate::text::{RepoPath, sort};

/// What is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    File,
    Anchor,
    /// A code span names nothing, as most do.
    Mention,
    /// The text of a link gives a path that its file no longer has, as after a directory is renamed.
    StalePath,
}

pub struct DeadPointer {
    pub offset: usize,
    pub line: usize,
    pub written: String,
    /// What it would lead to. A code span may be read from the file's directory, or from the root.
    pub targets: Vec<Target>,
    pub fault: Fault,
}

impl DeadPointer {
    pub fn is_link(&self) -> bool {
        matches!(self.fault, Fault::File | Fault::Anchor)
    }

    /// What makes it the same pointer in another version of its file. Links sort before code spans.
    pub fn identity(&self) -> (bool, &str) {
        (!self.is_link(), &self.written)
    }
}

/// Follows pointers in one snapshot. What it cannot read is not held to be dead.
pub struct Follower<'a> {
    pub snapshot: &'a Snapshot,
    fix_dir: &'a str,
    anchors: RefCell<HashMap<RepoPath, Option<Rc<Anchors>>>>,
    dead: RefCell<HashMap<RepoPath, Rc<Vec<DeadPointer>>>>,
}

impl<'a> Follower<'a> {
    pub fn new(snapshot: &'a Snapshot, fix_dir: &'a str) -> Self {
        Self { snapshot, fix_dir, anchors: RefCell::default(), dead: RefCell::default() }
    }

    /// Those of the file that `path` is or links to, sorted by identity.
    pub fn dead_in(&self, path: &RepoPath) -> Rc<Vec<DeadPointer>> {
        let read = || self.read(&self.snapshot.file_at(path).ok()??);
        self.dead.borrow_mut().entry(path.clone()).or_insert_with(|| read().unwrap_or_default().into()).clone()
    }

    /// `None` if they are not all known.
    pub fn anchors(&self, file: &File) -> Option<Rc<Anchors>> {
        let whole = |found: Structure| (!found.is_partial).then(|| Rc::new(found.anchors));
        let read = || whole(Structure::parse(&self.snapshot.text_at(&file.path)?));
        self.anchors.borrow_mut().entry(file.path.clone()).or_insert_with(read).clone()
    }

    pub fn resolve(&self, path: &RepoPath) -> Option<Resolved> {
        self.snapshot.resolve(&RepoPath::root(), path.bytes()).ok()
    }

    fn read(&self, file: &File) -> Option<Vec<DeadPointer>> {
        let text = self.snapshot.text_at(&file.path)?;
        let structure = Structure::parse(&text);
        let newlines: Vec<_> = text.find_iter("\n").collect();
        let dead = |offset, written: &str, targets, fault| {
            let line = newlines.partition_point(|&newline| newline < offset) + 1;
            DeadPointer { offset, line, written: written.to_owned(), targets, fault }
        };
        // A definition that nothing uses is a common way to write a comment.
        let used: HashSet<_> = structure.references.iter().map(|reference| reference.definition).collect();
        let is_used = |link: &&Link| {
            let index = structure.definitions.partition_point(|definition| definition.range.end <= link.range.start);
            let holder = structure.definitions.get(index).filter(|holder| holder.range.contains(&link.range.start));
            holder.is_none_or(|holder| holder.label.starts_with('^') || used.contains(&index))
        };
        let links = structure.links.iter().filter(is_used).filter_map(|link| {
            let target = Target::resolve(&file.path, &link.destination)?;
            let fault = self.fault(file, &target)?;
            Some(dead(link.written.start, &link.destination, vec![target], fault))
        });
        let spans = structure.code_spans.iter().filter_map(|span| {
            let targets = readings(&file.path, &span.text);
            let is_dead = !targets.is_empty() && targets.iter().all(|target| self.fault(file, target).is_some());
            if !is_dead {
                return None;
            }
            let next_link =
                structure.links.get(structure.links.partition_point(|link| link.written.start < span.range.end));
            let link = next_link.filter(|link| link.range.contains(&span.range.start));
            let linked = link.and_then(|link| Target::resolve(&file.path, &link.destination));
            Some(match linked.filter(|linked| self.is_renamed_pointer(&span.text, linked)) {
                Some(linked) => dead(span.range.start, &span.text, vec![linked], Fault::StalePath),
                None => dead(span.range.start, &span.text, targets, Fault::Mention),
            })
        });
        let mut pointers: Vec<_> = links.chain(spans).collect();
        sort::by(&mut pointers, |a, b| a.identity().cmp(&b.identity()));
        Some(pointers)
    }

    /// Whether `shown` ends like the path of `linked`, which is moved text that exists.
    fn is_renamed_pointer(&self, shown: &str, linked: &Target) -> bool {
        // `fix` writes a path that is not plain text in this way, and it is not stale for that.
        if shown == linked.path.to_string().replace(char::is_control, "?") {
            return false;
        }
        let ending = RepoPath::new(self.fix_dir).join(linked.path.name());
        [shown.as_bytes(), linked.path.bytes()].iter().all(|path| path.ends_with(ending.bytes()))
            && matches!(self.resolve(&linked.path), Some(Resolved::File(_)))
    }

    fn fault(&self, source: &File, target: &Target) -> Option<Fault> {
        match self.resolve(&target.path)? {
            Resolved::Absent | Resolved::Failed(_) => Some(Fault::File),
            Resolved::File(file) if has_markdown_name(&file.path) || file == *source => {
                let anchor = target.anchor.as_deref().filter(|anchor| !names_lines(anchor))?;
                self.anchors(&file)?.find(anchor).is_none().then_some(Fault::Anchor)
            }
            _ => None,
        }
    }
}

/// Whether it is a host's anchor for lines, such as `L10` or `L10C2-L20`.
fn names_lines(anchor: &str) -> bool {
    let is_place = |place: &str| {
        place.strip_prefix('L').is_some_and(|rest| rest.split('C').all(|number| number.parse::<u32>().is_ok()))
    };
    anchor.split('-').all(is_place)
}
