//! What a checkout does to a file, going by the snapshot's own `.gitattributes` and nothing else.

mod ident;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;
use gix::attrs::search::{MetadataCollection, Outcome};
use gix::attrs::{Search, StateRef};
use gix::filter::plumbing::eol::{AttributesDigest, AutoCrlf, Configuration, Mode};
use gix::filter::plumbing::{eol, worktree};

use crate::repo::snapshot::{Document, Entry, File, Id, Kind, MAX_DOCUMENT_BYTES, Snapshot, Unknown, Why};
use crate::text::RepoPath;

pub const ATTRIBUTES_FILE: &str = ".gitattributes";
const SELECTED: [&str; 5] = ["text", "crlf", "eol", "ident", "working-tree-encoding"];
/// Git ignores a longer line. A CR before the newline counts.
const MOST_LINE_BYTES: usize = 2047;

/// Which line ends a checkout gives files whose attributes leave that open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Eol {
    /// As on Linux and macOS
    #[default]
    Lf,
    /// As Git for Windows does by default
    Crlf,
}

pub struct Attributes {
    eol: Eol,
    patterns: RefCell<Patterns>,
}

/// A directory's patterns are added after its ancestors' and apply only below it, so one list serves all paths.
#[derive(Default)]
struct Patterns {
    visited: HashSet<RepoPath>,
    search: Search,
    names: MetadataCollection,
}

impl Attributes {
    pub fn new(eol: Eol) -> Self {
        Self { eol, patterns: RefCell::default() }
    }

    pub fn convert(&self, stored: &Snapshot, document: Document) -> Result<Document, Unknown> {
        let mut patterns = self.patterns.borrow_mut();
        patterns.load_down_to(stored, &document.path.dir())?;
        if patterns.search.num_pattern_lists() == 0 && self.eol == Eol::Lf {
            return Ok(document);
        }
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&patterns.names, SELECTED);
        let (path, case) = (document.path.bytes().as_bstr(), gix::glob::pattern::Case::Sensitive);
        patterns.search.pattern_matching_relative_path(path, case, Some(false), &mut outcome);
        let matches: Vec<_> = outcome.iter_selected().collect();
        let conversion = Conversion::new(std::array::from_fn(|n| matches[n].assignment.state), self.eol, document.id);
        document.map(move |text| conversion.apply(text))
    }
}

impl Patterns {
    fn load_down_to(&mut self, stored: &Snapshot, dir: &RepoPath) -> Result<(), Unknown> {
        let unvisited: Vec<_> = dir.ancestors().take_while(|dir| !self.visited.contains(dir)).collect();
        for dir in unvisited.into_iter().rev() {
            let path = dir.join(ATTRIBUTES_FILE);
            match stored.entry(&path)? {
                Some(Entry { kind: Kind::File, id }) => {
                    let text = stored.open_stored(&File { path: path.clone(), id }, MAX_DOCUMENT_BYTES)?.text()?;
                    self.add(&path, &text).map_err(|cause| Why::Unreadable(cause.to_string()).at(&path))?;
                }
                Some(Entry { kind: Kind::Unmerged, .. }) => return Err(Why::Unmerged.at(&path)),
                // Git does not follow a link of this name.
                _ => {}
            }
            self.visited.insert(dir);
        }
        Ok(())
    }

    fn add(&mut self, path: &RepoPath, text: &[u8]) -> std::io::Result<()> {
        if self.search.num_pattern_lists() == 0 {
            // With no files, this defines just the built-in `binary` macro.
            self.search = Search::new_globals(None::<PathBuf>, &mut Vec::new(), &mut self.names)?;
        }
        let (source, may_define_macros) = (path.bytes().to_path_lossy().into_owned(), path.dir().is_root());
        let text = lines_git_reads(text);
        self.search.add_patterns_buffer(&text, source, Some(Path::new("")), &mut self.names, may_define_macros)
    }
}

/// A checkout reads the file from the index. There git stops at a NUL, and takes a BOM for part of the first pattern.
fn lines_git_reads(text: &[u8]) -> Vec<u8> {
    let text = &text[..text.find_byte(0).unwrap_or(text.len())];
    let lines = text.split_str("\n").filter(|line| line.len() <= MOST_LINE_BYTES);
    // The empty first line keeps gix from dropping the BOM.
    bstr::join("\n", [&[][..]].into_iter().chain(lines))
}

struct Conversion {
    line_ends: AttributesDigest,
    expand_ident: bool,
    encoding: Option<String>,
    id: Option<Id>,
}

impl Conversion {
    fn new([text, crlf, eol, ident, encoding]: [StateRef<'_>; 5], default: Eol, id: Option<Id>) -> Self {
        let value = |state: StateRef<'_>| match state {
            StateRef::Value(value) => value.as_bstr().to_string(),
            _ => String::new(),
        };
        let declared = [text, crlf].into_iter().find_map(|state| match (state, value(state).as_str()) {
            (StateRef::Set, _) => Some(AttributesDigest::Text),
            (StateRef::Unset, _) => Some(AttributesDigest::Binary),
            (_, "input") => Some(AttributesDigest::TextInput),
            (_, "auto") => Some(AttributesDigest::TextAuto),
            _ => None,
        });
        let line_ends = match (declared, value(eol).as_str(), default) {
            (Some(AttributesDigest::Binary), ..) | (_, "lf", _) => AttributesDigest::Binary,
            (Some(AttributesDigest::TextAuto), "crlf", _) => AttributesDigest::TextAutoCrlf,
            (_, "crlf", _) | (Some(AttributesDigest::Text), _, Eol::Crlf) => AttributesDigest::TextCrlf,
            (Some(AttributesDigest::TextAuto) | None, _, Eol::Crlf) => AttributesDigest::TextAutoCrlf,
            _ => AttributesDigest::Binary,
        };
        let encoding = Some(value(encoding)).filter(|name| !matches!(&*name.to_lowercase(), "" | "utf-8" | "utf8"));
        Self { line_ends, expand_ident: ident.is_set(), encoding, id }
    }

    /// The checked-out text, or `None` if it is the stored one. The order is git's.
    fn apply(&self, stored: &[u8]) -> Result<Option<Vec<u8>>, Why> {
        let failed = |cause: gix::Error| Why::Unreadable(cause.to_string());
        let mut text = if self.expand_ident { self.id.and_then(|id| ident::expand(stored, id)) } else { None };
        let mut next = Vec::new();
        let config = Configuration { auto_crlf: AutoCrlf::Disabled, eol: Some(Mode::Lf) };
        if eol::convert_to_worktree(text.as_deref().unwrap_or(stored), self.line_ends, &mut next, config)
            .map_err(failed)?
        {
            text = Some(std::mem::take(&mut next));
        }
        if let Some(name) = &self.encoding {
            worktree::encoding::for_label(name.as_str())
                .and_then(|to| worktree::encode_to_worktree(text.as_deref().unwrap_or(stored), to, &mut next))
                .map_err(|_| Why::Unconvertible { encoding: name.clone(), id: self.id })?;
            text = Some(next);
        }
        Ok(text)
    }
}
