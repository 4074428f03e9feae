//! What someone needs to write a plan: what is over its limit, and an outline of the files concerned.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::fix::choose::allot::Allotment;
use crate::fix::demand::limits::Demand;
use crate::fix::divide::giver::Giver;
use crate::fix::divide::passages::Role;
use crate::fix::plan::{FileOutline, Overrun, PlanEntry, PlannedFile, PlannedMove, SectionOutline, Survey};
use crate::fix::request::TOP_ANCHOR;
use crate::text::{Result, markdown, sort};

/// It outlines each file that the givers of `allotment` are for.
pub fn survey(allotment: &Allotment<'_>, planned: &[PlannedFile]) -> Result<Survey> {
    let (givers, project, trims) = (allotment.givers, &allotment.givers.corpus.project, allotment.trims());
    let moves: HashMap<_, _> = planned.iter().map(|file| (&file.path, file.moves.as_slice())).collect();
    let mut files = Vec::new();
    for path in &givers.paths {
        let bytes = project.snapshot.document(path).map_or(0, |document| document.len);
        let trim = trims.get(path).map_or(0, |&trim| trim as u64);
        let ceiling = (trim > 0).then(|| bytes.saturating_sub(trim));
        let mut file =
            FileOutline { path: path.clone(), bytes, ceiling, left_alone: None, sections: vec![], entries: vec![] };
        match givers.open(path)? {
            Ok(giver) => {
                let anchors = markdown::heading_anchors(&giver.page.structure.outline.headings);
                let outliner = Outliner { giver: &giver, anchors };
                file.sections.extend((0..giver.parts.sections.len()).filter_map(|section| outliner.section(section)));
                let moves = moves.get(path).copied().unwrap_or_default();
                file.entries.extend(moves.iter().map(|moved| outliner.entry(moved)));
            }
            Err(why) => (file.left_alone, file.ceiling) = (Some(why), None),
        }
        files.push(file);
    }
    sort::by_key(&mut files, |file| file.path.dir());
    Ok(Survey { overruns: overruns(allotment.demands), files, fix_dir: project.policy.fix_dir.clone() })
}

fn overruns(demands: &[Demand]) -> Vec<Overrun> {
    let (mut demands, mut seen) = (Vec::from_iter(demands), HashSet::new());
    sort::by_key(&mut demands, |demand| Reverse(demand.excess));
    demands.retain(|demand| seen.insert((&demand.path, &demand.limit)));
    let overrun = |demand: &Demand| {
        let spoken = |amount: i64| demand.measure.spoken(amount as u64);
        let state = match demand.excess {
            ..=0 if demand.margin > 0 => format!("{} short of its headroom", spoken(demand.excess + demand.margin)),
            ..=0 => format!("{} over {}", spoken(demand.excess + demand.headroom), demand.limit),
            excess => format!("{} over {}", spoken(excess), demand.limit),
        };
        Overrun { path: demand.path.clone(), state, files: demand.files.iter().map(|file| file.path.clone()).collect() }
    };
    demands.into_iter().map(overrun).collect()
}

struct Outliner<'a> {
    giver: &'a Giver,
    /// For each heading.
    anchors: Vec<String>,
}

impl Outliner<'_> {
    fn anchor(&self, section: usize) -> String {
        self.giver.parts.sections[section].heading.map_or(TOP_ANCHOR, |heading| &self.anchors[heading]).to_owned()
    }

    fn section(&self, index: usize) -> Option<SectionOutline> {
        let Giver { page, parts, pins, surroundings, .. } = self.giver;
        let passages = Some(parts.extent(index)).filter(|all| !all.is_empty())?;
        let (bytes, end) = (parts.bytes(&passages), passages.end);
        let mut text =
            passages.filter(|&passage| !matches!(parts.passages[passage].role, Role::Heading | Role::Divider));
        Some(SectionOutline {
            depth: parts.lineage(index).filter(|&section| !parts.is_title(section)).count(),
            anchor: self.anchor(index),
            title: self.giver.title(index).map(str::to_owned),
            bytes: page.size(bytes.clone()).bytes as u64,
            lines: page.line_at(bytes.start) + 1..=page.line_at(parts.content(page, end - 1).end - 1) + 1,
            is_cut: surroundings.cut_at < bytes.end,
            is_held: text.clone().next().is_some() && text.all(|passage| pins[passage].is_some()),
        })
    }

    fn entry(&self, moved: &PlannedMove) -> PlanEntry {
        let (page, parts) = (&self.giver.page, &self.giver.parts);
        let passages =
            parts.touched(&(page.line_starts()[moved.lines.start() - 1]..page.line_starts()[*moved.lines.end()]));
        // A move begins below its own heading, which may have only subsections.
        let begins_with_heading = passages.start > 0 && parts.passages[passages.start].role == Role::Heading;
        let first = parts.passages[passages.start - usize::from(begins_with_heading)].section;
        let mut last = parts.passages[passages.end - 1].section;
        let sibling = parts.lineage(last).find(|&section| self.giver.are_siblings(section, first));
        let ends_whole = |section: usize| parts.without_last_dividers(parts.extent(section)).end == passages.end;
        let is_whole = !moved.shape.is_partial() && sibling.is_some_and(ends_whole);
        last = sibling.filter(|_| is_whole).unwrap_or(last);
        let first_line = match begins_with_heading {
            true => page.line_at(parts.passages[passages.start - 1].range.start) + 1,
            false => *moved.lines.start(),
        };
        PlanEntry {
            anchor: self.anchor(first),
            through: (passages.end > parts.extent(first).end).then(|| self.anchor(last)),
            lines: (!is_whole).then(|| first_line..=*moved.lines.end()),
            to: moved.to.clone(),
            title: moved.title.clone(),
            wording: moved.wording.clone(),
        }
    }
}
