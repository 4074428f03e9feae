//! `.codex-budget.toml`: which directories are judged, and which loss blocks.

use super::tree::upwards;

pub const CAPPED_DIR: &str = "w";
pub const PROTECTED_DIGITS: [char; 3] = ['1', '2', '3'];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BlockOn {
    New,
    #[default]
    Worse,
    Any,
}

#[derive(Clone, Default, PartialEq)]
pub struct Policy {
    pub max_bytes: Option<usize>,
    pub block_on: BlockOn,
    pub exclude: &'static [&'static str],
    pub directories: &'static [&'static str],
    /// On every `AGENTS.md`.
    pub file_cap: Option<usize>,
    /// On the chain of `CAPPED_DIR`.
    pub chain_cap: Option<usize>,
    /// Whether the titles that begin with one of `PROTECTED_DIGITS` are protected.
    pub protects: bool,
}

/// As much of gitignore as the cases use: a name at any depth, or a path in which `*` is one name.
fn matches(pattern: &str, dir: &str) -> bool {
    if pattern == "." || dir.is_empty() {
        return pattern == "." && dir.is_empty();
    }
    let names: Vec<_> = dir.split('/').collect();
    if !pattern.contains('/') {
        return names.last() == Some(&pattern);
    }
    let wanted: Vec<_> = pattern.trim_start_matches('/').split('/').collect();
    wanted.len() == names.len() && wanted.iter().zip(names).all(|(&wanted, name)| wanted == "*" || wanted == name)
}

fn covers(patterns: &[&str], dir: &str) -> bool {
    let last_match = |dir| patterns.iter().rfind(|pattern| matches(pattern.trim_start_matches('!'), dir));
    let nearest = upwards(dir).filter(|above| !above.is_empty() || dir.is_empty()).find_map(last_match);
    nearest.is_some_and(|pattern| !pattern.starts_with('!'))
}

impl Policy {
    pub fn judges(&self, dir: &str) -> bool {
        !covers(self.exclude, dir) && (self.directories.is_empty() || covers(self.directories, dir))
    }

    pub fn toml(&self) -> String {
        let list = |key, patterns: &[&str]| (!patterns.is_empty()).then(|| format!("{key} = {patterns:?}\n"));
        let block_on = match self.block_on {
            BlockOn::New => Some("block-on = 'new'\n".to_owned()),
            BlockOn::Worse => None,
            BlockOn::Any => Some("block-on = 'any'\n".to_owned()),
        };
        let max_bytes = self.max_bytes.map(|bytes| format!("max-bytes = {bytes}\n"));
        let lines = [max_bytes, block_on, list("exclude", self.exclude), list("directories", self.directories)];
        let protect =
            self.protects.then(|| format!("protect = {:?}\n", PROTECTED_DIGITS.map(|digit| format!("{digit}*"))));
        let files = self.file_cap.map(|cap| format!("[[budget]]\nfiles = ['AGENTS.md']\nmax-bytes = {cap}\n"));
        let chains = self.chain_cap.map(|cap| format!("[[budget]]\nchains = ['/{CAPPED_DIR}']\nmax-bytes = {cap}\n"));
        lines.into_iter().chain([protect, files, chains]).flatten().collect()
    }
}
