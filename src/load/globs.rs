//! The patterns that tie a rule to some files, and the search for a file that they match.

use bstr::ByteSlice;
use gix::glob::wildmatch::Mode;

use crate::repo::snapshot::{Kind, Snapshot, Unknown};
use crate::text::RepoPath;

pub const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];
const MOST_EXPANSIONS: usize = 1000;

/// The lines of a `.gitignore` in the directory `base`, matched without regard to case.
pub struct Globs {
    base: RepoPath,
    lines: Vec<Line>,
}

struct Line {
    glob: String,
    is_negative: bool,
    is_for_directories: bool,
    is_anchored: bool,
    /// What a match begins with, and something that it holds. These turn most paths away cheaply.
    start: String,
    needle: String,
}

impl Line {
    fn new(text: &str) -> Self {
        let (is_negative, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let (is_for_directories, text) = text.strip_suffix('/').map_or((false, text), |rest| (true, rest));
        let (is_anchored, glob) = (text.contains('/'), text.strip_prefix('/').unwrap_or(text));
        // As in Claude Code, `a/**/` names `a` too, and a lone `!` takes everything back.
        let glob = glob.strip_suffix("/**").filter(|_| is_for_directories).unwrap_or(glob);
        let glob = if text.is_empty() && is_negative { "*" } else { glob };
        let start = if is_anchored { glob.split(WILDCARDS).next().unwrap_or_default() } else { "" };
        let before_classes = glob[start.len()..].split(['[', '\\']).next().unwrap_or_default();
        let needle = before_classes.split(['*', '?', '/']).max_by_key(|part| part.len()).unwrap_or_default();
        let [glob, start, needle] = [glob, start, needle].map(str::to_owned);
        Self { glob, is_negative, is_for_directories, is_anchored, start, needle }
    }

    fn may_cover(&self, path: &[u8]) -> bool {
        let starts_well =
            || path.get(..self.start.len()).is_some_and(|it| it.eq_ignore_ascii_case(self.start.as_bytes()));
        !self.is_negative && starts_well() && contains_in_any_case(path, self.needle.as_bytes())
    }

    fn names(&self, path: &[u8], is_directory: bool) -> bool {
        let subject = if self.is_anchored { path } else { path.rsplit_str("/").next().unwrap_or(path) };
        (is_directory || !self.is_for_directories) && is_match(&self.glob, subject, Mode::IGNORE_CASE)
    }
}

impl Globs {
    pub fn new(base: &RepoPath, lines: impl IntoIterator<Item = String>) -> Self {
        let lines = lines.into_iter().filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self { base: base.clone(), lines: lines.map(|line| Line::new(&line)).collect() }
    }

    /// Whether the file at `path` is matched, or lies in a directory that is.
    pub fn cover(&self, path: &[u8]) -> bool {
        let Some(path) = self.relative(path) else { return false };
        self.lines.iter().any(|line| line.may_cover(path))
            && (self.name(path, false) || path.find_iter("/").any(|slash| self.name(&path[..slash], true)))
    }

    /// Whether the file at `path` is matched itself.
    pub fn name_file(&self, path: &[u8]) -> bool {
        self.relative(path).is_some_and(|path| self.name(path, false))
    }

