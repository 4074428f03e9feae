//! Weighs what a change recovers against what it newly loses, counting each byte of a file once.

use foldhash::{HashMap, HashSet};

use crate::gate::compare::{Baseline, Pair};
use crate::load::Chain;
use crate::text::RepoPath;

/// A clean-up must recover this many times what it newly loses.
const RATIO: u64 = 10;

#[derive(Clone, Copy, Default)]
struct Bytes {
    size: u64,
    lost: u64,
}

/// What is recovered and what is newly lost, if the `blocking` directories are the price of a clean-up. Each comes
/// with how much more it loses than it may.
pub fn weigh(baseline: &Baseline, pairs: &[Pair], blocking: &[(&Pair, u64)]) -> Option<(u64, u64)> {
    if blocking.is_empty() {
        return None;
    }
    // A chain that stopped loading loses nothing, but has recovered nothing either. Nor has one whose file moved away.
    let sources: HashSet<_> = baseline.moves().values().collect();
    let is_left = |pair: &Pair| {
        let older = pair.before.iter().flat_map(|was| was.cwd.ancestors()).find(|dir| baseline.view.is_scope(dir));
        baseline.former_dir(&pair.cwd) == pair.cwd && older.is_some_and(|dir| sources.contains(&dir))
    };
    let is_better = |pair: &&Pair| pair.lost_delta() < 0 && pair.latest().problem.is_none() && !is_left(pair);
    let better: Vec<_> = pairs.iter().filter(is_better).collect();
    let raised =
        better.iter().filter_map(|pair| pair.latest().max_bytes()?.checked_sub(pair.before.as_ref()?.max_bytes()?));
    let recovered = [
        better.iter().map(|pair| pair.lost_delta().unsigned_abs()).sum(),
        per_file(&better, |old, new| old.lost.saturating_sub(new.lost)),
        // One trim lets in another file's bytes in every scope below it, and is still one trim.
        per_file(&better, |old, new| old.size.saturating_sub(new.size)) + raised.max().unwrap_or(0),
    ];
    let recovered = recovered.into_iter().min()?;

    let worse: Vec<_> = blocking.iter().map(|&(pair, _)| pair).collect();
    let rose = per_file(&worse, |old, new| new.lost.saturating_sub(old.lost));
    let excesses = || blocking.iter().map(|&(_, excess)| excess);
    let newly_lost = excesses().fold(rose.min(excesses().sum()), u64::max);
    (recovered >= newly_lost.saturating_mul(RATIO)).then_some((recovered, newly_lost))
}

/// The sum over real files of the largest `amount` that each has in any of `pairs`.
fn per_file(pairs: &[&Pair], amount: impl Fn(Bytes, Bytes) -> u64) -> u64 {
    let mut largest: HashMap<RepoPath, u64> = HashMap::default();
    for pair in pairs {
        let mut files: HashMap<RepoPath, [Bytes; 2]> = HashMap::default();
        for (side, chain) in [&pair.before, &pair.after].into_iter().enumerate() {
            for file in chain.iter().flat_map(Chain::files) {
                let path = if side == 0 { file.document.path.clone() } else { pair.former_path(&file.document.path) };
                files.entry(path).or_default()[side] = Bytes { size: file.file_bytes(), lost: file.lost_bytes() };
            }
        }
        for (path, [old, new]) in files {
            let known = largest.entry(path).or_default();
            *known = amount(old, new).max(*known);
        }
    }
    largest.values().sum()
}
