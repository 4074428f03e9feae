//! Selects the passages that leave one file.
//!
//! The author's order is the priority, so the file gives from its end. Then the rules among that text get their place
//! back, and text with no rule in it makes way for them.

use super::moves::{Grouper, Move, Style};
use crate::fix::divide::passages::Role;
use crate::fix::divide::source::{Content, LARGEST_MOVED_FILE_BYTES, Source};
use crate::fix::read::size::Size;

/// A pointer with its heading and some topics.
const USUAL_POINTER_BYTES: i64 = 450;
/// Sections that are smaller than this together share a file, however much room there is for pointers.
const SMALLEST_BUNDLE_BYTES: i64 = 2000;
/// A smaller section gains too little to be taken out from among others that stay.
const SMALLEST_GAP_BYTES: i64 = 700;
/// A move that gains less is not worth a file, while there is any other way.
const SMALLEST_GAIN_BYTES: i64 = 250;
/// A selection that gains this much more than is needed is searched for a smaller one.
const SPARE_BYTES: i64 = 200;
/// Fewer pointers of earlier runs are never gathered behind a new one just to save room.
const MANY_POINTERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Need {
    pub size: Size,
    /// How much of the file will be loaded, if not all. Every new pointer must end within that.
    pub loaded_bytes: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Selection {
    /// In the order of the file.
    pub moves: Vec<Move>,
    pub gain: Size,
}

/// Passages that gain `need`. If none do, those that come nearest.
pub fn select(source: &Source, need: Need) -> Selection {
    let whole = source.page.size(0..source.page.text.len());
    let needed_bytes = need.size.in_bytes(whole);
    let kept_bytes = (whole.bytes() - needed_bytes).max(0);
    let roomy = style(needed_bytes, kept_bytes);
    let bare = Style { bundle_bytes: LARGEST_MOVED_FILE_BYTES, bundles_anything: true, most_topic_bytes: 0 };
    let tight = Style { most_topic_bytes: roomy.most_topic_bytes.min(100), ..bare };

    let pointers = source.parts.passages.iter().filter(|passage| passage.role == Role::Pointer);
    let pointer_bytes: usize = pointers.clone().map(|pointer| pointer.range.len()).sum();
    let is_crowded = pointers.count() >= MANY_POINTERS && pointer_bytes as i64 > kept_bytes / 2;
    let mut attempts = if is_crowded { Vec::new() } else { vec![(roomy, false), (tight, false), (bare, false)] };
    if pointer_bytes > 0 {
        attempts.extend([(tight, true), (bare, true)]);
    }
    let mut nearest = Selection::default();
    for (style, moves_pointers) in attempts {
        let takes_trifles = style.most_topic_bytes == 0;
        let mut search = Search { source, need, whole, grouper: Grouper::new(source, style), takes_trifles };
        let selection = search.run(moves_pointers);
        if search.is_enough(&selection) {
            return selection;
        }
        let lacking = |selection: &Selection| (need.size - selection.gain).in_bytes(whole);
        if search.pointers_load(&selection) && lacking(&selection) < lacking(&nearest) {
            nearest = selection;
        }
    }
    nearest
}

/// Pointers take about a sixth of what a file keeps. Where that is little, few of them stand for much.
fn style(moved_bytes: i64, kept_bytes: i64) -> Style {
    let affordable = (kept_bytes / 6 / USUAL_POINTER_BYTES).max(1);
    let bundles_anything = affordable <= 2 || moved_bytes / affordable > LARGEST_MOVED_FILE_BYTES / 2;
    let bundle_bytes = match bundles_anything {
        true => LARGEST_MOVED_FILE_BYTES,
        // Sections seldom fill a bundle.
        false => (moved_bytes / affordable * 3 / 2).max(SMALLEST_BUNDLE_BYTES),
    };
    let pointers = moved_bytes / bundle_bytes + 1;
    let most_topic_bytes = (kept_bytes / 8 / pointers).max(120) as usize;
    Style { bundle_bytes, bundles_anything, most_topic_bytes }
}

struct Search<'a> {
    source: &'a Source,
    need: Need,
    whole: Size,
    grouper: Grouper<'a>,
    /// Whether text moves even if its pointer is nearly as long.
    takes_trifles: bool,
}

