//! The body of a unified diff. `similar`'s own printer is behind its `text` feature, which adds a tenth to the build.

use std::ops::Range;
use std::time::Instant;

use bstr::ByteSlice;
use similar::Algorithm;

use super::lines;

const CONTEXT_LINES: usize = 3;

/// Only an LF ends a line, as for git. Texts that are too long to diff are replaced whole.
pub fn unified(algorithm: Algorithm, old: &str, new: &str) -> String {
    let deadline = (!lines::can_diff(old.as_bytes(), new.as_bytes())).then(Instant::now);
    let [old, new] = [old, new].map(|text| text.as_bytes().lines_with_terminator().collect::<Vec<_>>());
    let ops = lines::diff(algorithm, &old, &new, deadline);
    let mut text = String::new();
    for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old_range = header_range(first.old_range().start..last.old_range().end);
        let new_range = header_range(first.new_range().start..last.new_range().end);
        text += &format!("@@ -{old_range} +{new_range} @@\n");
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let end = if change.value().ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" };
            text += &format!("{}{}{end}", change.tag(), change.value().to_str_lossy());
        }
    }
    text
}

fn header_range(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        len => format!("{},{len}", lines.start + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_side_begins_at_line_zero() {
        assert_eq!(unified(Algorithm::Myers, "", "a\r\n"), "@@ -0,0 +1 @@\n+a\r\n");
        assert_eq!(unified(Algorithm::Myers, "a\r", ""), "@@ -1 +0,0 @@\n-a\r\n\\ No newline at end of file\n");
    }

    #[test]
    fn a_header_counts_the_lines_of_its_hunk() {
        let mut rng = fastrand::Rng::with_seed(1);
        for algorithm in [Algorithm::Myers, Algorithm::Patience].repeat(2000) {
            let [old, new] =
                [(); 2].map(|()| (0..rng.u8(..14)).map(|_| format!("{}\n", rng.u8(..3))).collect::<String>());
            let patch = unified(algorithm, &old, &new);
            for hunk in patch.split("@@ -").skip(1) {
                let (header, body) = hunk.split_once(" @@\n").unwrap();
                for (range, other) in header.split(" +").zip(['+', '-']) {
                    let len = range.split_once(',').map_or(1, |(_, len)| len.parse().unwrap());
                    assert_eq!(body.lines().filter(|line| !line.starts_with(other)).count(), len, "{patch}");
                }
            }
        }
    }
}
