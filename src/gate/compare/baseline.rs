//! An older snapshot, and what each directory of the newer one is compared with in it.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::pairing::{self, Text};
use super::{affected, moved_text};
use crate::gate::scopes;
use crate::load::{Chain, Problem, View, WatchedDirs, Watchlist};
use crate::policy::{FILE_NAME, Policy, PolicyFile};
use crate::repo::snapshot::changes::{self, Changes};
use crate::repo::snapshot::{Document, File, Snapshot};
use crate::text::RepoPath;

pub struct Baseline {
    pub view: View,
    after: Rc<View>,
    /// That of the newer snapshot.
    policy: Rc<Policy>,
    rule_names: &'static [&'static str],
    changes: OnceCell<Changes>,
    watchlist: OnceCell<Watchlist>,
    affected: OnceCell<WatchedDirs>,
    /// The source of each new directory that has one.
    moves: OnceCell<HashMap<RepoPath, RepoPath>>,
    anchors: RefCell<HashMap<RepoPath, (RepoPath, RepoPath)>>,
    moved_text: RefCell<HashMap<RepoPath, bool>>,
}

/// The texts by which a renamed directory is recognised. Only the first that a directory has counts.
const RECOGNISERS: [fn(&View, &RepoPath) -> Option<Text>; 3] = [instructions, config, broken_link];

