//! Files that teams keep beside an `AGENTS.md` with the same text, titles aside. They are edited alike.

use super::page::Page;
use crate::gate::copies::{NAMES, ORIGINAL, is_copy};
use crate::repo::snapshot::{Kind, Snapshot};
use crate::text::RepoPath;

/// The file that `path` is a copy of.
pub fn original(snapshot: &Snapshot, path: &RepoPath) -> Option<RepoPath> {
    NAMES.iter().find(|name| name.as_bytes() == path.name())?;
    let original = path.dir().join(ORIGINAL);
    let ((Kind::File, ours), (Kind::File, theirs)) = (snapshot.content(path)?, snapshot.content(&original)?) else {
        return None;
    };
    is_copy(&ours, &theirs).then_some(original)
}

/// What a copy becomes when its original becomes `new`. It keeps its own title and its line ends.
pub fn edited_alike(copy: &Page, new: &str) -> String {
    let new = Page::new(copy.path.clone(), new.as_bytes());
    // Without a title, the empty range where it would be.
    let title = |page: &Page| page.structure.title().unwrap_or(page.structure.body..page.structure.body);
    let (ours, theirs) = (title(copy), title(&new));
    let converted = |text: &str| match new.line_end == copy.line_end {
        true => text.to_owned(),
        false => text.replace(new.line_end, copy.line_end),
    };
    converted(&new.text[..theirs.start]) + &copy.text[ours] + &converted(&new.text[theirs.end..])
}