impl Search<'_> {
    fn run(&mut self, moves_pointers: bool) -> Selection {
        let (source, passages) = (self.source, &self.source.parts.passages);
        let can_leave = |&index: &usize| match passages[index].role {
            _ if source.pins[index].is_some() => false,
            Role::Heading => source.parts.sections[passages[index].section].body().is_empty(),
            Role::Pointer => moves_pointers,
            _ => true,
        };
        let mut from_the_end: Vec<_> = (0..passages.len()).rev().filter(can_leave).collect();
        if let Some(loaded) = self.need.loaded_bytes {
            // What lies beyond this stays cut, and so would its pointer. A passage that crosses it goes last.
            let horizon = source.page.stored_offset((loaded + self.need.size.bytes()).max(0) as usize);
            from_the_end.retain(|&index| passages[index].range.start < horizon);
            if from_the_end.first().is_some_and(|&last| passages[last].range.end > horizon) {
                from_the_end.rotate_left(1);
            }
        }
        let (count, in_order) = self.take(&from_the_end);
        let Some(order) = self.sparing_rules(&from_the_end, count) else { return in_order };
        let (_, with_rules) = self.take(&order);
        if self.is_enough(&with_rules) { with_rules } else { in_order }
    }

    /// The order in which passages leave if the rules among the first `count` get their place back. `None` if none do.
    fn sparing_rules(&self, from_the_end: &[usize], count: usize) -> Option<Vec<usize>> {
        let (source, passages) = (self.source, &self.source.parts.passages);
        let content = |index: usize| source.content(passages[index].section);
        let (leaving, staying) = from_the_end.split_at(count);
        if staying.is_empty() || leaving.iter().all(|&index| content(index) != Content::Rules) {
            return None;
        }
        // The first words say what the whole file is about.
        let opening = staying.iter().copied().min().filter(|&first| source.is_title(passages[first].section));
        let bytes = |indices: &[usize]| indices.iter().map(|&index| passages[index].range.len() as i64).sum::<i64>();
        let in_one_section = |a: &usize, b: &usize| passages[*a].section == passages[*b].section;
        let (mut no_rules, mut others, mut loaded_rules) = (Vec::new(), Vec::new(), Vec::new());
        for own in staying.chunk_by(in_one_section) {
            let list = match content(own[0]) {
                Content::Rules | Content::Essentials => &mut loaded_rules,
                Content::NoRules if bytes(own) >= SMALLEST_GAP_BYTES => &mut no_rules,
                _ => &mut others,
            };
            list.extend(own.iter().filter(|&&index| Some(index) != opening));
        }

        // Rules that are cut may displace all the text that has no rule, and half of the rest.
        let (mut rules, mut order): (Vec<_>, Vec<_>) =
            leaving.iter().partition(|&&index| content(index) == Content::Rules);
        let loaded_today: Vec<_> = rules.extract_if(.., |&mut index| !source.is_cut(index)).collect();
        let mut room = bytes(&no_rules) + bytes(&others) / 2 - bytes(&loaded_today);
        let (mut returning, mut too_large) = (Vec::new(), Vec::new());
        for own in rules.chunk_by(in_one_section).rev() {
            // A small section, such as a few lines on security, may overdraw the room a little.
            if bytes(own) <= room || (bytes(own) < SMALLEST_GAP_BYTES && room > -SMALLEST_GAP_BYTES) {
                room -= bytes(own);
                returning.extend(own);
            } else {
                too_large.extend(own.iter().rev());
            }
        }
        // What room is left goes to the beginning of the first section that did not fit.
        let has_room_for_a_part = room >= SMALLEST_BUNDLE_BYTES;
        for index in too_large {
            room -= bytes(&[index]);
            if has_room_for_a_part && room >= 0 { returning.push(index) } else { order.push(index) }
        }
        if returning.is_empty() && loaded_today.is_empty() {
            return None;
        }
        returning.sort_unstable_by(|a, b| b.cmp(a));
        order.sort_unstable_by(|a, b| b.cmp(a));
        Some([order, no_rules, others, returning, loaded_today, loaded_rules, Vec::from_iter(opening)].concat())
    }

    /// The fewest of the first passages of `order` that are enough, and how many those are. All of them if none are.
    fn take(&mut self, order: &[usize]) -> (usize, Selection) {
        let (mut too_few, mut count, mut selection) = (0, 0, Selection::default());
        let mut attempts = 0;
        while count < order.len() && !self.is_enough(&selection) {
            // Pointers use up some of each step, so a few steps are usual. After those, they double.
            let mut lacking = (self.need.size - selection.gain).in_bytes(self.whole).max(1) << (attempts / 3).min(20);
            (too_few, attempts) = (count, attempts + 1);
            while count < order.len() && lacking > 0 {
                lacking -= self.source.size(&(order[count]..order[count] + 1)).bytes();
                count += 1;
            }
            selection = self.selection(&order[..count]);
        }
        while count > too_few + 1 && self.is_enough(&selection) && self.spare_bytes(&selection) > SPARE_BYTES {
            let middle = too_few.midpoint(count);
            let smaller = self.selection(&order[..middle]);
            if self.is_enough(&smaller) { (count, selection) = (middle, smaller) } else { too_few = middle }
        }
        (count, self.without_needless(selection, &order[..count]))
    }

    fn selection(&mut self, leaving: &[usize]) -> Selection {
        let mut groups = vec![None; self.source.parts.passages.len()];
        leaving.iter().for_each(|&index| groups[index] = Some(0));
        let all = self.grouper.moves(groups, |_| false);
        let is_worthwhile = |moved: &Move| {
            let worth_a_file = SMALLEST_GAIN_BYTES.max(self.source.size(&moved.passages).bytes() * 2 / 5);
            let least = if moved.joins.is_none() && !self.takes_trifles { worth_a_file } else { 0 };
            let gains_lines = self.need.size.0[2] > 0 && moved.gain.0[2] > 0;
            moved.gain.bytes() > least || gains_lines || continues_another(&all, moved)
        };
        let moves: Vec<_> = all.iter().filter(|moved| is_worthwhile(moved)).cloned().collect();
        Selection { gain: moves.iter().map(|moved| moved.gain).sum(), moves }
    }

    /// A large passage that came last can make an earlier move needless. The one that is missed most returns first.
    fn without_needless(&self, mut selection: Selection, order: &[usize]) -> Selection {
        let mut ranks = vec![0; self.source.parts.passages.len()];
        order.iter().enumerate().for_each(|(rank, &index)| ranks[index] = rank);
        loop {
            let is_needless = |(_, moved): &(usize, &Move)| {
                (selection.gain - moved.gain).covers(self.need.size) && !continues_another(&selection.moves, moved)
            };
            let needless = selection.moves.iter().enumerate().filter(is_needless);
            let rank = |(_, moved): &(usize, &Move)| ranks[moved.passages.clone()].iter().max().copied();
            let Some((index, _)) = needless.max_by_key(rank) else { return selection };
            selection.gain = selection.gain - selection.moves.remove(index).gain;
        }
    }

    fn is_enough(&self, selection: &Selection) -> bool {
        selection.gain.covers(self.need.size) && self.pointers_load(selection)
    }

    fn spare_bytes(&self, selection: &Selection) -> i64 {
        selection.gain.in_bytes(self.whole) - self.need.size.in_bytes(self.whole)
    }

    fn pointers_load(&self, selection: &Selection) -> bool {
        let (Some(loaded), Some(last)) = (self.need.loaded_bytes, selection.moves.last()) else { return true };
        let end = self.source.parts.passages[last.joins.unwrap_or(0).max(last.passages.end - 1)].range.end;
        self.source.page.size(0..end).bytes() - selection.gain.bytes() <= loaded
    }
}

/// Whether a move is the rest of a text that was too large for one file. The first part may have taken its lead-in.
fn continues_another(moves: &[Move], moved: &Move) -> bool {
    let before = moves[..moves.partition_point(|other| other.passages.start < moved.passages.start)].last();
    before.is_some_and(|before| before.passages.end == moved.passages.start && before.section == moved.section)
}
