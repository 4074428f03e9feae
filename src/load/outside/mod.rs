//! What reaches the model without being charged, by size and origin and never by content.

mod skills;

use std::path::Path;

use serde::Serialize;

pub use self::skills::Skipped;
use crate::load::chain::Chain;
use crate::load::settings::user::UserConfig;
use crate::load::settings::{Origin, Place, Refusal, Setting};
use crate::load::survey::Survey;
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, Resolved};
use crate::text::error::Result;
use crate::text::path::RepoPath;

#[derive(Serialize)]
pub struct Layer {
    pub kind: &'static str,
    pub path: RepoPath,
    /// `None` for a file that lies outside the snapshot.
    pub bytes: Option<u64>,
    /// A skill's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

#[derive(Default)]
pub struct Outside {
    pub layers: Vec<Layer>,
    pub skipped_skills: Vec<Skipped>,
    /// Set if `model_instructions_file` keeps Codex from starting.
    pub refusal: Option<Refusal>,
}

impl Outside {
    pub fn new(survey: &Survey, chain: &Chain, user: Option<&UserConfig>) -> Result<Self> {
        let mut outside = Self::default();
        if let Some(user) = user.filter(|_| survey.harness.reads_codex_config)
            && let Some((path, bytes)) = user.global_instructions()?
        {
            outside.add("global", RepoPath::label(&path), Some(bytes));
        }
        let values = &chain.settings.values;
        if let Some(Setting { value: Some(file), origin }) = &values.model_instructions_file {
            outside.add_model_instructions(survey, file, origin, user);
        }
        if let Some(Setting { value: Some(bytes), origin }) = &values.developer_instructions
            && let Some(place) = origin.place()
        {
            outside.add("developer_instructions", place.path.clone(), Some(*bytes));
        }
        skills::collect(survey, chain, &mut outside);
        Ok(outside)
    }

    fn add(&mut self, kind: &'static str, path: RepoPath, bytes: Option<u64>) {
        self.layers.push(Layer { kind, path, bytes, name: None });
    }

    /// A relative path starts from the directory of the config that names it.
    fn add_model_instructions(&mut self, survey: &Survey, file: &str, origin: &Origin, user: Option<&UserConfig>) {
        let found = match (origin, user) {
            (Origin::Project(place), _) => in_snapshot(survey, place, file),
            (_, Some(user)) => on_disk(&user.home, file),
            _ => return,
        };
        match (found, origin.place()) {
            (Ok((path, bytes)), _) => self.add("model_instructions_file", path, bytes),
            (Err(reason), Some(place)) => {
                let reason = format!("model_instructions_file names a file that is {reason}");
                self.refusal =
                    Some(Refusal { place: place.clone(), reason, is_personal: matches!(origin, Origin::User(_)) });
            }
            (Err(_), None) => {}
        }
    }
}

type Found = Result<(RepoPath, Option<u64>), &'static str>;

fn in_snapshot(survey: &Survey, config: &Place, file: &str) -> Found {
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
    match survey.snapshot.resolve(&RepoPath::root(), path.bytes()) {
        Ok(Resolved::File(file)) => match survey.snapshot.open(&file, MAX_DOCUMENT_BYTES) {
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
