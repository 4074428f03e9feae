//! A line of a file.

use std::fmt;

use super::path::RepoPath;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: RepoPath,
    pub line: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
