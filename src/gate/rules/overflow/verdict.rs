//! Decides, for each directory that loses bytes, whether that blocks the change.

use std::rc::Rc;

use super::clean_up;
use crate::gate::compare::{Baseline, Pair};
use crate::gate::finding::Excess;
use crate::gate::rules::ChangeInput;
use crate::load::Chain;
use crate::policy::BlockOn;
use crate::text::words;

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// With the reason why it is no error.
    Warns(String),
    Waived,
    Blocks,
}

pub struct Case<'a> {
    pub pair: &'a Pair,
    /// How much the directory may lose.
    pub accepted: u64,
    /// Whether it may lose anything without a waiver.
    pub lost_before: bool,
    /// By how much it loses more than in `HEAD`.
    pub growth: Excess,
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

pub fn judge<'a>(input: &ChangeInput<'a>) -> Vec<Case<'a>> {
    let block_on = input.after.policy.block_on;
    let losing = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    let cases = losing.map(|pair| {
        let parents = input.parents.filter(|_| block_on != BlockOn::Any);
        let loss = |side: &Rc<Baseline>| side.loss_for(&pair.cwd);
        let (lost, before) =
            (pair.latest().lost_bytes(), parents.and_then(|parents| parents.head.as_ref()).map_or(0, loss));
        let allowed = parents.filter(|_| lost > before).map_or(before, |parents| parents.allowance(loss));
        let measure = pair.latest().harness.name.to_owned();
        let growth = Excess { measure, path: pair.cwd.clone(), amount: lost.saturating_sub(before) };
        let waived = input.waived(super::RULE.name, &growth);
        let verdict = match (parents, block_on) {
            _ if lost <= allowed => Verdict::Accepted,
            _ if growth.amount <= waived => Verdict::Waived,
            (None, _) => Verdict::Blocks,
            (Some(parents), _) if parents.is_first_push => {
                Verdict::Warns("the remote has none of this history to compare with".into())
            }
            _ if pair.before.as_ref().is_some_and(|before| before.problem.is_some()) => {
                Verdict::Warns("the chain was broken or unknown before, so there is nothing to compare with".into())
            }
            (_, BlockOn::New) if allowed > 0 => Verdict::Warns("block-on is \"new\", and it lost bytes before".into()),
            _ => Verdict::Blocks,
        };
        let accepted = if verdict == Verdict::Waived { allowed } else { allowed.max(before.saturating_add(waived)) };
        Case { pair, accepted, lost_before: allowed > 0, growth, verdict }
    });
    let mut cases: Vec<_> = cases.collect();
    let blocking: Vec<_> = cases.iter().filter(|case| case.verdict == Verdict::Blocks).collect();
    if let Some(baseline) =
        input.parents.and_then(|parents| parents.head.as_ref()).filter(|_| block_on == BlockOn::Worse)
        && let Some((recovered, newly_lost)) = clean_up::weigh(baseline, input.pairs, &blocking)
    {
        let (recovered, newly_lost) = (words::bytes(recovered), words::number(newly_lost));
        for case in cases.iter_mut().filter(|case| case.verdict == Verdict::Blocks) {
            case.verdict =
                Verdict::Warns(format!("this is a clean-up, which recovers {recovered} and newly loses {newly_lost}"));
        }
    }
    cases
}
