//! Shares the demands out among the files, and asks the others for what one cannot give.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::select::{Need, Selection, select};
use crate::fix::demand::limits::Demand;
use crate::fix::divide::sources::Sources;
use crate::fix::read::size::{Size, UNITS};
use crate::gate::shares::{self, Allocation, Claim, Order, SMALL_TRIM_BYTES};
use crate::load::View;
use crate::repo::snapshot::Document;
use crate::text::{RepoPath, Result};

const SMALL_TRIM: Size = Size([SMALL_TRIM_BYTES, SMALL_TRIM_BYTES, 20]);

/// A real file that some demand is made of.
pub struct Share {
    pub document: Rc<Document>,
    pub selection: Selection,
    /// The need that `selection` answers.
    need: Option<Need>,
}

pub struct Allotment<'a> {
    pub sources: &'a Sources<'a>,
    pub demands: &'a [Demand],
    /// In the order of their paths.
    pub shares: Vec<Share>,
    order: Order,
    /// For each unit, the same files in the same order.
    files: [Vec<shares::File>; 3],
    /// For each unit, the demands that are made in it.
    claims: [Vec<Claim>; 3],
    /// For each demand, its index among those claims, and how much it asks with the headroom that it keeps.
    targets: Vec<(usize, i64)>,
}

impl<'a> Allotment<'a> {
    /// `head` is what the staged change is compared with. `were_over` are the root files that do not fit today.
    pub fn new(
        sources: &'a Sources<'a>,
        demands: &'a [Demand],
        order: Order,
        head: Option<&View>,
        were_over: &HashSet<RepoPath>,
    ) -> Result<Self> {
        let all = demands.iter().flat_map(|demand| &demand.files);
        let documents: BTreeMap<_, _> = all.map(|document| (&document.path, document)).collect();
        let indices: BTreeMap<_, _> = documents.keys().copied().zip(0..).collect();
        let roots: HashSet<_> = demands.iter().filter_map(|demand| demand.root.as_ref()).collect();
        let mut files: [Vec<_>; 3] = Default::default();
        for (&path, document) in &documents {
            let (size, text) = (Size::of_file(document)?, document.text()?);
            let protected = sources.library.project.policy.protect.ranges(document).into_iter();
            let protected: Size = protected.map(|range| Size::of_bytes(&text[range])).sum();
            let before = head.and_then(|head| head.document(path)).map(|old| Size::of_file(&old)).transpose()?;
            for (unit, files) in files.iter_mut().enumerate() {
                files.push(shares::File {
                    size: size.0[unit],
                    protected: protected.0[unit],
                    growth: size.0[unit] - before.unwrap_or_default().0[unit],
                    longer_links: 0,
                    most: size.0[unit] - protected.0[unit],
                    is_root: roots.contains(path),
                    was_over: were_over.contains(path),
                });
            }
        }
        let (mut claims, mut targets): ([Vec<Claim>; 3], _) = Default::default();
        for demand in demands {
            let unit = demand.measure as usize;
            let members: Vec<usize> = demand.files.iter().map(|document| indices[&document.path]).collect();
            let limit = members.iter().map(|&file| files[unit][file].size).sum::<i64>() - demand.excess;
            Vec::push(&mut targets, (claims[unit].len(), 0));
            let is_budget = demand.cut_at.is_none();
            claims[unit].push(Claim { files: members, limit, headroom: demand.headroom, is_budget });
        }
        let share = |document| Share { document, selection: Selection::default(), need: None };
        let shares = documents.into_values().cloned().map(share).collect();
        Ok(Self { sources, demands, shares, order, files, claims, targets })
    }

    /// Makes each file's selection.
    pub fn run(&mut self) -> Result<()> {
        let claims = std::mem::take(&mut self.claims);
        let outcome = self.settle(&claims);
        self.claims = claims;
        outcome
    }

    fn settle(&mut self, claims: &[Vec<Claim>; 3]) -> Result<()> {
        let chains = self.chains_above(&claims[0]);
        loop {
            let mut allocations: [_; 3] = std::array::from_fn(|unit| {
                Allocation::new(&self.files[unit], &claims[unit], self.order, SMALL_TRIM.0[unit])
            });
            // A move overshoots, which can spare the files that come later. For a change, they go from the root down.
            let mut turns: Vec<_> = (0..self.shares.len()).collect();
            turns.sort_by_key(|&file| {
                let depth = chains[file].iter().map(|(_, above)| above.len()).max();
                (depth, !self.files[0][file].is_root, Reverse(allocations.each_ref().map(|all| all.trims[file])))
            });
            let mut all_gave = true;
            for file in turns {
                let size = Size(allocations.each_ref().map(|allocation| allocation.needed(file)));
                let loaded_bytes = self.loaded_bytes(file, size, &chains[file], &allocations[0].trims);
                all_gave &= self.give(file, Need { size, loaded_bytes })?;
                let gain = self.shares[file].selection.gain;
                allocations.iter_mut().zip(gain.0).for_each(|(allocation, gain)| allocation.trims[file] = gain);
            }
            if all_gave {
                for (demand, (claim, target)) in self.demands.iter().zip(&mut self.targets) {
                    *target = allocations[demand.measure as usize].targets[*claim];
                }
                return Ok(());
            }
        }
    }

