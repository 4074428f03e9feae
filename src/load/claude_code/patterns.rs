//! The two kinds of pattern through which settings take a file away. A match is `None` where we cannot tell.

use bstr::ByteSlice;
use gix::glob::wildmatch::Mode;

use crate::load::globs::is_match;
use crate::text::RepoPath;

const MOST_ALTERNATIVES: usize = 256;
/// Stands for the directories above the repository, which are taken to match only wildcards.
const CHECKOUT: &[u8] = b"/\x01/\x01/";

/// An item of `claudeMdExcludes`: a glob over absolute paths.
pub struct Exclusion {
    pub text: String,
    /// `None` if it uses syntax that is not modelled.
    globs: Option<Vec<String>>,
}

impl Exclusion {
    pub fn new(text: &str) -> Self {
        let is_plain = !text.starts_with('!') && !text.contains(['(', ')', '|', '\\', '"']) && !text.contains("[!");
        let text = text.to_owned();
        Self { globs: is_plain.then(|| alternatives(text.strip_prefix("./").unwrap_or(&text))).flatten(), text }
    }

    pub fn matches(&self, path: &RepoPath) -> Option<bool> {
        let absolute = [CHECKOUT, path.bytes()].concat();
        let mut answer = Some(false);
        for glob in self.globs.as_ref()? {
            let forms = [glob.as_str(), glob.trim_end_matches("/**")];
            if glob.starts_with('/') && !glob.starts_with("/**/") && glob != "/**" {
                if could_match(glob, path, Mode::empty()) {
                    answer = None;
                }
            } else if forms.iter().any(|glob| is_match(glob, &absolute, Mode::empty())) {
                return Some(true);
            }
        }
        answer
    }
}

/// Expands each `{a,b}`. `None` for a range, for stray braces and for too many.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    for _ in 0..MOST_ALTERNATIVES {
        let Some(glob) = pending.pop() else { return Some(done) };
        match glob.rsplit_once('{') {
            None => done.push(glob),
            Some((before, rest)) => {
                let (inner, after) = rest.split_once('}').filter(|(inner, _)| inner.contains(','))?;
                pending.extend(inner.split(',').take(MOST_ALTERNATIVES).map(|one| [before, one, after].concat()));
            }
        }
    }
    None
}

/// A rule of `permissions.deny` that covers reading: a gitignore pattern that ignores case.
pub struct Denial {
    pub text: String,
    /// Whether it begins with `!`, and so takes back what earlier ones denied.
    pub is_exception: bool,
    base: Base,
    glob: String,
}

enum Base {
    Everything,
    WorkingDirectory,
    /// The root of the file system, with a pattern that begins with `**`.
    Anywhere,
    /// A directory of the user's machine, in which the checkout may or may not lie.
    Machine,
}

impl Denial {
    pub fn new(rule: &str) -> Option<Self> {
        let (tool, rest) = rule.split_once('(').unwrap_or((rule, ")"));
        let written = rest.strip_suffix(')')?;
        if !is_match(tool, b"Read", Mode::empty()) {
            return None;
        }
        let (is_exception, pattern) = written.strip_prefix('!').map_or((false, written), |rest| (true, rest));
        let (base, glob) = match pattern.strip_prefix("//").or(pattern.strip_prefix("~/")) {
            _ if matches!(written, "" | "*") => (Base::Everything, ""),
            Some(rest) if pattern.starts_with("//**") => (Base::Anywhere, rest),
            Some(rest) => (Base::Machine, rest),
            None => (Base::WorkingDirectory, pattern.strip_prefix("./").unwrap_or(pattern)),
        };
        Some(Self { text: rule.to_owned(), is_exception, base, glob: glob.to_owned() })
    }

    pub fn is_relative(&self) -> bool {
        matches!(self.base, Base::WorkingDirectory)
    }

    /// Whether it names `path` itself, which is a directory unless `is_file`.
    pub fn names(&self, cwd: &RepoPath, path: &RepoPath, is_file: bool) -> Option<bool> {
        let relative = match self.base {
            Base::Everything => return Some(true),
            Base::Machine => return (!is_file || !could_match(&self.glob, path, Mode::IGNORE_CASE)).then_some(false),
            Base::WorkingDirectory if path == cwd || !path.is_within(cwd) => return Some(false),
            Base::WorkingDirectory => &path.bytes()[cwd.bytes().len() + usize::from(!cwd.is_root())..],
            Base::Anywhere => path.bytes(),
        };
        let glob = self.glob.strip_suffix("/**").map_or(&*self.glob, |dir| if dir.is_empty() { "**" } else { dir });
        let bare = glob.trim_end_matches('/');
        let subject = if bare.contains('/') { relative } else { path.name() };
        Some((bare == glob || !is_file) && is_match(bare.trim_start_matches('/'), subject, Mode::IGNORE_CASE))
    }
}

/// Whether a pattern with a base of the user's machine spells out the end of `path` or of a directory above it.
/// One that would need the whole checkout to lie in the place that it names, as `~/.ssh/**` does, is taken not to.
fn could_match(glob: &str, path: &RepoPath, mode: Mode) -> bool {
    let glob = glob.trim_end_matches("/**").trim_end_matches("/*");
    let last = glob.rsplit('/').next().unwrap_or(glob);
    path.bytes().split_str("/").any(|name| is_match(last, name, mode))
}
