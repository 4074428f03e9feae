//! The changes of each commit on a line, straight from tree objects and on several threads.
//!
//! This finds the paths that `snapshot::changes` finds between two trees. A long history spends nearly all of its
//! time here, so it builds no listings.

use std::cmp::Ordering;
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;
use foldhash::HashMap;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryRef, name_order};

use super::store::{Store, corrupt, tree_entry};
use super::{Repository, describe, parallel};
use crate::repo::snapshot::changes::{ChangedPath, Changes};
use crate::repo::snapshot::{Id, Kind, MAX_PATH_BYTES, Why};
use crate::text::RepoPath;

/// Diffed at one go: few enough to keep memory small and the progress line moving.
const BATCH_STEPS: usize = 1000;
const COMPARED_BYTES: usize = 32;
const MOST_KEPT_TREES: usize = 50_000;
const STEPS_PER_THREAD: usize = 64;

impl Repository {
    /// For each two neighbours in `trees`, what changed between them.
    pub fn changes_along<'a>(&'a self, trees: &'a [Id]) -> impl Iterator<Item = Changes> + 'a {
        // They outlive a batch, or one in a wide repository would find few of its trees kept.
        let mut differs = Vec::new();
        (1..trees.len()).step_by(BATCH_STEPS).flat_map(move |first| {
            let steps: Vec<_> = trees[first - 1..].windows(2).take(BATCH_STEPS).collect();
            let runs = parallel::shares(&steps, STEPS_PER_THREAD);
            let start = || Mutex::new(Differ { store: self.objects.store.clone(), kept: HashMap::default() });
            differs.resize_with(runs.len(), start);
            let runs: Vec<_> = runs.into_iter().zip(&differs).collect();
            let diff_run = |(): &mut (), (run, differ): &(&[&[Id]], &Mutex<Differ>)| {
                let mut differ = differ.lock().unwrap_or_else(PoisonError::into_inner);
                run.iter().map(|step| differ.diff(step[0], step[1])).collect::<Vec<_>>()
            };
            parallel::map(&runs, || (), diff_run).into_iter().flatten()
        })
    }
}

struct Differ {
    store: Store,
    /// Each tree that one commit writes is what some later commit replaces.
    kept: HashMap<Id, Vec<u8>>,
}

type Pending = (RepoPath, Option<Id>, Option<Id>);

impl Differ {
    fn diff(&mut self, old: Id, new: Id) -> Changes {
        let mut changes = Changes::default();
        let mut pending = vec![(RepoPath::root(), Some(old), Some(new))];
        while let Some(task) = pending.pop() {
            if let Err(why) = self.compare(&task, &mut pending, &mut changes.paths) {
                changes.gaps.push(why.at(&task.0));
            }
        }
        // Git's order makes two entries of a path that turns from a directory into a file, or back.
        changes.paths.sort_unstable();
        changes.paths.dedup_by(|removed, added| {
            removed.path == added.path && std::mem::replace(&mut added.before, removed.before).is_none()
        });
        changes
    }

    fn load(&mut self, id: Option<Id>) -> Result<Vec<u8>, Why> {
        let Some(id) = id else { return Ok(Vec::new()) };
        if let Some(kept) = self.kept.remove(&id) {
            return Ok(kept);
        }
        let mut data = Vec::new();
        self.store.read(id, gix::objs::Kind::Tree, &mut data)?;
        Ok(data)
    }

    fn compare(&mut self, task: &Pending, pending: &mut Vec<Pending>, paths: &mut Vec<ChangedPath>) -> Result<(), Why> {
        let (dir, old_id, new_id) = task;
        if dir.bytes().len() > MAX_PATH_BYTES {
            return Err(Why::TooDeep);
        }
        let (old_data, new_data) = (self.load(*old_id)?, self.load(*new_id)?);
        let [old, new] = without_shared_ends(&old_data, &new_data, self.store.hash.len_in_bytes());
        let (mut old, mut new) = (Cursor::new(old, *old_id)?, Cursor::new(new, *new_id)?);
        while old.entry.is_some() || new.entry.is_some() {
            let order = match (&old.entry, &new.entry) {
                (Some(left), Some(right)) if left == right => {
                    old.advance()?;
                    new.advance()?;
                    continue;
                }
                (Some(left), Some(right)) => {
                    name_order(left.filename, left.mode.is_tree(), right.filename, right.mode.is_tree())
                }
                (Some(_), None) => Ordering::Less,
                _ => Ordering::Greater,
            };
            let left = if order.is_le() { old.advance()? } else { None };
            let right = if order.is_ge() { new.advance()? } else { None };
            let path = dir.join(left.or(right).map_or(&[][..], |entry| entry.filename));
            let [before, after] = [left, right].map(|entry| entry.as_ref().map(tree_entry));
            let [old_tree, new_tree] =
                [before, after].map(|entry| entry.filter(|entry| entry.kind == Kind::Dir).and_then(|entry| entry.id));
            if old_tree != new_tree {
                pending.push((path.clone(), old_tree, new_tree));
            }
            if before != after && (old_tree.is_none() || new_tree.is_none()) {
                let [before, after] = [before, after].map(|entry| Some(entry?.kind));
                paths.push(ChangedPath { path, before, after });
            }
        }
        if self.kept.len() > MOST_KEPT_TREES {
            self.kept.clear();
        }
        self.kept.extend(new_id.map(|id| (id, new_data)));
        Ok(())
    }
}

