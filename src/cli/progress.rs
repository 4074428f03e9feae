//! A line on a terminal's stderr, for work that lasts over a second.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use crate::commands::Progress;

const QUIET_FOR: Duration = Duration::from_millis(1000);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// Runs `work`, which may say how many of how many steps it has done. Until it does, the line counts seconds.
pub fn showing<T>(doing: &str, work: impl FnOnce(Progress<'_>) -> T) -> T {
    if stderr().is_terminal() { draw_during(stderr(), QUIET_FOR, doing, work) } else { work(&|_, _| {}) }
}

#[derive(Default)]
struct Steps {
    done: AtomicUsize,
    total: AtomicUsize,
}

fn draw_during<T>(mut out: impl Write + Send, delay: Duration, doing: &str, work: impl FnOnce(Progress<'_>) -> T) -> T {
    let steps = Steps::default();
    thread::scope(|scope| {
        let _working = start_drawing(scope, &mut out, delay, doing, &steps);
        work(&|done, total| {
            steps.total.store(total, Relaxed);
            steps.done.store(done, Relaxed);
        })
    })
}

/// Draws until the sender is dropped, as it also is in a panic.
fn start_drawing<'a>(
    scope: &'a Scope<'a, '_>,
    out: &'a mut (dyn Write + Send),
    delay: Duration,
    doing: &'a str,
    steps: &'a Steps,
) -> Sender<()> {
    let start = Instant::now();
    let (working, ended) = mpsc::channel();
    let _ = thread::Builder::new().spawn_scoped(scope, move || {
        let (mut wait, mut width) = (delay, 0);
        while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            let line = match (steps.done.load(Relaxed), steps.total.load(Relaxed)) {
                (0, 0) => format!("{doing}: {} s", start.elapsed().as_secs()),
                (done, 0) => format!("{doing}: {done} commits"),
                (done, total) => format!("{doing}: {}% ({done}/{total})", done * 100 / total),
            };
            let _ = out.write_all(format!("\r{line:<width$}").as_bytes());
            (wait, width) = (REDRAW_EVERY, width.max(line.len()));
        }
        if width > 0 {
            let _ = out.write_all(format!("\r{:width$}\r", "").as_bytes());
        }
    });
    working
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, pipe};

    use super::*;

    #[test]
    fn quick_work_draws_nothing() {
        let mut out = Vec::new();
        assert_eq!(draw_during(&mut out, Duration::from_secs(3600), "Judging", |_| 7), 7);
        assert_eq!(out, b"");
    }

    #[test]
    fn slow_work_is_shown_in_seconds_or_steps_and_then_wiped() {
        let (reader, writer) = pipe().unwrap();
        let mut lines = BufReader::new(reader).split(b'\r').map(|line| String::from_utf8(line.unwrap()).unwrap());
        draw_during(writer, Duration::ZERO, "Judging", |progress| {
            assert!(lines.nth(1).unwrap().ends_with(" s"));
            progress(1, 4);
            assert!(lines.by_ref().take(600).any(|line| line == "Judging: 25% (1/4)"));
        });
        assert_eq!(lines.last().unwrap(), " ".repeat("Judging: 25% (1/4)".len()));
    }
}
