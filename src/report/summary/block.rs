//! One cause, and all that followed from it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::hash::Hash;

use super::trims;
use crate::gate::effect::{CutText, Effect};
use crate::gate::finding::{Cause, Finding, Waiver};
use crate::text::{Place, RepoPath, words};

const MOST_NAMED_CAUSES: usize = 3;
const MOST_NAMED_DIRECTORIES: usize = 3;

pub struct Block<'a> {
    /// The worst first. All have one rule, severity, harness and ref.
    pub findings: Vec<&'a Finding>,
    pub message: String,
    /// The edit that is to blame, where the message leads with it.
    pub edit: Option<Place>,
    pub passage: Option<CutText>,
    /// Where the worst finding is, or its passage.
    pub place: Place,
    pub details: Vec<(&'static str, String)>,
    /// Alternatives, each enough for every finding.
    pub help: Vec<String>,
}

/// What the findings of one block have in common. `None` for a finding that stands alone.
pub(super) fn key(finding: &Finding) -> Option<impl Eq + Hash> {
    let (_, cause) = blame(finding)?;
    // Each directory of a moved tree names itself.
    let path = (cause.kind != "move").then_some(&cause.path);
    let outcome = (finding.severity.name(), finding.waiver.is_some());
    Some((outcome, finding.harness.name, &finding.reference, cause.kind, path))
}

/// What the change did, and the weightiest edit behind that.
fn blame(finding: &Finding) -> Option<(&Effect, &Cause)> {
    let cause = finding.overflow.as_ref()?.causes.iter().find(|cause| !matches!(cause.kind, "merge" | "size"))?;
    Some((finding.effect.as_ref()?, cause))
}

/// Each once, in order.
pub(super) fn waivers<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<&'a Waiver> {
    let mut seen = HashSet::new();
    let waivers = findings.into_iter().filter_map(|finding| finding.waiver.as_ref());
    waivers.filter(|waiver| seen.insert((&waiver.path, &waiver.reason))).collect()
}

