//! What Codex gives the model beside the chain.

use std::path::Path;

use bstr::ByteSlice;

use super::{Codex, skills};
use crate::load::{Origin, Refusal, Setting, Uncharged};
use crate::repo::snapshot::Snapshot;
use crate::text::{Place, RepoPath, Result};

pub fn collect(codex: &Codex, dir: &RepoPath) -> Result<Uncharged> {
    let (mut uncharged, home) = (Uncharged::default(), codex.assumed.home.as_deref());
    if let Some((path, bytes)) = home.map(super::home::global_instructions).transpose()?.flatten() {
        uncharged.add("global", RepoPath::label(&path), Some(bytes));
    }
    let stack = codex.stack(dir);
    let values = &stack.values;
    if let Some(Setting { value: Some(file), origin }) = &values.model_instructions_file
        && let Some(place) = origin.place()
    {
        // A relative path starts from the directory of the config that names it.
        let is_personal = matches!(origin, Origin::User(_));
        match if is_personal { on_disk(place, file) } else { in_snapshot(&codex.snapshot, place, file) } {
            Ok((path, bytes)) => uncharged.add("model_instructions_file", path, bytes),
            Err(reason) => {
                let reason = format!("model_instructions_file names a file that is {reason}");
                uncharged.refusal = Some(Refusal { place: place.clone(), reason, is_personal });
            }
        }
    }
    if let Some(Setting { value: Some(bytes), origin }) = &values.developer_instructions
        && let Some(place) = origin.place()
    {
        uncharged.add("developer_instructions", place.path.clone(), Some(*bytes));
    }
    skills::collect(&codex.snapshot, &stack.settings.root, dir, &mut uncharged);
    Ok(uncharged)
}

type Found = Result<(RepoPath, Option<u64>), &'static str>;

fn in_snapshot(snapshot: &Snapshot, config: &Place, file: &str) -> Found {
    let relative = if cfg!(windows) { file.replace('\\', "/") } else { file.to_owned() };
    let is_relative = !relative.starts_with(['~', '/']) && Path::new(file).is_relative();
    let path = match config.path.dir().join_normalized(relative.as_bytes()) {
        Some(path) if is_relative => path,
        _ => return Ok((RepoPath::new(file), None)),
    };
    match snapshot.document_at(&path) {
        Ok(None) => Err("missing"),
        Ok(Some(document)) if document.is_blank() => Err("empty"),
        opened => Ok((path, opened.ok().flatten().map(|document| document.len))),
    }
}

fn on_disk(config: &Place, file: &str) -> Found {
    let path = match Path::new(file).strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => config.path.bytes().to_path_lossy().with_file_name("").join(file),
    };
    match path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()) {
        None => Err("missing"),
        Some(0) => Err("empty"),
        bytes => Ok((RepoPath::label(&path), bytes)),
    }
}
