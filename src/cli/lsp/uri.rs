//! `file:` URIs, as editors name their files.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// `None` for another scheme, as that of a buffer that was never saved.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let (host, path) = rest.strip_prefix("//").unwrap_or(rest).split_once('/').filter(|_| rest.starts_with('/'))?;
    let prefix = match host {
        "" | "localhost" if cfg!(windows) => String::new(),
        "" | "localhost" => "/".to_owned(),
        share if cfg!(windows) => format!("//{share}/"),
        _ => return None,
    };
    let decoded: Vec<u8> = prefix.bytes().chain(percent_decode_str(path)).collect();
    Some(decoded.to_path().ok()?.to_owned())
}

pub fn from_path(path: &Path) -> String {
    let path = gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr());
    let slashes = match &**path {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{slashes}{}", percent_encode(&path, ENCODED))
}
