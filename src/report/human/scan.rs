//! `scan`: every candidate file, then every scope.

use std::io::{self, Write};

use super::{bar, chain_balance, marked};
use crate::commands::scan::Inventory;
use crate::gate::verdict::Remarks;
use crate::load::Chain;
use crate::report::terminal::{BOLD, DIM, PLAIN, YELLOW, left, paint, right, table};
use crate::text::RepoPath;
use crate::text::words::{self, number};

const BAR_WIDTH: usize = 20;
/// A bar and the loss after it share this room, and a large loss narrows the bars to make it.
const PICTURE_WIDTH: usize = 40;
const NARROWEST_BAR: usize = 8;

pub fn scan(out: &mut dyn Write, inventories: &[Inventory], remarks: &Remarks) -> io::Result<()> {
    for (index, inventory) in inventories.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        let count = words::count(inventory.files.len(), "candidate file");
        let title = format!("{count} for {}, each in the scope of its directory", inventory.harness.title);
        writeln!(out, "{gap}{}", paint(BOLD, title))?;
        let files = inventory.files.iter().map(|file| {
            let (style, role) = match (&file.shadowed_by, file.is_selected) {
                (Some(winner), _) => (YELLOW, format!("shadowed by {}", RepoPath::new(winner.name()))),
                (None, true) => (DIM, "selected".to_owned()),
                (None, false) if file.file_bytes.is_some() => (YELLOW, "passed over".to_owned()),
                (None, false) => (YELLOW, "leads to no readable file".to_owned()),
            };
            let size = file.file_bytes.map_or("-".to_owned(), number);
            let moved = match file.moved_bytes {
                0 => String::new(),
                bytes => format!("+ {} behind pointers", number(bytes)),
            };
            vec![right(PLAIN, size), right(DIM, moved), left(style, role), left(PLAIN, marked(&file.path, remarks))]
        });
        table(out, "  ", &files.collect::<Vec<_>>())?;

        let has_limit = inventory.chains.iter().any(|chain| chain.max_bytes().is_some());
        let order = if has_limit { "tightest first" } else { "largest first; there is no shared limit" };
        writeln!(out, "\n{}", paint(BOLD, format_args!("{}, {order}", words::count(inventory.chains.len(), "scope"))))?;
        let width = inventory.chains.iter().map(bar_width).min().unwrap_or(BAR_WIDTH);
        let scopes = inventory.chains.iter().map(|chain| {
            let (style, balance) = chain_balance(chain);
            let charged = chain.charged_bytes();
            let (picture, usage) = match chain.max_bytes() {
                _ if chain.problem.is_some() => Default::default(),
                Some(limit) => {
                    let picture =
                        bar::draw(chain, limit, width) + &bar::loss(chain, limit, width, PICTURE_WIDTH - width);
                    (picture, format!("{} of {}", number(charged), number(limit)))
                }
                None => (String::new(), words::bytes(charged)),
            };
            vec![left(style, picture), right(PLAIN, usage), right(style, balance), left(PLAIN, &chain.cwd)]
        });
        table(out, "  ", &scopes.collect::<Vec<_>>())?;
        let most_files = inventory.chains.iter().map(|chain| chain.files().len()).max().unwrap_or(0);
        let has_loss = inventory.chains.iter().any(|chain| chain.lost_bytes() > 0);
        if has_limit && (most_files > 1 || has_loss) {
            writeln!(
                out,
                "  {}",
                paint(DIM, format_args!("From the root down:  {}", bar::legend(most_files, has_loss)))
            )?;
        }
    }
    Ok(())
}

/// The widest bar after which the loss of `chain` still fits.
fn bar_width(chain: &Chain) -> usize {
    let Some(limit) = chain.max_bytes() else { return BAR_WIDTH };
    let share = limit as f64 / (limit as f64 + chain.lost_bytes() as f64).max(1.0);
    ((share * PICTURE_WIDTH as f64) as usize).clamp(NARROWEST_BAR, BAR_WIDTH)
}
