//! One snapshot made ready to judge: its policy read, and a survey for each harness.

use std::collections::HashMap;
use std::rc::Rc;

use super::session::Session;
use crate::judge::finding::Finding;
use crate::judge::gate::Gate;
use crate::judge::policy::{self, Policy, PolicyFile};
use crate::judge::rules::{self, Context};
use crate::load::chain::Chain;
use crate::load::settings::{Assumptions, Origin, Trust};
use crate::load::survey::Survey;
use crate::repo::git::{self, Eol, Mark};
use crate::repo::snapshot::{Id, Snapshot, Unknown};
use crate::report::Annotations;
use crate::text::error::{Error, Result};
use crate::text::path::RepoPath;

pub struct Project {
    pub snapshot: Rc<Snapshot>,
    pub file: PolicyFile,
    pub policy: Policy,
    pub assumed: Assumptions,
    pub surveys: Vec<Rc<Survey>>,
    pub context: Context,
    has_user_config: bool,
    marks: HashMap<RepoPath, Mark>,
}

impl Project {
    /// The project at a commit, or with `None` in the index or on the disk.
    pub fn open(session: &Session, revision: Option<Id>) -> Result<Self> {
        Self::new(session, session.snapshot(revision)?, revision.as_slice())
    }

    /// For a report about nothing, such as a push that only deletes.
    pub fn empty(session: &Session) -> Result<Self> {
        Self::new(session, session.repository()?.tree(None)?, &[])
    }

    /// `revisions` are all the commits that the command reads, for the help in a partial clone.
    pub fn new(session: &Session, stored: Snapshot, revisions: &[Id]) -> Result<Self> {
        let fetch_command = session.fetch_command(revisions);
        let file = PolicyFile::read(&stored, &rules::names()).map_err(|error| match &fetch_command {
            Some(command) if session.repository().is_ok_and(|git| !git.missing_objects().is_empty()) => {
                error.help(format!("this is a partial clone; fetch what is needed with: {command}"))
            }
            _ => error,
        })?;
        if let Some(root) = session.assumed.project_root.as_ref().filter(|root| !stored.has_dir(root)) {
            return Err(Error::new(format!("--project-root {root} holds no file of this snapshot")));
        }
        let policy = Policy::new(&file, &session.flags);
        let assumed = policy::assume(session.assumed.clone(), &file, &session.flags);
        let snapshot = Rc::new(git::check_out(stored, policy.eol));
        let surveys = policy.harnesses.iter().map(|harness| Rc::new(Survey::new(snapshot.clone(), harness, &assumed)));
        Ok(Self {
            surveys: surveys.collect(),
            context: Context { fetch_command, policy_text: file.text.clone(), policy_is_new: true },
            snapshot,
            file,
            policy,
            assumed,
            has_user_config: session.user.is_some(),
            marks: HashMap::new(),
        })
    }

    pub fn gate(&self) -> Gate<'_> {
        Gate { policy: &self.policy, context: &self.context }
    }

    /// Another snapshot under this one's policy.
    pub fn check_out(&self, stored: Snapshot) -> Rc<Snapshot> {
        Rc::new(git::check_out(stored, self.policy.eol))
    }

    /// On the disk, notes which of `paths` git does not track.
    pub fn mark(&mut self, session: &Session, paths: impl IntoIterator<Item = RepoPath>) -> Result<()> {
        if let (true, Ok(repository)) = (self.snapshot.is_disk(), session.repository()) {
            self.marks = repository.marks(paths.into_iter().collect::<std::collections::BTreeSet<_>>())?;
        }
        Ok(())
    }

    pub fn mark_chains<'a>(&mut self, session: &Session, chains: impl Iterator<Item = &'a Chain>) -> Result<()> {
        self.mark(session, chains.flat_map(Chain::files).map(|file| file.path.clone()))
    }

    /// A line for a command without findings, if part of the snapshot could not be read.
    pub fn gaps_note(&self, gaps: &[Unknown]) -> Option<String> {
        let mut note = format!("incomplete: {}", crate::text::words::list(gaps, "and", 2));
        note.extend(self.context.fetch_command.iter().map(|command| format!("; fetch what is needed with: {command}")));
        (!gaps.is_empty()).then_some(note)
    }

    /// A line for the report, if untracked files are among those that were judged.
    pub fn marks_note(&self) -> Option<String> {
        let mut marked: Vec<_> = self.marks.iter().map(|(path, mark)| format!("{path} ({})", mark.name())).collect();
        marked.sort();
        (!marked.is_empty()).then(|| format!("only this worktree has {}", crate::text::words::list(marked, "and", 3)))
    }
}

impl Annotations for Project {
    fn problems(&self, chain: &Chain) -> Vec<Finding> {
        let survey = self.surveys.iter().find(|survey| survey.harness == chain.harness);
        survey.map(|survey| self.gate().problems(survey, chain)).unwrap_or_default()
    }

    fn assumptions(&self, chain: &Chain) -> Vec<String> {
        let is_codex = chain.harness.reads_codex_config;
        let trust = match self.assumed.trust_in(&chain.cwd) {
            Trust::Trusted if matches!(self.assumed.trust_origin, Origin::User(_)) => None,
            Trust::Trusted => Some("the project is trusted, so its .codex/config.toml files apply"),
            Trust::None => Some("the project has no trust entry, so its .codex/config.toml files do not apply"),
            Trust::Untrusted => Some("the project is untrusted, so none of its instructions load"),
        };
        let assumptions = [
            trust.filter(|_| is_codex),
            (is_codex && !self.has_user_config)
                .then_some("the user's own Codex config changes nothing (--user-config reads it)"),
            (!chain.settings.is_rooted)
                .then_some("no root marker lies above the repository either, so this directory stands alone"),
            (!self.snapshot.is_disk()).then_some(match self.policy.eol {
                Eol::Lf => "files are checked out as on Linux, with no smudge filter (--eol crlf for Windows)",
                Eol::Crlf => "files are checked out with CRLF, as by Git for Windows, with no smudge filter",
            }),
            (!is_codex).then_some("this harness behaves as its published documentation says"),
        ];
        assumptions.into_iter().flatten().map(str::to_owned).collect()
    }

    fn assumed(&self) -> &Assumptions {
        &self.assumed
    }

    fn marks(&self) -> &HashMap<RepoPath, Mark> {
        &self.marks
    }
}
