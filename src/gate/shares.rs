//! Decides how much each file gives, for a plan of `fix` and for the trims that a finding advises.
//!
//! A root file that fits gives nothing. One that does not keeps as much as it can. Below the root, the largest files
//! give first, down to equal shares.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::load::{Chain, ChainFile, Limit};
use crate::policy::{Policy, Shares};
use crate::text::{RepoPath, sort};

/// A trim of at most this many bytes is not worth an edit of its own.
pub const SMALL_TRIM_BYTES: i64 = 1500;

/// A real file, measured in one unit.
#[derive(Clone, Copy, Default)]
pub struct File {
    pub size: i64,
    /// The part of `size` that is not counted in its share.
    pub protected: i64,
    /// What the staged change added to it.
    pub growth: i64,
    /// What it must give beyond its share, because its links get longer.
    pub longer_links: i64,
    /// The most that it can give.
    pub most: i64,
    pub is_root: bool,
    /// Whether it is a root file that was over the limit before a plan file took some of it.
    pub was_over: bool,
}

/// Some files must fit in `limit` between them.
#[derive(Clone)]
pub struct Claim {
    /// Indices, from the root down. A file that symlinks put on a chain twice is listed twice.
    pub files: Vec<usize>,
    pub limit: i64,
    /// What they should leave free, if they can.
    pub headroom: i64,
    /// Whether the team set the limit itself, so that even a root file which fits gives for the headroom.
    pub is_budget: bool,
}

/// Which files give first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Shares(Shares),
    /// Those that the staged change made larger.
    Growth,
}

/// What each file gives. No trim could be smaller with the others as they are.
pub struct Allocation<'a> {
    pub trims: Vec<i64>,
    /// For each claim, how much its files should give between them, headroom included.
    pub targets: Vec<i64>,
    claims: &'a [Claim],
    /// For each file, the claims on it.
    claims_on: Vec<Vec<usize>>,
    /// For each file, what it gives whatever the others do.
    floors: Vec<i64>,
}

impl<'a> Allocation<'a> {
    /// A claim that cannot be met takes all that its files can give. Files with at most `small_trim` to give are spared.
    pub fn new(files: &[File], claims: &'a [Claim], order: Order, small_trim: i64) -> Self {
        let keeps_root = order == Order::Shares(Shares::Root);
        let floors = if keeps_root { root_trims(files, claims) } else { vec![0; files.len()] };
        let target = |claim: &Claim| {
            let headroom = if keeps_root { headroom_kept(files, &floors, claim) } else { claim.headroom };
            claim.excess(files) + headroom
        };
        let mut claims_on = vec![Vec::new(); files.len()];
        for (index, claim) in claims.iter().enumerate() {
            claim.files.iter().for_each(|&file| claims_on[file].push(index));
        }
        let targets: Vec<_> = claims.iter().map(target).collect();
        let mut allocation = Self { trims: floors.clone(), targets: targets.clone(), claims, claims_on, floors };

        let below_root = |file: &File, most| if file.is_root { 0 } else { most };
        let if_grown = |file: &File| if file.growth > 0 { file.most } else { 0 };
        match order {
            Order::Shares(Shares::Equal) => allocation.level(files, &targets, &|file| file.most),
            Order::Shares(Shares::Root) => {
                allocation.level(files, &targets, &|file| below_root(file, file.most));
                let without_headroom = |(claim, &target): (&Claim, &i64)| {
                    if claim.is_budget { target } else { claim.excess(files) }
                };
                let excesses: Vec<_> = claims.iter().zip(&targets).map(without_headroom).collect();
                allocation.level(files, &excesses, &|file| file.most);
            }
            Order::Growth => {
                allocation.level(files, &targets, &|file| below_root(file, file.growth));
                allocation.level(files, &targets, &|file| file.growth);
                allocation.level(files, &targets, &|file| below_root(file, if_grown(file)));
                allocation.level(files, &targets, &|file| below_root(file, file.most));
                allocation.level(files, &targets, &if_grown);
            }
        }

        // Shares are whole numbers, and a later turn can make an earlier trim needless.
        let (roots, others): (Vec<_>, Vec<_>) = (0..files.len()).rev().partition(|&file| files[file].is_root);
        for file in roots.into_iter().chain(others) {
            allocation.trims[file] = allocation.needed(file);
        }
        if order != Order::Growth {
            allocation.spare_small_trims(files, small_trim, keeps_root);
        }
        allocation
    }

