//! Whether the committed configs leave OpenCode's choice of files as it is.

use bstr::ByteSlice;
use serde_json::Value;

use crate::repo::snapshot::{MAX_CONFIG_BYTES, Resolved, Snapshot, Unknown, Why};
use crate::text::RepoPath;

pub const FOLDER: &str = ".opencode";
pub const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// Adds files by path, pattern or URL, in an order that depends on the file system.
const INSTRUCTIONS_KEY: &str = "instructions";

/// Relative to a directory of the path.
pub fn paths() -> impl Iterator<Item = RepoPath> {
    ["", FOLDER].into_iter().flat_map(|folder| NAMES.map(|name| RepoPath::new(folder).join(name)))
}

pub fn check(snapshot: &Snapshot, dir: &RepoPath) -> Result<(), Unknown> {
    for path in paths() {
        let Resolved::File(file) = snapshot.resolve(dir, path.bytes())? else { continue };
        let (path, text) = (dir.join(path.bytes()), snapshot.open(&file, MAX_CONFIG_BYTES)?.text()?);
        if text.is_empty() {
            continue;
        }
        // OpenCode fills in `{env:NAME}` before it parses, so this need not mean that it refuses to start.
        let config: Value = serde_json::from_str(&plain_json(super::without_bom(&text)).to_str_lossy())
            .map_err(|error| Why::Unreadable(format!("it is not valid JSON (line {})", error.line())).at(&path))?;
        if config.get(INSTRUCTIONS_KEY).is_some_and(|list| list.as_array().is_none_or(|list| !list.is_empty())) {
            return Err(Why::Unmodelled { setting: INSTRUCTIONS_KEY, id: file.id }.at(&path));
        }
    }
    Ok(())
}

/// Blanks comments and trailing commas, and keeps each line where it is.
fn plain_json(text: &[u8]) -> Vec<u8> {
    let (mut json, mut at, mut last_comma) = (text.to_vec(), 0, None);
    while at < text.len() {
        let rest = &text[at..];
        let comment = match rest {
            [b'/', b'/', ..] => Some(rest.find_byte(b'\n').unwrap_or(rest.len())),
            [b'/', b'*', inner @ ..] => inner.find("*/").map(|end| end + 4),
            _ => None,
        };
        match (comment, rest[0]) {
            (Some(len), _) => {
                json[at..at + len].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ')
            }
            (None, b'}' | b']') => last_comma.take().into_iter().for_each(|comma| json[comma] = b' '),
            (None, byte) if byte.is_ascii_whitespace() => {}
            (None, byte) => last_comma = (byte == b',').then_some(at),
        }
        at += comment.unwrap_or_else(|| if rest[0] == b'"' { string_len(rest) } else { 1 });
    }
    json
}

fn string_len(text: &[u8]) -> usize {
    let mut end = 1;
    while end < text.len() && text[end] != b'"' {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    end + 1
}
