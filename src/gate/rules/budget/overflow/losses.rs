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
    /// By how much it loses more than the parents allow.
    pub before_waivers: Excess,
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
    let mut losses: Vec<_> = losing.map(|pair| judge_one(input, pair)).collect();
    let blocking: Vec<_> = losses.iter().filter(|loss| loss.verdict == Verdict::Blocks).collect();
    let excesses: Vec<_> = blocking.iter().map(|loss| (loss.pair, loss.excess())).collect();
    if block_on == BlockOn::Worse
        && blocking.iter().all(|loss| loss.lost_before)
        && let Some(baseline) = input.head()
        && let Some((recovered, newly_lost)) = clean_up::weigh(baseline, input.pairs, &excesses)
    {
        let mut better = input.pairs.iter().filter(|pair| pair.lost_delta() < 0);
        let moves_text = better.any(|pair| !pair.files_with_moved_text().is_empty());
        for loss in losses.iter_mut().filter(|loss| loss.verdict == Verdict::Blocks) {
            loss.verdict = Verdict::Warns(Excuse::CleanUp { recovered, newly_lost, moves_text });
        }
    }
    losses
}

fn judge_one<'a>(input: &ChangeInput<'a>, pair: &'a Pair) -> Loss<'a> {
    let (block_on, lost) = (input.after.policy.block_on, pair.latest().lost_bytes());
    let parents = if block_on == BlockOn::Any { None } else { input.parents };
    let lost_in = |side: &Rc<Baseline>| side.loss_for(&pair.cwd);
    let in_head = parents.and_then(|parents| parents.head.as_ref()).map_or(0, lost_in);
    let allowed = match parents {
        Some(parents) if lost > in_head => parents.allowance(lost_in),
        _ => in_head,
    };
    let excess = Excess {
        quantity: Quantity::LostBytes(pair.latest().harness),
        path: pair.cwd.clone(),
        former_path: None,
        amount: lost.saturating_sub(allowed),
        merge_allowance: allowed - in_head,
    };
    let waived = input.waived(&excess);
    let was_unknown = pair.before.as_ref().is_some_and(|before| before.problem.is_some());
    let verdict = match parents {
        _ if excess.amount == 0 => Verdict::Accepted,
        _ if excess.amount <= waived => Verdict::Waived,
        None => Verdict::Blocks,
        Some(parents) if parents.is_first_push => Verdict::Warns(Excuse::FirstPush),
        _ if was_unknown => Verdict::Warns(Excuse::UnknownBaseline),
        _ if block_on == BlockOn::New && allowed > 0 => Verdict::Warns(Excuse::BlockOnNew),
        _ => Verdict::Blocks,
    };
    let accepted = if verdict == Verdict::Waived { allowed } else { allowed.saturating_add(waived) };
    Loss { pair, accepted, lost_before: allowed > 0, before_waivers: excess, verdict }
}
