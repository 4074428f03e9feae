//! The entries of one directory.

use std::ops::Range;

pub type Id = gix::hash::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// First, so that it wins over a directory of the same name in a conflicted index.
    Unmerged,
    File,
    Link,
    Dir,
    Submodule,
    /// A FIFO, socket or device.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    /// Absent on the disk, and for a directory of the index that has no up-to-date tree.
    pub id: Option<Id>,
}

/// Sorted by name. The names share one buffer, since most are never looked at.
#[derive(Default)]
pub struct Listing {
    names: Vec<u8>,
    entries: Vec<(Range<u32>, Entry)>,
}

impl<N: AsRef<[u8]>> FromIterator<(N, Entry)> for Listing {
    fn from_iter<I: IntoIterator<Item = (N, Entry)>>(items: I) -> Self {
        let items = items.into_iter();
        let expected = items.size_hint().0;
        let (mut names, mut entries) = (Vec::with_capacity(expected * 16), Vec::with_capacity(expected));
        for (name, entry) in items {
            let start = names.len() as u32;
            names.extend_from_slice(name.as_ref());
            entries.push((start..names.len() as u32, entry));
        }
        Self::sorted(names, entries)
    }
}

impl Listing {
    fn sorted(names: Vec<u8>, mut entries: Vec<(Range<u32>, Entry)>) -> Self {
        entries.sort_by(|a, b| slice(&names, &a.0).cmp(slice(&names, &b.0)).then(a.1.kind.cmp(&b.1.kind)));
        entries.dedup_by(|a, b| slice(&names, &a.0) == slice(&names, &b.0));
        Self { names, entries }
    }

    pub fn get(&self, name: &[u8]) -> Option<Entry> {
        let index = self.entries.binary_search_by(|(range, _)| slice(&self.names, range).cmp(name)).ok()?;
        Some(self.entries[index].1)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], Entry)> {
        self.entries.iter().map(|(range, entry)| (slice(&self.names, range), *entry))
    }
}

fn slice<'a>(names: &'a [u8], range: &Range<u32>) -> &'a [u8] {
    &names[range.start as usize..range.end as usize]
}
