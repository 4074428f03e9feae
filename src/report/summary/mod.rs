//! What a change did, told by cause: the form in which people get a report's findings.

mod block;
mod recovery;
mod trims;

use foldhash::HashMap;

pub use self::block::Block;
pub use self::trims::shared_help;
use crate::gate::finding::Finding;
use crate::gate::verdict::Report;
use crate::gate::waivers::Waiver;

pub struct Summary<'a> {
    /// Worst first.
    pub blocks: Vec<Block<'a>>,
    pub notes: Vec<String>,
}

impl<'a> Summary<'a> {
    /// One block for each cause, with long lists cut short.
    pub fn by_cause(report: &'a Report) -> Self {
        let (mut groups, mut positions) = (Vec::<Vec<&Finding>>::new(), HashMap::default());
        for finding in &report.findings {
            let position =
                block::key(finding).map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
            match groups.get_mut(position) {
                Some(group) => group.push(finding),
                None => groups.push(vec![finding]),
            }
        }
        let overflows =
            |finding: &Finding| finding.description.overflow.is_some() && finding.severity == groups[0][0].severity;
        let is_one_cause = groups.iter().filter(|group| overflows(group[0])).count() == 1;
        Self::new(report, groups.into_iter().map(|group| Block::abridged(group, is_one_cause)).collect())
    }

    /// One block for each finding, with every list whole.
    pub fn in_full(report: &'a Report) -> Self {
        Self::new(report, report.findings.iter().map(Block::in_full).collect())
    }

    fn new(report: &Report, blocks: Vec<Block<'a>>) -> Self {
        let mut notes = recovery::notes(report.pairs.as_deref().unwrap_or_default());
        notes.extend(report.all_notes().cloned());
        Self { blocks, notes }
    }

    /// The waivers that only blocks after the first `shown` name.
    pub fn waivers_beyond(&self, shown: usize) -> Vec<&'a Waiver> {
        let of = |count| block::waivers(self.blocks.iter().take(count).flat_map(|block| &block.findings).copied());
        of(usize::MAX).split_off(of(shown).len())
    }
}
