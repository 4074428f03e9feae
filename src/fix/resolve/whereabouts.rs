//! Where each line of the base is now, on the side that moved text.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;

use super::alignment::{Aligner, Origins};
use super::edition::{Edition, START};
use crate::gate::pointers::Pointers;
use crate::repo::snapshot::{Kind, Snapshot, changes};
use crate::text::{RepoPath, markdown};

/// In a file that nothing points to, less than this could be there by chance.
const FEWEST_UNANNOUNCED_BYTES: usize = 120;

/// The conflicted file itself, in `Whereabouts::files`.
pub const SOURCE: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LineHome {
    pub file: usize,
    pub line: usize,
}

/// A file that has lines of the base.
pub struct Holder {
    pub edition: Edition,
    pub origins: Origins,
    /// The lines that the mover wrote: not from the base, and not in this file on the editor's side.
    pub is_new: Vec<bool>,
    /// For each new line, the other holders that its block points to.
    pub leads_to: Vec<BTreeSet<usize>>,
}

impl Holder {
    /// Whether the mover added this line as text of its own, and not as a pointer.
    pub fn is_addition(&self, line: usize) -> bool {
        self.is_new[line] && self.leads_to[line].is_empty()
    }
}

pub struct Whereabouts {
    pub files: Vec<Holder>,
    /// For each line of the base. Empty if the mover deleted it, or changed it other than by retitling a heading.
    pub homes: Vec<Vec<LineHome>>,
}

/// The rest of the repository, where moved lines are looked for.
pub struct SearchArea<'a> {
    /// On the merged files, with the mover's version of those in conflict.
    pub pointers: Pointers<'a>,
    /// The editor's commit, if git has recorded it.
    pub editor: Option<&'a Snapshot>,
}

/// A file that may have received lines.
struct Recipient {
    edition: Edition,
    origins: Origins,
    /// The lines that it has on the editor's side too.
    is_older: Vec<bool>,
    /// Whether its older lines count as moved, since the mover has put a pointer to it in their place.
    is_new_target: bool,
}

impl Recipient {
    fn new(edition: Edition, is_new_target: bool, older: &[u8]) -> Self {
        let older: HashSet<_> = older.lines().collect();
        let is_older =
            edition.lines.iter().map(|line| line.text.as_bytes().lines().all(|line| older.contains(line))).collect();
        Self { edition, origins: Origins::new(), is_older, is_new_target }
    }

    fn may_start(&self, line: usize) -> bool {
        self.is_new_target || !self.is_older[line]
    }
}

impl Whereabouts {
    pub fn find(base: &Edition, mover: Edition, around: &SearchArea<'_>) -> Self {
        let mut aligner = Aligner::new(base);
        let mut source = Recipient::new(mover, true, b"");
        source.origins = aligner.match_unique(&source.edition, |_| true);
        aligner.mark_found(&source.origins);
        let announced = around.targets(&source.edition);
        let known = around.targets(base);
        // A file that is gone cannot point to where its text is.
        let fewest_unannounced_bytes = if source.edition.text.is_empty() { 1 } else { FEWEST_UNANNOUNCED_BYTES };
        let mut files = vec![source];

        // Files that the mover points to come first, so that a copy elsewhere does not compete with them.
        for is_announced in [true, false] {
            let is_missing = missing(base, &files);
            let paths = if is_announced { announced.clone() } else { &around.changed_files() - &announced };
            let wanted: HashSet<_> =
                base.inner().filter(|&line| is_missing[line]).map(|line| base.lines[line].text.as_bytes()).collect();
            for path in paths.into_iter().filter(|path| *path != base.path && !wanted.is_empty()) {
                let Some(text) = text_at(around.pointers.snapshot, &path) else { continue };
                if !is_announced && !text.as_bytes().lines().any(|line| wanted.contains(line)) {
                    continue;
                }
                let older = around.editor.and_then(|editor| text_at(editor, &path)).unwrap_or_default();
                let is_new_target = is_announced && !known.contains(&path);
                let mut file = Recipient::new(Edition::new(path, text), is_new_target, older.as_bytes());
                file.origins = aligner.match_unique(&file.edition, |line| file.may_start(line));
                let fewest_bytes = if is_announced { 1 } else { fewest_unannounced_bytes };
                // A title copies its heading, also where the mover's own text parts it from the lines that moved.
                let title = file.origins[START + 1].filter(|&origin| is_new_target && base.level(origin).is_some());
                keep_moved_runs(base, &mut file.origins, &is_missing, fewest_bytes);
                file.origins[START + 1] = file.origins[START + 1].or(title);
                if is_new_target || file.origins.iter().any(Option::is_some) {
                    aligner.mark_found(&file.origins);
                    files.push(file);
                }
            }
        }
        for file in &mut files {
            let mut origins = std::mem::take(&mut file.origins);
            aligner.match_repeated(&file.edition, &mut origins, |line| file.may_start(line));
            file.origins = origins;
        }
        let is_missing = missing(base, &files[..=SOURCE]);
        files.retain(|file| {
            file.edition.path == base.path || file.origins.iter().flatten().any(|&origin| is_missing[origin])
        });
        Self::of(base, files, around)
    }

