//! What a change did to the directories that share one cut.

use crate::text::RepoPath;

#[derive(Clone)]
pub struct Effect {
    /// Each directory that loses more, with how much more. The worst comes first.
    pub added: Vec<(RepoPath, u64)>,
}
