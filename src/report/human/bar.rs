//! A chain's use of its limit as a bar, in which each file has a pattern of its own, so that it reads without colour.

use crate::load::Chain;

const PATTERNS: [&str; 5] = ["█", "▒", "▓", "▄", "▀"];
const FREE: &str = "·";
const LOST: &str = "×";

/// The pattern of the file at this position of a chain.
pub fn pattern(position: usize) -> &'static str {
    PATTERNS[position % PATTERNS.len()]
}

/// It is full only if nothing is left.
pub fn draw(chain: &Chain, limit: u64, width: usize) -> String {
    let cells = |bytes: u64| (u128::from(bytes) * width as u128).checked_div(u128::from(limit)).unwrap_or(0) as usize;
    let (mut bar, mut filled) = (String::new(), 0);
    for (position, file) in chain.files().into_iter().enumerate() {
        let end = cells(file.cumulative_bytes).clamp(filled, width);
        bar += &pattern(position).repeat(end - filled);
        filled = end;
    }
    bar + &FREE.repeat(width - filled)
}

/// What a chain loses, to go after its bar of `width` and on the same scale. Any loss takes a cell, and none over `most`.
pub fn loss(chain: &Chain, limit: u64, width: usize, most: usize) -> String {
    LOST.repeat((chain.lost_bytes().saturating_mul(width as u64).div_ceil(limit.max(1))).min(most as u64) as usize)
}

/// What the patterns mean, for chains of at most so many files.
pub fn legend(most_files: usize, has_loss: bool) -> String {
    let ordinals = ["first file", "second", "third", "fourth", "fifth"];
    let files =
        PATTERNS.iter().zip(ordinals).take(most_files).map(|(pattern, ordinal)| format!("{pattern} {ordinal}  "));
    let lost = if has_loss { format!("  {LOST} lost") } else { String::new() };
    format!("{}{FREE} free{lost}", files.collect::<String>())
}
