//! Where in the repository a link's destination leads.

use percent_encoding::percent_decode_str;

use super::Structure;
use crate::text::path::RepoPath;

#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    pub path: RepoPath,
    /// Decoded, without the `#`.
    pub anchor: Option<String>,
}

impl Target {
    /// Resolves a destination that is written in `file`, by names alone. A leading `/` is the repository root.
    /// `None` for a URL, and for a path that leaves the repository, as GitHub's `../../issues` does.
    pub fn resolve(file: &RepoPath, destination: &str) -> Option<Self> {
        if is_url(destination) {
            return None;
        }
        let anchor =
            destination.split_once('#').map(|(_, anchor)| percent_decode_str(anchor).decode_utf8_lossy().into());
        let written = destination.split(['#', '?']).next().unwrap_or_default();
        let base = match written.bytes().next() {
            None => file.clone(),
            Some(b'/') => RepoPath::root(),
            Some(_) => file.dir(),
        };
        let path = base.join_normalized(&percent_decode_str(written).collect::<Vec<_>>())?;
        Some(Self { path, anchor })
    }
}

/// The path that each link in `text`, which is that of `file`, leads to.
pub fn linked_paths(file: &RepoPath, text: &[u8]) -> impl Iterator<Item = RepoPath> {
    Structure::parse(text).links.into_iter().filter_map(|link| Some(Target::resolve(file, &link.destination)?.path))
}

/// Whether it begins with a scheme or a host.
pub fn is_url(destination: &str) -> bool {
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    destination.starts_with("//") || destination.split_once(':').is_some_and(|(name, _)| is_scheme(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(destination: &str) -> Option<String> {
        let target = Target::resolve(&RepoPath::new("a/b/AGENTS.md"), destination)?;
        Some(format!("{} {}", target.path, target.anchor.as_deref().unwrap_or("-")))
    }

    #[test]
    fn destinations_resolve_against_their_file() {
        for (destination, target) in [
            ("./c/../d%20e.md?plain=1#Gr%C3%B6%C3%9Fe", "a/b/d e.md Größe"),
            ("#own", "a/b/AGENTS.md own"),
            ("/docs/", "docs -"),
            ("../..", ". -"),
            ("100%.md#a:b", "a/b/100%.md a:b"),
        ] {
            assert_eq!(resolve(destination).as_deref(), Some(target));
        }
    }

    #[test]
    fn urls_and_paths_that_leave_have_no_target() {
        for destination in ["https://x/y.md", "mailto:a@b", "//host/x", "../../../issues/1"] {
            assert_eq!(resolve(destination), None, "{destination}");
        }
    }
}
