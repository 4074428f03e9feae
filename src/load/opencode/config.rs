//! Whether the committed configs leave OpenCode's choice of files as it is.

use bstr::ByteSlice;
use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::Value;

use crate::repo::snapshot::{Snapshot, Unknown, Why};
use crate::text::RepoPath;
use crate::text::encoding::without_bom;

pub const FOLDER: &str = ".opencode";
pub const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// Adds files by path, pattern or URL, in an order that depends on the file system.
const INSTRUCTIONS_KEY: &str = "instructions";
/// Comments and trailing commas, and nothing else of JSON5.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Relative to a directory of the path.
pub fn paths() -> impl Iterator<Item = RepoPath> {
    ["", FOLDER].into_iter().flat_map(|folder| NAMES.map(|name| RepoPath::new(folder).join(name)))
}

pub fn check(snapshot: &Snapshot, dir: &RepoPath) -> Result<(), Unknown> {
    for path in paths() {
        let Some(file) = snapshot.config_in(dir, path.bytes())? else { continue };
        let (path, text) = (dir.join(path.bytes()), file.text()?);
        if text.is_empty() {
            continue;
        }
        // OpenCode fills in `{env:NAME}` before it parses, so this need not mean that it refuses to start.
        let config: Value = parse_to_serde_value(&without_bom(&text[..]).to_str_lossy(), &JSONC).map_err(|error| {
            Why::Unreadable(format!("it is not valid JSON (line {})", error.line_display())).at(&path)
        })?;
        if config.get(INSTRUCTIONS_KEY).is_some_and(|list| list.as_array().is_none_or(|list| !list.is_empty())) {
            return Err(Why::Unmodelled { setting: INSTRUCTIONS_KEY, id: file.id }.at(&path));
        }
    }
    Ok(())
}
