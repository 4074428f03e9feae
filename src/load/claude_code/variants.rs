//! A limit on how many different chains settings may make of the same files.
//!
//! Directories whose settings remove different files share no part of their chains, so memory grows with their number
//! times the files above them. The count is taken over the whole snapshot, so that it does not depend on which chains
//! a command asks for, or in what order.

use std::rc::Rc;

use foldhash::HashSet;

use super::config::Config;
use super::filter::Filter;
use super::{ClaudeCode, FOLDER};
use crate::load::Imports;
use crate::repo::snapshot::{NameSet, Query, Unknown, Why};
use crate::text::RepoPath;

/// Both sides of a change then stay within 512 MiB.
const MOST_FILES_IN_ALL: usize = 150_000;
/// A directory below fewer costs too little to count.
const FEWEST_FILES: usize = 100;

impl ClaudeCode {
    /// Refuses a directory with these `configs`, if it adds to a total that is over the limit.
    pub(super) fn check_variants(&self, dir: &RepoPath, configs: &[Rc<Config>]) -> Result<(), Unknown> {
        if self.variant(dir, configs).is_none() {
            return Ok(());
        }
        self.variants.get_or_init(|| self.count_variants()).clone()
    }

    /// The patterns of `dir` that can remove a file from above it, and how many files they are tried on.
    fn variant(&self, dir: &RepoPath, configs: &[Rc<Config>]) -> Option<(Vec<String>, usize)> {
        let own = configs.iter().filter(|config| config.path.dir().dir() == *dir);
        let patterns: Vec<_> = own.flat_map(|config| config.patterns_reaching_up()).collect();
        if patterns.is_empty() {
            return None;
        }
        let unfiltered = Filter { cwd: dir.clone(), imports: Imports::Approved, configs: Vec::new() };
        let levels = self.levels.borrow_mut().path(&self.files, &self.root, &unfiltered);
        let files = levels.iter().map(|level| level.claude.answers.len() + level.agents.answers.len()).sum();
        (files >= FEWEST_FILES).then_some((patterns, files))
    }

    fn count_variants(&self) -> Result<(), Unknown> {
        let mut folders = self.files.snapshot.search(&self.root, Query::Named(&NameSet::from_iter([FOLDER]))).paths;
        folders.sort();
        let (mut seen, mut files, mut first) = (HashSet::default(), 0, None);
        for dir in folders.iter().map(RepoPath::dir) {
            let configs = self.read_configs(&dir).unwrap_or_default();
            if let Some((patterns, count)) = self.variant(&dir, &configs)
                && seen.insert(patterns)
            {
                files += count;
                first.get_or_insert_with(|| configs[0].path.clone());
            }
        }
        match first {
            Some(path) if files > MOST_FILES_IN_ALL => {
                Err(Why::TooManyVariants { lists: seen.len(), files, most: MOST_FILES_IN_ALL }.at(&path))
            }
            _ => Ok(()),
        }
    }
}
