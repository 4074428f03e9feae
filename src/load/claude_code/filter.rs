//! Which files a start in one directory may read, given its settings and what the user approved.

use std::rc::Rc;

use super::config::Config;
use crate::load::Imports;
use crate::repo::snapshot::{Unknown, Why};
use crate::text::{RepoPath, words};

/// One attempt to read a file.
pub struct ReadAttempt {
    pub path: RepoPath,
    pub real: RepoPath,
    /// What needs the user's approval unless it lies in the working directory.
    pub imported: Vec<RepoPath>,
    /// The other names by which a linked rule was reached.
    pub aliases: Vec<RepoPath>,
    /// Whether it is made for an `AGENTS.md`.
    pub is_for_agents: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Answer {
    Read,
    Excluded,
    Unapproved,
    Unknown(Unknown),
}

pub struct Filter {
    pub cwd: RepoPath,
    pub imports: Imports,
    /// A later one overrides an earlier one.
    pub configs: Vec<Rc<Config>>,
}

impl Filter {
    pub fn reads_everything(&self) -> bool {
        self.configs.is_empty() && self.imports == Imports::Approved
    }

    pub fn answer(&self, request: &ReadAttempt) -> Answer {
        if self.imports == Imports::Unapproved && !request.imported.iter().all(|path| path.is_within(&self.cwd)) {
            return Answer::Unapproved;
        }
        let is_set = |switch: fn(&Config) -> Option<bool>| self.configs.iter().rev().find_map(|config| switch(config));
        if is_set(|config| config.disables_all) == Some(true)
            || (request.is_for_agents && is_set(|config| config.disables_agents) == Some(true))
        {
            return Answer::Excluded;
        }
        let exclusions = [&request.path].into_iter().chain(&request.aliases).map(|path| self.excludes(path));
        let checks: Vec<_> = exclusions.chain([self.denies(&request.path), self.denies(&request.real)]).collect();
        if checks.contains(&Ok(true)) {
            return Answer::Excluded;
        }
        checks.into_iter().find_map(Result::err).map_or(Answer::Read, Answer::Unknown)
    }

    fn excludes(&self, path: &RepoPath) -> Result<bool, Unknown> {
        let mut answer = Ok(false);
        for config in &self.configs {
            for exclusion in &config.exclusions {
                match exclusion.matches(path) {
                    Some(true) => return Ok(true),
                    Some(false) => {}
                    None => answer = Err(unmodelled(config, "the `claudeMdExcludes` pattern", &exclusion.text)),
                }
            }
        }
        answer
    }

    /// As in gitignore, the last pattern to name a path decides, and nothing below a denied directory comes back.
    fn denies(&self, path: &RepoPath) -> Result<bool, Unknown> {
        let denials = || self.configs.iter().flat_map(|config| config.denials.iter().map(move |rule| (config, rule)));
        let mut answer = Ok(false);
        for step in path.ancestors().take_while(|step| !step.is_root() && denials().next().is_some()) {
            for (config, denial) in denials().rev() {
                match denial.names(&self.cwd, &step, step == *path) {
                    Some(true) if denial.is_exception => break,
                    Some(true) => return Ok(true),
                    Some(false) => {}
                    None => answer = Err(unmodelled(config, "the `permissions.deny` rule", &denial.text)),
                }
            }
        }
        answer
    }
}

fn unmodelled(config: &Config, kind: &str, text: &str) -> Unknown {
    Why::UnmodelledPattern { setting: format!("{kind} {}", words::quoted(text)), id: config.id }.at(&config.path)
}
