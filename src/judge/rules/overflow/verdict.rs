//! Decides, for each directory that loses bytes, whether that blocks the change.

use crate::judge::compare::Pair;
use crate::judge::policy::BlockOn;
use crate::judge::rules::ChangeInput;
use crate::load::Chain;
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

pub fn judge<'a>(input: &ChangeInput<'a>) -> Vec<Case<'a>> {
    let block_on = input.after.policy.block_on;
    let losing = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0);
    let cases = losing.map(|pair| {
        let parents = input.parents.filter(|_| block_on != BlockOn::Any);
        let accepted = parents.map_or(0, |parents| parents.allowance(|side| side.chain_for(&pair.cwd).lost_bytes()));
        let verdict = match (parents, block_on) {
            _ if pair.latest().lost_bytes() <= accepted => Verdict::Accepted,
            (None, _) => Verdict::Blocks,
            (Some(parents), _) if parents.is_first_push => {
                Verdict::Warns("the remote has none of this history to compare with".into())
            }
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
        excuse_clean_up(input.pairs, &mut cases);
    }
    cases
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
