//! The protected sections that the limit cuts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bstr::ByteSlice;

use super::sections::{OlderSections, ProtectedSection, Sections};
use crate::gate::compare::pairing::{self, Text};
use crate::gate::compare::{Baseline, Pair};
use crate::gate::description::{Need, Shrink};
use crate::gate::rule::{Age, ChangeInput, Fixer, Giver, Severity, Violation, group};
use crate::load::ChainFile;
use crate::policy::Measure;
use crate::text::{RepoPath, sort, words};

struct CutSection<'a> {
    pair: &'a Pair,
    file: &'a ChainFile,
    section: ProtectedSection,
    is_old: bool,
}

pub fn check(
    input: &ChangeInput<'_>,
    fixer: &Fixer<'_>,
    now: &Sections<'_>,
    parents: &OlderSections<'_>,
) -> Vec<Violation> {
    let mut cases = Vec::new();
    for pair in input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0) {
        let cut = now.cut(pair.latest());
        let older = parents.map(|(side, sections)| cut_already(pair, &cut, now, side, sections));
        for (index, (file, section)) in cut.into_iter().enumerate() {
            cases.push(CutSection { pair, file, section, is_old: older.had(|known| known.contains(&index)) });
        }
    }
    let groups = group(cases, |case| Some((case.is_old, case.file.path.clone(), case.section.range.start)));
    groups.iter().filter_map(|cases| violation(input, fixer, cases)).collect()
}

/// The indices of those in `cut` that an older `side` cut too, under the same title or under one that is gone now.
fn cut_already(
    pair: &Pair,
    cut: &[(&ChainFile, ProtectedSection)],
    now: &Sections<'_>,
    side: &Baseline,
    sections: &Sections<'_>,
) -> HashSet<usize> {
    // By directory, so that a file may take another of the harness's names.
    let former_dir = |file: &ChainFile| side.former_path(&file.path).dir();
    let chain = side.chain_for(&pair.cwd);
    let mut unmatched: HashMap<_, Vec<_>> = HashMap::new();
    for (file, section) in sections.cut(&chain) {
        unmatched.entry((file.path.dir(), section.key())).or_default().push((file, section));
    }
    let (mut known, mut new) = (HashSet::new(), Vec::new());
    // Where titles repeat, the last are those that were cut already.
    for (index, (file, section)) in cut.iter().enumerate().rev() {
        match unmatched.get_mut(&(former_dir(file), section.key())).and_then(Vec::pop) {
            Some(_) => _ = known.insert(index),
            None => new.push((index, former_dir(file))),
        }
    }
    if new.is_empty() {
        return known;
    }
    // A title that is still there belongs to a section which is whole now, and was not renamed.
    for file in pair.latest().files() {
        for section in now.of(&file.document).iter().filter(|section| !section.is_cut_in(file)) {
            unmatched.remove(&(former_dir(file), section.key()));
        }
    }
    let mut gone: Vec<_> = unmatched.into_values().flatten().collect();
    sort::by_key(&mut gone, |(file, section)| (&file.path, section.range.start));
    // The pairing goes by paths, so each section is given one: its directory and a number.
    let name = |dir: &RepoPath, index: usize| dir.join(index.to_string());
    let sources = gone.iter().enumerate().filter_map(|(index, old)| body(name(&old.0.path.dir(), index), old));
    let destinations = new.iter().filter_map(|(index, dir)| body(name(dir, *index), &cut[*index]));
    let retitled = pairing::pair(&sources.collect::<Vec<_>>(), &destinations.collect::<Vec<_>>());
    new.retain(|(index, dir)| retitled.get(&name(dir, *index)).is_some_and(|source| source.dir() == *dir));
    known.extend(new.iter().map(|(index, _)| index));
    known
}

/// The section without its title. Two that hold nothing else are alike.
fn body(name: RepoPath, (file, section): &(&ChainFile, ProtectedSection)) -> Option<Text> {
    let text = file.document.text().ok()?;
    let below_title = text[section.range.clone()].split_once_str("\n").map_or(&b"#"[..], |(_, rest)| rest);
    Text::new(name, below_title)
}

/// `cases` are the directories in which one section is cut.
fn violation(input: &ChangeInput<'_>, fixer: &Fixer<'_>, cases: &[CutSection<'_>]) -> Option<Violation> {
    let &CutSection { pair, file, ref section, is_old } = cases.iter().min_by_key(|case| case.file.read_bytes)?;
    let (Range { start, end }, read) = (section.range.clone(), file.read_bytes as usize);
    let verb = if input.parents.is_none() || is_old { "loses" } else { "would lose" };
    let part = if read > start { format!("the last {} of ", words::bytes((end - read) as u64)) } else { String::new() };
    let title = words::quoted(&section.title);
    let message = format!("{} {verb} {part}the protected section {title} of {}", input.after.title(), file.path);
    let mut violation = Violation::new(&file.path, &pair.cwd, message).identity(&section.title);
    let label = if read > start { "the budget ends here" } else { "the budget ends before this" };
    violation = violation.pointing_into(&file.document, read.max(start), label);
    let needed = cases.iter().map(shortfall).max()?;
    violation = violation.shared_by(cases.iter().map(|case| case.pair.cwd.clone())).weight(needed);
    if read > 0 && start > 0 {
        violation = violation.by_hand(Need::Writing, "move the section further up");
    }
    violation =
        violation.by_hand(Need::Writing, format!("trim {} from what is read before its end", words::bytes(needed)));
    if is_old {
        return Some(Violation { age: Age::Old, ..violation });
    }
    let mut needs = cases.iter().map(|case| (givers_before(case), shortfall(case)));
    violation.description.help.extend(fixer.just_enough(Severity::Error, Measure::Bytes, &mut needs));
    Some(violation.edit(input.edits.largest_growth(pair)).shrink(Shrink::Protected))
}

/// Only text that is read before the section makes room for it.
fn givers_before<'a>(CutSection { pair, file, section, .. }: &CutSection<'a>) -> Vec<Giver<'a>> {
    let mut givers = Giver::for_change(pair);
    for giver in givers.iter_mut().filter(|giver| giver.document.path == file.document.path) {
        giver.reach = giver.reach.min(section.range.start as u64);
    }
    givers
}

/// How many bytes lie between the cut and the end of the section.
fn shortfall(CutSection { pair, file, section, .. }: &CutSection<'_>) -> u64 {
    let earlier = pair.latest().files().into_iter().take_while(|earlier| earlier.path != file.path);
    earlier.map(ChainFile::lost_bytes).sum::<u64>() + section.range.end as u64 - file.read_bytes
}
