//! What rules look at, with what several of them need worked out once.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::edits::EditFinder;
use crate::gate::compare::{Baseline, Pair};
use crate::gate::description::Help;
use crate::gate::generators::{self, Generated};
use crate::gate::project::Project;
use crate::gate::ratchet::Parents;
use crate::gate::scopes;
use crate::gate::violation::Violation;
use crate::gate::waivers::Added;
use crate::load::flaws::Flaws;
use crate::load::{Candidate, Chain, Origin, Pick, View};
use crate::policy::{FILE_NAME, Policy};
use crate::repo::snapshot::changes::Changes;
use crate::repo::snapshot::{Document, Unknown};
use crate::text::{Place, RepoPath};

/// A change, or a whole snapshot as if all of it were new.
pub struct ChangeInput<'a> {
    pub after: SnapshotInput<'a>,
    /// The directories to judge. None of them was deleted.
    pub pairs: &'a [Pair],
    pub gaps: &'a [Unknown],
    /// `None` if a whole snapshot is judged.
    pub parents: Option<&'a Parents<Rc<Baseline>>>,
    /// As in the change's `Basis`.
    pub waivers: &'a [Added],
    pub policy_is_new: bool,
    /// Whether this is `HEAD` against the index or the disk.
    pub is_staged: bool,
    pub project: &'a Project,
    pub edits: EditFinder,
}

impl<'a> ChangeInput<'a> {
    /// `convert` of each baseline. For `doctor` there are none, so they allow nothing.
    pub fn map_parents<T>(&self, convert: impl Fn(&'a Baseline) -> T) -> Parents<T> {
        self.parents.map_or(Parents::only(None), |parents| parents.map(|side| convert(side)))
    }

    /// The baseline, unless a whole snapshot or a first commit is judged.
    pub fn head(&self) -> Option<&'a Rc<Baseline>> {
        self.parents?.head.as_ref()
    }

    /// What differs from that baseline.
    pub fn changes(&self) -> Option<&'a Changes> {
        Some(self.head()?.changes())
    }

    /// What is the same for every harness is looked at in the turn of the first.
    pub fn is_first_harness(&self) -> bool {
        self.after.policy.harnesses.first() == Some(&self.after.view.harness)
    }

    /// Adds `fix` to the trims in `help`. Whoever has just added text should first try to say it in fewer words.
    pub fn offer_fix(&self, help: &mut Vec<Help>, fix: Option<Help>) {
        let position = if self.parents.is_some() { help.len() } else { 0 };
        help.splice(position..position, fix);
    }

    /// Where our own `key` is set, if that is the `origin`. A flag has no line.
    pub fn assumed_at(&self, origin: &Origin, key: &str) -> Option<Place> {
        let Origin::Assumed(source) = origin else { return None };
        let line = self.project.file.text.lines().position(|line| line.trim_start().starts_with(key));
        Some(match *source {
            FILE_NAME => Place { path: RepoPath::new(FILE_NAME), line: Some(line.unwrap_or(0) + 1) },
            _ => Place { path: RepoPath::root(), line: None },
        })
    }
}

/// The part of one snapshot that a change affects, or all of it.
pub struct SnapshotInput<'a> {
    pub view: &'a View,
    pub policy: &'a Policy,
    pub chains: &'a [Chain],
    /// The directories whose own files are looked at.
    pub dirs: &'a [RepoPath],
    contents: OnceCell<Vec<Contents>>,
    flaws: OnceCell<Vec<Flaws>>,
    every_chain: OnceCell<Vec<Chain>>,
    generated: RefCell<HashMap<RepoPath, Option<Rc<Generated>>>>,
}

struct Contents {
    candidates: Vec<Candidate>,
    chosen: Vec<Pick>,
}

/// The file that a directory gives, and the candidates that are therefore never tried.
pub struct Choice<'a> {
    pub dir: &'a RepoPath,
    pub path: &'a RepoPath,
    pub document: &'a Document,
    pub hidden: &'a [Candidate],
}

impl Choice<'_> {
    pub fn violation(&self, message: String) -> Violation {
        Violation::new(self.path, self.dir, message).real_path(self.document.path.clone())
    }

    pub fn first_hidden_text(&self, view: &View) -> Option<&Candidate> {
        self.hidden.iter().find(|hidden| view.document(&hidden.path).is_some_and(|document| !document.is_blank()))
    }
}

impl<'a> SnapshotInput<'a> {
    pub fn new(view: &'a View, policy: &'a Policy, chains: &'a [Chain], dirs: &'a [RepoPath]) -> Self {
        Self {
            view,
            policy,
            chains,
            dirs,
            contents: OnceCell::new(),
            flaws: OnceCell::new(),
            every_chain: OnceCell::new(),
            generated: RefCell::default(),
        }
    }

    pub fn title(&self) -> &'static str {
        self.view.harness.title
    }

    /// Set if a generator writes the real file `path`, so that an edit to it would not last.
    pub fn generated(&self, path: &RepoPath) -> Option<Rc<Generated>> {
        let find = || generators::generated(&self.view.snapshot, path, &self.view.text(path)?).map(Rc::new);
        self.generated.borrow_mut().entry(path.clone()).or_insert_with(find).clone()
    }

    /// That of each judged scope, affected or not.
    pub fn every_chain(&self) -> &[Chain] {
        self.every_chain.get_or_init(|| scopes::all(self.view, self.policy).chains(self.view))
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        let mut seen = HashSet::new();
        self.contents().flat_map(|(_, contents)| &contents.candidates).filter(move |one| seen.insert(&one.path))
    }

    /// A file that several directories import comes once.
    pub fn choices(&self) -> impl Iterator<Item = Choice<'_>> {
        let (takes_one, mut seen) = (self.view.harness.takes_one_file, HashSet::new());
        let all = self.contents().flat_map(move |(dir, Contents { candidates, chosen })| {
            chosen.iter().map(move |Pick { path, document, .. }| {
                let position = takes_one.then(|| candidates.iter().position(|tried| tried.path == *path)).flatten();
                Choice { dir, path, document, hidden: position.map_or(&[], |position| &candidates[position + 1..]) }
            })
        });
        all.filter(move |choice| takes_one || seen.insert(choice.path))
    }

    /// One kind of flaw, in each directory whose chain is known.
    pub fn flaws<T: 'static>(&self, kind: fn(&Flaws) -> &Vec<T>) -> impl Iterator<Item = (&RepoPath, &T)> {
        let known =
            self.all_flaws().filter(move |(dir, all)| !kind(all).is_empty() && self.view.chain(dir).is_complete());
        known.flat_map(move |(dir, all)| kind(all).iter().map(move |one| (dir, one)))
    }

    pub fn all_flaws(&self) -> impl Iterator<Item = (&RepoPath, &Flaws)> {
        self.dirs
            .iter()
            .zip(self.flaws.get_or_init(|| self.dirs.iter().map(|dir| self.view.loader.flaws(dir)).collect()))
    }

    fn contents(&self) -> impl Iterator<Item = (&RepoPath, &Contents)> {
        let look_at = |dir| Contents { candidates: self.view.candidates(dir), chosen: self.view.loader.own_files(dir) };
        self.dirs.iter().zip(self.contents.get_or_init(|| self.dirs.iter().map(look_at).collect()))
    }
}