    /// A file below `dir` that is covered, or else a link or a submodule behind which there may be one.
    pub fn first_file(&self, snapshot: &Snapshot, dir: &RepoPath) -> Result<Option<RepoPath>, Unknown> {
        let mut searched: Vec<RepoPath> = Vec::new();
        for line in self.lines.iter().filter(|line| !line.is_negative) {
            let mut tops = vec![self.base.clone()];
            let names = line.start.rsplit_once('/').map_or("", |(dirs, _)| dirs).split_terminator('/');
            for name in names {
                let mut below = Vec::new();
                for top in &tops {
                    let listing = snapshot.list(top)?.unwrap_or_default();
                    for (found, entry) in listing.iter().filter(|(it, _)| it.eq_ignore_ascii_case(name.as_bytes())) {
                        match entry.kind {
                            Kind::Dir => below.push(top.join(found)),
                            Kind::File => {}
                            _ => return Ok(Some(top.join(found))),
                        }
                    }
                }
                tops = below;
            }
            for top in tops {
                let top = if dir.is_within(&top) { dir.clone() } else { top };
                if !top.is_within(dir) || searched.iter().any(|done| top.is_within(done)) {
                    continue;
                }
                let wanted = |path: &[u8], kind| self.cover(path) || (kind == Kind::Submodule && self.may_enter(path));
                if let Some(file) = snapshot.first_file(&top, &wanted)? {
                    return Ok(Some(file));
                }
                searched.push(top);
            }
        }
        Ok(None)
    }

    /// Whether a line can match something inside the directory at `path`, whatever that holds.
    fn may_enter(&self, path: &[u8]) -> bool {
        let Some(path) = self.relative(path) else { return false };
        self.lines.iter().filter(|line| !line.is_negative).any(|line| {
            let mut pairs = line.glob.split('/').take_while(|part| *part != "**").zip(path.split_str("/"));
            !line.is_anchored || pairs.all(|(part, name)| is_match(part, name, Mode::IGNORE_CASE))
        })
    }

    /// The last line to name a path decides.
    fn name(&self, path: &[u8], is_directory: bool) -> bool {
        self.lines.iter().rfind(|line| line.names(path, is_directory)).is_some_and(|line| !line.is_negative)
    }

    fn relative<'a>(&self, path: &'a [u8]) -> Option<&'a [u8]> {
        if self.base.is_root() { Some(path) } else { path.strip_prefix(self.base.bytes())?.strip_prefix(b"/") }
    }
}

fn contains_in_any_case(path: &[u8], needle: &[u8]) -> bool {
    let (Some(&first), Some(&last)) = (needle.first(), needle.last()) else { return true };
    // This runs on every path of the index. With no branch in it, the test of both ends takes many places at once.
    let ends = path.iter().zip(path.get(needle.len() - 1..).unwrap_or_default());
    let may_hold = ends.fold(false, |any, (a, b)| any | ((a | 0x20 == first | 0x20) & (b | 0x20 == last | 0x20)));
    may_hold && path.windows(needle.len()).any(|part| part.eq_ignore_ascii_case(needle))
}

pub fn is_match(glob: &str, path: &[u8], mode: Mode) -> bool {
    gix::glob::wildmatch(glob.into(), path.as_bstr(), mode | Mode::NO_MATCH_SLASH_LITERAL)
}

/// Commas separate, except between braces.
pub fn split(text: &str) -> Vec<String> {
    let (mut globs, mut depth, last_brace) = (vec![String::new()], 0, text.rfind('}'));
    for (at, character) in text.char_indices() {
        match character {
            '{' if Some(at) < last_brace => depth += 1,
            '}' if depth > 0 => depth -= 1,
            _ => {}
        }
        match globs.last_mut() {
            Some(glob) if character != ',' || depth > 0 => glob.push(character),
            _ => globs.push(String::new()),
        }
    }
    globs.iter().map(|glob| glob.trim().to_owned()).filter(|glob| !glob.is_empty()).collect()
}

/// `a.ts` and `a.js` for `a.{ts,js}`. `None` if there are too many.
pub fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    for _ in 0..2 * MOST_EXPANSIONS {
        let Some(glob) = pending.pop() else { return Some(done) };
        let parts = glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        match parts.filter(|(_, (choices, _))| !choices.is_empty()) {
            None => done.push(glob),
            Some((_, (choices, _))) if choices.matches(',').count() * glob.len() > MOST_EXPANSIONS << 8 => break,
            Some((before, (choices, after))) => {
                pending.extend(choices.rsplit(',').map(|choice| [before, choice.trim(), after].concat()));
            }
        }
    }
    None
}
