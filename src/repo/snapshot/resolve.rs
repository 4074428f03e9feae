//! Follows symbolic links inside a snapshot, as the Linux kernel would in a checkout of it.

use std::fmt;

use bstr::ByteSlice;

use super::{Entry, Id, Kind, MAX_PATH_BYTES, Snapshot, Unknown, Why};
use crate::text::RepoPath;

const MAX_LINKS: usize = 40;
pub const MAX_NAME_BYTES: usize = 255;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub path: RepoPath,
    pub id: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    File(File),
    /// A directory or a submodule.
    Dir(RepoPath),
    Special,
    Absent,
    Failed(LookupError),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LookupError {
    Loop,
    NotADirectory,
    NameTooLong,
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loop => write!(f, "is a loop of links, or leads through more than {MAX_LINKS}"),
            Self::NotADirectory => write!(f, "links through a file as if it were a directory"),
            Self::NameTooLong => write!(f, "leads to a name of more than {MAX_NAME_BYTES} bytes"),
        }
    }
}

impl Snapshot {
    /// What `path`, taken from the real directory `dir`, leads to.
    pub fn resolve(&self, dir: &RepoPath, path: &[u8]) -> Result<Resolved, Unknown> {
        self.trace(dir, path, &mut |_| {})
    }

    /// Like `resolve`, telling `visit` of each path that the answer depends on.
    pub fn trace(&self, dir: &RepoPath, path: &[u8], visit: &mut dyn FnMut(&RepoPath)) -> Result<Resolved, Unknown> {
        let mut here = dir.clone();
        let mut submodule: Option<Entry> = None;
        let mut last_link: Option<(RepoPath, RepoPath)> = None;
        let mut links = 0;
        let mut pending: Vec<Vec<u8>> = path.rsplit_str("/").map(<[u8]>::to_vec).collect();

        while let Some(name) = pending.pop() {
            let leaves = || {
                let (link, target) = last_link.clone().unwrap_or_else(|| (dir.join(path), RepoPath::new(path)));
                Why::LinkLeaves { target }.at(&link)
            };
            match name.as_slice() {
                b"" | b"." => continue,
                b".." if here.is_root() => return Err(leaves()),
                b".." => {
                    (here, submodule) = (here.dir(), None);
                    continue;
                }
                // Git's own directory is in every checkout and in no tree.
                b".git" if here.is_root() && !self.is_disk() => return Err(leaves()),
                _ if name.len() > MAX_NAME_BYTES => return Ok(Resolved::Failed(LookupError::NameTooLong)),
                _ => {}
            }
            if let Some(Entry { id, .. }) = submodule {
                return Err(Why::InSubmodule { submodule: here, commit: id }.at(&dir.join(path)));
            }
            let next = here.join(&name);
            visit(&next);
            let Some(entry) = self.list(&here)?.and_then(|listing| listing.get(&name)) else {
                return Ok(Resolved::Absent);
            };
            let file = File { path: next, id: entry.id };
            match entry.kind {
                Kind::Unmerged => return Err(Why::Unmerged.at(&file.path)),
                Kind::File | Kind::Special if !pending.is_empty() => {
                    return Ok(Resolved::Failed(LookupError::NotADirectory));
                }
                Kind::File => return Ok(Resolved::File(file)),
                Kind::Special => return Ok(Resolved::Special),
                Kind::Dir => here = file.path,
                Kind::Submodule => (here, submodule) = (file.path, Some(entry)),
                Kind::Link if links == MAX_LINKS => return Ok(Resolved::Failed(LookupError::Loop)),
                Kind::Link => {
                    links += 1;
                    let target = self.link_target(&file)?;
                    let mut relative = target.bytes();
                    if relative.starts_with(b"/") {
                        let leaves = || Why::LinkLeaves { target: target.clone() }.at(&file.path);
                        (here, relative) = (RepoPath::root(), self.within_location(relative).ok_or_else(leaves)?);
                    }
                    pending.extend(relative.rsplit_str("/").map(<[u8]>::to_vec));
                    last_link = Some((file.path, target));
                }
            }
        }
        Ok(Resolved::Dir(here))
    }

    pub fn link_target(&self, link: &File) -> Result<RepoPath, Unknown> {
        let unwritable = || Why::LinkUnwritable(link.id).at(&link.path);
        match self.source.read_link(link) {
            Ok(target) if (1..=MAX_PATH_BYTES).contains(&target.len()) && !target.contains(&0) => {
                Ok(RepoPath::new(&*target))
            }
            Ok(_) | Err(Why::TooLarge { .. }) => Err(unwritable()),
            Err(why) => Err(why.at(&link.path)),
        }
    }

    /// Only on the disk can an absolute target be known to lie inside the project.
    fn within_location<'a>(&self, target: &'a [u8]) -> Option<&'a [u8]> {
        let rest = target.strip_prefix(self.source.location()?.as_os_str().as_encoded_bytes())?;
        matches!(rest, [] | [b'/', ..]).then_some(rest)
    }
}