/// Two trees less the entries that both begin and end with, which are nearly all in a wide one.
fn without_shared_ends<'a>(old: &'a [u8], new: &'a [u8], id_len: usize) -> [&'a [u8]; 2] {
    let ends = |tree: &'a [u8]| {
        let next = move |&start: &usize| Some(start + tree.get(start..)?.find_byte(0)? + 1 + id_len);
        std::iter::successors(Some(0), next).take_while(|&end| end <= tree.len())
    };
    let equal_bytes = |pairs: &mut dyn Iterator<Item = (&[u8], &[u8])>| -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(chunk, _)| chunk.len()).sum()
    };
    let front = equal_bytes(&mut old.chunks(COMPARED_BYTES).zip(new.chunks(COMPARED_BYTES)));
    let start = ends(old).take_while(|&end| end <= front).last().unwrap_or(0);
    let (old, new) = (&old[start..], &new[start..]);
    let back = equal_bytes(&mut old.rchunks(COMPARED_BYTES).zip(new.rchunks(COMPARED_BYTES)));
    // The shared bytes may begin inside an entry, so both sides must have a boundary there.
    let tail = |tree: &'a [u8]| ends(tree).map(|end| tree.len() - end).find(|&left| left <= back);
    let tail = tail(old).filter(|&left| Some(left) == tail(new)).unwrap_or(0);
    [&old[..old.len() - tail], &new[..new.len() - tail]]
}

/// One side's next entry, in git's order. There, a file and a directory of one name are two entries.
struct Cursor<'a> {
    rest: Option<(Id, TreeRefIter<'a>)>,
    entry: Option<EntryRef<'a>>,
}

impl<'a> Cursor<'a> {
    fn new(data: &'a [u8], id: Option<Id>) -> Result<Self, Why> {
        let mut cursor = Self { rest: id.map(|id| (id, TreeRefIter::from_bytes(data, id.kind()))), entry: None };
        cursor.advance()?;
        Ok(cursor)
    }

    fn advance(&mut self) -> Result<Option<EntryRef<'a>>, Why> {
        let Some((id, rest)) = &mut self.rest else { return Ok(None) };
        let next = rest.next().transpose().map_err(|cause| corrupt(*id, &describe(&cause)))?;
        Ok(std::mem::replace(&mut self.entry, next))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::repo::snapshot::changes;

    /// Up to three levels of names that git sorts differently as files and as directories.
    fn files(most: usize) -> impl Strategy<Value = Vec<(Vec<&'static str>, &'static str)>> {
        let path = prop::collection::vec(prop::sample::select(&["0", "1", "a", "a.b", "a0", "y", "z"][..]), 1..4);
        prop::collection::vec((path, prop::sample::select(&["100644", "100755", "120000"][..])), 0..most)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]
        #[test]
        fn it_lists_what_the_snapshots_do(shared in files(20), old in files(6), new in files(6)) {
            let dir = assert_fs::TempDir::new().unwrap();
            let mut stream = String::new();
            for (branch, files) in [("old", old), ("new", new)] {
                stream += &format!("commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n");
                stream.extend(shared.iter().chain(&files).map(|(path, mode)| format!("M {mode} inline {}\ndata 1\n{}\n", path.join("/"), path.len())));
            }
            std::fs::write(dir.join("stream"), stream).unwrap();
            for arguments in [["init", "-q", "--bare"], ["fast-import", "--quiet", "--force"]] {
                let mut git = std::process::Command::new("git");
                git.args(arguments).current_dir(&dir).stdin(std::fs::File::open(dir.join("stream")).unwrap());
                prop_assert!(git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).status().unwrap().success());
            }

            let repository = Repository::discover(&dir).unwrap().unwrap();
            let trees = ["old", "new"].map(|name| repository.commit(repository.resolve(name).unwrap()).unwrap().tree);
            let mut expected = changes::between(&repository.tree_at(trees[0]), &repository.tree_at(trees[1])).paths;
            expected.sort();
            prop_assert_eq!(&repository.changes_along(&trees).next().unwrap().paths, &expected);
        }
    }
}
