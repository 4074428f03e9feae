//! What Codex gives the model beside the chain.

use std::path::Path;

use super::Codex;
use crate::load::{Chain, Origin, Refusal, Setting, Uncharged, skills};
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, Resolved, Snapshot};
use crate::text::{Place, RepoPath, Result};

pub fn collect(codex: &Codex, chain: &Chain) -> Result<Uncharged> {
    let (mut uncharged, home) = (Uncharged::default(), codex.assumed.home.as_deref());
    if let Some((path, bytes)) = home.map(|home| home.global_instructions()).transpose()?.flatten() {
        uncharged.add("global", RepoPath::label(&path), Some(bytes));
    }
    let values = &codex.stack(&chain.cwd).values;
    if let Some(Setting { value: Some(file), origin }) = &values.model_instructions_file
        && let Some(place) = origin.place()
    {
        // A relative path starts from the directory of the config that names it.
        let personal = home.filter(|_| matches!(origin, Origin::User(_)));
        match personal.map_or_else(|| in_snapshot(&codex.snapshot, place, file), |home| on_disk(&home.dir, file)) {
            Ok((path, bytes)) => uncharged.add("model_instructions_file", path, bytes),
            Err(reason) => {
                let reason = format!("model_instructions_file names a file that is {reason}");
                uncharged.refusal = Some(Refusal { place: place.clone(), reason, is_personal: personal.is_some() });
            }
        }
    }
    if let Some(Setting { value: Some(bytes), origin }) = &values.developer_instructions
        && let Some(place) = origin.place()
    {
        uncharged.add("developer_instructions", place.path.clone(), Some(*bytes));
    }
    skills::collect(&codex.snapshot, chain, &[".agents/skills"], false, &mut uncharged);
    Ok(uncharged)
}

type Found = Result<(RepoPath, Option<u64>), &'static str>;

fn in_snapshot(snapshot: &Snapshot, config: &Place, file: &str) -> Found {
    let elsewhere = Ok((RepoPath::new(file), None));
    if file.starts_with(['/', '~']) {
        return elsewhere;
    }
    let mut path = config.path.dir();
    for name in file.split('/') {
        path = match name {
            "" | "." => path,
            ".." if path.is_root() => return elsewhere,
            ".." => path.dir(),
            name => path.join(name),
        };
    }
    match snapshot.resolve(&RepoPath::root(), path.bytes()) {
        Ok(Resolved::File(file)) => match snapshot.open(&file, MAX_DOCUMENT_BYTES) {
            Ok(document) if document.is_blank() => Err("empty"),
            document => Ok((path, document.ok().map(|document| document.len))),
        },
        Ok(_) => Err("missing"),
        Err(_) => Ok((path, None)),
    }
}

fn on_disk(codex_home: &Path, file: &str) -> Found {
    let path = match file.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => codex_home.join(file),
    };
    match path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()) {
        None => Err("missing"),
        Some(0) => Err("empty"),
        bytes => Ok((RepoPath::label(&path), bytes)),
    }
}
