//! Selects the text that leaves one file: whole topics, the largest first. For one change, it is the text just before
//! the cut.

use std::cmp::Reverse;
use std::ops::Range;

use super::moves::{Grouping, Move, Terms};
use crate::fix::divide::giver::Giver;
use crate::fix::divide::passages::Role;
use crate::fix::divide::topics::{Topic, TopicKind};
use crate::fix::pointer::Wording;
use crate::fix::read::size::Size;
use crate::fix::request::Mode;
use crate::policy::Measure;
use crate::text::sort;

/// A topic of more than so many times what is needed moves only if the smaller ones are not enough.
const MOST_OVERSHOOT: i64 = 3;
/// A move that gains less is not worth a file, unless room is short.
const SMALLEST_GAIN_BYTES: i64 = 250;
/// Fewer pointers of earlier runs do not crowd a file, whatever their size.
const MANY_POINTERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Need {
    pub size: Size,
    pub mode: Mode,
    /// How much of the file will be loaded, if not all. Every new pointer must end within that.
    pub loaded_bytes: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Selection {
    /// In the order of the file.
    pub moves: Vec<Move>,
    pub gain: Size,
}

impl Selection {
    fn of(mut moves: Vec<Move>) -> Self {
        sort::by_key(&mut moves, |moved| moved.passages.start);
        Self { gain: moves.iter().map(|moved| moved.gain).sum(), moves }
    }
}

/// How much room the pointers may take. Each leaves less than the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Room {
    /// Each topic has a pointer, which lists its subheadings.
    Ample,
    /// The pointers list nothing.
    Short,
    /// Neighbours share a pointer, which lists them.
    Shared,
    /// They share one that lists nothing.
    Scant,
    /// The pointers of earlier runs move behind the new one too.
    Crowded,
}

/// Text that gains `need`. If none does, that which comes nearest.
pub fn select(giver: &Giver, need: Need) -> Selection {
    let whole = giver.page.size(0..giver.page.text.len());
    let unit = need.size.scarcest_unit(whole);
    let pointer_size: Size = giver.pointers.iter().map(|pointer| giver.page.size(pointer.block.clone())).sum();
    let is_crowded = giver.pointers.len() >= MANY_POINTERS && pointer_size[unit] * 2 > whole[unit] - need.size[unit];
    let rooms: &[Room] =
        if is_crowded { &[Room::Crowded] } else { &[Room::Ample, Room::Short, Room::Shared, Room::Scant] };
    let with_opening = |takes_opening| rooms.iter().map(move |&room| (room, takes_opening));
    let attempts = with_opening(false).chain(with_opening(true)).chain([(Room::Crowded, true)]);

    let mut nearest = Selection::default();
    for (room, takes_opening) in attempts {
        let wording = if matches!(room, Room::Ample | Room::Shared) { Wording::Listing } else { Wording::Brief };
        let attempt = Attempt { giver, unit, room, terms: Terms { wording, ..Terms::default() } };
        let selection = match need.mode {
            Mode::Change => attempt.before_the_cut(need),
            Mode::All if room >= Room::Shared => attempt.last_topics(need, takes_opening),
            Mode::All => attempt.largest_topics(need, takes_opening),
        };
        if attempt.is_enough(&selection, need) {
            return selection;
        }
        if attempt.pointers_load(&selection, need) && selection.gain[unit] > nearest.gain[unit] {
            nearest = selection;
        }
    }
    nearest
}

struct Attempt<'a> {
    giver: &'a Giver,
    /// The unit in which sizes are compared.
    unit: Measure,
    room: Room,
    terms: Terms,
}

/// A topic, with the moves that take all of it.
struct Candidate<'a> {
    topic: &'a Topic,
    whole: Selection,
}

