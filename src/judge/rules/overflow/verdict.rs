//! Decides, for each directory that loses bytes, whether that blocks the change.

use crate::judge::compare::{Merged, Pair};
use crate::judge::policy::BlockOn;
use crate::judge::rules::{Mode, Trial};
use crate::load::chain::Chain;
use crate::text::words;

/// A clean-up must recover this many times what it newly loses.
const CLEAN_UP_RATIO: u64 = 10;

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// With the reason why it is no error.
    Warns(String),
    Blocks,
}

pub struct Case<'a> {
    pub pair: &'a Pair,
    /// How much the directory may lose.
    pub accepted: u64,
    pub verdict: Verdict,
}

impl<'a> Case<'a> {
    pub fn chain(&self) -> &'a Chain {
        self.pair.latest()
    }

    pub fn excess(&self) -> u64 {
        self.chain().lost_bytes().saturating_sub(self.accepted)
    }
}

pub fn judge<'a>(trial: &Trial<'a>) -> Vec<Case<'a>> {
    let block_on = trial.subject.policy.block_on;
    let losing = trial.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    let cases = losing.map(|pair| {
        let accepted = match trial.mode {
            Mode::Change { merged, .. } if block_on != BlockOn::Any => accepted_loss(pair, merged),
            _ => 0,
        };
        let verdict = match (trial.mode, block_on) {
            _ if pair.latest().lost_bytes() <= accepted => Verdict::Accepted,
            (Mode::Snapshot, _) | (_, BlockOn::Any) => Verdict::Blocks,
            (Mode::FirstPush, _) => Verdict::Warns("the remote has none of this history to compare with".into()),
            _ if pair.before.as_ref().is_some_and(|before| before.problem.is_some()) => {
                Verdict::Warns("the chain was broken or unknown before, so there is nothing to compare with".into())
            }
            (_, BlockOn::New) if accepted > 0 => Verdict::Warns("block-on is \"new\", and it lost bytes before".into()),
            _ => Verdict::Blocks,
        };
        Case { pair, accepted, verdict }
    });
    let mut cases: Vec<_> = cases.collect();
    if block_on == BlockOn::Worse {
        excuse_clean_up(trial.pairs, &mut cases);
    }
    cases
}

/// Another parent's loss counts only where that side added to it, so a stale branch cannot undo a clean-up.
fn accepted_loss(pair: &Pair, merged: &[Merged]) -> u64 {
    let added = merged.iter().filter_map(|Merged { parent, base, .. }| {
        let lost = parent.chain_for(&pair.cwd).lost_bytes();
        (lost > base.as_ref().map_or(0, |base| base.chain_for(&pair.cwd).lost_bytes())).then_some(lost)
    });
    added.chain(pair.before.as_ref().map(Chain::lost_bytes)).max().unwrap_or(0)
}

fn excuse_clean_up(pairs: &[Pair], cases: &mut [Case<'_>]) {
    let mut blocking: Vec<_> = cases.iter_mut().filter(|case| case.verdict == Verdict::Blocks).collect();
    // A chain that stopped loading loses nothing, but has recovered nothing either.
    let working = pairs.iter().filter(|pair| pair.latest().problem.is_none());
    let recovered: u64 = working.map(|pair| pair.lost_delta().min(0).unsigned_abs()).sum();
    let newly_lost: u64 = blocking.iter().map(|case| case.excess()).sum();
    if blocking.iter().all(|case| case.accepted > 0) && recovered >= newly_lost.saturating_mul(CLEAN_UP_RATIO) {
        let (recovered, newly_lost) = (words::bytes(recovered), words::number(newly_lost));
        for case in &mut blocking {
            case.verdict =
                Verdict::Warns(format!("this is a clean-up, which recovers {recovered} and newly loses {newly_lost}"));
        }
    }
}
