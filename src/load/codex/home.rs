//! The user's own Codex settings in `$CODEX_HOME`, read only on request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, io};

use super::config::{Config, Owner, Reader};
use super::values::Values;
use super::{Assumptions, CONFIG_DIR, CONFIG_NAME, Trust};
use crate::load::{Origin, Refusal, Setting};
use crate::repo::snapshot::{MAX_CONFIG_BYTES, MAX_DOCUMENT_BYTES};
use crate::text::{Context, Error, RepoPath, Result};

pub struct Home {
    pub dir: PathBuf,
    values: Values,
    refusal: Option<Refusal>,
    trust: HashMap<String, Setting<Trust>>,
}

impl Home {
    pub fn load(profile: Option<&str>) -> Result<Self> {
        let home = env::var_os("CODEX_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(CONFIG_DIR)));
        let home = home.ok_or_else(|| Error::new("cannot find the home directory").help("set CODEX_HOME"))?;
        let mut layers: Vec<Config> = read_config(&home.join(CONFIG_NAME))?.into_iter().collect();
        if let Some(name) = profile {
            let path = home.join(format!("{name}.{CONFIG_NAME}"));
            let missing = || Error::new(format!("unknown profile '{name}': there is no {}", path.display()));
            layers.push(read_config(&path)?.ok_or_else(missing)?);
        }

        let mut user = Self { dir: home, values: Values::default(), refusal: None, trust: HashMap::new() };
        for layer in layers {
            user.values = user.values.under(&layer.values);
            user.trust.extend(layer.trust);
            if let Some(place) = layer.profile {
                user.refuse(&Origin::User(place), "`profile` cannot be set here; pass --profile instead");
            }
        }
        // Codex reads these two before any project config could replace them.
        let bad_trust = user.trust.values().filter(|entry| entry.value.is_none());
        if let Some(entry) = bad_trust.min_by_key(|entry| entry.origin.place().map(|place| place.line)).cloned() {
            user.refuse(&entry.origin, "trust_level must be \"trusted\" or \"untrusted\"");
        }
        let markers = Values { markers: user.values.markers.clone(), ..Values::default() };
        user.refusal = user.refusal.or(markers.type_error());
        Ok(user)
    }

    fn refuse(&mut self, origin: &Origin, reason: &str) {
        let refusal =
            origin.place().map(|place| Refusal { place: place.clone(), reason: reason.into(), is_personal: true });
        self.refusal = self.refusal.take().or(refusal);
    }

    /// `roots` are the directories whose trust entry covers the project, its own first.
    pub fn assumptions(self, roots: &[PathBuf]) -> Assumptions {
        let entry = roots.iter().find_map(|root| self.trust.get(trust_key(root)?));
        let within = self.trust.iter().filter_map(|(path, entry)| {
            let inside = path.strip_prefix(trust_key(roots.first()?)?)?.strip_prefix('/')?;
            Some((RepoPath::new(inside), entry.value?)).filter(|(dir, _)| !dir.is_root())
        });
        Assumptions {
            user: self.values.clone(),
            user_refusal: self.refusal.clone(),
            trust: entry.and_then(|entry| entry.value).unwrap_or(Trust::None),
            trust_origin: entry.map_or(Origin::Assumed("no entry in the user's config"), |entry| entry.origin.clone()),
            trust_within: Rc::new(within.collect()),
            forced: Values::default(),
            home: Some(Rc::new(self)),
        }
    }

    /// The global instruction file and its size once trimmed. Here a blank override falls through.
    pub fn global_instructions(&self) -> Result<Option<(PathBuf, u64)>> {
        for name in ["AGENTS.override.md", "AGENTS.md"] {
            let path = self.dir.join(name);
            let text = read_file(&path, MAX_DOCUMENT_BYTES)?.unwrap_or_default();
            match String::from_utf8_lossy(&text).trim().len() {
                0 => {}
                bytes => return Ok(Some((path, bytes as u64))),
            }
        }
        Ok(None)
    }
}

/// A directory as a trust entry spells it, which on Windows is without the prefix of a canonical path.
fn trust_key(dir: &Path) -> Option<&str> {
    dir.to_str().map(|dir| dir.strip_prefix(r"\\?\").unwrap_or(dir))
}

fn read_config(path: &Path) -> Result<Option<Config>> {
    let Some(bytes) = read_file(path, MAX_CONFIG_BYTES)? else {
        return Ok(None);
    };
    let label = RepoPath::label(path);
    match Reader::new(&label, Owner::User, &bytes).and_then(|reader| reader.parse()) {
        Ok(config) => Ok(Some(config)),
        Err(refusal) => Err(Error::new(format!("cannot use {}: {}", refusal.place, refusal.reason))),
    }
}

fn read_file(path: &Path, max_bytes: u64) -> Result<Option<Vec<u8>>> {
    let doing = format!("cannot read {}", path.display());
    let metadata = match path.metadata() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        metadata => metadata.context(&doing)?,
    };
    if !metadata.is_file() {
        return Err("it is not a regular file").context(doing);
    }
    if metadata.len() > max_bytes {
        return Err(format!("it is larger than {} MiB", max_bytes >> 20)).context(doing);
    }
    fs::read(path).map(Some).context(doing)
}
