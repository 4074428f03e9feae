//! Decides, for each directory that loses bytes, whether that blocks the change.

use std::rc::Rc;

use super::clean_up;
use crate::gate::compare::{Baseline, Pair};
use crate::gate::description::Excuse;
use crate::gate::rule::ChangeInput;
use crate::gate::violation::{Excess, Quantity};
use crate::load::Chain;
use crate::policy::BlockOn;

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// With the reason why it is no error.
    Warns(Excuse),
    Waived,
    Blocks,
}

/// One directory that loses bytes.
pub struct Loss<'a> {
    pub pair: &'a Pair,
    /// How much the directory may lose.
    pub accepted: u64,
    /// Whether it may lose anything without a waiver.
    pub lost_before: bool,
    /// By how much it loses more than in `HEAD`.
    pub growth: Excess,
    pub verdict: Verdict,
}

impl<'a> Loss<'a> {
    pub fn chain(&self) -> &'a Chain {
        self.pair.latest()
    }

    pub fn excess(&self) -> u64 {
        self.chain().lost_bytes().saturating_sub(self.accepted)
    }
}

pub fn judge<'a>(input: &ChangeInput<'a>) -> Vec<Loss<'a>> {
    let block_on = input.after.policy.block_on;
    let losing = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    let losses = losing.map(|pair| {
        let parents = input.parents.filter(|_| block_on != BlockOn::Any);
        let lost_in = |side: &Rc<Baseline>| side.loss_for(&pair.cwd);
        let (lost, before) =
            (pair.latest().lost_bytes(), parents.and_then(|parents| parents.head.as_ref()).map_or(0, lost_in));
        let allowed = parents.filter(|_| lost > before).map_or(before, |parents| parents.allowance(lost_in));
        let growth = Excess {
            quantity: Quantity::LostBytes(pair.latest().harness),
            path: pair.cwd.clone(),
            amount: lost.saturating_sub(before),
        };
        let waived = input.waived(&growth);
        let verdict = match (parents, block_on) {
            _ if lost <= allowed => Verdict::Accepted,
            _ if growth.amount <= waived => Verdict::Waived,
            (None, _) => Verdict::Blocks,
            (Some(parents), _) if parents.is_first_push => Verdict::Warns(Excuse::FirstPush),
            _ if pair.before.as_ref().is_some_and(|before| before.problem.is_some()) => {
                Verdict::Warns(Excuse::UnknownBaseline)
            }
            (_, BlockOn::New) if allowed > 0 => Verdict::Warns(Excuse::BlockOnNew),
            _ => Verdict::Blocks,
        };
        let accepted = if verdict == Verdict::Waived { allowed } else { allowed.max(before.saturating_add(waived)) };
        Loss { pair, accepted, lost_before: allowed > 0, growth, verdict }
    });
    let mut losses: Vec<_> = losses.collect();
    let blocking: Vec<_> = losses.iter().filter(|loss| loss.verdict == Verdict::Blocks).collect();
    let excesses: Vec<_> = blocking.iter().map(|loss| (loss.pair, loss.excess())).collect();
    if block_on == BlockOn::Worse
        && blocking.iter().all(|loss| loss.lost_before)
        && let Some(baseline) = input.head()
        && let Some((recovered, newly_lost)) = clean_up::weigh(baseline, input.pairs, &excesses)
    {
        for loss in losses.iter_mut().filter(|loss| loss.verdict == Verdict::Blocks) {
            loss.verdict = Verdict::Warns(Excuse::CleanUp { recovered, newly_lost });
        }
    }
    losses
}
