//! Shares the demands out among the files, and asks the others for what one cannot give.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::select::{Need, Selection, select};
use crate::fix::demand::limits::Demand;
use crate::fix::divide::givers::Givers;
use crate::fix::read::size::{ByUnit, Size, UNITS};
use crate::fix::request::Mode;
use crate::gate::shares::{self, Allocation, Claim, Order, SMALL_TRIM_BYTES};
use crate::repo::snapshot::{Document, Snapshot};
use crate::text::{RepoPath, Result, sort};

const SMALL_TRIM: Size = Size::ascii(SMALL_TRIM_BYTES, 20);

/// A real file that some demand is made of.
pub struct Share {
    pub document: Rc<Document>,
    pub selection: Selection,
    /// The need that `selection` answers.
    need: Option<Need>,
}

/// Where a demand is among the claims of its unit, and how much it asks with the headroom that it keeps.
struct Target {
    claim: usize,
    amount: i64,
}

/// By how much a demand's files miss it. Negative if they do not.
pub struct Shortfall {
    pub of_limit: i64,
    pub of_headroom: i64,
}

/// A chain that a file is on.
#[derive(Clone)]
struct Place<'a> {
    limit: i64,
    files_above: &'a [usize],
}

pub struct Allotment<'a> {
    pub givers: &'a Givers,
    pub demands: &'a [Demand],
    /// In the order of their paths.
    pub shares: Vec<Share>,
    order: Order,
    /// The same files in the same order.
    files: ByUnit<Vec<shares::File>>,
    claims: Rc<ByUnit<Vec<Claim>>>,
    /// For each demand.
    targets: Vec<Target>,
}

impl<'a> Allotment<'a> {
    /// `head` is what the staged change is compared with. `were_over` are the root files that do not fit today.
    pub fn new(
        givers: &'a Givers,
        demands: &'a [Demand],
        order: Order,
        head: Option<&Snapshot>,
        were_over: &HashSet<RepoPath>,
    ) -> Result<Self> {
        let all = demands.iter().flat_map(|demand| &demand.files);
        let by_path: HashMap<_, _> = all.map(|document| (&document.path, document)).collect();
        let mut documents = Vec::from_iter(by_path.into_values());
        sort::by(&mut documents, |a, b| a.path.cmp(&b.path));
        let indices: HashMap<_, _> = documents.iter().map(|document| &document.path).zip(0..).collect();
        let roots: HashSet<_> = demands.iter().filter_map(|demand| demand.root.as_ref()).collect();
        let mut files = ByUnit::<Vec<_>>::default();
        for document in &documents {
            let (path, size, text) = (&document.path, Size::of_file(document)?, document.text()?);
            let protected = givers.corpus.project.policy.protect.ranges(document).into_iter();
            let protected: Size = protected.map(|range| Size::of_bytes(&text[range])).sum();
            let before = head.and_then(|head| head.document(path)).map(|old| Size::of_file(&old)).transpose()?;
            for unit in UNITS {
                files[unit].push(shares::File {
                    size: size[unit],
                    protected: protected[unit],
                    growth: size[unit] - before.unwrap_or_default()[unit],
                    longer_links: 0,
                    most: size[unit] - protected[unit],
                    is_root: roots.contains(path),
                    was_over: were_over.contains(path),
                });
            }
        }
        let (mut claims, mut targets) = (ByUnit::<Vec<Claim>>::default(), Vec::new());
        for demand in demands {
            let unit = demand.measure;
            let members: Vec<usize> = demand.files.iter().map(|document| indices[&document.path]).collect();
            let limit = members.iter().map(|&file| files[unit][file].size).sum::<i64>() - demand.excess - demand.margin;
            targets.push(Target { claim: claims[unit].len(), amount: 0 });
            let is_budget = demand.cut_at.is_none();
            claims[unit].push(Claim { files: members, limit, headroom: demand.headroom, is_budget });
        }
        let share = |document| Share { document, selection: Selection::default(), need: None };
        let shares = documents.into_iter().cloned().map(share).collect();
        Ok(Self { givers, demands, shares, order, files, claims: Rc::new(claims), targets })
    }

    /// Makes each file's selection.
    pub fn run(&mut self) -> Result<()> {
        let claims = self.claims.clone();
        let places = self.places(&claims.bytes);
        let mode = if self.order == Order::Growth { Mode::Change } else { Mode::All };
        loop {
            let mut allocations =
                ByUnit::from_fn(|unit| Allocation::new(&self.files[unit], &claims[unit], self.order, SMALL_TRIM[unit]));
            // A move overshoots, which can spare the files that come later. For a change, they go from the root down.
            let mut turns: Vec<_> = (0..self.shares.len()).collect();
            sort::by_key(&mut turns, |&file| {
                let depth = places[file].iter().map(|place| place.files_above.len()).max();
                (depth, !self.files.bytes[file].is_root, Reverse(UNITS.map(|unit| allocations[unit].trims[file])))
            });
            let mut all_gave = true;
            for file in turns {
                let size = Size::from_fn(|unit| allocations[unit].needed(file));
                let loaded_bytes = self.loaded_bytes(file, size, &places[file], &allocations.bytes.trims);
                all_gave &= self.give(file, Need { size, mode, loaded_bytes })?;
                for unit in UNITS {
                    allocations[unit].trims[file] = self.shares[file].selection.gain[unit];
                }
            }
            if all_gave {
                for (demand, target) in self.demands.iter().zip(&mut self.targets) {
                    target.amount = allocations[demand.measure].targets[target.claim];
                }
                return Ok(());
            }
        }
    }

