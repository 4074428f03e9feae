//! A pointer gives its file's path from the root, which goes stale when a directory is renamed.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::fix::demand::asked::Asked;
use crate::fix::pointer::{self, Pointer};
use crate::fix::read::corpus::Corpus;
use crate::repo::git::FileEdit;
use crate::text::Result;

/// The edits that mend such paths, in the files that agents load and in those that their pointers lead to.
pub fn edits(corpus: &Corpus, asked: &Asked) -> Result<Vec<FileEdit>> {
    let (project, fix_dir, mut edits) = (&corpus.project, &corpus.project.policy.fix_dir, Vec::new());
    let mut seen: BTreeSet<_> = corpus.readers().keys().filter(|path| asked.covers(path)).cloned().collect();
    let mut pending: Vec<_> = seen.iter().cloned().collect();
    while let Some(path) = pending.pop() {
        let text = project.snapshot.document(&path).filter(|file| file.path == path).and_then(|file| file.text().ok());
        if !text.is_some_and(|text| text.contains_str("`](") || text.contains_str(fix_dir)) {
            continue;
        }
        let page = corpus.page(&path)?;
        let (mut new, mut copied_to) = (String::new(), 0);
        for Pointer { target, label, .. } in corpus.pointers(&page) {
            if !matches!(project.snapshot.file_at(&target), Ok(Some(_))) {
                continue;
            }
            if let Some(label) = label {
                let written = page.text[label.clone()].trim_matches(['`', ' ']).as_bytes();
                let is_stale = written.ends_with_str([b"/", target.name()].concat())
                    && page.text[label.clone()] != pointer::label(&target)
                    && path.dir().join_normalized(written).as_ref() != Some(&target);
                if is_stale && page.may_edit(&label) {
                    new.extend([&page.text[copied_to..label.start], &pointer::label(&target)]);
                    copied_to = label.end;
                }
            }
            if seen.insert(target.clone()) {
                pending.push(target);
            }
        }
        if copied_to > 0 && corpus.original(&path) == path {
            edits.push(FileEdit { path, old: Some(page.text.clone()), new: new + &page.text[copied_to..] });
        }
    }
    Ok(edits)
}
