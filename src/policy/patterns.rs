//! Gitignore-style patterns over directories and files.

use std::cell::OnceCell;

use bstr::ByteSlice;
use foldhash::HashSet;
use gix::glob::pattern::{Case, Mode};
use gix::glob::wildmatch;
use toml::Spanned;

use super::pattern_index::PatternIndex;
use crate::text::RepoPath;

#[derive(Default)]
pub struct Patterns {
    list: Vec<Pattern>,
    index: PatternIndex,
    /// The stems of the patterns, and the directories on the way to those.
    stems: OnceCell<[HashSet<RepoPath>; 2]>,
}

pub struct Pattern {
    pub text: String,
    /// Where it stands in `.codex-budget.toml`, or `None` if it came from a flag.
    pub offset: Option<usize>,
    glob: Option<gix::glob::Pattern>,
}

/// What a path is matched as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchAs {
    Directory,
    /// A directory, for which `**` names the root too.
    Chain,
    File,
}

impl Pattern {
    /// Whether it names `path` itself. `.` and `/` name the root.
    fn names(&self, path: &RepoPath, target: MatchAs) -> bool {
        if path.is_root() {
            return match target {
                MatchAs::Chain => matches!(self.text.trim_start_matches(['!', '.', '/']), "" | "**" | "**/"),
                _ => matches!(self.text.as_str(), "." | "/" | "./"),
            };
        }
        let (bytes, mode) = (path.bytes().as_bstr(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        let (name_start, is_dir) = (bytes.rfind_byte(b'/').map(|slash| slash + 1), target != MatchAs::File);
        self.glob.as_ref().is_some_and(|glob| {
            glob.matches_repo_relative_path(bytes, name_start, Some(is_dir), Case::Sensitive, mode)
                // `dir/**` matches the files in `dir`, so it covers `dir` as well.
                || (is_dir && glob.text.ends_with(b"/**") && glob.matches(path.join("x").bytes().as_bstr(), mode))
        })
    }

    /// The literal directories with which every match begins.
    fn stem(&self) -> RepoPath {
        let is_anchored = |glob: &&gix::glob::Pattern| glob.mode.contains(Mode::ABSOLUTE) || glob.text.contains(&b'/');
        let Some(glob) = self.glob.as_ref().filter(is_anchored) else { return RepoPath::root() };
        match glob.first_wildcard_pos {
            Some(wildcard) => RepoPath::new(&glob.text[..wildcard]).dir(),
            None => RepoPath::new(&glob.text),
        }
    }

    fn is_negative(&self) -> bool {
        self.glob.as_ref().is_some_and(gix::glob::Pattern::is_negative)
    }
}

impl Patterns {
    pub fn new(from_file: &[Spanned<String>], from_flags: &[String]) -> Self {
        let pattern = |text: &String, offset| {
            let (sign, rest) = text.split_at(usize::from(text.starts_with('!')));
            let anchored = rest.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(rest);
            Pattern { glob: gix::glob::parse(format!("{sign}{anchored}")), text: text.clone(), offset }
        };
        let from_file = from_file.iter().map(|text| pattern(text.get_ref(), Some(text.span().start)));
        let list: Vec<_> = from_file.chain(from_flags.iter().map(|text| pattern(text, None))).collect();
        let globs = list.iter().map(|pattern| pattern.glob.as_ref().map_or(&[][..], |glob| &glob.text));
        Self { index: PatternIndex::new(globs), list, stems: OnceCell::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.list.iter()
    }

    /// Tells `visit` the position of each pattern that names `path` itself, in no order and perhaps twice.
    pub fn each_match(&self, path: &RepoPath, target: MatchAs, mut visit: impl FnMut(usize)) {
        let test = |number: usize| {
            if self.list[number].names(path, target) {
                visit(number);
            }
        };
        if path.is_root() { (0..self.list.len()).for_each(test) } else { self.index.candidates(path.bytes(), test) }
    }

    /// What the last pattern that names `path` itself says of it, so that `!pattern` takes it back.
    fn verdict(&self, path: &RepoPath, target: MatchAs) -> Option<bool> {
        let mut last = None;
        self.each_match(path, target, |number| last = last.max(Some(number)));
        Some(!self.list[last?].is_negative())
    }

    /// A match covers the directories below it, except for the root's. The nearest match decides.
    pub fn cover(&self, dir: &RepoPath) -> bool {
        let mut ancestors = dir.ancestors().filter(|ancestor| !ancestor.is_root() || dir.is_root());
        !self.list.is_empty() && ancestors.find_map(|dir| self.verdict(&dir, MatchAs::Directory)) == Some(true)
    }

    /// Whether the file matches, or else a directory above it.
    pub fn cover_file(&self, path: &RepoPath) -> bool {
        self.verdict(path, MatchAs::File).unwrap_or_else(|| {
            let dir = path.dir();
            !dir.is_root() && self.cover(&dir)
        })
    }

    /// False if nothing at or below `dir` can match, so that a search may pass it by.
    pub fn can_reach(&self, dir: &RepoPath) -> bool {
        let [stems, ways] = self.stems.get_or_init(|| {
            let stems: HashSet<_> = self.list.iter().map(Pattern::stem).collect();
            let ways = stems.iter().flat_map(RepoPath::ancestors).collect();
            [stems, ways]
        });
        ways.contains(dir) || dir.ancestors().any(|above| stems.contains(&above))
    }

    /// Whether `dir` itself is named, whatever is said of those above it.
    pub fn pick(&self, dir: &RepoPath) -> bool {
        self.verdict(dir, MatchAs::Chain) == Some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(patterns: &[&str]) -> Vec<&'static str> {
        let patterns: Vec<_> = patterns.iter().map(|&text| text.to_owned()).collect();
        let patterns = Patterns::new(&[], &patterns);
        ["", "a", "a/b", "a/b/c", "b"].into_iter().filter(|dir| patterns.cover(&RepoPath::new(dir))).collect()
    }

    #[test]
    fn patterns_follow_gitignore() {
        assert_eq!(covered(&["b"]), ["a/b", "a/b/c", "b"]);
        assert_eq!(covered(&["/b/"]), ["b"]);
        assert_eq!(covered(&["./b"]), ["b"]);
        assert_eq!(covered(&["a/*"]), ["a/b", "a/b/c"]);
        assert_eq!(covered(&["a/**"]), ["a", "a/b", "a/b/c"]);
        assert_eq!(covered(&["a", "!a/b"]), ["a"]);
        assert_eq!(covered(&["."]), [""]);
    }

    #[test]
    fn files_and_chains_are_matched_in_their_own_ways() {
        let patterns = |texts: &str| Patterns::new(&[], &texts.split(' ').map(str::to_owned).collect::<Vec<_>>());
        let files = |texts| ["x.md", "a/x.md", "a/b/y"].map(|path| patterns(texts).cover_file(&RepoPath::new(path)));
        assert_eq!(files("/x.md"), [true, false, false]);
        assert_eq!(files("a !*.md"), [false, false, true]);
        assert_eq!(files("x.md/ x.md/** ."), [false; 3]);
        let chains = |texts| ["", "a", "a/b"].map(|path| patterns(texts).pick(&RepoPath::new(path)));
        assert_eq!(chains("a"), [false, true, false]);
        assert_eq!(chains("a/**"), [false, true, true]);
        assert_eq!(chains("** !b"), [true, true, false]);
    }

    #[test]
    fn the_index_misses_no_match() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |parts: &[&str]| -> String {
            (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect()
        };
        let parts = ["a", "b", "ab", "/", "/", "*", "**", "?", "[a/]", "[", "]", "\\", "!", "."];
        let patterns = Patterns::new(&[], &(0..2000).map(|_| text(&parts)).collect::<Vec<_>>());
        let mut matches = 0;
        for _ in 0..100 {
            let path = RepoPath::new(text(&["a", "b", "a/b", "b/a", "]", "*"]));
            for target in [MatchAs::Directory, MatchAs::File] {
                let mut found = std::collections::BTreeSet::new();
                patterns.each_match(&path, target, |number| _ = found.insert(number));
                let all = (0..2000).filter(|&number| patterns.list[number].names(&path, target));
                assert_eq!(found, all.collect(), "{path}");
                matches += found.len();
                for pattern in found.iter().map(|&number| &patterns.list[number]) {
                    let alone = Patterns::new(&[], std::slice::from_ref(&pattern.text));
                    assert!(path.ancestors().all(|dir| alone.can_reach(&dir)), "{} on {path}", pattern.text);
                }
            }
        }
        assert!(matches > 1000);
    }
}
