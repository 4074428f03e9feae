use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::excuse_first_push;
use crate::gate::compare::{Baseline, Pair};
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Topic, Violation};
use crate::load::{Chain, ChainFile};
use crate::policy::{Protected, Severity};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "protected-section",
    severity: Severity::Error,
    topic: Topic::Chain,
    is_opt_in: true,
    summary: "A section that `protect` names is cut",
    harm: "The team has said that the agent must always get this section, with its subsections. `check` reports one \
           that is cut in a directory where it was whole, or that is new and cut. No clean-up, `block-on` or waiver \
           excuses that.",
    remedy: "Move the section up, or trim the text that is read before it.",
    check: Check::Change(check),
};

#[derive(Clone)]
struct ProtectedSection {
    title: String,
    /// Without the blank lines at its end.
    range: Range<usize>,
}

/// The protected sections of one snapshot, by file. Many chains share a file.
struct Sections<'a> {
    protect: &'a Protected,
    known: RefCell<HashMap<RepoPath, Rc<[ProtectedSection]>>>,
}

impl<'a> Sections<'a> {
    fn new(protect: &'a Protected) -> Self {
        Self { protect, known: RefCell::default() }
    }

    fn cut<'c>(&self, chain: &'c Chain) -> Vec<(&'c ChainFile, ProtectedSection)> {
        let mut cut = Vec::new();
        for file in chain.files().into_iter().filter(|file| file.lost_bytes() > 0) {
            let mut known = self.known.borrow_mut();
            let sections = known.entry(file.path.clone()).or_insert_with(|| self.read(file)).iter();
            let lost = sections.filter(|section| section.range.end as u64 > file.read_bytes);
            cut.extend(lost.map(|section| (file, section.clone())));
        }
        cut
    }

    fn read(&self, file: &ChainFile) -> Rc<[ProtectedSection]> {
        let Ok(text) = file.document.text() else { return Rc::default() };
        let protected = self.protect.sections(file.document.outline(), text.len());
        let trimmed = |range: Range<usize>| range.start..range.start + text[range].trim_ascii_end().len();
        protected
            .map(|(heading, range)| ProtectedSection { title: heading.title.clone(), range: trimmed(range) })
            .collect()
    }
}

/// By directory, so that a file may take another of the harness's names.
fn identity(path: &RepoPath, section: &ProtectedSection) -> (RepoPath, String) {
    (path.dir(), section.title.to_lowercase())
}

struct CutSection<'a> {
    pair: &'a Pair,
    file: &'a ChainFile,
    section: ProtectedSection,
}

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let protect = &input.after.policy.protect;
    if protect.is_empty() {
        return Vec::new();
    }
    let now = Sections::new(protect);
    let parents = input.parents.map(|parents| parents.map(|side| (side, Sections::new(protect))));
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for pair in input.pairs.iter().filter(|pair| pair.latest().lost_bytes() > 0) {
        let cut_before = |(side, sections): &(&Rc<Baseline>, Sections<'_>)| {
            let mut counts: HashMap<_, u64> = HashMap::new();
            for (file, section) in sections.cut(&side.chain_for(&pair.cwd)) {
                *counts.entry(identity(&file.path, &section)).or_default() += 1;
            }
            (Rc::clone(side), counts)
        };
        let older = parents.as_ref().map(|parents| parents.map(cut_before));
        let mut counts: HashMap<_, u64> = HashMap::new();
        // Where titles repeat, the last are those that were cut already.
        for (file, section) in now.cut(pair.latest()).into_iter().rev() {
            let count = counts.entry(identity(&file.path, &section)).or_default();
            *count += 1;
            let was_cut = |(side, counts): &(Rc<Baseline>, HashMap<_, u64>)| {
                counts.get(&identity(&side.former_path(&file.path), &section)).copied().unwrap_or(0)
            };
            let is_old = older.as_ref().is_some_and(|older| *count <= older.allowance(was_cut));
            groups.entry((is_old, &file.path, section.range.start)).or_default().push(CutSection {
                pair,
                file,
                section,
            });
        }
    }
    let violations = groups.iter().filter_map(|(&(is_old, ..), cases)| violation(input, cases, is_old));
    violations.map(|violation| excuse_first_push(input, violation)).collect()
}

/// `cases` are the directories in which one section is cut.
fn violation(input: &ChangeInput<'_>, cases: &[CutSection<'_>], is_old: bool) -> Option<Violation> {
    let CutSection { pair, file, section } = cases.iter().min_by_key(|case| case.file.read_bytes)?;
    let (Range { start, end }, read) = (section.range.clone(), file.read_bytes as usize);
    let verb = if input.parents.is_none() || is_old { "loses" } else { "would lose" };
    let part = if read > start { format!("the last {} of ", words::bytes((end - read) as u64)) } else { String::new() };
    let title = words::quoted(&section.title);
    let message = format!("{} {verb} {part}the protected section {title} of {}", input.after.title(), file.path);
    let mut violation = Violation::new(&file.path, &pair.cwd, message).identity(&section.title);
    if let Ok(text) = file.document.text() {
        let label = if read > start { "the budget ends here" } else { "the budget ends before this" };
        violation = violation.pointing_at(&text, read.max(start), label);
    }
    let needed = cases.iter().map(shortfall).max()?;
    violation = violation.shared_by(cases.iter().map(|case| case.pair.cwd.clone())).weight(needed);
    if read > 0 && start > 0 {
        violation = violation.help("move the section further up");
    }
    violation = violation.help(format!("trim {} from what is read before its end", words::bytes(needed)));
    if is_old {
        return Some(Violation { age: Age::Old, ..violation });
    }
    Some(violation.real_path(file.document.path.clone()).edit(input.edits.largest_growth(pair)))
}

/// How many bytes lie between the cut and the end of the section.
fn shortfall(CutSection { pair, file, section }: &CutSection<'_>) -> u64 {
    let earlier = pair.latest().files().into_iter().take_while(|earlier| earlier.path != file.path);
    earlier.map(ChainFile::lost_bytes).sum::<u64>() + section.range.end as u64 - file.read_bytes
}
