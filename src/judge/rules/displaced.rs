use similar::DiffOp;

use super::{ChangeInput, Check, Finding, Rule, Severity, group};
use crate::load::ChainFile;
use crate::text::lines::LineDiff;
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "displaced",
    severity: Severity::Warning,
    summary: "Lines that were loaded, and were not edited, are now lost, though the total did not rise",
    harm: "In a chain that overflows already, adding text above the cut and deleting as much below it keeps the \
           total level, so `overflow` passes. Rules that the agent was following still fall off the end. Only \
           `check` and `hook` report this.",
    remedy: "Trim above the cut instead of below it, or move the lines that matter higher up.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Finding> {
    let level = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0 && pair.lost_delta() <= 0);
    let files = level.flat_map(|pair| {
        let files = pair.files().into_iter().filter_map(|file| file.before.zip(file.after));
        let cut = files.filter(|(before, after)| before.charged_bytes > 0 && after.lost_bytes() > 0);
        cut.map(|(before, after)| (pair, before, after)).collect::<Vec<_>>()
    });
    let groups = group(files, |(_, before, after)| Some((after.path.clone(), before.read_bytes, after.read_bytes)));
    let findings = groups.values().filter_map(|members| {
        let (pair, before, after) = members[0];
        let (offset, lines) = displaced_lines(before, after)?;
        let verb = if lines == 1 { "was" } else { "were" };
        let message = format!("{} of {} that {verb} loaded would now be lost", words::count(lines, "line"), after.path);
        let (real_path, edit) = (Some(after.document.path.clone()), input.edits.largest_growth(pair));
        let finding = Finding { real_path, edit, ..Finding::new(&after.path, &pair.cwd, message) };
        let finding = finding.pointing_at(&after.document.text().ok()?, offset, "no longer loaded in full");
        let finding = finding.shared_by(members.iter().map(|(pair, ..)| pair.cwd.clone())).weight(lines as u64);
        Some(finding.help("trim above the cut instead of below it"))
    });
    findings.collect()
}

/// Where the first displaced line starts, and how many there are.
fn displaced_lines(before: &ChainFile, after: &ChainFile) -> Option<(usize, usize)> {
    let (old_text, new_text) = (before.document.text().ok()?, after.document.text().ok()?);
    let diff = LineDiff::new(&old_text, &new_text)?;
    let kept = diff.ops.iter().filter(|op| matches!(op, DiffOp::Equal { .. }));
    let mut starts = kept.flat_map(|op| op.old_range().zip(op.new_range())).filter_map(|(old, new)| {
        let words = diff.new.lines[new].trim_ascii_end().len();
        let (old, new) = (diff.old.span(old..old + 1).start, diff.new.span(new..new + 1).start);
        let was_loaded = words > 0 && old + words <= before.read_bytes as usize;
        (was_loaded && new + words > after.read_bytes as usize).then_some(new)
    });
    Some((starts.next()?, starts.count() + 1))
}