    fn of(base: &Edition, files: Vec<Recipient>, around: &SearchArea<'_>) -> Self {
        let paths: Vec<_> = files.iter().map(|file| file.edition.path.clone()).collect();
        let mut found = Self { files: Vec::new(), homes: vec![Vec::new(); base.lines.len()] };
        for (file, Recipient { edition, origins, is_older, .. }) in files.into_iter().enumerate() {
            let mut is_new = vec![false; edition.lines.len()];
            for (line, origin) in origins.iter().enumerate() {
                match origin {
                    Some(origin) => found.homes[*origin].push(LineHome { file, line }),
                    None => is_new[line] = edition.inner().contains(&line) && !is_older[line],
                }
            }
            let mut leads_to = vec![BTreeSet::new(); edition.lines.len()];
            for pointer in around.pointers.in_text(&edition.path, edition.text.as_bytes()) {
                let Some(target) = paths.iter().position(|path| *path == pointer.target.path) else { continue };
                for line in edition.block_of(edition.line_at(pointer.offset)).filter(|&line| is_new[line]) {
                    leads_to[line].insert(target);
                }
            }
            found.files.push(Holder { edition, origins, is_new, leads_to });
        }
        // The moved files go first: the heading above a pointer is known by the heading of its file.
        for file in (0..found.files.len()).rev() {
            found.match_retitled(base, file);
        }
        found
    }

    /// A heading that the mover retitled still marks the same place. It stays a new line, so that no edit replaces it.
    fn match_retitled(&mut self, base: &Edition, file: usize) {
        for line in self.files[file].edition.inner() {
            let holder = &self.files[file];
            if !holder.is_new[line] || holder.edition.level(line).is_none() {
                continue;
            }
            let origin = match (holder.origins[line + 1], holder.leads_to[line + 1].first()) {
                (Some(below @ 1..), _) if self.homes[below - 1].is_empty() => Some(below - 1),
                (None, Some(&moved)) if file == SOURCE => {
                    self.files[moved].origins[START + 1].filter(|&top| self.has_left(top))
                }
                _ => None,
            };
            if let Some(origin) = origin.filter(|&origin| base.level(origin).is_some()) {
                self.files[file].origins[line] = Some(origin);
                self.homes[origin].insert(0, LineHome { file, line });
            }
        }
    }

    /// Whether this line of the base is now only in other files.
    pub fn has_left(&self, line: usize) -> bool {
        self.homes[line].first().is_some_and(|home| home.file != SOURCE)
    }

    /// Whether the places of a line can be copies of each other. A line in a block of the mover's is alike only by chance.
    pub fn may_be_copied(&self, base: &Edition, line: usize) -> bool {
        let is_in_old_block = |home: &LineHome| {
            let holder = &self.files[home.file];
            holder.edition.block_of(home.line).all(|line| !holder.is_new[line])
        };
        base.lines[line].is_copyable && self.homes[line].iter().all(is_in_old_block)
    }

