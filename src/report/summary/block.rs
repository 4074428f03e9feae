//! One cause, and all that followed from it.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashSet;

use super::trims;
use crate::gate::description::{Cause, CauseKind, Detail, Effect, Plural};
use crate::gate::excerpt::CutText;
use crate::gate::finding::Finding;
use crate::gate::waivers::Waiver;
use crate::report::wording::{self, Length, Line};
use crate::text::{Place, RepoPath, sort, words};

pub struct Block<'a> {
    /// The worst first. All have one rule, severity, harness and ref.
    pub findings: Vec<&'a Finding>,
    pub message: String,
    /// The edit that is to blame, where the message leads with it.
    pub edit: Option<Place>,
    pub passage: Option<CutText>,
    /// Where the worst finding is, or its passage.
    pub place: Place,
    pub details: Vec<Line>,
    /// Alternatives, each enough for every finding.
    pub help: Vec<String>,
}

/// What the findings of one block have in common. `None` for a finding that stands alone.
pub(super) fn key(finding: &Finding) -> Option<impl Eq + Hash> {
    let (edit, plural) = (blame(finding).map(|(_, cause)| edit_key(cause)), &finding.description.plural);
    let outcome = (finding.severity, finding.waiver.is_some());
    (edit.is_some() || plural.is_some()).then_some((outcome, finding.harness.name, &finding.reference, edit, plural))
}

/// The same for the causes that one edit gives in different directories.
fn edit_key(cause: &Cause) -> (&'static str, Option<&RepoPath>) {
    // Each directory of a moved tree names itself.
    (cause.kind.name(), (!matches!(cause.kind, CauseKind::Move { .. })).then_some(&cause.path))
}

fn edits(finding: &Finding) -> impl Iterator<Item = &Cause> {
    finding.causes().iter().filter(|cause| !matches!(cause.kind, CauseKind::Merge { .. } | CauseKind::Size { .. }))
}

/// What the change did, and the weightiest edit behind that.
fn blame(finding: &Finding) -> Option<(&Effect, &Cause)> {
    Some((effect(finding)?, edits(finding).next()?))
}

fn effect(finding: &Finding) -> Option<&Effect> {
    finding.description.overflow.as_ref()?.effect.as_ref()
}

/// Each once, in order.
pub(super) fn waivers<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<&'a Waiver> {
    let mut seen = HashSet::default();
    let waivers = findings.into_iter().filter_map(|finding| finding.waiver.as_ref());
    waivers.filter(|waiver| seen.insert((&waiver.path, &waiver.reason))).collect()
}

