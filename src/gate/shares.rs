//! Decides how much each file gives. On every chain the largest give first, down to equal shares.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::load::ChainFile;

/// By how many bytes `files` exceed `limit`. Blank ones count, since they too are lost once the room is spent.
pub fn excess(files: &[&ChainFile], limit: u64) -> i64 {
    files.iter().map(|file| file.file_bytes() as i64).sum::<i64>() - limit.min(i64::MAX as u64) as i64
}

/// A file, in one unit.
#[derive(Clone, Copy)]
pub struct Giver {
    pub size: i64,
    /// It gives from `least` to `most`.
    pub least: i64,
    pub most: i64,
}

impl Giver {
    fn down_to(self, share: i64) -> i64 {
        self.size.saturating_sub(share).min(self.most).max(self.least)
    }
}

/// Some files must give `excess` between them. A file that links put on a chain twice is listed twice.
pub struct Claim {
    pub givers: Vec<usize>,
    pub excess: i64,
}

/// What each file gives. No trim could be smaller with the others as they are.
pub struct Shares<'a> {
    pub trims: Vec<i64>,
    claims: &'a [Claim],
    /// For each file, the claims on it.
    claims_on: Vec<Vec<usize>>,
}

impl<'a> Shares<'a> {
    /// The chain with the smallest share is settled first, and the others use the room that it leaves them.
    /// A claim that cannot be met takes all that its files can give.
    pub fn new(givers: &[Giver], claims: &'a [Claim]) -> Self {
        let mut open = givers.to_vec();
        let mut pending: BinaryHeap<_> =
            claims.iter().enumerate().map(|(index, claim)| Reverse((share(&open, claim), index))).collect();
        while let Some(Reverse((known, index))) = pending.pop() {
            let share = share(&open, &claims[index]);
            if share > known {
                pending.push(Reverse((share, index)));
                continue;
            }
            for &file in &claims[index].givers {
                let trim = open[file].down_to(share);
                open[file] = Giver { least: trim, most: trim, ..open[file] };
            }
        }

        let mut claims_on = vec![Vec::new(); givers.len()];
        for (index, claim) in claims.iter().enumerate() {
            claim.givers.iter().for_each(|&file| claims_on[file].push(index));
        }
        let mut shares = Self { trims: open.iter().map(|giver| giver.least).collect(), claims, claims_on };
        // Shares are whole numbers, so a few of the files give one more than it takes.
        for (file, giver) in givers.iter().enumerate().rev() {
            shares.trims[file] = shares.needed(file).max(giver.least);
        }
        shares
    }

    /// Spares a file that has little to give, where one that gives more on all of its chains can take that over.
    pub fn consolidate(&mut self, givers: &[Giver], little: i64) {
        let mut files: Vec<_> = (0..givers.len()).filter(|&file| (1..=little).contains(&self.trims[file])).collect();
        files.sort_by_key(|&file| self.trims[file]);
        for file in files.into_iter().filter(|&file| givers[file].least == 0) {
            let (trim, claims) = (self.trims[file], self.claims_on[file].iter().map(|&index| &self.claims[index]));
            let times = |claim: &Claim, file| claim.givers.iter().filter(|&&other| other == file).count();
            let can_take = |&other: &usize| {
                let (Giver { size, most, .. }, own) = (givers[other], self.trims[other]);
                // It stays close to its equal share.
                let has_room = other != file && own >= trim && own + trim <= most && trim * 8 <= size - own;
                has_room && claims.clone().all(|claim| times(claim, other) >= times(claim, file))
            };
            let others = claims.clone().take(1).flat_map(|claim| claim.givers.iter().copied());
            if let Some(taker) = others.filter(can_take).max_by_key(|&other| self.trims[other]) {
                (self.trims[taker], self.trims[file]) = (self.trims[taker] + trim, 0);
            }
        }
    }

    /// The trim of `file`, less what the other files give beyond the claims.
    pub fn needed(&self, file: usize) -> i64 {
        let mut needed = 0;
        for claim in self.claims_on[file].iter().map(|&index| &self.claims[index]) {
            let times = claim.givers.iter().filter(|&&other| other == file).count() as i64;
            needed = needed.max(self.trims[file] - self.surplus(claim).max(0) / times);
            if needed >= self.trims[file] {
                break;
            }
        }
        needed
    }

    /// Negative if the claim is not met.
    fn surplus(&self, claim: &Claim) -> i64 {
        claim.givers.iter().map(|&file| self.trims[file]).sum::<i64>() - claim.excess
    }
}

/// The largest size that the files of `claim` can be cut down to, for it to be met.
fn share(givers: &[Giver], claim: &Claim) -> i64 {
    let files = || claim.givers.iter().map(|&file| givers[file]);
    let mut low = files().map(|giver| giver.size - giver.most).min().unwrap_or(0);
    let mut high = files().map(|giver| giver.size).max().unwrap_or(0);
    while low < high {
        let middle = high - (high - low) / 2;
        if files().map(|giver| giver.down_to(middle)).sum::<i64>() >= claim.excess {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trims(files: &[(i64, i64)], claims: &[(&[usize], i64)]) -> Vec<i64> {
        let givers: Vec<_> = files.iter().map(|&(size, most)| Giver { size, least: 0, most }).collect();
        let claims: Vec<_> = claims.iter().map(|&(givers, excess)| Claim { givers: givers.to_vec(), excess }).collect();
        Shares::new(&givers, &claims).trims
    }

    #[test]
    fn the_largest_give_first_and_no_byte_more_than_it_takes() {
        assert_eq!(trims(&[(10, 10), (50, 50), (40, 40)], &[(&[0, 1, 2], 21)]), [0, 16, 5]);
    }

    #[test]
    fn a_chain_uses_the_room_that_a_tighter_one_leaves() {
        let files = [(30, 30), (30, 30), (30, 30), (30, 30)];
        assert_eq!(trims(&files, &[(&[0, 3], 30), (&[0, 1, 2], 60)]), [20, 20, 20, 10]);
    }

    #[test]
    fn others_give_what_one_file_cannot() {
        assert_eq!(trims(&[(50, 5), (20, 20)], &[(&[0, 1], 15)]), [5, 10]);
    }
}
