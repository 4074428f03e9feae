//! The skills that Shipfox lists: one level of folders, and one skill to a name.

use std::collections::{HashMap, HashSet};

use crate::load::Uncharged;
use crate::load::folders::{self, Folder};
use crate::load::skills::{self, Fields, SKILL_FILE};
use crate::load::uncharged::{SkillMistake, Skip};
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, Resolved, Snapshot};
use crate::text::RepoPath;

/// Preferred first.
const FOLDERS: &[&str] = &[".agents/skills", ".claude/skills", ".pi/skills", ".opencode/skills", ".cursor/skills"];

pub fn collect(snapshot: &Snapshot, root: &RepoPath, dir: &RepoPath, uncharged: &mut Uncharged) {
    let (mut files, mut names) = (HashSet::new(), HashMap::<String, RepoPath>::new());
    for Folder { path, real, .. } in folders::on_path(snapshot, root, dir, FOLDERS) {
        let listing = snapshot.listing(&real);
        for (folder, _) in listing.iter().filter(|(folder, _)| !folder.starts_with(b".")) {
            let path = path.join(folder).join(SKILL_FILE);
            let document = match snapshot.resolve(&real, RepoPath::new(folder).join(SKILL_FILE).bytes()) {
                Ok(Resolved::File(file)) if files.insert(file.path.clone()) => snapshot.open(&file, MAX_DOCUMENT_BYTES),
                Ok(_) => continue,
                Err(unknown) => Err(unknown),
            };
            let skill = document.map_err(Skip::blameless).and_then(|document| {
                let name = Fields::parse(&skills::front_matter(&document)?)?.skill_name(&path.dir())?;
                match names.entry(name.clone()).or_insert_with(|| path.clone()) {
                    winner if *winner == path => Ok((name, document.len)),
                    // A copy for another tool is no mistake.
                    winner => Err(Skip {
                        reason: format!("{winner} has the same name"),
                        mistake: (winner.dir().dir() == path.dir().dir()).then_some(SkillMistake::BadName),
                    }),
                }
            });
            uncharged.add_skill(path, skill);
        }
    }
}
