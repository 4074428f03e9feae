//! Shares bulk reading between a few threads.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MOST_THREADS: usize = 8;

/// How many threads to use for work that divides into so many worthwhile shares.
pub fn threads_for(shares: usize) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    if shares < 2 { 1 } else { shares.min(*CORES).min(MOST_THREADS) }
}

/// `items` in one even run per thread, with a thread for every `per_thread` of them at most.
pub fn shares<T>(items: &[T], per_thread: usize) -> Vec<&[T]> {
    items.chunks(items.len().div_ceil(threads_for(items.len() / per_thread)).max(1)).collect()
}

/// `work` on each item, in order. Each thread has a state of its own from `start`.
pub fn map<T: Sync, S: Send, R: Send>(
    items: &[T],
    start: impl Fn() -> S,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(|item| work(&mut start(), item)).collect();
    }
    let next = AtomicUsize::new(0);
    let drain = |mut state: S| {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|index| Some((index, work(&mut state, items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If a thread cannot start, the others do its share.
        let states = (1..threads_for(items.len())).map(|_| start());
        let helpers: Vec<_> =
            states.filter_map(|state| thread::Builder::new().spawn_scoped(scope, || drain(state)).ok()).collect();
        let mut results = drain(start());
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
