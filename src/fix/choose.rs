//! Chooses the text that leaves one file: enough of it, little more, and what is missed least.

use std::ops::Range;

use super::size::Size;
use super::stock::{Extract, Shape, Stock};
use super::worth::BINDING_WEIGHT;

/// A part of a section moves instead of a whole one only if it costs this many times less.
const PART_PENALTY: f64 = 3.0;
/// Once a section is split anyway, small whole ones should not leave just to make the part smaller.
const SPLIT_PART_PENALTY: f64 = 1.1;
/// The cost of a move whose pointer is nearly as long as its text.
const TRIFLE_COST: f64 = 3000.0;
/// A move gains at least this share of the need, which bounds the number of files and the time.
const MOST_MOVES: i64 = 200;
const SMALLEST_BUNDLE_BYTES: i64 = 2000;

#[derive(Clone, Default)]
pub struct Choice {
    /// In the order of the file.
    pub extracts: Vec<Extract>,
    pub gain: Size,
    /// The pointers name no topics, because there is no room for them.
    pub is_terse: bool,
}

/// The most that should move for a need of so many bytes.
fn allowance(need: i64) -> i64 {
    need + need / 4 + 1600
}

/// What it costs to move more than that.
fn waste(moved: i64, need: i64) -> f64 {
    (moved - allowance(need)).max(0) as f64 * 100.0
}

/// Adds to `forced` until the gain covers `need`. If nothing does, this is the choice that comes nearest.
pub fn choose(stock: &Stock, need: Size, forced: &[Extract]) -> Choice {
    let whole = stock.size(&(0..stock.passages.len()));
    let moved = |choice: &Choice| choice.extracts.iter().map(|moved| stock.size(&moved.passages).bytes()).sum::<i64>();
    let attempt = |bundle_bytes, is_terse| {
        let search = |part_penalty| Search { stock, need, whole, forced, part_penalty, is_terse }.run(bundle_bytes);
        let choice = search(PART_PENALTY);
        let splits = choice.extracts.iter().any(|extract| extract.shape == Shape::Part);
        if splits { search(SPLIT_PART_PENALTY) } else { choice }
    };
    // Where the pointers of many small sections would use up the gain, neighbours share one.
    let sizes = std::iter::successors(Some(SMALLEST_BUNDLE_BYTES), |&size| (size < whole.bytes()).then_some(size * 2));
    let mut tried = Vec::new();
    for bundle_bytes in [None].into_iter().chain(sizes.map(Some)) {
        let choice = attempt(bundle_bytes, false);
        if choice.gain.covers(need) && (moved(&choice) <= allowance(need.in_bytes(whole)) || !forced.is_empty()) {
            return choice;
        }
        tried.push(choice);
    }
    if !tried.iter().any(|choice| choice.gain.covers(need)) {
        tried.push(attempt(Some(i64::MAX), true));
    }
    let rank = |choice: &Choice| ((need - choice.gain).in_bytes(whole), !choice.gain.covers(need), moved(choice));
    tried.into_iter().min_by_key(rank).unwrap_or_default()
}

struct Search<'a> {
    stock: &'a Stock,
    need: Size,
    whole: Size,
    forced: &'a [Extract],
    part_penalty: f64,
    is_terse: bool,
}

#[derive(Clone)]
struct Offer {
    extract: Extract,
    bytes: i64,
    gain: Size,
    cost: f64,
}

