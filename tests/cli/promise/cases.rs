//! One random history for each seed, with a commit, a merge or a push to judge in it.

use fastrand::Rng;

use super::gate::Expected;
use super::history::{Commit, History, Push, Unspecified};
use super::tree::Tree;
use super::{edits, extras, situations};
use crate::support::random::pick;

pub enum Event {
    /// `staged` is the commit that would be made.
    Commit {
        head: usize,
        merging: Vec<usize>,
        staged: usize,
    },
    Push(Push),
}

pub struct Case {
    pub seed: u64,
    pub history: History,
    pub event: Event,
    pub expected: Expected,
}

struct Builder<'a> {
    rng: &'a mut Rng,
    history: History,
    has_wrong_clocks: bool,
}

const NOW: u64 = 1_700_000_000;

impl Builder<'_> {
    fn add(&mut self, parents: Vec<usize>, tree: Tree) -> usize {
        let index = self.history.commits.len();
        let date = if self.has_wrong_clocks { NOW - self.rng.u64(..100_000) } else { NOW + index as u64 };
        self.history.commits.push(Commit { parents, tree, date });
        index
    }

    /// A new root may well hold nearly the same files, as after amending the only commit.
    fn root(&mut self) -> usize {
        let tree = match self.history.commits.last() {
            Some(last) if self.rng.bool() => edits::edited(self.rng, &last.tree),
            _ => edits::tree(self.rng),
        };
        self.add(Vec::new(), tree)
    }

    fn child(&mut self, parent: usize) -> usize {
        let tree = edits::edited(self.rng, self.history.tree(parent));
        self.add(vec![parent], tree)
    }

    fn branch(&mut self, from: usize) -> usize {
        (0..self.rng.usize(1..3)).fold(from, |tip, _| self.child(tip))
    }

    fn side_branch(&mut self) -> usize {
        let from = self.any_commit();
        if self.rng.u8(..10) == 0 { self.root() } else { self.branch(from) }
    }

    fn merge(&mut self, ours: usize, others: &[usize]) -> usize {
        let (mut tree, empty) = (self.history.tree(ours).clone(), Tree::default());
        for &theirs in others {
            let base = self.history.merge_bases(ours, theirs).first().map_or(&empty, |&base| self.history.tree(base));
            tree = edits::merged(self.rng, base, &tree, self.history.tree(theirs));
        }
        self.add([&[ours], others].concat(), tree)
    }

    /// Enough commits, dated before their ancestor, to make a walk by date give up.
    fn backdated_commits(&mut self, mut tip: usize) -> usize {
        for _ in 0..self.rng.usize(6..12) {
            tip = self.add(vec![tip], self.history.tree(tip).clone());
            self.history.commits[tip].date = NOW - 200_000;
        }
        tip
    }

    fn any_commit(&mut self) -> usize {
        self.rng.usize(..self.history.commits.len())
    }

    fn push(&mut self, root: usize) -> Push {
        let mut main = if self.rng.bool() { root } else { self.branch(root) };
        let side = self.side_branch();
        let mut topic = self.side_branch();
        let tip = match self.rng.u8(..15) {
            0 | 1 => self.branch(main),
            2 => self.branch(topic),
            3 => self.merge(main, &[side]),
            4 => self.merge(topic, &[main]),
            5 => self.merge(topic, &[main, side]),
            6 => {
                let unpushed = self.side_branch();
                let merge = self.merge(unpushed, &[main]);
                self.child(merge)
            }
            7..=9 => self.add(self.history.commits[topic].parents.clone(), self.history.tree(topic).clone()),
            10 => self.root(),
            11 => self.side_branch(),
            12 => self.any_commit(),
            _ => topic,
        };
        if self.rng.u8(..5) == 0 {
            (main, topic) = (self.backdated_commits(main), self.backdated_commits(topic));
        }
        // The topic's name must not be taken for the default branch.
        let (default_branch, topic_name) =
            [("main", "topic"), ("main", "master"), ("master", "topic"), ("trunk", "main")][self.rng.usize(..4)];
        let mut remote = vec![(default_branch, main), (topic_name, topic), ("side", side)];
        remote.truncate([0, 1, 2, 2, 3, 3, 3, 3, 3, 3][self.rng.usize(..10)]);
        let targets = match self.rng.u8(..8) {
            0 => vec![topic_name, default_branch],
            1..=3 if self.history.commits[tip].parents.is_empty() || tip == topic => vec![default_branch],
            _ => vec![pick(self.rng, &[default_branch, default_branch, topic_name, topic_name, "fresh"])],
        };
        Push { default_branch, remote, targets, tip }
    }

    fn event(&mut self) -> Event {
        let root = self.root();
        match self.rng.u8(..20) {
            0..=2 => Event::Commit { head: root, merging: Vec::new(), staged: self.child(root) },
            3..=6 => {
                let [before, after] = situations::change(self.rng, self.history.tree(root).clone());
                self.history.commits[root].tree = before;
                Event::Commit { head: root, merging: Vec::new(), staged: self.add(vec![root], after) }
            }
            7 => {
                let [head, side] =
                    situations::diverged(self.rng, self.history.tree(root)).map(|tree| self.add(vec![root], tree));
                Event::Commit { head, merging: vec![side], staged: self.merge(head, &[side]) }
            }
            8..=10 => {
                let head = self.branch(root);
                let merging: Vec<_> = (0..[1, 1, 1, 2][self.rng.usize(..4)]).map(|_| self.side_branch()).collect();
                Event::Commit { head, staged: self.merge(head, &merging), merging }
            }
            _ => Event::Push(self.push(root)),
        }
    }
}

fn expect(history: &History, event: &Event) -> Result<Expected, Unspecified> {
    let mut expected = Expected::default();
    match event {
        Event::Commit { head, merging, staged } => _ = expected.judge(&history.change(*head, merging, *staged)?),
        // Git runs no hook for a branch that stays where it is.
        Event::Push(push) if push.targets.iter().any(|name| push.old_tip(name) == Some(push.tip)) => {
            return Err(Unspecified);
        }
        Event::Push(push) => push.targets.iter().try_for_each(|name| history.judge_push(push, name, &mut expected))?,
    }
    Ok(expected)
}

impl Case {
    pub fn from_seed(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        loop {
            let mut builder = Builder { has_wrong_clocks: rng.u8(..3) == 0, rng, history: History::default() };
            let event = builder.event();
            // Waivers make the rarer excuses rarer still, so every other run of seeds goes without.
            if (seed / 400) % 2 == 1 {
                extras::add(&mut Rng::with_seed(!seed), &mut builder.history);
            }
            if let Ok(expected) = expect(&builder.history, &event) {
                return Self { seed, history: builder.history, event, expected };
            }
        }
    }

    pub fn judged_tree(&self) -> &Tree {
        match &self.event {
            Event::Commit { staged, .. } => self.history.tree(*staged),
            Event::Push(push) => self.history.tree(push.tip),
        }
    }
}
