//! What a snapshot cannot tell.

use std::fmt;

use super::Id;
use crate::text::{Error, RepoPath, words};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unknown {
    pub path: RepoPath,
    pub why: Why,
}

/// Variants carry an id where they can, so that an edit to something unknown still counts as a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Why {
    LinkLeaves { target: RepoPath },
    LinkUnwritable(Option<Id>),
    InSubmodule { submodule: RepoPath, commit: Option<Id> },
    LfsPointer(Option<Id>),
    Unmerged,
    Missing(Id),
    Corrupt(String),
    Unreadable(String),
    TooLarge { bytes: u64, limit: u64, id: Option<Id> },
    TooDeep,
    TooManyLevels { most: usize },
    Unconvertible { encoding: String, id: Option<Id> },
    NotUtf8(Option<Id>),
    TooManyVariants { lists: usize, files: usize, most: usize },
    Unmodelled { setting: &'static str, id: Option<Id> },
    UnmodelledPattern { setting: String, id: Option<Id> },
    NoSuchDirectory,
}

impl Why {
    pub fn at(self, path: &RepoPath) -> Unknown {
        Unknown { path: path.clone(), why: self }
    }

    /// Whether another clone could tell what this one cannot.
    pub fn is_absent_object(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Corrupt(_))
    }

    pub fn unless_within(bytes: u64, limit: u64, id: Option<Id>) -> Result<(), Self> {
        if bytes > limit { Err(Self::TooLarge { bytes, limit, id }) } else { Ok(()) }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", words::clip(&self.path.spoken(), 200))?;
        match &self.why {
            Why::LinkLeaves { target } => write!(f, "links to {target}, outside the project"),
            Why::LinkUnwritable(_) => write!(f, "is a link whose target is empty, too long or holds a NUL"),
            Why::InSubmodule { submodule, .. } if *submodule == self.path => write!(f, "is a submodule"),
            Why::InSubmodule { submodule, .. } => write!(f, "leads into the submodule {submodule}"),
            Why::LfsPointer(_) => write!(f, "is a Git LFS pointer"),
            Why::Unmerged => write!(f, "is unmerged"),
            Why::Missing(id) => write!(f, "is missing from the object store ({id})"),
            Why::Corrupt(cause) => write!(f, "is corrupt in the object store ({cause})"),
            Why::Unreadable(cause) => write!(f, "cannot be read: {cause}"),
            Why::TooLarge { bytes, limit, .. } => {
                write!(f, "holds {}, more than the {} MiB that this tool reads", words::bytes(*bytes), limit >> 20)
            }
            Why::TooDeep => write!(f, "is nested too deeply to be checked out"),
            Why::TooManyLevels { most } => {
                write!(f, "is more than {most} directories deep, and this tool judges no instructions there")
            }
            Why::Unconvertible { encoding, .. } => {
                write!(f, "cannot be converted to its working-tree-encoding, {encoding}")
            }
            Why::NotUtf8(_) => write!(f, "is not UTF-8, and this tool does not guess at other encodings"),
            Why::TooManyVariants { lists, files, most } => {
                let [lists, most] = [lists, most].map(|&count| words::number(count as u64));
                let files = words::count(*files, "file");
                write!(
                    f,
                    "has one of {lists} different lists of exclusions, which apply to {files} in all; this tool handles {most}"
                )
            }
            Why::Unmodelled { setting, .. } => write!(f, "sets `{setting}`, whose effect this tool does not model"),
            Why::UnmodelledPattern { setting, .. } => write!(f, "has {setting}, which this tool cannot evaluate"),
            Why::NoSuchDirectory => write!(f, "is not a directory of the project"),
        }
    }
}

impl From<Unknown> for Error {
    fn from(unknown: Unknown) -> Self {
        Self::new(unknown.to_string())
    }
}
