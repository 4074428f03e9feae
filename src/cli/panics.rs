//! A panic in a parser of damaged data must read as "could not run", with no backtrace.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use crate::text::{Error, Result};

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Keeps the message of each panic for `catching`, and prints nothing.
pub fn silence() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or(String::new(), |place| format!(" at {}:{}", place.file(), place.line()));
        let cause = panic.payload_as_str().unwrap_or("unknown cause");
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = format!("internal error{place}: {cause}");
    }));
}

/// Turns a panic in `work` into an error.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::new(LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).as_str())
            .help("run `git fsck`; if the repository is sound, this is a bug in git-codex-budget"))
    })
}
