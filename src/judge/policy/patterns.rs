//! Gitignore-style patterns over directories.

use bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::glob::wildmatch;
use toml::Spanned;

use crate::text::RepoPath;

#[derive(Default)]
pub struct Patterns(Vec<Pattern>);

pub struct Pattern {
    pub text: String,
    /// Where it stands in `.codex-budget.toml`, or `None` if it came from a flag.
    pub offset: Option<usize>,
    glob: Option<gix::glob::Pattern>,
}

impl Pattern {
    /// Whether it names `dir` itself. `.` and `/` name the root.
    pub fn names(&self, dir: &RepoPath) -> bool {
        if dir.is_root() {
            return matches!(self.text.as_str(), "." | "/" | "./");
        }
        let (path, mode) = (dir.bytes().as_bstr(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
        self.glob.as_ref().is_some_and(|glob| {
            glob.matches_repo_relative_path(path, name_start, Some(true), Case::Sensitive, mode)
                // `dir/**` matches the files in `dir`, so it covers `dir` as well.
                || (glob.text.ends_with(b"/**") && glob.matches(dir.join("x").bytes().as_bstr(), mode))
        })
    }
}

impl Patterns {
    pub fn new(from_file: &[Spanned<String>], from_flags: &[String]) -> Self {
        let pattern = |text: &String, offset| {
            let text = text.clone();
            let anchored = text.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&text);
            Pattern { glob: gix::glob::parse(anchored), text, offset }
        };
        let from_file = from_file.iter().map(|text| pattern(text.get_ref(), Some(text.span().start)));
        Self(from_file.chain(from_flags.iter().map(|text| pattern(text, None))).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter()
    }

    /// A match covers the directories below it, except for the root's. The nearest match decides,
    /// and among those the last, so `!pattern` takes a directory back.
    pub fn cover(&self, dir: &RepoPath) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let mut ancestors = dir.ancestors().filter(|ancestor| !ancestor.is_root() || dir.is_root());
        let decisive = ancestors.find_map(|ancestor| self.0.iter().rfind(|pattern| pattern.names(&ancestor)));
        decisive.is_some_and(|pattern| !pattern.glob.as_ref().is_some_and(gix::glob::Pattern::is_negative))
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
}