impl Baseline {
    pub fn new(
        before: Rc<Snapshot>,
        after: &Rc<View>,
        policy: Rc<Policy>,
        rule_names: &'static [&'static str],
    ) -> Rc<Self> {
        let (view, after) = (after.on(before), after.clone());
        let (changes, watchlist, affected, moves, anchors, moved_text) = Default::default();
        Rc::new(Self { view, after, policy, rule_names, changes, watchlist, affected, moves, anchors, moved_text })
    }

    /// The paths that differ in the newer snapshot.
    pub fn changes(&self) -> &Changes {
        self.changes.get_or_init(|| changes::between(&self.view.snapshot, &self.after.snapshot))
    }

    /// That of the newer snapshot.
    pub fn watchlist(&self) -> &Watchlist {
        self.watchlist.get_or_init(|| Watchlist::new(&self.after))
    }

    /// Every directory, of either side, in which something may differ for a rule.
    pub(super) fn affected(&self) -> &WatchedDirs {
        self.affected.get_or_init(|| {
            let changes = self.changes();
            if changes.paths.is_empty() {
                return WatchedDirs { gaps: changes.gaps.clone(), ..WatchedDirs::default() };
            }
            affected::below_changes(&self.view, &self.after, self.watchlist(), changes)
        })
    }

    pub fn chain_for(&self, dir: &RepoPath) -> Chain {
        self.view.chain(&self.dir_for(dir))
    }

    /// The directory itself, else where it moved from, else the same for its nearest ancestor.
    pub fn dir_for(&self, dir: &RepoPath) -> RepoPath {
        self.anchor(dir).1
    }

    /// How much `dir` lost. What is new below a moved directory gets no more than that still loses.
    pub fn loss_for(&self, dir: &RepoPath) -> u64 {
        let (anchor, older) = self.anchor(dir);
        let lost = self.view.chain(&older).lost_bytes();
        if anchor == *dir || anchor == older {
            return lost;
        }
        // A cap that `dir` keeps to would only hide, in a merge, what the other side added.
        let cap = self.after.chain(&anchor).lost_bytes();
        if self.after.chain(dir).lost_bytes() > cap { lost.min(cap) } else { lost }
    }

    /// What a file was called before a directory above it moved.
    pub fn former_path(&self, path: &RepoPath) -> RepoPath {
        if path.is_root() { path.clone() } else { self.former_dir(&path.dir()).join(path.name()) }
    }

    /// What a directory was called before it moved, by itself or inside another.
    pub fn former_dir(&self, dir: &RepoPath) -> RepoPath {
        match self.anchor(dir) {
            (now, before) if now == before => dir.clone(),
            (now, before) if now == *dir => before,
            (now, before) => before.join(&dir.bytes()[now.bytes().len() + 1..]),
        }
    }

    /// Whether lines that the file `old` had, and `new` lacks, are in a file that `new` links to.
    pub fn has_moved_text(&self, old: &Document, new: &Document) -> bool {
        let find = || moved_text::is_behind_link(&self.after, &self.policy.fix_dir, old, new).unwrap_or(false);
        *self.moved_text.borrow_mut().entry(new.path.clone()).or_insert_with(find)
    }

    pub fn moved_from(&self, dir: &RepoPath) -> Option<RepoPath> {
        if self.view.snapshot.has_dir(dir) { None } else { self.moves().get(dir).cloned() }
    }

    /// The nearest directory at or above `dir` that has an older self, and that one.
    fn anchor(&self, dir: &RepoPath) -> (RepoPath, RepoPath) {
        if self.view.snapshot.has_dir(dir) {
            return (dir.clone(), dir.clone());
        }
        let anchor_at = |dir: RepoPath| {
            let known = self.anchors.borrow().get(&dir).cloned();
            let older = || if self.view.snapshot.has_dir(&dir) { Some(dir.clone()) } else { self.moved_from(&dir) };
            known.or_else(|| Some((dir.clone(), older()?)))
        };
        let anchor = dir.ancestors().find_map(anchor_at).unwrap_or_default();
        self.anchors.borrow_mut().insert(dir.clone(), anchor.clone());
        anchor
    }

    /// The older snapshot's own policy, if the change edits that.
    pub fn former_policy(&self) -> Option<Policy> {
        let path = RepoPath::new(FILE_NAME);
        let is_edited = self.view.snapshot.content(&path) != self.after.snapshot.content(&path);
        let file = is_edited.then(|| PolicyFile::read(&self.view.snapshot, self.rule_names))?;
        Some(Policy::new(&file.ok()?, &Default::default()))
    }

    pub fn moves(&self) -> &HashMap<RepoPath, RepoPath> {
        self.moves.get_or_init(|| {
            let (mut older, mut new): (Vec<_>, Vec<_>) =
                self.affected().dirs.iter().partition(|dir| self.view.snapshot.has_dir(dir));
            // What was never judged has no accepted loss to bring along. A rename may update the policy's patterns.
            let former_policy = LazyCell::new(|| self.former_policy());
            let was_judged = |dir: &RepoPath| {
                let is_judged_by = |policy: &Policy| scopes::is_judged(&self.view, dir, policy);
                is_judged_by(&self.policy) || former_policy.as_ref().is_some_and(is_judged_by)
            };
            let mut moves = HashMap::default();
            for text_of in RECOGNISERS {
                let (mut sources, mut destinations) = (Vec::new(), Vec::new());
                new.retain(|dir| text_of(&self.after, dir).map(|text| destinations.push(text)).is_none());
                if destinations.is_empty() && new.is_empty() {
                    break;
                }
                older.retain(|dir| {
                    let Some(text) = text_of(&self.view, dir) else { return true };
                    if text_of(&self.after, dir).is_none() && was_judged(dir) {
                        sources.push(text);
                    }
                    false
                });
                moves.extend(pairing::pair(&sources, &destinations));
            }
            moves
        })
    }
}

fn instructions(view: &View, dir: &RepoPath) -> Option<Text> {
    let texts = view.loader.own_files(dir).into_iter().filter_map(|pick| pick.document.text().ok());
    Text::new(dir.clone(), &texts.map(|text| text.to_vec()).collect::<Vec<_>>().join(&b'\n'))
}

fn config(view: &View, dir: &RepoPath) -> Option<Text> {
    Text::new(dir.clone(), &view.text(&dir.join(view.harness.config_path?))?)
}

/// Such a directory loads nothing, so its move excuses only the link itself.
fn broken_link(view: &View, dir: &RepoPath) -> Option<Text> {
    let Problem::Broken { path, .. } = &*view.chain(dir).problem? else { return None };
    let link = File { path: path.clone(), id: view.snapshot.entry(path).ok()??.id };
    if path.dir() == *dir { Text::new(dir.clone(), view.snapshot.link_target(&link).ok()?.bytes()) } else { None }
}