    /// The trim of `file`, less what the other files give beyond the claims.
    pub fn needed(&self, file: usize) -> i64 {
        let mut needed = self.floors[file];
        for &claim in &self.claims_on[file] {
            if needed >= self.trims[file] {
                break;
            }
            needed = needed.max(self.trims[file] - self.surplus(claim).max(0) / self.times(file, claim));
        }
        needed
    }

    /// How often a claim lists a file.
    fn times(&self, file: usize, claim: usize) -> i64 {
        let claims = &self.claims_on[file];
        (claims.partition_point(|&other| other <= claim) - claims.partition_point(|&other| other < claim)) as i64
    }

    /// Negative if the claim's target is not met.
    fn surplus(&self, claim: usize) -> i64 {
        self.claims[claim].files.iter().map(|&file| self.trims[file]).sum::<i64>() - self.targets[claim]
    }

    /// Raises the trims, each up to `most`, until the claims have their `targets`. The largest files give first. The
    /// claim with the smallest share is settled first, and the others use the room that it leaves them.
    fn level(&mut self, files: &[File], targets: &[i64], most: &dyn Fn(&File) -> i64) {
        let bounds = |(file, &least): (&File, &i64)| Bounds {
            size: file.size - file.protected,
            least,
            most: most(file).min(file.most).max(least),
        };
        let mut open: Vec<_> = files.iter().zip(&self.trims).map(bounds).collect();
        let share = |open: &[Bounds], claim: usize| share(open, &self.claims[claim].files, targets[claim]);
        let unmet = (0..self.claims.len()).filter(|&claim| self.surplus(claim) + self.targets[claim] < targets[claim]);
        let mut pending: BinaryHeap<_> = unmet.map(|claim| Reverse((share(&open, claim), claim))).collect();
        while let Some(Reverse((known, claim))) = pending.pop() {
            let share = share(&open, claim);
            if share > known {
                pending.push(Reverse((share, claim)));
                continue;
            }
            for &file in &self.claims[claim].files {
                let trim = open[file].down_to(share);
                open[file] = Bounds { least: trim, most: trim, ..open[file] };
            }
        }
        self.trims = open.iter().map(|bounds| bounds.least).collect();
    }

    /// Spares a file that has little to give, where one that gives more on all of its chains can take that over.
    fn spare_small_trims(&mut self, files: &[File], small_trim: i64, keeps_root: bool) {
        let is_small = |&file: &usize| (1..=small_trim).contains(&self.trims[file]) && self.floors[file] == 0;
        let mut small: Vec<_> = (0..files.len()).filter(is_small).collect();
        sort::by_key(&mut small, |&file| self.trims[file]);
        for file in small {
            let (trim, claims) = (self.trims[file], self.claims_on[file].iter().copied());
            let can_take = |&other: &usize| {
                let (taker, own) = (files[other], self.trims[other]);
                let stays_near_its_share = trim * 8 <= taker.size - taker.protected - own;
                other != file
                    && !(keeps_root && taker.is_root)
                    && (trim..=taker.most - trim).contains(&own)
                    && stays_near_its_share
                    && claims.clone().all(|claim| self.times(other, claim) >= self.times(file, claim))
            };
            let others = claims.clone().take(1).flat_map(|claim| self.claims[claim].files.iter().copied());
            if let Some(taker) = others.filter(can_take).max_by_key(|&other| self.trims[other]) {
                (self.trims[taker], self.trims[file]) = (self.trims[taker] + trim, 0);
            }
        }
    }
}

