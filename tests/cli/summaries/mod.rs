//! Reports for people lead with what the change did.

mod advice;
mod blocks;
mod lost;
mod moved_text;
mod sections;

use crate::support::Repo;

/// A root of 30,000 bytes above `count` files that are cut already, `p0` the least.
fn overflowing(count: usize) -> Repo {
    let repo = Repo::new();
    for package in 0..count {
        repo.sized(&[(&format!("p{package}/AGENTS.md"), 4000 + 400 * package)]);
    }
    repo.sized(&[("AGENTS.md", 30_000)]).commit();
    repo
}
