//! Says how much less is lost after a change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::gate::compare::Pair;
use crate::load::Chain;
use crate::report::wording;
use crate::text::words;

/// A sentence for each harness that loses less somewhere.
pub fn notes(pairs: &[Pair]) -> Vec<String> {
    let mut by_harness = BTreeMap::<_, BTreeMap<_, _>>::new();
    // A chain that is gone or stopped loading loses nothing, but has recovered nothing either.
    let working = pairs.iter().filter(|pair| pair.after.as_ref().is_some_and(|after| after.problem.is_none()));
    for pair in working.filter(|pair| pair.lost_delta() < 0 && pair.latest().charged_bytes() > 0) {
        let harness = pair.latest().harness;
        by_harness.entry((!harness.is_default(), harness.title)).or_default().insert(&pair.cwd, pair);
    }
    by_harness.into_values().filter_map(|pairs| note(&pairs.into_values().collect::<Vec<_>>())).collect()
}

/// Less loss is not more text: what was cut may have been deleted, or have moved. So this never says "recovered".
fn note(pairs: &[&Pair]) -> Option<String> {
    let best = pairs.iter().min_by_key(|pair| pair.lost_delta())?;
    let bound = if pairs.iter().all(|pair| pair.lost_delta() == best.lost_delta()) { "" } else { "up to " };
    let place = wording::in_each(&best.cwd, pairs.len());
    let (bytes, title) = (words::bytes(best.lost_delta().unsigned_abs()), best.latest().harness.title);
    let sources: BTreeSet<_> = pairs.iter().flat_map(|pair| pair.files_with_moved_text()).collect();
    let mut note = match sources.is_empty() {
        true => "after this change, ".to_owned(),
        false => format!(
            "text from {} is moved out of context, so {title} reads it only if it follows a pointer; ",
            words::list(sources, "and", 3)
        ),
    };
    note += &format!("{title} cuts {bound}{bytes} less in {place}");
    match pairs.iter().filter(|pair| pair.latest().lost_bytes() == 0).count() {
        0 => {}
        whole if whole == pairs.len() => note += "; nothing is cut there now",
        whole => note += &format!("; nothing is cut now in {} of them", words::number(whole as u64)),
    }
    let emptiest = pairs.iter().min_by_key(|pair| Reverse(loads_less(pair)))?;
    if loads_less(emptiest) > 0 {
        note += &format!(", but it loads {} less in {}", words::bytes(loads_less(emptiest)), emptiest.cwd.spoken());
    }
    Some(note)
}

fn loads_less(pair: &Pair) -> u64 {
    pair.before.as_ref().map_or(0, Chain::charged_bytes).saturating_sub(pair.latest().charged_bytes())
}