impl Claim {
    pub fn excess(&self, files: &[File]) -> i64 {
        self.files.iter().map(|&file| files[file].size + files[file].longer_links).sum::<i64>() - self.limit
    }
}

/// The room that the files below the root should get.
pub fn quarter(limit: i64) -> i64 {
    limit / 4
}

/// What each root file that is over a limit gives. It leaves the headroom, and what the files below it need, up to a quarter.
fn root_trims(files: &[File], claims: &[Claim]) -> Vec<i64> {
    let mut trims = vec![0; files.len()];
    for claim in claims {
        let share = claim.limit - claim.headroom - room_below(files, claim);
        for &index in &claim.files {
            let file = files[index];
            if file.is_root && (file.size > claim.limit || (file.was_over && !claim.is_budget)) {
                trims[index] = (file.size + file.longer_links - share).min(file.most).max(trims[index]);
            }
        }
    }
    trims
}

/// The headroom, as far as the files below the root still get what they need, up to a quarter of the limit.
fn headroom_kept(files: &[File], root_trims: &[i64], claim: &Claim) -> i64 {
    let roots = claim.files.iter().filter(|&&file| files[file].is_root);
    let root: i64 = roots.map(|&file| files[file].size + files[file].longer_links - root_trims[file]).sum();
    match room_below(files, claim) {
        room if room == 0 || claim.is_budget => claim.headroom,
        room => claim.headroom.min(claim.limit - root - room).max(0),
    }
}

fn room_below(files: &[File], claim: &Claim) -> i64 {
    let below = claim.files.iter().map(|&file| files[file]).filter(|file| !file.is_root);
    below.map(|file| file.size).sum::<i64>().min(quarter(claim.limit))
}

/// A file of `size` gives from `least` to `most`.
#[derive(Clone, Copy)]
struct Bounds {
    size: i64,
    least: i64,
    most: i64,
}

impl Bounds {
    fn down_to(self, share: i64) -> i64 {
        self.size.saturating_sub(share).min(self.most).max(self.least)
    }
}

