//! Finds the few patterns that could match a path, so that many patterns cost no more for each path than one.

use std::cmp::Reverse;

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::text::sort;

/// Where literal text must stand in some name of a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Position {
    Whole,
    Start,
    End,
    Inside,
}

/// Files each pattern under the literal text of it that the fewest others share.
#[derive(Default)]
pub struct PatternIndex {
    /// By position.
    filed: [HashMap<Vec<u8>, Vec<usize>>; 4],
    /// Each position with each length that is filed under it, once.
    lengths: Vec<(Position, usize)>,
    /// Those without any literal text.
    unfiled: Vec<usize>,
}

impl PatternIndex {
    pub fn new<'a>(globs: impl Iterator<Item = &'a [u8]>) -> Self {
        let literals: Vec<_> = globs.map(literals).collect();
        let mut counts: HashMap<_, usize> = HashMap::default();
        literals.iter().flatten().for_each(|literal| *counts.entry(literal).or_default() += 1);
        let mut index = Self::default();
        for (number, literals) in literals.iter().enumerate() {
            match literals.iter().min_by_key(|literal| (counts[literal], literal.0, Reverse(literal.1.len()))) {
                Some(&(position, text)) => {
                    index.filed[position as usize].entry(text.to_vec()).or_default().push(number);
                    index.lengths.push((position, text.len()));
                }
                None => index.unfiled.push(number),
            }
        }
        sort::unique(&mut index.lengths);
        index
    }

    /// Tells `visit` of each pattern that could match `path`, in no order and perhaps twice.
    pub fn candidates(&self, path: &[u8], mut visit: impl FnMut(usize)) {
        self.unfiled.iter().copied().for_each(&mut visit);
        for name in path.split_str("/") {
            for &(position, length) in self.lengths.iter().filter(|(_, length)| *length <= name.len()) {
                let last = name.len() - length;
                let starts = match position {
                    Position::Whole if last > 0 => continue,
                    Position::Whole | Position::Start => 0..=0,
                    Position::End => last..=last,
                    Position::Inside => 0..=last,
                };
                let filed = starts.filter_map(|start| self.filed[position as usize].get(&name[start..start + length]));
                filed.flatten().copied().for_each(&mut visit);
            }
        }
    }
}

/// Texts that every match of `glob` holds. What lies between the first and the last bracket or escape is passed over.
fn literals(glob: &[u8]) -> Vec<(Position, &[u8])> {
    let is_wild = |byte: &u8| b"*?".contains(byte);
    let opaque =
        glob.find_byteset(b"[\\").zip(glob.rfind_byteset(b"[]\\")).map_or(0..0, |(first, last)| first..last + 1);
    let (mut literals, mut start) = (Vec::new(), 0_usize);
    for end in 0..=glob.len() {
        if glob.get(end).is_none_or(|byte| *byte == b'/' || is_wild(byte) || opaque.contains(&end)) {
            let is_edge = |at: Option<usize>| {
                at.is_none_or(|at| glob.get(at).is_none_or(|&byte| byte == b'/') && !opaque.contains(&at))
            };
            let position = match (is_edge(start.checked_sub(1)), is_edge(Some(end))) {
                (true, true) => Position::Whole,
                (true, false) => Position::Start,
                (false, true) => Position::End,
                (false, false) => Position::Inside,
            };
            if start < end {
                literals.push((position, &glob[start..end]));
            }
            start = end + 1;
        }
    }
    literals
}