impl Search<'_> {
    /// Takes the offer with the best price again and again, and at each step tries every offer that would be the last.
    fn run(&self, bundle_bytes: Option<i64>) -> Choice {
        let (offers, stretches) = (self.fixed_offers(bundle_bytes), self.stretches(|_| true));
        let mut taken: Vec<_> = self.forced.iter().map(|extract| self.offer(extract.clone())).collect();
        let (mut best, mut lowest) = (None, f64::INFINITY);
        while !gain(&taken).covers(self.need) && cost(&taken) < lowest {
            let left = self.need - gain(&taken);
            let fixed = offers.iter().filter_map(|offer| Some((offer.clone(), replaced(&taken, &offer.extract)?)));
            let parts = stretches.iter().filter_map(|stretch| {
                let replaced = replaced(&taken, stretch)?;
                Some((self.best_part(stretch, left + gain(&taken[replaced.clone()]))?, replaced))
            });
            let mut step: Option<(f64, Offer, Range<usize>)> = None;
            for (offer, replaced) in fixed.chain(parts) {
                let old = &taken[replaced.clone()];
                if offer.cost >= lowest || old.iter().any(|old| self.is_forced(old)) {
                    continue;
                }
                if (offer.gain - gain(old)).covers(left) {
                    let complete =
                        self.without_needless([&taken[..replaced.start], &[offer], &taken[replaced.end..]].concat());
                    let total = cost(&complete)
                        + waste(complete.iter().map(|offer| offer.bytes).sum(), self.need.in_bytes(self.whole));
                    if total < lowest {
                        (best, lowest) = (Some(complete), total);
                    }
                } else if let Some(price) = self.price(&offer, old, left)
                    && step.as_ref().is_none_or(|(lowest, ..)| price < *lowest)
                {
                    step = Some((price, offer, replaced));
                }
            }
            let Some((_, offer, replaced)) = step else { break };
            taken.splice(replaced, [offer]);
        }
        let taken = self.joined(best.unwrap_or(taken));
        let gain = gain(&taken);
        Choice { extracts: taken.into_iter().map(|offer| offer.extract).collect(), gain, is_terse: self.is_terse }
    }

    /// Parts of a section that touch share one pointer.
    fn joined(&self, mut taken: Vec<Offer>) -> Vec<Offer> {
        taken.dedup_by(|later, earlier| {
            let (first, second) = (&earlier.extract, &later.extract);
            let touch = first.section == second.section && first.passages.end == second.passages.start;
            if touch {
                *earlier = self.offer(Extract { passages: first.passages.start..second.passages.end, ..first.clone() });
            }
            touch
        });
        taken
    }

    /// The cost of each byte that the offer gains towards `left`, beyond the offers that it replaces.
    fn price(&self, offer: &Offer, replaced: &[Offer], left: Size) -> Option<f64> {
        let added = offer.gain - gain(replaced);
        let useful = added.zip(left, |added, left| added.min(left).max(0)).in_bytes(self.whole);
        let loses = (0..left.0.len()).any(|unit| self.need.0[unit] > 0 && added.0[unit] < 0);
        let is_step = useful > 0 && useful * MOST_MOVES >= self.need.in_bytes(self.whole) && !loses;
        is_step.then(|| (offer.cost - cost(replaced)) / useful as f64)
    }

    fn is_forced(&self, offer: &Offer) -> bool {
        self.forced.iter().any(|forced| forced.passages == offer.extract.passages)
    }

    fn offer(&self, extract: Extract) -> Offer {
        let (gain, bytes) = (self.stock.gain(&extract, self.is_terse), self.stock.size(&extract.passages).bytes());
        let is_split = extract.shape == Shape::Part && self.stock.earlier[extract.section].is_none();
        let is_trifle = gain.bytes() * 5 < bytes * 3;
        let cost = self.stock.cost(&extract) * if is_split { self.part_penalty } else { 1.0 };
        Offer { gain, bytes, cost: cost + if is_trifle { TRIFLE_COST } else { 0.0 }, extract }
    }

    /// Whole sections, bundles of them, the labelled parts of a section, and the stretches between its rules.
    fn fixed_offers(&self, bundle_bytes: Option<i64>) -> Vec<Offer> {
        let stock = self.stock;
        let mut extracts: Vec<_> = (0..stock.sections.len()).filter_map(|index| stock.whole(index, index)).collect();
        extracts.extend(bundle_bytes.map(|bytes| self.bundles(bytes)).unwrap_or_default());
        let lookups = self.stretches(|passage| stock.weights[passage] < BINDING_WEIGHT);
        let labelled = self.stretches(|_| true).into_iter().flat_map(|stretch| stock.labelled_parts(&stretch));
        extracts
            .extend(labelled.chain(lookups).filter(|part| stock.size(&part.passages).bytes() >= SMALLEST_BUNDLE_BYTES));
        extracts.into_iter().map(|extract| self.offer(extract)).collect()
    }

    fn stretches(&self, admits: impl Fn(usize) -> bool) -> Vec<Extract> {
        (0..self.stock.sections.len()).flat_map(|section| self.stock.stretches(section, &admits)).collect()
    }

    /// Neighbouring sections, in groups of about `bytes`.
    fn bundles(&self, bytes: i64) -> Vec<Extract> {
        let mut bundles = Vec::new();
        for mut rest in self.stock.sections.iter().map(|section| section.children.as_slice()) {
            while let [first, others @ ..] = rest {
                let grown = others.iter().map_while(|&last| self.stock.whole(*first, last));
                let fitting = grown.take_while(|bundle| self.stock.size(&bundle.passages).bytes() <= bytes);
                let largest = fitting.enumerate().last();
                rest = &others[largest.as_ref().map_or(0, |(index, _)| index + 1)..];
                bundles.extend(largest.map(|(_, bundle)| bundle));
            }
        }
        bundles
    }

    /// The cheapest part of `stretch` that gains `wanted`, or else all of it.
    fn best_part(&self, stretch: &Extract, wanted: Size) -> Option<Offer> {
        let all = &stretch.passages;
        let part = |passages| self.offer(Extract { passages, ..stretch.clone() });
        let wanted_bytes = wanted.in_bytes(self.whole);
        let (mut best, mut end): (Option<(f64, Offer)>, _) = (None, all.start);
        for start in all.clone() {
            let Some(least) = (end.max(start + 1)..=all.end).find(|&end| part(start..end).gain.covers(wanted)) else {
                break;
            };
            end = least;
            // A little more may end at a better seam.
            let list_end = self.stock.list_around(end).map(|list| list.end.min(all.end));
            for offer in (end..=all.end).take(8).chain(list_end).chain([all.end]).map(|end| part(start..end)) {
                let cost = offer.cost + waste(offer.bytes, wanted_bytes);
                if best.as_ref().is_none_or(|(lowest, _)| cost <= *lowest) {
                    best = Some((cost, offer));
                }
            }
        }
        let offer = best.map_or_else(|| part(all.clone()), |(_, offer)| offer);
        // All of a section's text is no part of it.
        let whole = self.stock.whole(stretch.section, stretch.section);
        whole.is_none_or(|whole| whole.passages != offer.extract.passages).then_some(offer)
    }

    /// A later, larger move can make an earlier one needless.
    fn without_needless(&self, mut taken: Vec<Offer>) -> Vec<Offer> {
        loop {
            let total = gain(&taken);
            let is_needless = |offer: &Offer| (total - offer.gain).covers(self.need) && !self.is_forced(offer);
            let needless = (0..taken.len()).filter(|&index| is_needless(&taken[index]));
            let Some(dearest) = needless.max_by(|&a, &b| taken[a].cost.total_cmp(&taken[b].cost)) else { return taken };
            taken.remove(dearest);
        }
    }
}

fn cost(offers: &[Offer]) -> f64 {
    offers.iter().map(|offer| offer.cost).sum()
}

fn gain(offers: &[Offer]) -> Size {
    offers.iter().map(|offer| offer.gain).sum()
}

/// Which of `taken` lie within `extract`. `None` if one lies partly outside it.
fn replaced(taken: &[Offer], extract: &Extract) -> Option<Range<usize>> {
    let wanted = &extract.passages;
    let first = taken.partition_point(|old| old.extract.passages.end <= wanted.start);
    let end = taken.partition_point(|old| old.extract.passages.start < wanted.end);
    let is_inside = |old: &Offer| wanted.start <= old.extract.passages.start && old.extract.passages.end <= wanted.end;
    taken[first..end].iter().all(is_inside).then_some(first..end)
}
