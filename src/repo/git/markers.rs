//! Recognises a file in which git has marked conflicts, whatever the size, the style and the labels of the markers.

use bstr::ByteSlice;
use foldhash::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Region {
    Shared,
    Ours,
    Base,
    Theirs,
}

/// Whether deciding each conflict of `text` for one side leaves `ours`, and for the other `theirs`.
///
/// A line such as `=======` may be a marker or a heading's underline, so each reading is followed as far as it holds.
pub fn marks_conflicts_between(text: &[u8], ours: &[u8], theirs: &[u8]) -> bool {
    let [ours, theirs] = [ours, theirs].map(|side| side.lines().collect::<Vec<_>>());
    // Each reading has a region, and how many lines of ours and of theirs it has met.
    let mut readings = HashSet::from_iter([(Region::Shared, 0, 0)]);
    for line in text.lines() {
        let signs = line.split_str(" ").next().unwrap_or_default();
        let sign = signs.first().filter(|&sign| signs.iter().all(|byte| byte == sign));
        for (region, own, other) in std::mem::take(&mut readings) {
            let (is_ours, is_theirs) = (ours.get(own) == Some(&line), theirs.get(other) == Some(&line));
            readings.extend(match region {
                Region::Shared => (is_ours && is_theirs).then_some((region, own + 1, other + 1)),
                Region::Ours => is_ours.then_some((region, own + 1, other)),
                Region::Base => Some((region, own, other)),
                Region::Theirs => is_theirs.then_some((region, own, other + 1)),
            });
            readings.extend(match (region, sign) {
                (Region::Shared, Some(b'<')) => Some((Region::Ours, own, other)),
                (Region::Ours, Some(b'|')) => Some((Region::Base, own, other)),
                (Region::Ours | Region::Base, Some(b'=')) if signs == line => Some((Region::Theirs, own, other)),
                (Region::Theirs, Some(b'>')) => Some((Region::Shared, own, other)),
                _ => None,
            });
        }
    }
    readings.contains(&(Region::Shared, ours.len(), theirs.len()))
}
