//! A fault that only warns is an error in the change that makes loaded text stop loading.

use crate::gate::compare::Baseline;
use crate::gate::description::Help;
use crate::gate::rule::{ChangeInput, Severity, Violation};
use crate::load::{Chain, ChainFile};
use crate::repo::snapshot::Kind;
use crate::text::{RepoPath, words};

/// What a change takes from one directory.
pub struct Unloaded {
    /// As it was selected.
    pub path: RepoPath,
    /// With what it imported.
    bytes: u64,
}

impl Unloaded {
    /// The first file of the chain `before` that `is_it` picks, unless the chain `after` has its text in any file.
    pub fn between(before: &Chain, after: &Chain, is_it: impl Fn(&ChainFile) -> bool) -> Option<Self> {
        let (files, now) = (before.files(), after.files());
        let is_gone = |file: &ChainFile| {
            file.charged_bytes > 0 && !now.iter().any(|kept| kept.document.same_text(&file.document))
        };
        let first = files.iter().find(|file| is_it(file) && is_gone(file))?;
        let (mut importers, mut bytes) = (vec![&first.path, &first.document.path], first.charged_bytes);
        for file in &files {
            if file.imported_by.as_ref().is_some_and(|importer| importers.contains(&importer)) && is_gone(file) {
                importers.extend([&file.path, &file.document.path]);
                bytes += file.charged_bytes;
            }
        }
        Some(Self { path: first.path.clone(), bytes })
    }

    /// The file that `dir` gave, for a harness that takes one from each directory.
    pub fn own_file(input: &ChangeInput<'_>, head: &Baseline, dir: &RepoPath) -> Option<Self> {
        let former = head.former_dir(dir);
        Self::between(&head.chain_for(dir), &input.after.view.chain(dir), |file| file.path.dir() == former)
    }

    /// What loaded from the place that `path` has moved from. A directory that gives no text now is not recognised as
    /// renamed, so this goes by the file or the link itself.
    pub fn by_move(input: &ChangeInput<'_>, head: &Baseline, path: &RepoPath, dir: &RepoPath) -> Option<Self> {
        let (before, after) = (&head.view, input.after.view);
        let content = after.snapshot.content(path).filter(|_| before.snapshot.kind(path).is_none())?;
        let gone = head.changes().paths.iter().filter(|change| change.after.is_none()).map(|change| &change.path);
        let is_source =
            |old: &&RepoPath| old.name() == path.name() && before.snapshot.content(old).as_ref() == Some(&content);
        gone.filter(is_source).find_map(|old| {
            let older = before.chain(&before.loader.owner_of(old).unwrap_or_else(|| old.dir()));
            Self::between(&older, &after.chain(dir), |file| file.path == *old)
        })
    }

    /// Brings back whatever differs on the way from the name to its text. `None` if a directory is in the way.
    pub fn restore(&self, input: &ChangeInput<'_>, head: &Baseline) -> Option<Help> {
        let (before, after, mut steps) = (&head.view.snapshot, &input.after.view.snapshot, Vec::new());
        before.trace(&self.path.dir(), self.path.name(), &mut |step| steps.push(step.clone())).ok()?;
        steps.retain(|step| before.kind(step) != Some(Kind::Dir) && before.content(step) != after.content(step));
        let is_clear = steps.iter().all(|step| after.kind(step) != Some(Kind::Dir));
        steps.iter().map(Help::restore).reduce(Help::then).filter(|_| is_clear)
    }

    pub fn make_error(&self, input: &ChangeInput<'_>, violation: &mut Violation) {
        violation.default_severity = Some(Severity::Error);
        violation.description.weight = self.bytes;
        violation.description.message +=
            &format!(", so {} would stop loading {}", input.after.title(), words::bytes(self.bytes));
    }
}
