//! The one ratchet: how large a magnitude may be, given what the parents of a change had.

/// What a change is compared with, as commits, snapshots or baselines.
#[derive(Clone)]
pub struct Parents<T> {
    /// `None` before the first commit.
    pub head: Option<T>,
    pub merged: Vec<Merged<T>>,
    /// Whether there is no `head` only because a remote has none of the history.
    pub is_first_push: bool,
}

/// Another parent of a merge, or the tip that a push replaces, with its merge base.
#[derive(Clone)]
pub struct Merged<T> {
    pub parent: T,
    pub base: Option<T>,
    pub is_replaced: bool,
}

impl<T> Parents<T> {
    pub fn only(head: Option<T>) -> Self {
        Self { head, merged: Vec::new(), is_first_push: false }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.head.iter().chain(self.merged.iter().flat_map(|side| [&side.parent].into_iter().chain(&side.base)))
    }

    pub fn map<'a, U>(&'a self, convert: impl Fn(&'a T) -> U) -> Parents<U> {
        let merged = self.merged.iter().map(|Merged { parent, base, is_replaced }| Merged {
            parent: convert(parent),
            base: base.as_ref().map(&convert),
            is_replaced: *is_replaced,
        });
        Parents { head: self.head.as_ref().map(&convert), merged: merged.collect(), is_first_push: self.is_first_push }
    }

    /// `HEAD`'s magnitude, or another parent's, but never more than `HEAD`'s plus what that side added. So a stale
    /// branch cannot undo a clean-up.
    pub fn allowance(&self, magnitude: impl Fn(&T) -> u64) -> u64 {
        let head = self.head.as_ref().map_or(0, &magnitude);
        let sides = self.merged.iter().map(|side| (magnitude(&side.parent), side)).filter(|&(theirs, _)| theirs > head);
        let in_base = |side: &Merged<T>| side.base.as_ref().map_or(0, &magnitude);
        sides.map(|(theirs, side)| theirs.min(head + theirs.saturating_sub(in_base(side)))).fold(head, u64::max)
    }

    /// `allows`, for trouble that has no size.
    pub fn had(&self, has_it: impl Fn(&T) -> bool) -> bool {
        self.allows(1, |side| has_it(side).into())
    }

    /// Measures the other parents only if `HEAD` alone does not allow it.
    pub fn allows(&self, now: u64, magnitude: impl Fn(&T) -> u64) -> bool {
        now <= self.head.as_ref().map_or(0, &magnitude) || now <= self.allowance(magnitude)
    }
}
