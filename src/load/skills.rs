//! The skills on a chain's path. Only a skill's name and description are loaded until it is used.

use std::collections::{HashMap, HashSet};

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::Chain;
use super::uncharged::{SkippedSkill, Uncharged, UnchargedText};
use crate::repo::snapshot::{Document, MAX_DOCUMENT_BYTES, Resolved, Snapshot};
use crate::text::{RepoPath, markdown};

const SKILL_FILE: &str = "SKILL.md";
const MOST_FRONT_MATTER_BYTES: u64 = 64 << 10;

/// Nearest first, which is the order of precedence. With `hide_by_name`, the first of a name hides the others.
pub fn collect(snapshot: &Snapshot, chain: &Chain, folders: &[&str], hide_by_name: bool, uncharged: &mut Uncharged) {
    let (mut files, mut names) = (HashSet::new(), HashMap::<String, RepoPath>::new());
    let dirs = chain.cwd.ancestors().take_while(|dir| dir.is_within(&chain.settings.root));
    for (dir, skills) in dirs.flat_map(|dir| folders.iter().map(move |skills| (dir.clone(), skills))) {
        let Ok(Resolved::Dir(real)) = snapshot.resolve(&dir, skills.as_bytes()) else {
            continue;
        };
        let listing = snapshot.list(&real).ok().flatten().unwrap_or_default();
        for (folder, _) in listing.iter().filter(|(folder, _)| !folder.starts_with(b".")) {
            let path = dir.join(skills).join(folder).join(SKILL_FILE);
            let document = match snapshot.resolve(&real, RepoPath::new(folder).join(SKILL_FILE).bytes()) {
                Ok(Resolved::File(file)) if files.insert(file.path.clone()) => snapshot.open(&file, MAX_DOCUMENT_BYTES),
                Ok(_) => continue,
                Err(unknown) => Err(unknown),
            };
            let skill = document.map_err(|unknown| unknown.to_string()).and_then(|document| {
                let name = declared_name(&document)?.unwrap_or_else(|| RepoPath::new(folder).to_string());
                match names.get(&name).filter(|_| hide_by_name) {
                    Some(winner) => Err(format!("{winner} has the same name")),
                    None => Ok((name, document.len)),
                }
            });
            match skill {
                Ok((name, bytes)) => {
                    names.insert(name.clone(), path.clone());
                    uncharged.texts.push(UnchargedText { kind: "skill", path, bytes: Some(bytes), name: Some(name) });
                }
                Err(reason) => uncharged.skipped_skills.push(SkippedSkill { path, reason }),
            }
        }
    }
}

/// The skill's `name`, if it has one, or why the skill cannot be used.
fn declared_name(document: &Document) -> Result<Option<String>, String> {
    let head = document.len.min(MOST_FRONT_MATTER_BYTES);
    let bytes = document.at_least(head).map_err(|unknown| unknown.to_string())?;
    let text = String::from_utf8_lossy(&bytes[..head as usize]);
    let yaml = &text[markdown::front_matter(&text).ok_or("it does not begin with front matter between --- lines")?];
    let mut fields = top_level_strings(yaml)?;
    fields.retain(|_, value| !value.is_empty());
    fields.get("description").ok_or("its front matter has no description")?;
    Ok(fields.remove("name"))
}

/// Reads events and builds no document, so that aliases cannot multiply it.
fn top_level_strings(yaml: &str) -> Result<HashMap<String, String>, String> {
    let mut parser = Parser::new_from_str(yaml);
    let (mut depth, mut items, mut is_mapping) = (0, Vec::new(), false);
    loop {
        let (event, _) = parser
            .next_token()
            .map_err(|error| format!("its front matter is not valid YAML (line {})", error.marker().line() + 1))?;
        match event {
            Event::StreamEnd => break,
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                is_mapping |= depth == 0 && matches!(event, Event::MappingStart(..));
                items.extend((depth == 1).then(String::new));
                depth += 1;
            }
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(text, style, ..) if depth == 1 => {
                let is_null = style == TScalarStyle::Plain && matches!(text.as_str(), "~" | "null");
                items.push(if is_null { String::new() } else { text.trim().to_owned() });
            }
            Event::Alias(_) if depth == 1 => items.push(String::new()),
            _ => {}
        }
    }
    Ok(items.chunks_exact(2).filter(|_| is_mapping).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
}
