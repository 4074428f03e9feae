//! Prints the hunks that `similar` finds. Its own printer needs its `text` feature, which adds a tenth to a cold build.

use std::fmt::Write;

use similar::{Algorithm, DiffOp, DiffTag};

use super::lines;

const CONTEXT_LINES: usize = 3;

/// The body of a unified diff. Only an LF ends a line, as for git. Texts that are too long to diff are replaced whole.
pub fn unified(algorithm: Algorithm, old: &str, new: &str) -> String {
    let can_diff = lines::can_diff(old.as_bytes(), new.as_bytes());
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let ops = if can_diff {
        // As bytes, like every other diff here: each type of line compiles all the algorithms again.
        let [old, new] = [&old, &new].map(|lines| lines.iter().map(|line| line.as_bytes()).collect::<Vec<_>>());
        similar::capture_diff_slices(algorithm, &old, &new)
    } else {
        vec![DiffOp::Replace { old_index: 0, old_len: old.len(), new_index: 0, new_len: new.len() }]
    };
    let (mut text, mut shift) = (String::new(), 0);
    for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
        let old_len: usize = hunk.iter().map(|op| op.old_range().len()).sum();
        let new_len: usize = hunk.iter().map(|op| op.new_range().len()).sum();
        let start = hunk.iter().map(DiffOp::old_range).find(|range| !range.is_empty()).map_or(0, |range| range.start);
        let range = |before: usize, len: usize| format!("{},{len}", before + usize::from(len > 0));
        let _ =
            writeln!(text, "@@ -{} +{} @@", range(start, old_len), range(start.saturating_add_signed(shift), new_len));
        shift += new_len as isize - old_len as isize;
        for op in hunk {
            let (old, new) = (&old[op.old_range()], &new[op.new_range()]);
            let sides = if op.tag() == DiffTag::Equal { [(" ", old), (" ", &[])] } else { [("-", old), ("+", new)] };
            for (sign, line) in sides.into_iter().flat_map(|(sign, side)| side.iter().map(move |line| (sign, *line))) {
                text.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_side_begins_at_line_zero() {
        assert_eq!(unified(Algorithm::Myers, "", "a\r\n"), "@@ -0,0 +1,1 @@\n+a\r\n");
        assert_eq!(unified(Algorithm::Myers, "a", ""), "@@ -1,1 +0,0 @@\n-a\n\\ No newline at end of file\n");
    }
}
