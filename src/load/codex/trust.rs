//! The trust entries of the machine's configs, looked up as Codex looks them up.

use std::collections::HashMap;
use std::path::Path;

use crate::load::{Setting, Trust};
use crate::text::RepoPath;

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
        written.sort_by_cached_key(|(key, _)| (*key != entries.fold(key), key.clone()));
        for (key, entry) in written {
            entries.by_key.entry(entries.fold(&key)).or_insert(entry);
        }
        entries
    }

    /// The entry for exactly this directory of the machine.
    pub fn at(&self, dir: &Path) -> Option<&Setting<Trust>> {
        self.by_key.get(&self.key_of(dir)?)
    }

    /// The entry for exactly this directory of the worktree.
    pub fn within(&self, dir: &RepoPath) -> Option<&Setting<Trust>> {
        let mut key = self.top.clone()?;
        for name in std::str::from_utf8(dir.bytes()).ok()?.split_terminator('/') {
            key.push(if self.is_windows { '\\' } else { '/' });
            key.push_str(name);
        }
        self.by_key.get(&self.fold(&key))
    }

    /// On Windows, a key lacks the prefix of a canonical path.
    fn key_of(&self, dir: &Path) -> Option<String> {
        dir.to_str().map(|dir| self.fold(dir.strip_prefix(r"\\?\").unwrap_or(dir)))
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
    fn the_lowercase_spelling_wins() {
        let written = [(r"C:\App", Trust::Trusted), (r"c:\app", Trust::Untrusted)];
        assert_eq!(look_up(&written, r"C:\App", "", true), Some(Trust::Untrusted));
    }
}
