use foldhash::HashMap;

use crate::gate::compare::Pair;
use crate::gate::description::Need;
use crate::gate::rule::{ChangeInput, Check, Fixer, Rule, Severity, Topic, Violation, group};
use crate::load::{Chain, ChainFile};
use crate::text::lines;
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "displaced",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Lines that were loaded, and were not edited, are now lost, though the total did not rise",
    harm: "Add 500 bytes above the cut and delete 500 below it, and `overflow` passes, but 500 bytes of loaded rules \
           fall off the end. Reordering does the same. `doctor` never reports this.",
    remedy: "Move those lines above text that matters less, or run `git codex-budget fix`.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let level = input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0 && pair.lost_delta() <= 0);
    let files = level.flat_map(|pair| displaced(pair).unwrap_or_default().into_iter().map(move |lines| (pair, lines)));
    let groups = group(files, |(_, (file, offset, lines))| Some((file.path.clone(), *offset, *lines)));
    let fixer = Fixer::new(input, &RULE);
    let violations = groups.iter().map(|members| {
        let (pair, (after, offset, lines)) = members[0];
        let (count, title) = (words::count(lines, "line"), input.after.title());
        let message = format!("{count} of {} that {title} loaded would now be lost", after.path);
        let violation = Violation::new(&after.path, &pair.cwd, message).edit(input.edits.largest_growth(pair));
        let violation = violation.pointing_into(&after.document, offset, "no longer loaded in full");
        let violation = violation.shared_by(members.iter().map(|(pair, ..)| pair.cwd.clone())).weight(lines as u64);
        let mut violation = violation.by_hand(Need::Writing, "move them up, above text that matters less");
        violation.description.help.extend(fixer.until_it_fits(members.iter().map(|(pair, _)| &pair.cwd), 0));
        violation
    });
    violations.collect()
}

/// Each file that holds displaced lines, with where the first starts and how many there are. A line is displaced if
/// the chain loads it less often and loses it more often, wherever it stood.
fn displaced(pair: &Pair) -> Option<Vec<(&ChainFile, usize, usize)>> {
    let loses_nothing_new = |before: &ChainFile, after: &ChainFile| {
        before.read_bytes <= after.read_bytes && before.document.same_text(&after.document)
    };
    let files = pair.files();
    let mut cut =
        files.iter().filter_map(|file| Some((file.before, file.after.filter(|after| after.lost_bytes() > 0)?)));
    if cut.all(|(before, after)| before.is_some_and(|before| loses_nothing_new(before, after))) {
        return None;
    }
    // Per line that was loaded: how much less often it is loaded, and how much more often it is lost.
    let mut shifts: HashMap<Vec<u8>, [i64; 2]> = HashMap::default();
    for (chain, sign) in [(pair.before.as_ref()?, 1), (pair.latest(), -1)] {
        each_line(chain, |_, _, line, is_loaded| {
            if is_loaded && sign > 0 {
                shifts.entry(line.to_vec()).or_default()[0] += 1;
            } else if let Some(shift) = shifts.get_mut(line) {
                shift[usize::from(!is_loaded)] += if is_loaded { -1 } else { -sign };
            }
        });
    }
    let mut found: Vec<(&ChainFile, usize, usize)> = Vec::new();
    each_line(pair.latest(), |file, offset, line, is_loaded| {
        if let Some(shift) = shifts.get_mut(line).filter(|[less, more]| !is_loaded && *less > 0 && *more > 0) {
            *shift = shift.map(|count| count - 1);
            match found.last_mut().filter(|(last, ..)| last.path == file.path) {
                Some((.., lines)) => *lines += 1,
                None => found.push((file, offset, 1)),
            }
        }
    });
    Some(found)
}

/// Visits each line that has words, with its file, its offset, and whether all of it is loaded.
fn each_line<'a>(chain: &'a Chain, mut visit: impl FnMut(&'a ChainFile, usize, &[u8], bool)) {
    for file in chain.files() {
        let text = file.document.text().unwrap_or_default();
        for line in lines::spans(&text) {
            let (offset, words) = (line.start, text[line].trim_ascii_end());
            if words.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
                visit(file, offset, words, (offset + words.len()) as u64 <= file.read_bytes);
            }
        }
    }
}