impl<'a> Block<'a> {
    pub fn worst(&self) -> &'a Finding {
        self.findings[0]
    }

    /// The passage, if it shows what the change cut off and not only where a finding is.
    pub fn newly_cut(&self) -> Option<&'a CutText> {
        blame(self.worst())?.0.newly_cut.as_ref()
    }

    /// `is_only_cause` says that its help clears the whole report of overflow.
    pub(super) fn abridged(mut findings: Vec<&'a Finding>, is_only_cause: bool) -> Self {
        if let (Some(plural), [_, _, ..]) = (&findings[0].description.plural, &findings[..]) {
            return Self::of_many_files(findings, plural);
        }
        sort::by_key(&mut findings, |finding| {
            Reverse(effect(finding).map(|effect| (effect.added[0].1, effect.lost_before)))
        });
        let is_shared = findings.len() > 1;
        let has_grown = findings[0].description.details.iter().any(|detail| matches!(detail, Detail::LossGrew { .. }));
        let mut block = Self::led_by_cause(findings, Length::Short, &|detail| match detail {
            // The bulk of an old loss is not what the change did.
            Detail::Lost { .. } => !has_grown,
            Detail::ClearsAll { .. } => !is_shared && !is_only_cause,
            Detail::Directories | Detail::Causes => !is_shared,
            _ => true,
        });
        if is_shared {
            block.speak_for_all(is_only_cause);
        }
        block.name_waivers()
    }

    fn of_many_files(findings: Vec<&'a Finding>, Plural { before, after }: &Plural) -> Self {
        let files = findings.iter().map(|finding| &finding.subject.path);
        Self {
            message: format!("{before} {} {after}", words::number(findings.len() as u64)),
            details: vec![("files", words::list(files, "and", wording::MOST_NAMED_FILES))],
            help: wording::help(&trims::shared_help(&findings), Length::Short),
            ..Self::plain(findings)
        }
    }

    pub(super) fn in_full(finding: &'a Finding) -> Self {
        Self::led_by_cause(vec![finding], Length::Full, &|_| true).name_waivers()
    }

    /// The first finding in its own words.
    pub fn plain(findings: Vec<&'a Finding>) -> Self {
        let (first, place) = (findings[0], findings[0].place());
        let excerpt = first.description.excerpt.clone();
        Self {
            message: first.description.message.clone(),
            edit: None,
            passage: excerpt.map(|excerpt| CutText { place: place.clone(), excerpt, further: Vec::new() }),
            place,
            details: wording::details_of(first),
            help: wording::help_of(first),
            findings,
        }
    }

    /// The message begins with the edit that is to blame, if there is one. Of the details, the `wanted` follow.
    fn led_by_cause(findings: Vec<&'a Finding>, length: Length, wanted: &dyn Fn(&Detail) -> bool) -> Self {
        let mut block = Self::plain(findings);
        let (worst, blamed) = (block.worst(), blame(block.worst()));
        let other_causes = || worst.causes().iter().filter(|&cause| blamed.is_none_or(|(_, lead)| lead != cause));
        let word = |detail: &Detail| match detail {
            Detail::Causes => wording::causes(other_causes(), length),
            _ => wording::detail(worst, detail, length),
        };
        block.details = worst.description.details.iter().filter(|detail| wanted(detail)).flat_map(word).collect();
        block.help = wording::help(&trims::shared_help(&block.findings), length);

        let Some((effect, cause)) = blamed else { return block };
        let all_edits: HashSet<_> = block.findings.iter().flat_map(|finding| edits(finding)).map(edit_key).collect();
        block.message = wording::cause_and_effect(cause, all_edits.len() - 1, &block.consequence(effect));
        if let Some(passage) = &effect.newly_cut {
            (block.place, block.passage) = (passage.place.clone(), Some(passage.clone()));
        }
        let edit = Place { path: cause.path.clone(), line: cause.line };
        block.edit = (edit.line.is_some() && edit != block.place).then_some(edit);
        block
    }

    fn consequence(&self, worst: &Effect) -> String {
        let added: Vec<_> = self.effects().flat_map(|effect| &effect.added).collect();
        let (dir, most) = &worst.added[0];
        if added.len() == 1 && worst.lost_before == 0 {
            return self.worst().description.message.clone();
        }
        let bound = if added.iter().all(|(_, bytes)| bytes == most) { "" } else { "up to " };
        let more = if self.effects().any(|effect| effect.any_lost_before) { " more" } else { "" };
        let place = wording::in_each(dir, added.len());
        format!("{} would lose {bound}{}{more} in {place}", self.worst().harness.title, words::bytes(*most))
    }

    fn effects(&self) -> impl Iterator<Item = &'a Effect> {
        self.findings.iter().filter_map(|finding| effect(finding))
    }

    /// Adds the directories and the causes of every finding to the details of the worst.
    fn speak_for_all(&mut self, is_only_cause: bool) {
        let mut added: Vec<_> = self.effects().flat_map(|effect| &effect.added).collect();
        sort::by_key(&mut added, |(_, bytes)| Reverse(*bytes));
        self.details.insert(0, ("worst", added[0].0.spoken()));
        self.details.push(("also in", wording::list_directories(added[1..].iter().map(|(dir, _)| dir), Length::Short)));

        let mut seen: HashSet<_> = blame(self.worst()).map(|(_, cause)| cause).into_iter().collect();
        let causes = self.findings.iter().flat_map(|finding| finding.causes());
        // What a merge accepted differs from one directory to the next, so only the first is named.
        let merge = causes.clone().find(|cause| cause.kind.is_merge());
        let causes = causes.filter(|&cause| (!cause.kind.is_merge() || merge == Some(cause)) && seen.insert(cause));
        self.details.extend(wording::causes(causes, Length::Short));

        for finding in &self.findings {
            for detail in &finding.description.details {
                if matches!(detail, Detail::ClearsAll { .. }) && !is_only_cause {
                    self.details.extend(wording::detail(finding, detail, Length::Short));
                }
            }
        }
    }

    /// What is waived needs no remedy.
    fn name_waivers(mut self) -> Self {
        let waivers = waivers(self.findings.iter().copied());
        if !waivers.is_empty() {
            self.help.clear();
        }
        self.details.extend(waivers.into_iter().map(|waiver| ("waived", wording::waiver(waiver))));
        self
    }
}
