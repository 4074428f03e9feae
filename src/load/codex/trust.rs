//! The trust entries of the machine's configs, looked up as Codex looks them up.

use std::collections::HashMap;
use std::path::Path;

use crate::load::{Setting, Trust};
use crate::text::{RepoPath, sort};

/// How a canonical path begins on Windows.
const VERBATIM_PREFIX: &str = r"\\?\";

pub struct TrustEntries {
    by_key: HashMap<String, Setting<Trust>>,
    /// The key of the worktree's top.
    top: Option<String>,
    is_windows: bool,
}

impl TrustEntries {
    /// `written` are by their keys as the configs spell them.
    pub fn new(written: HashMap<String, Setting<Trust>>, top: Option<&Path>, is_windows: bool) -> Self {
        let mut entries = Self { by_key: HashMap::new(), top: None, is_windows };
        entries.top = top.and_then(|top| entries.key_of(top));
        let mut written: Vec<_> = written.into_iter().collect();
        // Of several spellings, Codex takes the lowercase one, else the first in order.
        sort::by_key(&mut written, |(key, _)| (*key != entries.fold(key), key.clone()));
        for (key, entry) in written {
            // Codex obeys a key with the verbatim prefix when it says "untrusted", but applies no project config for "trusted".
            let key =
                if entry.value == Some(Trust::Untrusted) { key.trim_start_matches(VERBATIM_PREFIX) } else { &key };
            entries.by_key.entry(entries.fold(key)).or_insert(entry);
        }
        entries
    }

    /// The entry for exactly this directory of the machine.
    pub fn at(&self, dir: &Path) -> Option<&Setting<Trust>> {
        self.by_key.get(&self.key_of(dir)?)
    }

    /// The entry for exactly this directory of the worktree.
    pub fn within(&self, dir: &RepoPath) -> Option<&Setting<Trust>> {
        let (mut key, separator) = (self.top.clone()?, if self.is_windows { '\\' } else { '/' });
        for name in std::str::from_utf8(dir.bytes()).ok()?.split_terminator('/') {
            // The root of a drive, or of the file system, ends in one already.
            if !key.ends_with(separator) {
                key.push(separator);
            }
            key.push_str(name);
        }
        self.by_key.get(&self.fold(&key))
    }

    /// On Windows, a key lacks the prefix of a canonical path.
    fn key_of(&self, dir: &Path) -> Option<String> {
        dir.to_str().map(|dir| self.fold(dir.strip_prefix(VERBATIM_PREFIX).unwrap_or(dir)))
    }

    fn fold(&self, key: &str) -> String {
        if self.is_windows { key.to_ascii_lowercase() } else { key.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::Origin;

    fn look_up(written: &[(&str, Trust)], top: &str, dir: &str, is_windows: bool) -> Option<Trust> {
        let entry = |&(key, trust): &(&str, _)| (key.into(), Setting { value: Some(trust), origin: Origin::Default });
        let entries = TrustEntries::new(written.iter().map(entry).collect(), Some(Path::new(top)), is_windows);
        entries.within(&RepoPath::new(dir))?.value
    }

    #[test]
    fn only_on_windows_do_keys_match_in_any_case() {
        let written = [(r"c:\src\app", Trust::Trusted), (r"C:\SRC\App\Web\ui", Trust::Untrusted)];
        assert_eq!(look_up(&written, r"\\?\C:\Src\App", "", true), Some(Trust::Trusted));
        assert_eq!(look_up(&written, r"\\?\C:\Src\App", "web/UI", true), Some(Trust::Untrusted));
        assert_eq!(look_up(&[("/src/app", Trust::Trusted)], "/src/App", "", false), None);
    }

    #[test]
    fn a_verbatim_key_can_only_distrust() {
        for (trust, found) in [(Trust::Untrusted, Some(Trust::Untrusted)), (Trust::Trusted, None)] {
            assert_eq!(look_up(&[(r"\\?\C:\src\App", trust)], r"C:\src\App", "", true), found);
        }
    }

    #[test]
    fn a_repository_may_be_at_the_root() {
        assert_eq!(look_up(&[(r"D:\web", Trust::Trusted)], r"D:\", "web", true), Some(Trust::Trusted));
        assert_eq!(look_up(&[("/web", Trust::Trusted)], "/", "web", false), Some(Trust::Trusted));
    }

    #[test]
    fn the_lowercase_spelling_wins() {
        let written = [(r"C:\App", Trust::Trusted), (r"c:\app", Trust::Untrusted)];
        assert_eq!(look_up(&written, r"C:\App", "", true), Some(Trust::Untrusted));
    }
}
