//! The protected sections that a change leaves in a file which no longer loads.

use super::sections::{OlderSections, ProtectedSection, Sections};
use crate::gate::compare::{Baseline, Pair};
use crate::gate::description::Need;
use crate::gate::rule::{ChangeInput, Violation, group};
use crate::load::Chain;
use crate::text::{RepoPath, words};

pub fn check(input: &ChangeInput<'_>, now: &Sections<'_>, parents: &OlderSections<'_>) -> Vec<Violation> {
    let mut found = Vec::new();
    for pair in input.pairs.iter().filter(|pair| pair.latest().problem.is_none()) {
        for path in unloaded(pair) {
            let Some(document) = input.after.view.document(&path) else { continue };
            for section in now.of(&document).iter() {
                let was_missing = |(side, sections): &(&Baseline, Sections<'_>)| {
                    let chain = side.chain_for(&pair.cwd);
                    let former = side.former_path(&path);
                    let was_whole = chain.files().iter().filter(|file| file.path == former).any(|file| {
                        sections.of(&file.document).iter().any(|old| old.key() == section.key() && !old.is_cut_in(file))
                    });
                    // A copy in a file that loads takes its place.
                    !was_whole || copies(now, pair.latest(), section) >= copies(sections, &chain, section)
                };
                if !parents.had(was_missing) {
                    found.push((pair, path.clone(), section.clone()));
                }
            }
        }
    }
    let groups = group(found, |(_, path, section)| Some((path.clone(), section.range.start)));
    let violations = groups.iter().map(|cases| {
        let (pair, path, section) = &cases[0];
        violation(input, pair, path, section).shared_by(cases.iter().map(|(pair, ..)| pair.cwd.clone()))
    });
    violations.collect()
}

/// Where the files would be now that were on the chain and are no longer.
fn unloaded(pair: &Pair) -> Vec<RepoPath> {
    let files = pair.files();
    let gone = files.iter().filter(|file| file.after.is_none()).map(|file| &file.latest().path);
    let place = |old: &RepoPath| {
        let mut on_path = pair.cwd.ancestors().map(|dir| dir.join(old.name()));
        on_path.find(|path| pair.former_path(path) == *old)
    };
    // A directory that moves leaves the files above it behind, and that hides nothing.
    if pair.former_dir() == pair.cwd { gone.cloned().collect() } else { gone.filter_map(place).collect() }
}

/// How many sections with this title are on the chain.
fn copies(sections: &Sections<'_>, chain: &Chain, section: &ProtectedSection) -> usize {
    let in_file = |document| sections.of(document).iter().filter(|other| other.key() == section.key()).count();
    chain.files().into_iter().map(|file| in_file(&file.document)).sum()
}

fn violation(input: &ChangeInput<'_>, pair: &Pair, path: &RepoPath, section: &ProtectedSection) -> Violation {
    let title = words::quoted(&section.title);
    let message =
        format!("{} would stop loading {path}, and with it the protected section {title}", input.after.title());
    let mut violation = Violation::new(path, &pair.cwd, message).identity(&section.title);
    if let Some(document) = input.after.view.document(path) {
        violation = violation.pointing_into(&document, section.range.start, "no longer loaded");
    }
    violation = violation.by_hand(
        Need::Writing,
        match input.after.view.own_file(&path.dir()) {
            Some(successor) => format!("copy the section into {}, which loads in its place", successor.path),
            None => "move the section into a file that loads".to_owned(),
        },
    );
    violation
        .edit(input.edits.largest_growth(pair))
        .by_hand(Need::Intent, format!("undo the edit that keeps {path} from loading"))
}
