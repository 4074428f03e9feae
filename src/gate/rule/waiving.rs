//! How much of an excess the waivers of a change cover.

use super::input::ChangeInput;
use crate::gate::violation::Excess;
use crate::gate::waivers::Added;

impl ChangeInput<'_> {
    /// What each waiver that counts holds for `excess`.
    pub fn waivers_for(&self, excess: &Excess) -> Vec<(&Added, u64)> {
        if self.waivers.is_empty() || !self.project.policy.allows_waivers {
            return Vec::new();
        }
        let names = self.names_for(excess);
        let held = |added: &Added| {
            let amounts = added.file.of(excess.quantity)?;
            names.iter().find_map(|name| amounts.get(name)).copied()
        };
        self.waivers.iter().filter_map(|added| Some((added, held(added)?))).collect()
    }

    /// A waiver that a merge brings in overlaps with that merge's allowance. Any other adds to it.
    pub fn waived(&self, excess: &Excess) -> u64 {
        let (mut merged_in, mut new) = (0u64, 0u64);
        for (added, amount) in self.waivers_for(excess) {
            let sum = if added.is_merged_in { &mut merged_in } else { &mut new };
            *sum = sum.saturating_add(amount);
        }
        new.saturating_add(merged_in.saturating_sub(excess.merge_allowance))
    }

    /// The paths under which a waiver may hold an amount for `excess`, the nearest first. A waiver follows a rename.
    /// A scope that the baseline lacks had the chain of a directory above it, so it is covered as that is.
    fn names_for(&self, excess: &Excess) -> Vec<String> {
        let Some(head) = self.head() else { return vec![excess.path.to_string()] };
        let mut names = Vec::new();
        for path in excess.path.ancestors() {
            names.extend([path.to_string(), head.former_dir(&path).to_string()]);
            if !self.after.view.snapshot.has_dir(&path) || head.view.is_scope(&path) {
                break;
            }
        }
        names.extend(excess.former_path.iter().map(ToString::to_string));
        names
    }
}
