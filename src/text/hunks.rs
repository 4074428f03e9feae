//! The body of a unified diff.

use std::time::Instant;

use similar::{Algorithm, TextDiff};

use super::lines;

/// Only an LF ends a line, as for git. Texts that are too long to diff are replaced whole.
pub fn unified(algorithm: Algorithm, old: &str, new: &str) -> String {
    let mut config = TextDiff::configure();
    if !lines::can_diff(old.as_bytes(), new.as_bytes()) {
        config.deadline(Instant::now());
    }
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut text = String::new();
    for hunk in config.algorithm(algorithm).diff_slices(&old, &new).unified_diff().iter_hunks() {
        text += &format!("{}\n", hunk.header());
        // The hunk's own `Display` takes a last line that ends in a bare CR for complete, and git does not.
        for change in hunk.iter_changes() {
            let end = if change.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            text += &format!("{}{}{end}", change.tag(), change.value());
        }
    }
    text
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
