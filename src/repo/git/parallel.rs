//! Shares bulk reading between a few threads.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: usize = 8;

/// The threads beside the caller's. `None` on one core or if they cannot start, and then the caller does it all.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| match threads_for(MOST_THREADS) - 1 {
    0 => None,
    count => ThreadPoolBuilder::new().num_threads(count).build().ok(),
});

/// A new thread can wait 3 ms for a core of its own, so it pays to start them before other work that takes as long.
pub fn start_helpers() {
    LazyLock::force(&HELPERS);
}

/// Runs `work` beside the caller, or not at all where there is no other thread.
pub fn offer(work: impl FnOnce() + Send + 'static) {
    if let Some(helpers) = HELPERS.as_ref() {
        // Whoever needs the result then does the work, and meets the same panic where it is caught.
        helpers.spawn(|| drop(panic::catch_unwind(AssertUnwindSafe(work))));
    }
}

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
    let helpers = if items.len() < 2 { None } else { HELPERS.as_ref() };
    let Some(helpers) = helpers else {
        let mut state = start();
        return items.iter().map(|item| work(&mut state, item)).collect();
    };
    let next = AtomicUsize::new(0);
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    let drain = |mut state: S| {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(&mut state, item);
            *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        }
    };
    helpers.in_place_scope(|scope| {
        for _ in 1..threads_for(items.len()) {
            let state = start();
            scope.spawn(|_| drain(state));
        }
        drain(start());
    });
    results.into_iter().filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
}
