//! A line on a terminal's stderr, for work that lasts over a second.

use std::cell::Cell;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

const QUIET_FOR: Duration = Duration::from_millis(1000);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// Runs `work`, which says how many of how many steps it has done.
pub fn showing<T>(doing: &str, work: impl FnOnce(&dyn Fn(usize, usize)) -> T) -> T {
    let (next_draw, drawn) = (Cell::new(stderr().is_terminal().then(|| Instant::now() + QUIET_FOR)), Cell::new(0));
    let result = work(&|done, total| {
        if next_draw.get().is_some_and(|next| Instant::now() >= next) {
            let line = match (done * 100).checked_div(total) {
                Some(percent) => format!("{doing}: {percent}% ({done}/{total})"),
                None => format!("{doing}: {done} commits"),
            };
            let _ = write!(stderr(), "\r{line:<0$}", drawn.get());
            drawn.set(drawn.get().max(line.len()));
            next_draw.set(Some(Instant::now() + REDRAW_EVERY));
        }
    });
    if drawn.get() > 0 {
        let _ = write!(stderr(), "\r{}\r", " ".repeat(drawn.get()));
    }
    result
}
