//! The paths in links, written anew for text that goes to another file.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::text::RepoPath;
use crate::text::markdown::is_url;

const UNSAFE_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'+');

/// A destination as it is written in the file `from`, for use in the file `to`. `None` if it needs no change.
pub fn rebase(destination: &str, from: &RepoPath, to: &RepoPath) -> Option<String> {
    let means_the_same_anywhere =
        matches!(destination, "" | "#") || destination.starts_with('/') || is_url(destination);
    if from == to || means_the_same_anywhere {
        return None;
    }
    let (path, tail) = split(destination);
    if path.is_empty() {
        return Some(relative(&to.dir(), from) + tail);
    }
    if from.dir() == to.dir() {
        return None;
    }
    // The rest keeps its spelling. It may lead out of the repository, as GitHub's `../../issues` does.
    let (mut base, mut rest) = (from.dir(), path.strip_prefix("./").unwrap_or(path));
    while let Some(inner) = rest.strip_prefix("../")
        && !base.is_root()
    {
        (base, rest) = (base.dir(), inner);
    }
    while let Some((name, inner)) = rest.split_once('/') {
        let below = base.join(percent_decode_str(name).collect::<Vec<_>>());
        if name.is_empty() || inner.is_empty() || !to.dir().is_within(&below) {
            break;
        }
        (base, rest) = (below, inner);
    }
    let mut way = relative(&to.dir(), &base);
    if !way.is_empty() && !way.ends_with('/') {
        way.push('/');
    } else if way.is_empty() && (rest.is_empty() || is_url(rest)) {
        way += "./";
    }
    Some(way + rest + tail)
}

/// The path of a destination, and its query and anchor.
pub fn split(destination: &str) -> (&str, &str) {
    destination.split_at(destination.find(['#', '?']).unwrap_or(destination.len()))
}

/// The way from the directory `from` to `to`, encoded to be safe in any kind of link.
pub fn relative(from: &RepoPath, to: &RepoPath) -> String {
    let mut way = String::new();
    for chunk in unencoded(from, to).utf8_chunks() {
        for c in chunk.valid().chars() {
            // Letters of any script stay readable.
            if c.is_ascii() || c.is_whitespace() || c.is_control() {
                way.extend(percent_encode(c.encode_utf8(&mut [0; 4]).as_bytes(), UNSAFE_IN_LINKS));
            } else {
                way.push(c);
            }
        }
        way.extend(percent_encode(chunk.invalid(), UNSAFE_IN_LINKS));
    }
    way
}

/// The way from the directory `from` to `to`.
pub fn unencoded(from: &RepoPath, to: &RepoPath) -> Vec<u8> {
    let (steps_up, common) = from.ancestors().enumerate().find(|(_, dir)| to.is_within(dir)).unwrap_or_default();
    let down = &to.bytes()[common.bytes().len()..];
    [&b"../".repeat(steps_up), down.strip_prefix(b"/").unwrap_or(down)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_leads_to_the_same_place_from_any_other_file() {
        for (destination, from, to, expected) in [
            ("./x.md#y", "a/AGENTS.md", "a/d/m.md", Some("../x.md#y")),
            ("d/n.md", "a/AGENTS.md", "a/d/m.md", Some("n.md")),
            ("d/n:1.md", "a/AGENTS.md", "a/d/m.md", Some("./n:1.md")),
            ("../../issues", "a/AGENTS.md", "a/d/m.md", Some("../../../issues")),
            ("#rules", "a/AGENTS.md", "a/d/m.md", Some("../AGENTS.md#rules")),
            ("../x.md", "a/d/m.md", "a/AGENTS.md", Some("x.md")),
            ("my%20pic.png", "a b/AGENTS.md", "docs/m.md", Some("../a%20b/my%20pic.png")),
            ("x.md", "a/AGENTS.md", "a/m.md", None),
            ("/x.md", "a/AGENTS.md", "m.md", None),
            ("https://x/y.md", "a/AGENTS.md", "m.md", None),
        ] {
            let rebased = rebase(destination, &RepoPath::new(from), &RepoPath::new(to));
            assert_eq!(rebased.as_deref(), expected, "{destination}");
        }
    }
}