impl Waiver {
    pub fn describe(&self) -> String {
        format!("{} ({})", self.reason, self.path)
    }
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
        findings.sort_by_key(|finding| {
            Reverse(finding.effect.as_ref().map(|effect| (effect.added[0].1, effect.lost_before)))
        });
        let mut block = Self::plain(findings);
        block.lead_with_cause();
        if block.findings.len() > 1 {
            block.widen();
        }
        // The bulk of an old loss is not what the change did.
        let has_change = block.details.iter().any(|(label, _)| *label == "change");
        block.details.retain(|(label, _)| match *label {
            "lost" => !has_change,
            "all at once" => !is_only_cause,
            _ => true,
        });
        block.name_waivers()
    }

    pub(super) fn in_full(finding: &'a Finding) -> Self {
        let mut block = Self::plain(vec![finding]);
        for same in finding.full_details.chunk_by(|a, b| a.0 == b.0) {
            block.replace(same[0].0, same.iter().map(|(_, text)| text.clone()));
        }
        if finding.directories.len() > 1 && finding.details.iter().any(|(label, _)| *label == "where") {
            block.replace("where", [words::list(finding.directories.iter().map(RepoPath::spoken), "and", usize::MAX)]);
        }
        block.lead_with_cause();
        block.help = trims::help(&block.findings, usize::MAX);
        block.name_waivers()
    }

    /// The first finding in its own words.
    pub fn plain(findings: Vec<&'a Finding>) -> Self {
        let Finding { message, details, help, excerpt, .. } = findings[0];
        let place = findings[0].place();
        let passage = excerpt.clone().map(|excerpt| CutText { place: place.clone(), excerpt, further: Vec::new() });
        Self {
            message: message.clone(),
            edit: None,
            passage,
            place,
            details: details.clone(),
            help: help.clone(),
            findings,
        }
    }

    fn lead_with_cause(&mut self) {
        let Some((effect, cause)) = blame(self.worst()) else { return };
        let conjunction = if cause.message.contains(", so ") { "and" } else { "so" };
        self.message = format!("{}, {conjunction} {}", cause.message, self.consequence(effect));
        self.details.retain(|(label, text)| *label != "cause" || *text != cause.message);
        if let Some(passage) = &effect.newly_cut {
            (self.place, self.passage) = (passage.place.clone(), Some(passage.clone()));
        }
        let edit = Place { path: cause.path.clone(), line: cause.line };
        self.edit = (edit.line.is_some() && edit != self.place).then_some(edit);
    }

    fn consequence(&self, worst: &Effect) -> String {
        let added: Vec<_> = self.effects().flat_map(|effect| &effect.added).collect();
        let (dir, most) = &worst.added[0];
        if added.len() == 1 && worst.lost_before == 0 {
            return self.worst().message.clone();
        }
        let bound = if added.iter().all(|(_, bytes)| bytes == most) { "" } else { "up to " };
        let more = if self.effects().any(|effect| effect.any_lost_before) { " more" } else { "" };
        let place = match added.len() {
            1 => dir.spoken(),
            count => format!("each of {} directories", words::number(count as u64)),
        };
        format!("{} would lose {bound}{}{more} in {place}", self.worst().harness.title, words::bytes(*most))
    }

    fn effects(&self) -> impl Iterator<Item = &'a Effect> {
        self.findings.iter().filter_map(|finding| finding.effect.as_ref())
    }

    /// Makes the details and the help of the worst finding speak for all of them.
    fn widen(&mut self) {
        let mut added: Vec<_> = self.effects().flat_map(|effect| &effect.added).collect();
        added.sort_by_key(|(_, bytes)| Reverse(*bytes));
        let others = words::list(added.iter().skip(1).map(|(dir, _)| dir.spoken()), "and", MOST_NAMED_DIRECTORIES);
        self.details.retain(|(label, _)| !matches!(*label, "where" | "cause" | "all at once"));
        self.details.insert(0, ("worst", added[0].0.spoken()));
        self.details.push(("also in", others));

        let mut seen: HashSet<_> = blame(self.worst()).map(|(_, cause)| &cause.message).into_iter().collect();
        let causes = self.findings.iter().flat_map(|finding| &finding.overflow).flat_map(|overflow| &overflow.causes);
        // What a merge accepted differs from one directory to the next.
        let mut has_merge = false;
        let causes = causes.filter(|cause| cause.kind != "merge" || !std::mem::replace(&mut has_merge, true));
        let causes: Vec<_> = causes.map(|cause| &cause.message).filter(|message| seen.insert(message)).collect();
        self.details.extend(causes.iter().take(MOST_NAMED_CAUSES).map(|&message| ("cause", message.clone())));
        if causes.len() > MOST_NAMED_CAUSES {
            self.details
                .push(("cause", format!("and {} more", words::number((causes.len() - MOST_NAMED_CAUSES) as u64))));
        }
        let details = self.findings.iter().flat_map(|finding| &finding.details);
        self.details.extend(details.filter(|(label, _)| *label == "all at once").cloned());
        self.help = trims::help(&self.findings, trims::MOST_NAMED);
    }

    /// What is waived needs no remedy.
    fn name_waivers(mut self) -> Self {
        let waivers = waivers(self.findings.iter().copied());
        if !waivers.is_empty() {
            self.help.clear();
        }
        self.details.extend(waivers.into_iter().map(|waiver| ("waived", waiver.describe())));
        self
    }

    fn replace(&mut self, label: &'static str, texts: impl IntoIterator<Item = String>) {
        let position = self.details.iter().position(|detail| detail.0 == label).unwrap_or(self.details.len());
        self.details.retain(|detail| detail.0 != label);
        self.details.splice(position..position, texts.into_iter().map(|text| (label, text)));
    }
}
