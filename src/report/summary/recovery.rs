//! Says how much less is lost after a change.

use std::cmp::Reverse;

use crate::gate::compare::Pair;
use crate::load::Chain;
use crate::report::wording;
use crate::text::{sort, words};

/// A sentence for each harness that loses less somewhere.
pub fn notes(pairs: &[Pair]) -> Vec<String> {
    // A chain that is gone or stopped loading loses nothing, but has recovered nothing either.
    let working = pairs.iter().filter(|pair| pair.after.as_ref().is_some_and(|after| after.problem.is_none()));
    // A push has a directory once for each ref, and the last one counts.
    let mut better: Vec<_> =
        working.filter(|pair| pair.lost_delta() < 0 && pair.latest().charged_bytes() > 0).rev().collect();
    sort::by_key(&mut better, |&pair| (!pair.latest().harness.is_default(), pair.latest().harness.title, &pair.cwd));
    better.dedup_by_key(|&mut pair| (pair.latest().harness.title, &pair.cwd));
    better.chunk_by(|a, b| a.latest().harness == b.latest().harness).filter_map(note).collect()
}

/// Less loss is not more text: what was cut may have been deleted, or have moved. So this never says "recovered".
fn note(pairs: &[&Pair]) -> Option<String> {
    let best = pairs.iter().min_by_key(|pair| pair.lost_delta())?;
    let bound = if pairs.iter().all(|pair| pair.lost_delta() == best.lost_delta()) { "" } else { "up to " };
    let place = wording::in_each(&best.cwd, pairs.len());
    let (bytes, title) = (words::bytes(best.lost_delta().unsigned_abs()), best.latest().harness.title);
    let mut sources: Vec<_> = pairs.iter().flat_map(|pair| pair.files_with_moved_text()).collect();
    sort::unique(&mut sources);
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
