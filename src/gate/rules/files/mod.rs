//! The rules about the instruction files themselves, and the links to them.

pub mod broken_link;
pub mod dangling_link;
pub mod empty_file;
pub mod empty_override;
pub mod empty_scope;
pub mod incomplete;
pub mod invalid_encoding;
pub mod misread_front_matter;
pub mod shadowed;
mod unloading;
pub mod unsent_file;
pub mod wrong_case;

use crate::text::RepoPath;

/// The pattern, in git's syntax, in which each character of `path` stands for itself.
fn literal_pattern(path: &RepoPath) -> String {
    path.to_string().chars().flat_map(|c| r"\*?[".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