impl Attempt<'_> {
    fn largest_topics(&self, mut need: Need, takes_opening: bool) -> Selection {
        let [opening, topics @ ..] = self.giver.topics.as_slice() else { return Selection::default() };
        let candidates = topics.iter().map(|topic| Candidate { topic, whole: self.all_of(topic.passages.clone()) });
        let mut candidates: Vec<_> = candidates.filter(|candidate| !candidate.whole.moves.is_empty()).collect();
        let mut moves = Vec::new();
        while !need.size.is_nothing()
            && let Some(next) = self.next_topic(&candidates, need.size)
        {
            let Candidate { topic, whole } = candidates.remove(next);
            let has_more = topic.kind != TopicKind::Whole && whole.gain.covers(need.size);
            let given = if has_more { self.end_of(&topic.starts, topic.passages.end, need) } else { whole };
            need.size = need.size.less(given.gain);
            moves.extend(given.moves);
        }
        if takes_opening && !need.size.is_nothing() {
            moves.extend(self.end_of(&opening.starts, opening.passages.end, need).moves);
        }
        Selection::of(moves)
    }

    /// The smallest that is enough, or else the largest. Of two that are alike, the later one moves.
    fn next_topic(&self, candidates: &[Candidate<'_>], need: Size) -> Option<usize> {
        let gain = |index: usize| candidates[index].whole.gain;
        let is_run = |index: usize| candidates[index].topic.kind == TopicKind::Run;
        let is_modest = |&index: &usize| is_run(index) || gain(index)[self.unit] <= MOST_OVERSHOOT * need[self.unit];
        let mut eligible: Vec<_> = (0..candidates.len()).filter(is_modest).collect();
        if !eligible.iter().map(|&index| gain(index)).sum::<Size>().covers(need) {
            eligible = (0..candidates.len()).collect();
        }
        let enough = eligible.iter().copied().filter(|&index| !is_run(index) && gain(index).covers(need));
        let smallest = enough.min_by_key(|&index| (gain(index)[self.unit], Reverse(index)));
        // A run is made of small topics, so it moves after all the others.
        let size = |&index: &usize| (!is_run(index), gain(index)[self.unit]);
        smallest.or_else(|| eligible.into_iter().max_by_key(size))
    }

    /// As few of the file's last topics as are enough. They are neighbours, and so can share their pointers.
    fn last_topics(&self, need: Need, takes_opening: bool) -> Selection {
        let topics = self.giver.topics.iter().filter(|topic| takes_opening || topic.kind != TopicKind::Opening);
        let starts: Vec<_> = topics.flat_map(|topic| &topic.starts).copied().collect();
        self.end_of(&starts, self.giver.parts.passages.len(), need)
    }

    /// What lies beyond the room that the move makes stays cut, and so would its pointer. The passage that crosses that
    /// line moves only if that takes less.
    fn before_the_cut(&self, need: Need) -> Selection {
        let (page, passages) = (&self.giver.page, &self.giver.parts.passages);
        let horizon = |loaded: i64| page.stored_offset((loaded + need.size.bytes).max(0) as usize);
        let horizon = need.loaded_bytes.map_or(page.text.len(), horizon);
        let mut ends = vec![
            passages.partition_point(|passage| passage.range.end <= horizon),
            passages.partition_point(|passage| passage.range.start < horizon),
        ];
        ends.dedup();
        let selections = ends.into_iter().map(|end| self.end_of(&Vec::from_iter(0..end), end, need));
        let merit = |selection: &Selection| match self.is_enough(selection, need) {
            true => (true, -selection.gain[self.unit]),
            false => (false, if self.pointers_load(selection, need) { selection.gain[self.unit] } else { -1 }),
        };
        selections.max_by_key(merit).unwrap_or_default()
    }

    /// The passages up to `end`, from the last of `starts` that makes them enough. If none does, from the first.
    fn end_of(&self, starts: &[usize], end: usize, need: Need) -> Selection {
        let Some(&first) = starts.first() else { return Selection::default() };
        let mut selection = self.all_of(first..end);
        let (mut enough, mut too_few) = (0, if self.is_enough(&selection, need) { starts.len() } else { 0 });
        while enough + 1 < too_few {
            let middle = enough.midpoint(too_few);
            let smaller = self.all_of(starts[middle]..end);
            if self.is_enough(&smaller, need) { (enough, selection) = (middle, smaller) } else { too_few = middle }
        }
        selection
    }

    /// The moves of all in `span` that is free to leave, and worth its pointer.
    fn all_of(&self, span: Range<usize>) -> Selection {
        let giver = self.giver;
        let group_of = |passage: usize| {
            let is_held = giver.parts.passages[passage].role == Role::Pointer && self.room < Room::Crowded;
            let topic = || giver.topics.partition_point(|topic| topic.passages.end <= passage);
            let is_free = span.contains(&passage) && giver.pins[passage].is_none() && !is_held;
            is_free.then(|| if self.room >= Room::Shared { 0 } else { topic() })
        };
        let is_worthwhile = |parts: &Vec<Move>| {
            let wants_a_file = self.room == Room::Ample && self.unit != Measure::Lines && parts[0].joins.is_none();
            let gain: Size = parts.iter().map(|part| part.gain).sum();
            gain[self.unit] > 0 && (gain.bytes >= SMALLEST_GAIN_BYTES || !wants_a_file)
        };
        let grouping = Grouping { giver, group_of: &group_of, is_kept: &|_| false, terms_of: &|_| &self.terms };
        Selection::of(grouping.moves(span.clone()).into_iter().filter(is_worthwhile).flatten().collect())
    }

    fn is_enough(&self, selection: &Selection, need: Need) -> bool {
        selection.gain.covers(need.size) && self.pointers_load(selection, need)
    }

    fn pointers_load(&self, selection: &Selection, need: Need) -> bool {
        let (Some(loaded), Some(last)) = (need.loaded_bytes, selection.moves.last()) else { return true };
        let end = self.giver.parts.passages[last.joins.unwrap_or(0).max(last.passages.end - 1)].range.end;
        self.giver.page.size(0..end).bytes - selection.gain.bytes <= loaded
    }
}