    /// Whether a link has followed a heading that left some other file.
    pub fn has_retargeted_links(&self, base: &Edition) -> bool {
        let source = &self.files[SOURCE];
        let kept = source.edition.inner().filter_map(|line| Some((source.origins[line]?, line)));
        kept.into_iter().any(|(origin, line)| {
            let mut links = base.links(origin).iter().zip(source.edition.links(line));
            links.any(|(old, new)| old.destination != new.destination)
        })
    }

    /// The first line of the conflicted file that the mover wrote to point to this file.
    pub fn pointer_to(&self, file: usize) -> Option<usize> {
        self.files[SOURCE].leads_to.iter().position(|files| files.contains(&file))
    }

    /// Whether a moved file's title is that of the whole file, or of a section above the one that its pointer stands in.
    pub fn borrows_title(&self, base: &Edition, file: usize) -> bool {
        let source = &self.files[SOURCE];
        let Some(title) = self.files[file].origins[START + 1] else { return false };
        let heading_above = |pointer: usize| (START..pointer).rfind(|&line| source.edition.level(line).is_some());
        let is_of_another =
            self.pointer_to(file).and_then(heading_above).is_some_and(|own| source.origins[own] != Some(title));
        base.level(title).is_some() && !self.has_left(title) && (base.title() == Some(title) || is_of_another)
    }

    /// The highest level that the sections of a moved file had.
    pub fn top_level(&self, base: &Edition, file: usize) -> Option<u8> {
        let own = &self.files[file].origins[START + 1 + usize::from(self.borrows_title(base, file))..];
        own.iter().flatten().filter_map(|&origin| base.level(origin)).min()
    }

    pub fn destinations(&self) -> Vec<RepoPath> {
        self.files[SOURCE + 1..].iter().map(|file| file.edition.path.clone()).collect()
    }
}

impl SearchArea<'_> {
    /// The files that a version points to, directly or by way of moved files.
    fn targets(&self, edition: &Edition) -> BTreeSet<RepoPath> {
        let direct = self.pointers.targets(&edition.path, edition.text.as_bytes());
        let moved = direct.iter().filter(|path| self.pointers.is_in_fix_dir(path));
        moved.flat_map(|path| self.pointers.moved_from(path).into_keys()).chain(direct.iter().cloned()).collect()
    }

    /// The Markdown files that are not as the editor has them.
    fn changed_files(&self) -> BTreeSet<RepoPath> {
        let changes = self.editor.map(|editor| changes::between(editor, self.pointers.snapshot)).unwrap_or_default();
        let files = changes.paths.into_iter().filter(|change| change.after == Some(Kind::File));
        files.map(|change| change.path).filter(markdown::has_markdown_name).collect()
    }
}

/// The stored text of a regular file that is UTF-8.
pub fn text_at(snapshot: &Snapshot, path: &RepoPath) -> Option<String> {
    let (Kind::File, text) = snapshot.content(path)? else { return None };
    String::from_utf8(text.to_vec()).ok()
}

/// For each line of the base, whether none of `files` has it.
fn missing(base: &Edition, files: &[Recipient]) -> Vec<bool> {
    let mut is_missing = vec![true; base.lines.len()];
    files.iter().flat_map(|file| file.origins.iter().flatten()).for_each(|&origin| is_missing[origin] = false);
    is_missing
}

/// Forgets each run of matched lines that has fewer than `fewest_bytes` of missing text: it is a chance likeness or a copy.
fn keep_moved_runs(base: &Edition, origins: &mut Origins, is_missing: &[bool], fewest_bytes: usize) {
    for run in origins.chunk_by_mut(|a, b| a.is_some() == b.is_some()) {
        let moved = run.iter().flatten().filter(|&&origin| is_missing[origin]);
        if moved.map(|&origin| base.lines[origin].text.len()).sum::<usize>() < fewest_bytes {
            run.fill(None);
        }
    }
}
