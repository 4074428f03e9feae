//! Paths as git stores them: bytes joined by `/`, relative to the repository root.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::{Serialize, Serializer};

/// The root is the empty path, and is shown as `.`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Arc<[u8]>);

impl RepoPath {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        Self(bytes.as_ref().into())
    }

    /// A path of this machine, such as the user's config, for use as a label in reports.
    pub fn label(path: &Path) -> Self {
        Self::new(path.as_os_str().as_encoded_bytes())
    }

    /// A path of this machine, if it lies in the directory `top`.
    pub fn below(top: &Path, path: &Path) -> Option<Self> {
        let names = path.strip_prefix(top).ok()?.iter();
        Some(names.fold(Self::root(), |path, name| path.join(name.as_encoded_bytes())))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn join(&self, name: impl AsRef<[u8]>) -> Self {
        if self.is_root() {
            return Self::new(name);
        }
        Self::new([self.bytes(), b"/", name.as_ref()].concat())
    }

    /// Joins a relative path and works out its `.` and `..` by names alone. `None` if it leaves the repository.
    pub fn join_normalized(&self, relative: &[u8]) -> Option<Self> {
        let mut names = Vec::new();
        for name in self.0.split_str("/").chain(relative.split_str("/")) {
            match name {
                b"" | b"." => {}
                b".." => _ = names.pop()?,
                _ => names.push(name),
            }
        }
        Some(Self::new(names.join(&b'/')))
    }

    pub fn name(&self) -> &[u8] {
        self.0.rfind_byte(b'/').map_or(&self.0, |slash| &self.0[slash + 1..])
    }

    /// The directory that holds this path. The root holds itself.
    pub fn dir(&self) -> Self {
        Self::new(&self.0[..self.0.rfind_byte(b'/').unwrap_or(0)])
    }

    /// This path, then each directory above it, ending with the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        // Most walks stop at the first step, so each parent is made only when it is asked for.
        let (mut path, mut is_first) = (self.clone(), true);
        std::iter::from_fn(move || {
            if !std::mem::take(&mut is_first) {
                path = (!path.is_root()).then(|| path.dir())?;
            }
            Some(path.clone())
        })
    }

    /// Whether this is `dir` or lies below it.
    pub fn is_within(&self, dir: &Self) -> bool {
        dir.is_root() || self.0.strip_prefix(dir.bytes()).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }

    /// The path for use in a sentence, where a lone `.` would read as a full stop.
    pub fn spoken(&self) -> String {
        if self.is_root() { "the root".to_owned() } else { self.to_string() }
    }
}

/// Bytes that are not UTF-8 appear as `\xNN`, so that two such paths never look alike.
impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return f.write_str(".");
        }
        for chunk in self.bytes().utf8_chunks() {
            f.write_str(chunk.valid())?;
            chunk.invalid().iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl Serialize for RepoPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sibling_with_a_longer_name_is_not_within() {
        assert!(RepoPath::new("a/b").is_within(&RepoPath::new("a")));
        assert!(!RepoPath::new("ab").is_within(&RepoPath::new("a")));
    }

    #[test]
    fn invalid_bytes_stay_distinct() {
        assert_eq!(RepoPath::new(b"caf\xe9/x").to_string(), "caf\\xe9/x");
    }
}
