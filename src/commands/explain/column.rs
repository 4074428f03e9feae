//! What one agent, started in one directory, gets of each file.

use std::rc::Rc;

use foldhash::HashMap;

use crate::gate::pointers::Pointers;
use crate::load::on_demand::{Arrival, Arrives, Target, Way};
use crate::load::{Chain, Problem, View};
use crate::text::RepoPath;

pub struct Column {
    pub view: Rc<View>,
    /// What it loads at its start. With a problem, there are no arrivals.
    pub chain: Chain,
    /// One for each real file.
    pub arrivals: Vec<Arrival>,
    positions: HashMap<RepoPath, usize>,
}

impl Column {
    /// A start at the root. For an agent that loads nothing later, also a start in the target's directory.
    pub fn all(view: &Rc<View>, target: &Target, pointers: Pointers<'_>) -> Vec<Self> {
        let (root, dir) = (view.project_root(), target.dir());
        let starts = if view.loader.on_demand().is_some() || *dir == root { vec![&root] } else { vec![&root, dir] };
        starts.into_iter().map(|start| Self::new(view, start, target, pointers)).collect()
    }

    fn new(view: &Rc<View>, start: &RepoPath, target: &Target, pointers: Pointers<'_>) -> Self {
        let chain = view.chain(start);
        let mut column = Self { view: view.clone(), chain, arrivals: Vec::new(), positions: HashMap::default() };
        if column.chain.problem.is_some() {
            return column;
        }
        let others = match view.loader.on_demand().map(|later| later.arrivals(target)) {
            None => column.left_out(target.dir()),
            Some(Ok(arrivals)) => arrivals,
            Some(Err(unknown)) => {
                return Self { chain: column.chain.with_problem(Problem::Unknown(unknown)), ..column };
            }
        };
        let loaded: Vec<_> = column.chain.files().iter().map(|file| Arrival::of_chain(file, Way::AtStart)).collect();
        loaded.into_iter().chain(others).for_each(|arrival| column.add(arrival));
        for dir in &target.way {
            column.add_passed_over(&dir.real);
        }
        column.add_moved_text(pointers);
        column
    }

    pub fn arrival(&self, real: &RepoPath) -> Option<&Arrival> {
        self.positions.get(real).map(|&position| &self.arrivals[position])
    }

    /// What this column cannot vouch for.
    pub fn caveat(&self) -> Option<String> {
        let (harness, title) = (self.chain.harness, self.chain.harness.title);
        let Some(later) = self.view.loader.on_demand() else {
            return (!harness.is_default()).then(|| format!("for {title}, this shows only what it loads at its start"));
        };
        let has_later = self.arrivals.iter().any(|one| one.way.arrives() == Arrives::Read || one.way == Way::NoMatch);
        (has_later && !later.is_recorded()).then(|| {
            format!("how {title} applies nested files and globs was not recorded, and comes from its documentation")
        })
    }

    /// A file that has several ways keeps the surest.
    fn add(&mut self, arrival: Arrival) {
        match self.positions.get(&arrival.real) {
            None => {
                self.positions.insert(arrival.real.clone(), self.arrivals.len());
                self.arrivals.push(arrival);
            }
            Some(&known) if arrival.way.arrives() < self.arrivals[known].way.arrives() => {
                self.arrivals[known] = arrival
            }
            Some(_) => {}
        }
    }

    /// The files on the way to `dir` that lie outside the directories which this start reads.
    fn left_out(&self, dir: &RepoPath) -> Vec<Arrival> {
        let (root, mut arrivals) = (self.view.project_root(), Vec::new());
        for dir in dir.ancestors().take_while(|dir| dir.is_within(&root)) {
            let way = match () {
                _ if !self.chain.cwd.is_within(&dir) => Way::BelowStart,
                _ if !dir.is_within(&self.chain.settings.root) => Way::AboveRoot,
                _ => continue,
            };
            let files = self.view.loader.own_files(&dir);
            arrivals.splice(..0, files.iter().map(|file| Arrival::new(&file.path, &file.document.path, way.clone())));
        }
        arrivals
    }

    /// The candidates of `dir` that nothing else accounts for.
    fn add_passed_over(&mut self, dir: &RepoPath) {
        let is_read = self.view.loader.on_demand().is_some() || self.chain.cwd.is_within(dir);
        let chosen = self.chain.files().into_iter().find(|file| file.path.dir() == *dir).map(|file| file.path.clone());
        for candidate in self.view.candidates(dir) {
            let Some(document) = self.view.document(&candidate.path) else { continue };
            let way = match &chosen {
                _ if !is_read => Way::BelowStart,
                Some(chosen) if self.view.harness.takes_one_file => Way::HiddenBy(chosen.clone()),
                _ => Way::PassedOver,
            };
            self.add(Arrival::new(&candidate.path, &document.path, way));
        }
    }

    /// Text that was moved out of a file arrives if the agent gets the pointer, and follows it.
    fn add_moved_text(&mut self, pointers: Pointers<'_>) {
        for source in self.arrivals.clone() {
            let moved = pointers.moved_from(&source.real);
            let mut reached: Vec<_> = moved.keys().cloned().collect();
            if let Some(cut) = source.cut.filter(|_| !moved.is_empty()) {
                let text = pointers.snapshot.text_at(&source.real).unwrap_or_default();
                let kept = pointers.in_text(&source.real, &text[..text.len().min(cut.offset as usize)]);
                reached = kept.into_iter().map(|pointer| pointer.target.path).collect();
                reached.retain(|path| moved.contains_key(path));
                reached.extend(reached.clone().iter().flat_map(|path| pointers.moved_from(path).into_keys()));
            }
            for path in moved.keys() {
                let way = match source.way.arrives() {
                    Arrives::Never if source.way == Way::NoMatch => Way::NoMatch,
                    Arrives::Never => Way::PointerIsUnseenIn(source.real.clone()),
                    _ if source.cut.is_some() && !reached.contains(path) => Way::PointerIsUnseenIn(source.real.clone()),
                    _ => Way::ByPointerIn(source.real.clone()),
                };
                self.add(Arrival::new(path, path, way));
            }
        }
    }
}