    /// For a change: for each file, the limit of each chain that it is on, and the files above it there.
    fn chains_above<'c>(&self, claims: &'c [Claim]) -> Vec<Vec<(i64, &'c [usize])>> {
        let mut chains = vec![Vec::new(); self.shares.len()];
        for (demand, &(claim, _)) in self.demands.iter().zip(&self.targets) {
            let (Order::Growth, Some(limit)) = (self.order, demand.cut_at) else { continue };
            for (depth, &file) in claims[claim].files.iter().enumerate() {
                chains[file].push((limit, &claims[claim].files[..depth]));
            }
        }
        chains
    }

    /// For a change, which leaves older loss: how much of a file will be loaded, unless that is all of it.
    fn loaded_bytes(&self, file: usize, need: Size, chains: &[(i64, &[usize])], trims: &[i64]) -> Option<i64> {
        if self.order != Order::Growth {
            return None;
        }
        let size = |file: usize| self.files[0][file].size + self.files[0][file].longer_links;
        let rooms = chains.iter().map(|(limit, above)| limit - above.iter().map(|&f| size(f) - trims[f]).sum::<i64>());
        let today =
            || Some(self.sources.library.readers().get(&self.shares[file].document.path)?.fewest_bytes()? as i64);
        let loaded = rooms.min().or_else(today)? - self.files[0][file].longer_links;
        (loaded < self.files[0][file].size - need.bytes()).then_some(loaded)
    }

    /// Returns whether the file gives all that is needed. If not, it is asked for less from now on.
    fn give(&mut self, file: usize, need: Need) -> Result<bool> {
        let share = &mut self.shares[file];
        // Asking a file for just what it gave when it could give no more must not begin another search.
        let is_known = share.need.is_some_and(|known| {
            known == need
                || (known.loaded_bytes == need.loaded_bytes && !share.selection.gain.covers(known.size) && {
                    let gain = share.selection.gain;
                    gain.covers(need.size)
                        && (0..UNITS.len()).any(|unit| need.size.0[unit] > 0 && need.size.0[unit] == gain.0[unit])
                })
        });
        if !is_known {
            share.need = Some(need);
            let source = if need.size.is_nothing() { None } else { self.sources.open(&share.document.path)?.ok() };
            share.selection = source.map(|source| select(&source, need)).unwrap_or_default();
        }
        let gain = share.selection.gain;
        for unit in (0..UNITS.len()).filter(|&unit| gain.0[unit] < need.size.0[unit] && need.size.0[unit] > 0) {
            self.files[unit][file].most = gain.0[unit].max(0);
        }
        Ok(gain.covers(need.size))
    }

    /// How far a demand's files stay over its limit, and how much they lack of the headroom too. Negative if they do not.
    pub fn shortfall(&self, demand: usize) -> (i64, i64) {
        let (unit, (claim, target)) = (self.demands[demand].measure as usize, self.targets[demand]);
        let claim = &self.claims[unit][claim];
        let given: i64 = claim.files.iter().map(|&file| self.shares[file].selection.gain.0[unit]).sum();
        (claim.excess(&self.files[unit]) - given, target - given)
    }

    /// How many bytes the files are asked for, and how many they would be if no chain had to keep its headroom.
    pub fn asked_bytes(&self) -> (i64, i64) {
        let bare =
            |claim: &Claim| Claim { headroom: if claim.is_budget { claim.headroom } else { 0 }, ..claim.clone() };
        let bare: Vec<_> = self.claims[0].iter().map(bare).collect();
        let total = |claims| Allocation::new(&self.files[0], claims, self.order, 0).trims.iter().sum();
        (total(&self.claims[0]), total(&bare))
    }

    pub fn share(&self, path: &RepoPath) -> Option<&Share> {
        self.shares.get(self.shares.binary_search_by(|share| share.document.path.cmp(path)).ok()?)
    }

    /// Compares the real result with what the selections promised. Returns whether the files must be asked for more.
    pub fn count_longer_links(&mut self, after: &View) -> Result<bool> {
        let mut unforeseen = vec![Size::default(); self.shares.len()];
        for (file, share) in self.shares.iter().enumerate() {
            let Some(document) = after.document(&share.document.path) else { continue };
            let real = Size::of_file(&document)?;
            for (unit, files) in self.files.iter().enumerate() {
                let promised = files[file].size + files[file].longer_links - share.selection.gain.0[unit];
                unforeseen[file].0[unit] = real.0[unit] - promised;
            }
        }
        let is_missed = |demand: usize| {
            let (unit, (over, lacking)) = (self.demands[demand].measure as usize, self.shortfall(demand));
            let more: i64 =
                self.claims[unit][self.targets[demand].0].files.iter().map(|&f| unforeseen[f].0[unit]).sum();
            more > 0 && (if lacking > 0 { over } else { lacking }) + more > 0
        };
        // The room for a pointer that must load is not measured again, so any surprise there counts.
        let is_surprise = |(share, more): (&Share, &Size)| {
            more.bytes() > 0 && share.need.is_some_and(|need| need.loaded_bytes.is_some() && !need.size.is_nothing())
        };
        if !(0..self.demands.len()).any(is_missed) && !self.shares.iter().zip(&unforeseen).any(is_surprise) {
            return Ok(false);
        }
        for (unit, files) in self.files.iter_mut().enumerate() {
            files.iter_mut().zip(&unforeseen).for_each(|(file, more)| file.longer_links += more.0[unit].max(0));
        }
        Ok(true)
    }
}
