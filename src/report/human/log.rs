//! `log`: the commits that changed a chain, their trend, and the episodes of overflow.

use std::io::{self, Write};

use super::balance;
use crate::judge::history::{Episode, History, Point};
use crate::repo::git::Commit;
use crate::report::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, RED, YELLOW, left, paint, right, safe, table};
use crate::text::words::{self, number};

const MOST_COMMITS: usize = 20;
const TREND_WIDTH: usize = 60;
const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn log(out: &mut dyn Write, histories: &[History], all: bool) -> io::Result<()> {
    for (index, history) in histories.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        let count = words::count(history.points.len(), "commit");
        writeln!(out, "{gap}{}", paint(BOLD, format_args!("{count} changed what {} loads", history.harness.title)))?;
        let hidden = if all { 0 } else { history.points.len().saturating_sub(MOST_COMMITS) };
        if hidden > 0 {
            writeln!(out, "  ... {} older; --all lists them", number(hidden as u64))?;
        }
        table(out, "  ", &history.points[hidden..].iter().map(row).collect::<Vec<_>>())?;
        trend(out, &history.points)?;
        match history.episodes.len() {
            0 => writeln!(out, "\nNo episode of overflow.")?,
            count => {
                writeln!(out, "\n{}", paint(BOLD, format_args!("{} of overflow", words::count(count, "episode"))))?
            }
        }
        history.episodes.iter().try_for_each(|each| episode(out, each))?;
    }
    Ok(())
}

fn short_id(commit: &Commit) -> String {
    commit.id.to_hex_with_len(10).to_string()
}

fn day(commit: &Commit) -> String {
    commit.date().chars().take(10).collect()
}

fn row(point: &Point) -> Vec<Cell> {
    let (style, mut text) = match &point.tightest {
        Some(tightest) => balance(tightest.lost_bytes, tightest.charged_bytes, tightest.headroom_bytes),
        None => (RED, "unknown".to_owned()),
    };
    if point.tightest.is_some() && !point.is_complete {
        text += " (incomplete)";
    }
    let commit = &point.commit;
    vec![
        left(YELLOW, short_id(commit)),
        left(PLAIN, day(commit)),
        right(style, text),
        left(DIM, words::clip(&commit.author, 20)),
        left(PLAIN, words::clip(&commit.subject, 56)),
    ]
}

/// The size of the tightest chain over time. Each column is the peak of its commits.
fn trend(out: &mut dyn Write, points: &[Point]) -> io::Result<()> {
    let sizes = points.iter().filter_map(|point| point.tightest.as_ref());
    let sizes: Vec<_> = sizes.map(|scope| (scope.charged_bytes + scope.lost_bytes, scope.lost_bytes > 0)).collect();
    let Some(&(peak, _)) = sizes.iter().max().filter(|_| sizes.len() > 1) else {
        return Ok(());
    };
    let (mut picture, mut marks) = (String::new(), String::new());
    for column in sizes.chunks(sizes.len().div_ceil(TREND_WIDTH)) {
        let size = column.iter().map(|&(size, _)| size).max().unwrap_or(0);
        let overflows = column.iter().any(|&(_, overflows)| overflows);
        picture += &paint(if overflows { RED } else { GREEN }, LEVELS[(size * 7 / peak.max(1)) as usize]);
        marks.push(if overflows { '^' } else { ' ' });
    }
    writeln!(out, "\n{}", paint(BOLD, "Size of the tightest chain, oldest first"))?;
    writeln!(out, "  {picture}  peak {}", words::bytes(peak))?;
    if marks.contains('^') {
        writeln!(out, "  {}", paint(RED, format_args!("{marks}  overflow")))?;
    }
    Ok(())
}

fn episode(out: &mut dyn Write, episode: &Episode) -> io::Result<()> {
    let describe = |commit: &Commit| {
        let words = format!("{} ({})", words::clip(&commit.subject, 72), commit.author);
        format!("{} {} {}", paint(YELLOW, short_id(commit)), day(commit), safe(words))
    };
    writeln!(out, "  began  {}", describe(&episode.began))?;
    let most = words::bytes(episode.most_lost_bytes);
    writeln!(out, "         first in {}; at worst, one scope lost {most}", safe(episode.cwd.spoken()))?;
    match &episode.ended {
        Some(commit) => writeln!(out, "  ended  {}", describe(commit)),
        None => writeln!(out, "  {}", paint(RED, "still going on")),
    }
}
