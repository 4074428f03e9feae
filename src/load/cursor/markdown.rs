//! `AGENTS.md`, `CLAUDE.md` and `CLAUDE.local.md`, which are cut, and dropped if they repeat another.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::directory::{MarkdownFile, Reader};
use super::text::Text;
use crate::load::flaws::Unsent;
use crate::load::on_demand::{Arrival, Way};
use crate::load::{FileKind, Pick};
use crate::repo::snapshot::Unknown;
use crate::text::RepoPath;
use crate::text::encoding::is_js_space;

impl Reader<'_> {
    pub fn read_markdown(&mut self, name: &'static str) -> Result<Option<Pick>, Unknown> {
        let Some(item) = self.item(name) else { return Ok(None) };
        let ignored = self.ignores.hides_file(&item.path)?;
        // Whoever names the file in a `.cursorignore` means to hide it.
        if let Some(Unsent::Ignored { pattern, .. }) = &ignored
            && RepoPath::new(pattern).name().eq_ignore_ascii_case(name.as_bytes())
        {
            return Ok(None);
        }
        let hidden = self.ignores.hides_dir(self.dir)?.or(ignored);
        let Some((document, text)) = self.open(&item, hidden)? else { return Ok(None) };
        let sent = text.cut(name.as_bytes());
        let sent = sent.trim_matches(is_js_space);
        let hash = FixedState::default().hash_one(sent);
        let original = self.found.and_above().flat_map(|directory| &directory.markdown).find(|earlier| {
            let has_same_text = |text: Text| text.cut(earlier.name.as_bytes()).trim_matches(is_js_space) == sent;
            earlier.document.path == document.path
                || (earlier.hash == hash && Text::read(&earlier.document).ok().flatten().is_some_and(has_same_text))
        });
        if let Some(original) = original.map(|original| original.document.path.clone()) {
            self.found.copies.push(Arrival::new(&item.path, &document.path, Way::CopyOf(original)));
            return Ok(None);
        }
        self.found.markdown.push(MarkdownFile { name, document: document.clone(), hash });
        Ok(Some(Pick { max_bytes: Some(text.max_file_bytes()), ..Pick::new(item.path, FileKind::Standard, document) }))
    }
}
