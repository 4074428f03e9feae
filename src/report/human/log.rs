//! `log`: the commits that changed a chain, their trend, and the episodes of overflow.

use std::cmp::Reverse;
use std::io::{self, Write};

use foldhash::HashMap;

use super::balance;
use crate::commands::log::{Episode, FileChange, History, Log, Point};
use crate::repo::git::Commit;
use crate::report::terminal::{
    BOLD, CYAN, Cell, DIM, GREEN, PLAIN, RED, YELLOW, left, paint, right, safe, spanning, table,
};
use crate::report::wording;
use crate::text::sort;
use crate::text::words::{self, number, signed};

const MOST_COMMITS: usize = 20;
const MOST_FILES: usize = 3;
const MOST_AUTHORS: usize = 5;
const TREND_WIDTH: usize = 60;
const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn log(out: &mut dyn Write, log: &Log, all: bool) -> io::Result<()> {
    for (index, history) in log.histories.iter().enumerate() {
        let (gap, points) = (if index > 0 { "\n" } else { "" }, &history.points);
        let mut title =
            format!("{} changed what {} loads", words::count(points.len(), "commit"), history.harness.title);
        title.extend(log.dir.iter().map(|dir| format!(" in {}", dir.spoken())));
        if points.iter().any(|point| !point.waivers.is_empty()) {
            title += ", or added a waiver";
        }
        writeln!(out, "{gap}{}", paint(BOLD, title))?;
        let hidden = if all { 0 } else { points.len().saturating_sub(MOST_COMMITS) };
        if hidden > 0 {
            writeln!(out, "  ... {} older; --all lists them", number(hidden as u64))?;
        }
        table(out, "  ", &points[hidden..].iter().flat_map(|point| rows(point, all)).collect::<Vec<_>>())?;
        authors(out, points, all)?;
        trend(out, history, log.dir.is_some())?;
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

/// The commit, and beneath it its files and waivers.
fn rows(point: &Point, all: bool) -> Vec<Vec<Cell>> {
    let beneath = |style, text: String| vec![left(PLAIN, ""), spanning(style, text)];
    let describe = |file: &FileChange| match file.size_delta {
        0 => format!("{} (same size)", file.path),
        delta => format!("{} {}", file.path, signed(delta)),
    };
    let files =
        words::list(point.files.iter().flatten().map(describe), "and", if all { usize::MAX } else { MOST_FILES });
    let waivers = point.waivers.iter().map(|waiver| beneath(CYAN, format!("waived: {}", wording::waiver(waiver))));
    [row(point)].into_iter().chain((!files.is_empty()).then(|| beneath(DIM, files))).chain(waivers).collect()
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
        right(BOLD, point.size_delta().map(signed).unwrap_or_default()),
        right(style, text),
        left(DIM, words::clip(&commit.author, 20)),
        left(PLAIN, words::clip(&commit.subject, 56)),
    ]
}

#[derive(Default)]
struct Growth {
    bytes: i64,
    commits: usize,
}

/// Who grew the one chain that was followed.
fn authors(out: &mut dyn Write, points: &[Point], all: bool) -> io::Result<()> {
    let mut totals = HashMap::<&str, Growth>::default();
    for (point, delta) in points.iter().filter_map(|point| Some((point, point.size_delta()?))) {
        let growth = totals.entry(&point.commit.author).or_default();
        growth.bytes += delta;
        growth.commits += 1;
    }
    if totals.len() < 2 {
        return Ok(());
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    sort::by_key(&mut totals, |(author, growth)| (Reverse(growth.bytes), *author));
    let hidden = if all { 0 } else { totals.len().saturating_sub(MOST_AUTHORS) };
    writeln!(out, "\n{}", paint(BOLD, "Growth by author"))?;
    let rows = totals[..totals.len() - hidden].iter().map(|&(author, Growth { bytes, commits })| {
        vec![right(PLAIN, signed(bytes)), left(PLAIN, author), left(DIM, words::count(commits, "commit"))]
    });
    table(out, "  ", &rows.collect::<Vec<_>>())?;
    if hidden > 0 {
        writeln!(out, "  ... and {}; --all lists them", words::count(hidden, "more author"))?;
    }
    Ok(())
}

/// The size of the tightest chain over time. Each column is the peak of its commits.
fn trend(out: &mut dyn Write, History { trend: sizes, points, .. }: &History, is_one_chain: bool) -> io::Result<()> {
    let (Some(peak), 2..) = (sizes.iter().map(|size| size.bytes).max(), sizes.len()) else { return Ok(()) };
    let (mut picture, mut marks) = (String::new(), String::new());
    for column in sizes.chunks(sizes.len().div_ceil(TREND_WIDTH)) {
        let bytes = column.iter().map(|size| size.bytes).max().unwrap_or(0);
        let overflows = column.iter().any(|size| size.overflows);
        picture += &paint(if overflows { RED } else { GREEN }, LEVELS[(bytes * 7 / peak.max(1)) as usize]);
        marks.push(if overflows { '^' } else { ' ' });
    }
    let chain = match points.iter().flat_map(|point| &point.tightest).any(|scope| scope.headroom_bytes.is_some()) {
        _ if is_one_chain => "chain",
        true => "tightest chain",
        false => "largest chain",
    };
    writeln!(out, "\n{}", paint(BOLD, format_args!("Size of the {chain}, oldest first")))?;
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
