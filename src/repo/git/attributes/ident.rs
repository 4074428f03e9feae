//! The `ident` attribute: a checkout writes a blob's id into each `$Id$`, and over a stale one.

use bstr::ByteSlice;

use crate::repo::snapshot::Id;

const KEYWORD: &[u8] = b"$Id";

/// `None` if there is nothing to expand.
pub fn expand(stored: &[u8], id: Id) -> Option<Vec<u8>> {
    let (expanded, mut text, mut rest) = (format!(": {id} $"), Vec::new(), stored);
    while let Some(start) = rest.find(KEYWORD) {
        let (head, tail) = rest.split_at(start + KEYWORD.len());
        text.extend_from_slice(head);
        rest = tail;
        if let Some(len) = replaced_len(tail) {
            text.extend_from_slice(expanded.as_bytes());
            rest = &tail[len..];
        }
    }
    (!text.is_empty()).then(|| [&text, rest].concat())
}

/// How much of what follows the keyword gives way. Git takes a value of several words for another system's, and keeps it.
fn replaced_len(tail: &[u8]) -> Option<usize> {
    let end = tail.find_byteset(b"$\n").filter(|&end| tail[end] == b'$')?;
    match &tail[..end] {
        [b':', _, inner @ .., _] if inner.contains(&b' ') => None,
        [] | [b':', ..] => Some(end + 1),
        _ => None,
    }
}
