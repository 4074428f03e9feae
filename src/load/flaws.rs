//! What a harness passes over in silence. A loader describes it in these terms, and a rule reports it.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::forms::Misfit;
use super::import::Import;
use super::names::usable_fallback;
use crate::repo::snapshot::Document;
use crate::text::{Place, RepoPath};

/// Those of one directory, or of a start in it.
#[derive(Default)]
pub struct Flaws {
    pub stray_keys: Vec<StrayKey>,
    pub dropped_fallbacks: Vec<DroppedFallback>,
    pub ignored_configs: Vec<IgnoredConfig>,
    pub hidden_files: Vec<HiddenFile>,
    pub dead_imports: Vec<SkippedImport<DeadImport>>,
    pub imports_needing_approval: Vec<SkippedImport<Outside>>,
    pub long_files: Vec<LongFile>,
    pub unsent_files: Vec<UnsentFile>,
    pub misread_files: Vec<MisreadFile>,
}

/// A fallback name that the harness does not try.
pub struct DroppedFallback {
    pub name: String,
    pub place: Place,
    pub why: &'static str,
}

impl DroppedFallback {
    /// Each such name of the list at `place`, once.
    pub fn among(names: &[String], place: &Place) -> Vec<Self> {
        let mut seen = foldhash::HashSet::default();
        let dropped =
            |name: &String| Some(Self { why: usable_fallback(name).err()?, name: name.clone(), place: place.clone() });
        names.iter().filter(|name| seen.insert(*name)).filter_map(dropped).collect()
    }
}

/// A key in a config that was meant as a budget setting and has no effect.
#[derive(Clone)]
pub struct StrayKey {
    pub place: Place,
    pub key: String,
    pub meant: &'static str,
    /// The table that it sits in, or `None` if it is only misspelt.
    pub table: Option<String>,
}

/// A config that the harness ignores whole.
pub struct IgnoredConfig {
    pub path: RepoPath,
    pub fault: ConfigFault,
}

pub enum ConfigFault {
    NotJson { line: usize },
    Misfit(Misfit),
}

/// An instruction file that does not load because another does.
pub struct HiddenFile {
    pub path: RepoPath,
    pub real_path: RepoPath,
    pub hidden_by: RepoPath,
    /// The file beside it that would load, and could import it.
    pub importer: RepoPath,
}

pub struct SkippedImport<Why> {
    pub importer: RepoPath,
    pub document: Rc<Document>,
    pub import: Import,
    pub why: Why,
}

/// Why an import never loads.
pub enum DeadImport {
    Missing(RepoPath),
    WrongExtension(RepoPath),
    EndsAtSpace(RepoPath),
    TooDeep { target: RepoPath, most_hops: usize },
}

/// What an import that needs the user's approval lies outside of.
pub enum Outside {
    WorkingDirectory,
    Repository,
}

/// A file with more bytes than the harness allows characters, so that they are worth counting.
pub struct LongFile {
    pub path: RepoPath,
    pub document: Rc<Document>,
    pub count_chars: fn(&[u8]) -> u64,
    /// The most characters, and what happens past that. `None` if any length will do where this file is.
    pub limit: Option<(u64, &'static str)>,
    /// Whether it is so large that none of it is read.
    pub is_skipped: bool,
}

/// A file that was plainly written for the harness, and that it never sends.
#[derive(Clone)]
pub struct UnsentFile {
    pub path: RepoPath,
    pub why: Unsent,
}

/// A `header` is the lines of a front matter that works. A `Misplaced` file would be sent from the path `working`.
/// What is `Ignored` by the pattern at `place` is the file, its link's target, or a directory above either.
#[derive(Clone, PartialEq)]
pub enum Unsent {
    Misplaced { working: RepoPath, header: Option<&'static [&'static str]> },
    NotAFolder { working: RepoPath, header: Option<&'static [&'static str]> },
    NoFrontMatter { header: &'static [&'static str] },
    InSkippedDirectory(RepoPath),
    Ignored { path: RepoPath, pattern: String, place: Place },
    LinkLeaves,
    Binary,
}

pub struct MisreadFile {
    pub path: RepoPath,
    pub document: Rc<Document>,
    pub misreadings: Vec<Misreading>,
}

/// A part of a front matter that the harness does not read as YAML would.
pub struct Misreading {
    pub lines: RangeInclusive<usize>,
    pub mistaken: Mistaken,
    /// The line that says what was meant.
    pub working: Option<String>,
    /// False if another key decides when the file applies.
    pub has_effect: bool,
}

/// What the harness reads. With `End`, it takes dashes inside a line for the end of the front matter.
/// A rule always loads if it names its files under the key of `OtherTools`, or in YAML that is `Invalid`.
pub enum Mistaken {
    Switch { key: &'static str, read: bool },
    List { key: &'static str, read: Vec<String> },
    Text { key: &'static str, read: String },
    End,
    OtherTools { key: &'static str },
    Invalid { key: &'static str },
}