    /// How many bytes each file is asked for, before it is known what any can give.
    pub fn trims(&self) -> HashMap<&RepoPath, i64> {
        let allocation = Allocation::new(&self.files.bytes, &self.claims.bytes, self.order, SMALL_TRIM_BYTES);
        self.shares.iter().map(|share| &share.document.path).zip(allocation.trims).collect()
    }

    /// For a change: the places of each file.
    fn places<'c>(&self, claims: &'c [Claim]) -> Vec<Vec<Place<'c>>> {
        let mut places = vec![Vec::new(); self.shares.len()];
        for (demand, target) in self.demands.iter().zip(&self.targets) {
            let (Order::Growth, Some(limit)) = (self.order, demand.cut_at) else { continue };
            let files = &claims[target.claim].files;
            for (depth, &file) in files.iter().enumerate() {
                places[file].push(Place { limit, files_above: &files[..depth] });
            }
        }
        places
    }

    /// For a change, which leaves older loss: how much of a file will be loaded, unless that is all of it.
    fn loaded_bytes(&self, file: usize, need: Size, places: &[Place<'_>], trims: &[i64]) -> Option<i64> {
        if self.order != Order::Growth {
            return None;
        }
        let files = &self.files.bytes;
        let kept = |&above: &usize| files[above].size + files[above].longer_links - trims[above];
        let rooms = places.iter().map(|place| place.limit - place.files_above.iter().map(kept).sum::<i64>());
        let today = || Some(self.givers.corpus.readers().get(&self.shares[file].document.path)?.fewest_bytes()? as i64);
        let loaded = rooms.min().or_else(today)? - files[file].longer_links;
        (loaded < files[file].size - need.bytes).then_some(loaded)
    }

    /// Returns whether the file gives all that is needed. If not, it is asked for less from now on.
    fn give(&mut self, file: usize, need: Need) -> Result<bool> {
        let share = &mut self.shares[file];
        let gave = share.selection.gain;
        // Asking a file for just what it gave when it could give no more must not begin another search.
        let is_all_it_has = |known: Need| {
            known.loaded_bytes == need.loaded_bytes
                && !gave.covers(known.size)
                && gave.covers(need.size)
                && UNITS.into_iter().any(|unit| need.size[unit] > 0 && need.size[unit] == gave[unit])
        };
        if !share.need.is_some_and(|known| known == need || is_all_it_has(known)) {
            share.need = Some(need);
            let giver = if need.size.is_nothing() { None } else { self.givers.open(&share.document.path)?.ok() };
            share.selection = giver.map(|giver| select(&giver, need)).unwrap_or_default();
        }
        let gain = share.selection.gain;
        for unit in UNITS.into_iter().filter(|&unit| gain[unit] < need.size[unit] && need.size[unit] > 0) {
            self.files[unit][file].most = gain[unit].max(0);
        }
        Ok(gain.covers(need.size))
    }

    pub fn shortfall(&self, index: usize) -> Shortfall {
        let (Demand { measure: unit, margin, .. }, target) = (&self.demands[index], &self.targets[index]);
        let claim = &self.claims[*unit][target.claim];
        let given: i64 = claim.files.iter().map(|&file| self.shares[file].selection.gain[*unit]).sum();
        Shortfall { of_limit: claim.excess(&self.files[*unit]) - margin - given, of_headroom: target.amount - given }
    }

    /// How many bytes the files are asked for, and how many they would be if no chain had to keep its headroom.
    pub fn asked_bytes(&self) -> (i64, i64) {
        let bare =
            |claim: &Claim| Claim { headroom: if claim.is_budget { claim.headroom } else { 0 }, ..claim.clone() };
        let bare: Vec<_> = self.claims.bytes.iter().map(bare).collect();
        let total = |claims| Allocation::new(&self.files.bytes, claims, self.order, 0).trims.iter().sum();
        (total(&self.claims.bytes), total(&bare))
    }

    pub fn share(&self, path: &RepoPath) -> Option<&Share> {
        self.shares.get(self.shares.binary_search_by(|share| share.document.path.cmp(path)).ok()?)
    }

    /// Compares the real result with what the selections promised. Returns whether the files must be asked for more.
    pub fn count_longer_links(&mut self, after: &Snapshot) -> Result<bool> {
        let mut unforeseen = vec![Size::default(); self.shares.len()];
        for (index, share) in self.shares.iter().enumerate() {
            let Some(document) = after.document(&share.document.path) else { continue };
            let before = Size::from_fn(|unit| self.files[unit][index].size + self.files[unit][index].longer_links);
            unforeseen[index] = Size::of_file(&document)? - (before - share.selection.gain);
        }
        let is_missed = |demand: usize| {
            let (unit, Shortfall { of_limit, of_headroom }) = (self.demands[demand].measure, self.shortfall(demand));
            let files = &self.claims[unit][self.targets[demand].claim].files;
            let more: i64 = files.iter().map(|&file| unforeseen[file][unit]).sum();
            more > 0 && (if of_headroom > 0 { of_limit } else { of_headroom }) + more > 0
        };
        // The room for a pointer that must load is not measured again, so any surprise there counts.
        let is_surprise = |(share, more): (&Share, &Size)| {
            more.bytes > 0 && share.need.is_some_and(|need| need.loaded_bytes.is_some() && !need.size.is_nothing())
        };
        if !(0..self.demands.len()).any(is_missed) && !self.shares.iter().zip(&unforeseen).any(is_surprise) {
            return Ok(false);
        }
        for unit in UNITS {
            for (file, more) in self.files[unit].iter_mut().zip(&unforeseen) {
                file.longer_links += more[unit].max(0);
            }
        }
        Ok(true)
    }
}