/// The largest size that `files` can be cut down to, for them to give `target`.
fn share(bounds: &[Bounds], files: &[usize], target: i64) -> i64 {
    let files = || files.iter().map(|&file| bounds[file]);
    let mut low = files().map(|file| file.size - file.most).min().unwrap_or(0);
    let mut high = files().map(|file| file.size).max().unwrap_or(0);
    while low < high {
        let middle = high - (high - low) / 2;
        if files().map(|file| file.down_to(middle)).sum::<i64>() >= target {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}

/// By how many bytes `files` exceed `limit`. Blank ones count, since they too are lost once the room is spent.
pub fn excess(files: &[&ChainFile], limit: u64) -> i64 {
    files.iter().map(|file| file.file_bytes() as i64).sum::<i64>() - limit.min(i64::MAX as u64) as i64
}

/// Whether a start at the root of the project loads `file`, as far as its place says.
pub fn is_root_file(chain: &Chain, file: &ChainFile) -> bool {
    file.path.dir() == chain.settings.root
}

/// The files of a chain that share a limit, with that limit. A file that has a limit to itself is listed only if it is cut.
pub fn limits(chain: &Chain) -> Vec<(Vec<&ChainFile>, u64)> {
    match chain.settings.limit {
        Limit::Shared(limit) => vec![(chain.files(), limit)],
        _ => chain.cut_files().filter_map(|file| Some((vec![file], file.max_bytes?))).collect(),
    }
}

/// The bytes to trim from each real file, for each chain to lose no more than the bytes that are given with it.
pub fn for_chains<'a>(chains: impl Iterator<Item = (&'a Chain, u64)>, policy: &Policy) -> HashMap<RepoPath, u64> {
    let (mut indices, mut files, mut claims) = (HashMap::new(), Vec::new(), Vec::new());
    for (chain, accepted) in chains {
        for (sharing, limit) in limits(chain) {
            let limit = if chain.max_bytes().is_some() { limit.saturating_add(accepted) } else { limit };
            let mut claim = Claim { files: Vec::new(), limit: limit as i64, headroom: 0, is_budget: false };
            for file in sharing {
                let index = *indices.entry(file.document.path.clone()).or_insert_with(|| {
                    let protected = policy.protect.ranges(&file.document).iter().map(|range| range.len() as i64).sum();
                    let size = file.file_bytes() as i64;
                    files.push(File { size, protected, most: size, ..File::default() });
                    files.len() - 1
                });
                files[index].is_root |= is_root_file(chain, file);
                claim.files.push(index);
            }
            claims.push(claim);
        }
    }
    let trims = Allocation::new(&files, &claims, Order::Shares(policy.fix_shares), SMALL_TRIM_BYTES).trims;
    indices.into_iter().map(|(path, index)| (path, trims[index].unsigned_abs())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOT: Order = Order::Shares(Shares::Root);
    const EQUAL: Order = Order::Shares(Shares::Equal);

    /// The first is the root file.
    fn files(sizes: &[i64]) -> Vec<File> {
        let file = |(index, &size)| File { size, most: size, is_root: index == 0, ..File::default() };
        sizes.iter().enumerate().map(file).collect()
    }

    /// Every chain has a limit of 100, and a headroom of 10.
    fn trims(order: Order, files: &[File], chains: &[&[usize]]) -> Vec<i64> {
        let claim = |files: &&[usize]| Claim { files: files.to_vec(), limit: 100, headroom: 10, is_budget: false };
        Allocation::new(files, &chains.iter().map(claim).collect::<Vec<_>>(), order, 0).trims
    }

    #[test]
    fn the_largest_give_first_and_no_byte_more_than_it_takes() {
        assert_eq!(trims(EQUAL, &files(&[21, 50, 40]), &[&[0, 1, 2]]), [0, 16, 5]);
    }

    #[test]
    fn a_chain_uses_the_room_that_a_tighter_one_leaves() {
        assert_eq!(trims(EQUAL, &files(&[70; 4]), &[&[0, 3], &[0, 1, 2]]), [40, 40, 40, 10]);
    }

    #[test]
    fn a_root_that_fits_gives_nothing_and_the_headroom_yields_to_the_quarter() {
        for (root, below) in [(50, 40), (65, 25), (70, 25), (75, 25), (95, 5)] {
            assert_eq!(trims(ROOT, &files(&[root, 60]), &[&[0, 1]]), [0, 60 - below], "{root}");
        }
    }

    #[test]
    fn a_root_that_fits_gives_only_what_the_files_below_cannot() {
        let mut files = files(&[95, 60]);
        files[1].most = 50;
        assert_eq!(trims(ROOT, &files, &[&[0, 1]]), [5, 50]);
    }

    #[test]
    fn a_root_that_is_over_leaves_the_headroom_and_up_to_a_quarter() {
        assert_eq!(trims(ROOT, &files(&[200, 5]), &[&[0], &[0, 1]]), [115, 0]);
        assert_eq!(trims(ROOT, &files(&[200, 5, 60]), &[&[0], &[0, 1], &[0, 2]]), [135, 0, 35]);
    }

    #[test]
    fn a_change_is_paid_for_by_what_grew_and_never_by_a_root_that_did_not() {
        let mut files = files(&[60, 30, 20]);
        files[2].growth = 5;
        assert_eq!(trims(Order::Growth, &files, &[&[0, 1, 2]]), [0, 0, 20]);
        (files[1].most, files[2].most) = (4, 8);
        assert_eq!(trims(Order::Growth, &files, &[&[0, 1, 2]]), [0, 4, 8]);
        files[0].growth = 1;
        assert_eq!(trims(Order::Growth, &files, &[&[0, 1, 2]]), [8, 4, 8]);
    }
}
