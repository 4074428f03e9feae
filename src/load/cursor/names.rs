//! The names that Cursor looks for, and which directory each path belongs to.

use crate::load::names::is_among;
use crate::repo::git::ATTRIBUTES_FILE;
use crate::text::RepoPath;

pub const AGENTS_NAME: &str = "AGENTS.md";
/// Read in every directory, in this order. Only these are cut, and only these are dropped as copies of each other.
pub const MARKDOWN_NAMES: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", AGENTS_NAME];
/// Read only at the root.
pub const LEGACY_NAME: &str = ".cursorrules";
pub const FOLDER: &str = ".cursor";
pub const RULES_NAME: &str = "rules";
pub const SKILLS_NAME: &str = "skills";
pub const RULE_EXTENSION: &str = ".mdc";
/// The folders whose `skills` are read, preferred first.
pub const TOOL_FOLDERS: [&str; 5] = [FOLDER, ".claude", ".codex", ".grok", ".agents"];
pub const CURSOR_IGNORE: &str = ".cursorignore";
/// These hide directories, and never single files. An earlier one overrides a later one.
pub const SEARCH_IGNORES: [&str; 3] = [".rgignore", ".ignore", ".gitignore"];
const SKIPPED_DIRS: &str = "build dist out target logs tmp temp venv node_modules __pycache__ .cache .next .turbo \
    .pnpm .yarn .vscode .idea";

/// The entries through which a directory can give anything.
pub fn offering_names() -> impl Iterator<Item = &'static str> {
    MARKDOWN_NAMES.into_iter().chain([LEGACY_NAME]).chain(TOOL_FOLDERS)
}

pub fn ignore_names() -> impl Iterator<Item = &'static str> {
    SEARCH_IGNORES.into_iter().chain([CURSOR_IGNORE])
}

/// Whether Cursor's search for nested files passes over every directory of this name.
pub fn is_skipped_dir(name: &[u8]) -> bool {
    SKIPPED_DIRS.split(' ').any(|skipped| skipped.as_bytes().eq_ignore_ascii_case(name))
}

/// `name` without `extension`, if it ends with that in any case.
pub fn stem<'a>(name: &'a [u8], extension: &str) -> Option<&'a [u8]> {
    let (stem, end) = name.split_at(name.len().checked_sub(extension.len())?);
    end.eq_ignore_ascii_case(extension.as_bytes()).then_some(stem)
}

/// The outermost `.cursor` below `root` that is `path` or holds it.
pub fn enclosing_folder(root: &RepoPath, path: &RepoPath) -> Option<RepoPath> {
    path.ancestors().take_while(|step| step != root).filter(|step| step.name() == FOLDER.as_bytes()).last()
}

/// The directory whose chain can change with `path`, if that is an ignore file or lies in a tool's folder.
pub fn owner_of(root: &RepoPath, path: &RepoPath) -> Option<RepoPath> {
    if let Some(folder) = enclosing_folder(root, path) {
        return Some(folder.dir());
    }
    let name = path.name();
    if is_among(&TOOL_FOLDERS, name) || ignore_names().any(|known| known.as_bytes() == name) {
        return Some(path.dir());
    }
    // `.claude/CLAUDE.md` is an ordinary nested file to Cursor.
    if is_among(&MARKDOWN_NAMES, name) || name == LEGACY_NAME.as_bytes() {
        return None;
    }
    let is_read = |step: &RepoPath| {
        is_among(&[SKILLS_NAME, ATTRIBUTES_FILE], step.name()) && is_among(&TOOL_FOLDERS, step.dir().name())
    };
    path.ancestors().find(is_read).map(|step| step.dir().dir())
}
