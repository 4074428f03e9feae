//! The lines that never reach the model.

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::gate::verdict::Remarks;
use crate::load::{Chain, ChainFile};
use crate::repo::snapshot::Bytes;
use crate::text::{RepoPath, Result, lines, sort};

pub struct LostText {
    /// Each real file once, by directory from the root down.
    pub files: Vec<LostPart>,
    /// Among them, why some chain could not be looked at.
    pub notes: Vec<String>,
}

/// The end of a file, from the earliest cut that any chain makes in it.
pub struct LostPart {
    pub path: RepoPath,
    text: Bytes,
    cut: usize,
}

impl LostText {
    pub fn of<'a>(chains: impl IntoIterator<Item = &'a Chain>, remarks: &Remarks, notes: &[String]) -> Result<Self> {
        let (mut files, mut problems) = (HashMap::default(), Vec::new());
        for chain in chains {
            problems.extend(remarks.problems(chain).iter().map(|problem| problem.description.message.clone()));
            for file in chain.cut_files() {
                let earliest = files.entry((file.document.path.dir(), &file.document.path)).or_insert(file);
                *earliest = if file.read_bytes < earliest.read_bytes { file } else { earliest };
            }
        }
        let part = |file: &ChainFile| -> Result<_> {
            let cut = file.read_bytes as usize;
            Ok(LostPart { path: file.document.path.clone(), text: file.document.text()?, cut })
        };
        let mut files = Vec::from_iter(files);
        sort::by(&mut files, |(a, _), (b, _)| a.cmp(b));
        let files = files.into_iter().map(|(_, file)| part(file)).collect::<Result<_>>()?;
        sort::unique(&mut problems);
        Ok(Self { files, notes: problems.into_iter().chain(notes.to_vec()).collect() })
    }
}

impl LostPart {
    /// Each line that is not loaded whole, by number and without its line end.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let lines = (1..).zip(self.text.lines()).zip(lines::spans(&self.text));
        lines.filter(|((_, line), span)| span.start + line.len().max(1) > self.cut).map(|(numbered, _)| numbered)
    }
}
