//! One start of Claude Code, with what it leaves out and why.

use std::rc::Rc;

use foldhash::HashSet;

use super::filter::Answer;
use super::levels::Level;
use super::reading::{Loaded, Mention, Reading};
use crate::text::RepoPath;

#[derive(Clone)]
pub struct Start {
    /// From the root down to the working directory.
    pub(super) levels: Vec<Rc<Level>>,
}

impl Start {
    /// The file that keeps every `AGENTS.md` on the path from loading by itself.
    pub fn hider(&self) -> Option<&RepoPath> {
        self.levels.last()?.hider.as_ref()
    }

    /// What the working directory adds to the chain.
    pub fn own_files(&self) -> Vec<&Loaded> {
        let Some(level) = self.levels.last() else { return Vec::new() };
        let is_kept = |file: &&Loaded| level.hider.is_none() && !self.repeats(file);
        level.claude.files().chain(level.agents.files().filter(is_kept)).collect()
    }

    /// The rules of the working directory that wait for a matching file.
    pub fn own_scoped_rules(&self) -> &[Loaded] {
        self.levels.last().map_or(&[], |level| &level.claude.held_back)
    }

    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.readings().flat_map(|reading| &reading.mentions)
    }

    /// Whether the real file was read, by any way.
    pub fn has_read(&self, real: &RepoPath) -> bool {
        self.readings().any(|reading| reading.seen.contains(real))
    }

    /// Whether the real file is read for its own name, whether or not something imports it first.
    pub fn is_seed(&self, real: &RepoPath) -> bool {
        self.readings().any(|reading| reading.seeds.contains(real))
    }

    /// Each `AGENTS.md` on the path whose text is hidden, unless only the user's approval is missing.
    pub fn hidden_agents(&self) -> Vec<&Loaded> {
        if self.hider().is_none() {
            return Vec::new();
        }
        let filtered = self.levels.iter().filter(|level| level.is_filtered);
        let answers = filtered.flat_map(|level| &level.claude.answers);
        let unapproved: Vec<_> = answers.filter(|(_, answer)| *answer == Answer::Unapproved).collect();
        let waits = |file: &Loaded| unapproved.iter().any(|(request, _)| request.real == file.memo.document.path);
        let files = self.levels.iter().flat_map(|level| level.agents.files());
        let mut own: Vec<_> = files.filter(|file| file.imported_by.is_none() && !waits(file)).collect();
        if !own.is_empty() {
            let loaded = self.levels.iter().flat_map(|level| level.claude.files());
            let sent: HashSet<_> = loaded.map(|file| file.memo.fingerprint()).collect();
            own.retain(|file| !sent.contains(&file.memo.fingerprint()));
        }
        own
    }

    fn repeats(&self, file: &Loaded) -> bool {
        self.levels.iter().any(|level| level.repeats(file))
    }

    fn readings(&self) -> impl Iterator<Item = &Reading> {
        let has_agents = self.hider().is_none();
        self.levels.iter().flat_map(move |level| [&level.claude].into_iter().chain(has_agents.then_some(&level.agents)))
    }
}
