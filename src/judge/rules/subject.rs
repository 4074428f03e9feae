//! The part of a snapshot that rules look at, with what several of them need worked out once.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::judge::finding::Finding;
use crate::judge::policy::Policy;
use crate::load::chain::Chain;
use crate::load::settings::config::Config;
use crate::load::survey::{Candidate, Survey};
use crate::repo::snapshot::Document;
use crate::text::path::RepoPath;

pub struct Subject<'a> {
    pub survey: &'a Survey,
    pub policy: &'a Policy,
    pub chains: &'a [Chain],
    /// The directories whose own files are looked at.
    pub dirs: &'a [RepoPath],
    sites: OnceCell<Vec<Site>>,
}

struct Site {
    candidates: Vec<Candidate>,
    chosen: Option<(RepoPath, Rc<Document>)>,
    config: Option<Rc<Config>>,
}

/// The file that a directory gives, and the candidates that are therefore never tried.
pub struct Choice<'a> {
    pub dir: &'a RepoPath,
    pub path: &'a RepoPath,
    pub document: &'a Document,
    pub hidden: &'a [Candidate],
}

impl Choice<'_> {
    pub fn finding(&self, message: String) -> Finding {
        Finding { real_path: Some(self.document.path.clone()), ..Finding::new(self.path, self.dir, message) }
    }

    pub fn first_hidden_text(&self, survey: &Survey) -> Option<&Candidate> {
        self.hidden.iter().find(|hidden| survey.document(&hidden.path).is_some_and(|document| !document.is_blank()))
    }
}

impl<'a> Subject<'a> {
    pub fn new(survey: &'a Survey, policy: &'a Policy, chains: &'a [Chain], dirs: &'a [RepoPath]) -> Self {
        Self { survey, policy, chains, dirs, sites: OnceCell::new() }
    }

    pub fn title(&self) -> &'static str {
        self.survey.harness.title
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.sites().flat_map(|(_, site)| &site.candidates)
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice<'_>> {
        self.sites().filter_map(|(dir, site)| {
            let (path, document) = site.chosen.as_ref()?;
            let position = site.candidates.iter().position(|tried| tried.path == *path)?;
            Some(Choice { dir, path, document, hidden: &site.candidates[position + 1..] })
        })
    }

    pub fn configs(&self) -> impl Iterator<Item = (&RepoPath, &Config)> {
        self.sites().filter_map(|(dir, site)| Some((dir, site.config.as_deref()?)))
    }

    fn sites(&self) -> impl Iterator<Item = (&RepoPath, &Site)> {
        let survey = self.survey;
        let look_at = |dir| Site {
            candidates: survey.candidates(dir, &survey.settings(dir).names).unwrap_or_default(),
            chosen: survey.own_file(dir),
            config: survey.config(dir).ok().flatten(),
        };
        self.dirs.iter().zip(self.sites.get_or_init(|| self.dirs.iter().map(look_at).collect()))
    }
}
