//! Finds the pattern that a dead one was meant to be. Each is offered only if a tracked file matches it.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::gate::compare::Baseline;
use crate::load::globs::{Globs, WILDCARDS};
use crate::load::on_demand::ScopedRule;
use crate::repo::snapshot::{Kind, Snapshot};
use crate::text::RepoPath;

/// So many of a pattern's files are enough to tell where they went.
const MOST_TRACED_FILES: usize = 5;

pub struct Repair {
    pub old: String,
    pub new: String,
}

/// Reads patterns as those of one rule in `dir` are read.
pub struct Matcher<'a> {
    pub snapshot: &'a Snapshot,
    pub dir: &'a RepoPath,
    pub rule: &'a ScopedRule,
}

impl Matcher<'_> {
    /// In doubt, as where a pattern leads into a submodule, something matches.
    pub fn finds_any(&self, patterns: &[String]) -> bool {
        let readings = (self.rule.readings)(self.dir, patterns);
        readings.iter().any(|globs| globs.first_file(self.snapshot, &RepoPath::root()) != Ok(None))
    }

    /// The pattern for where the change moved the last files of `pattern`, if the rule does not cover them there.
    pub fn after_move(&self, pattern: &str, head: &Baseline) -> Option<Repair> {
        let (changes, readings) = (&head.changes().paths, self.readings(pattern));
        let is_new = |before: Option<Kind>, after| before.is_none() && after == Some(Kind::File);
        let gone = changes.iter().filter(|change| is_new(change.after, change.before)).map(|change| &change.path);
        let gone: Vec<_> = gone.filter(|path| covers(&readings, path)).take(MOST_TRACED_FILES).collect();
        let added = changes.iter().filter(|change| is_new(change.before, change.after)).map(|change| &change.path);
        let glob = pattern.trim_start_matches("./").trim_start_matches('/');
        let literal = match glob.find(WILDCARDS) {
            Some(wildcard) => glob[..wildcard].rsplit_once('/')?.0,
            None => glob.trim_end_matches('/'),
        };
        if gone.is_empty() || added.clone().next().is_none() || self.finds_any(&[pattern.to_owned()]) {
            return None;
        }

        let id = |snapshot: &Snapshot, path| snapshot.entry(path).ok()??.id;
        let mut votes = HashMap::<String, usize>::new();
        for old in gone {
            // What follows the literal part stays the same in a move. A pattern that names one file leaves nothing.
            let Some(tail) = self.relative(old).and_then(|old| old.strip_prefix(literal)) else { continue };
            for path in added.clone().filter(|path| tail.is_empty() || path.name() == old.name()) {
                let Some(new) = self.relative(path).map(|new| format!("/{new}")) else { continue };
                let Some(place) = new.strip_suffix(tail) else { continue };
                let is_same_text = id(&head.view.snapshot, old) == id(self.snapshot, path);
                if is_same_text || path.name() == old.name() {
                    let moved = format!("{place}{}", &glob[literal.len()..]).trim_start_matches('/').to_owned();
                    *votes.entry(moved).or_default() += 1 + usize::from(is_same_text);
                }
            }
        }
        let (new, _) = votes.into_iter().min_by_key(|(new, votes)| (Reverse(*votes), new.clone()))?;
        let (now, then) = ((self.rule.readings)(self.dir, &self.rule.patterns), self.readings(&new));
        let gains = added.clone().any(|path| covers(&then, path) && !covers(&now, path));
        gains.then(|| Repair { old: pattern.to_owned(), new })
    }

    /// The pattern without one of the usual slips.
    pub fn respelt(&self, pattern: &str) -> Option<Repair> {
        let without_brackets = |name| if str::starts_with(name, '[') && name.ends_with(']') { "*" } else { name };
        let spellings = [
            pattern.strip_prefix("./").map(str::to_owned),
            pattern.strip_prefix(&format!("{}/", self.dir)).map(str::to_owned),
            // A list or a comment that was taken for part of the pattern.
            pattern.split(" #").next().map(|glob| glob.trim_matches(['[', ']']).to_owned()),
            // A directory named `[id]` is read as a class of characters.
            Some(pattern.split('/').map(without_brackets).collect::<Vec<_>>().join("/")),
        ];
        let mut spellings = spellings.into_iter().flatten().filter(|new| new != pattern);
        let new = spellings.find(|new| self.first_match(new).is_some()).or_else(|| self.further_down(pattern))?;
        Some(Repair { old: pattern.to_owned(), new })
    }

    /// `apps/server/*.go` for `server/*.go`, if that is the only place where it would match.
    fn further_down(&self, pattern: &str) -> Option<String> {
        let glob = pattern.trim_start_matches('/');
        if glob.starts_with(WILDCARDS) || !pattern.contains('/') {
            return None;
        }
        let anywhere = format!("**/{glob}");
        let file = self.first_match(&anywhere)?;
        let relative = self.relative(&file)?;
        let mut places = relative.match_indices('/').map(|(slash, _)| format!("{}/{glob}", &relative[..slash]));
        let new = places.find(|new| covers(&self.readings(new), &file))?;
        let (all, here) = (self.readings(&anywhere), self.readings(&new));
        let is_elsewhere = |path: &[u8], _| all[0].cover(path) && !here[0].cover(path);
        (self.snapshot.first_file(self.dir, &is_elsewhere) == Ok(None)).then_some(new)
    }

    fn first_match(&self, pattern: &str) -> Option<RepoPath> {
        let globs = self.readings(pattern).into_iter().next()?;
        globs.first_file(self.snapshot, self.dir).ok()?.filter(|path| globs.cover(path.bytes()))
    }

    fn readings(&self, pattern: &str) -> Vec<Globs> {
        (self.rule.readings)(self.dir, &[pattern.to_owned()])
    }

    fn relative<'p>(&self, path: &'p RepoPath) -> Option<&'p str> {
        let rest = path.is_within(self.dir).then(|| &path.bytes()[self.dir.bytes().len()..])?;
        Some(str::from_utf8(rest).ok()?.trim_start_matches('/'))
    }
}

fn covers(readings: &[Globs], path: &RepoPath) -> bool {
    readings.iter().any(|globs| globs.cover(path.bytes()))
}
