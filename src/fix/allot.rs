//! Turns demands into a choice for each file, and asks the others for what one cannot give.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::choose::{Choice, choose};
use super::demands::{Demand, Member};
use super::size::{Size, UNITS};
use super::stock::{Extract, Stock};
use super::stocking::{Stocked, Stocker};
use crate::gate::shares::{Claim, Giver, Shares};
use crate::policy::Protected;
use crate::repo::snapshot::Document;
use crate::text::{RepoPath, Result};

/// A trim that is not worth an edit of its own.
const LITTLE: Size = Size([1500, 1500, 20]);

/// A file that can be asked to give.
pub struct Donor {
    pub path: RepoPath,
    pub document: Rc<Document>,
    /// What it is ranked by.
    pub size: Size,
    /// What the staged change added to it. That much is asked of it before any other file gives.
    pub growth: Size,
    /// No text moves from beyond this offset.
    pub horizon: Option<u64>,
    pub choice: Choice,
    /// Where it is cut today.
    read_bytes: u64,
    /// The most that it can give, as far as is known.
    most: Size,
    forced: Vec<Extract>,
    /// Taken when it is first asked.
    stocked: Option<Stocked>,
    /// Each need that was tried, with its answer.
    tried: Vec<(Size, Choice)>,
}

impl Donor {
    pub fn new(Member { document, read_bytes }: &Member) -> Result<Self> {
        let size = Size::of_file(document)?;
        Ok(Self {
            path: document.path.clone(),
            document: document.clone(),
            size,
            growth: Size::default(),
            horizon: None,
            choice: Choice::default(),
            read_bytes: read_bytes.unwrap_or(document.len),
            most: size,
            forced: Vec::new(),
            stocked: None,
            tried: Vec::new(),
        })
    }

    pub fn keep_within(&mut self, horizon: Option<u64>) {
        self.horizon = horizon;
        self.size.0[0] = horizon.map_or(self.size.bytes(), |horizon| self.size.bytes().min(horizon as i64));
        self.most = self.size;
    }

    /// Ranks it without its protected sections, so that protecting one does not push out all the others.
    pub fn set_aside(&mut self, protect: &Protected) {
        let Some(text) = self.document.text().ok().filter(|_| !protect.is_empty()) else { return };
        let mut counted_to = 0;
        for (_, range) in protect.sections(self.document.outline(), text.len()) {
            if range.start >= counted_to {
                counted_to = range.end;
                self.size = self.size - Size::of_bytes(&text[range]);
            }
        }
        self.most = self.size;
    }

    /// Makes these move in any case. One that lies within another gives way to it.
    pub fn force(&mut self, extracts: Vec<Extract>) {
        self.forced.extend(extracts);
        self.forced.sort_by_key(|extract| (extract.passages.start, Reverse(extract.passages.end)));
        self.forced.dedup_by(|later, earlier| later.passages.start < earlier.passages.end);
    }

    pub fn take_stock(&mut self, stocker: &Stocker<'_>) -> Result<&Stocked> {
        let stocked =
            self.stocked.take().map_or_else(|| stocker.stock(&self.path, self.read_bytes, self.horizon), Ok)?;
        Ok(self.stocked.insert(stocked))
    }

    /// Why it gave nothing although it was asked.
    pub fn left_alone(&self) -> Option<String> {
        Some(format!("{} is left alone, since it {}", self.path, self.stocked.as_ref()?.as_ref().err()?))
    }

    pub fn stock(&self) -> Option<&Rc<Stock>> {
        self.stocked.as_ref()?.as_ref().ok()
    }

    /// What its forced extracts gain.
    fn least(&self) -> Size {
        self.forced.iter().filter_map(|extract| Some(self.stock()?.gain(extract, false))).sum()
    }

    /// Returns whether it gives all of `need`.
    fn give(&mut self, need: Size) -> bool {
        let known = self.tried.iter().find(|(tried, _)| *tried == need).map(|(_, choice)| choice.clone());
        self.choice = match (known, self.stock()) {
            (Some(known), _) => known,
            (None, Some(stock)) if !need.is_nothing() || !self.forced.is_empty() => choose(stock, need, &self.forced),
            _ => Choice::default(),
        };
        self.tried.retain(|(tried, _)| *tried != need);
        self.tried.push((need, self.choice.clone()));
        // The search is greedy, so it can miss what it found when it was asked for more.
        if let Some((_, enough)) = self.tried.iter().rfind(|(_, choice)| choice.gain.covers(need)) {
            self.choice = enough.clone();
            return true;
        }
        for unit in (0..need.0.len()).filter(|&unit| self.choice.gain.0[unit] < need.0[unit]) {
            self.most.0[unit] = self.choice.gain.0[unit].clamp(0, self.most.0[unit]);
        }
        false
    }
}

/// Makes each donor's choice. Returns for each demand how much more the files give than it asks, which may be negative.
pub fn allot(donors: &mut [Donor], demands: &[Demand], stocker: &Stocker<'_>) -> Result<Vec<i64>> {
    let indices: BTreeMap<_, _> = donors.iter().enumerate().map(|(index, donor)| (donor.path.clone(), index)).collect();
    let claims: [Vec<_>; 3] = std::array::from_fn(|unit| {
        let claim = |demand: &Demand| Claim {
            givers: demand.files.iter().map(|file| indices[&file.document.path]).collect(),
            excess: demand.excess + demand.margin,
        };
        demands.iter().filter(|demand| demand.measure == UNITS[unit]).map(claim).collect()
    });
    loop {
        let mut shares: [_; 3] = std::array::from_fn(|unit| share_out(donors, unit, &claims[unit]));
        // The largest moves overshoot most, which can spare the files that have little to give.
        let mut order: Vec<_> = (0..donors.len()).collect();
        order.sort_by_key(|&index| Reverse(shares.each_ref().map(|shares| shares.trims[index])));
        let mut all_gave = true;
        for index in order {
            let (donor, need) = (&mut donors[index], Size(shares.each_ref().map(|shares| shares.needed(index))));
            if !need.is_nothing() {
                donor.take_stock(stocker)?;
            }
            all_gave &= donor.give(need);
            shares.iter_mut().zip(donor.choice.gain.0).for_each(|(shares, gain)| shares.trims[index] = gain);
        }
        if all_gave {
            let given = |demand: &Demand| -> i64 {
                demand
                    .files
                    .iter()
                    .map(|file| shares[demand.measure as usize].trims[indices[&file.document.path]])
                    .sum()
            };
            return Ok(demands.iter().map(|demand| given(demand) - demand.excess - demand.margin).collect());
        }
    }
}

fn share_out<'a>(donors: &[Donor], unit: usize, claims: &'a [Claim]) -> Shares<'a> {
    let giver = |donor: &Donor, least: i64, most: i64| Giver { size: donor.size.0[unit], least, most: most.max(least) };
    let grown =
        |donor: &Donor| giver(donor, donor.least().0[unit].max(0), donor.growth.0[unit].min(donor.most.0[unit]));
    let first = Shares::new(&donors.iter().map(grown).collect::<Vec<_>>(), claims).trims;
    let givers = donors.iter().zip(first).map(|(donor, least)| giver(donor, least, donor.most.0[unit]));
    let givers: Vec<_> = givers.collect();
    let mut shares = Shares::new(&givers, claims);
    shares.consolidate(&givers, LITTLE.0[unit]);
    shares
}
