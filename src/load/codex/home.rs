//! This machine's Codex settings, in `$CODEX_HOME` and the system's directory, read only on request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, io};

use super::config::{Config, Owner, Reader};
use super::trust::TrustEntries;
use super::values::Values;
use super::{Assumptions, CONFIG_DIR, CONFIG_NAME};
use crate::load::{Origin, Refusal, Setting, Trust};
use crate::repo::snapshot::{MAX_CONFIG_BYTES, MAX_DOCUMENT_BYTES};
use crate::text::{Context, Error, RepoPath, Result};

const MANAGED_CONFIG_NAME: &str = "managed_config.toml";
/// Takes the place of `/etc/codex`.
const SYSTEM_DIR_VARIABLE: &str = "CODEX_BUDGET_SYSTEM_DIR";

#[derive(Default)]
pub struct Home {
    dir: PathBuf,
    values: Values,
    managed: Values,
    refusal: Option<Refusal>,
    trust: HashMap<String, Setting<Trust>>,
}

impl Home {
    pub fn load(profile: Option<&str>) -> Result<Self> {
        let home = dir_from("CODEX_HOME").or_else(|| Some(env::home_dir()?.join(CONFIG_DIR)));
        let home = home.ok_or_else(|| Error::new("cannot find the home directory").help("set CODEX_HOME"))?;
        let system = system_dir();
        let mut layers = vec![read_config(&system.join(CONFIG_NAME))?, read_config(&home.join(CONFIG_NAME))?];
        if let Some(name) = profile {
            let path = home.join(format!("{name}.{CONFIG_NAME}"));
            let missing = || Error::new(format!("unknown profile '{name}': there is no {}", path.display()));
            layers.push(Some(read_config(&path)?.ok_or_else(missing)?));
        }
        // Codex has no managed config on Windows.
        let managed = if cfg!(windows) { None } else { read_config(&system.join(MANAGED_CONFIG_NAME))? };

        let mut user = Self { dir: home, ..Self::default() };
        for layer in layers.into_iter().flatten() {
            user.values = user.add(layer, user.values.clone());
        }
        user.managed = managed.map(|layer| user.add(layer, Values::default())).unwrap_or_default();
        // Codex reads these two before any project config could replace them.
        let bad_trust = user.trust.values().filter(|entry| entry.value.is_none());
        if let Some(entry) = bad_trust.min_by_key(|entry| entry.origin.place().map(|place| place.line)).cloned() {
            user.refuse(&entry.origin, "trust_level must be \"trusted\" or \"untrusted\"");
        }
        let markers = Values { markers: user.values.under(&user.managed).markers, ..Values::default() };
        user.refusal = user.refusal.or(markers.type_error());
        Ok(user)
    }

    /// Takes the trust entries of `layer`, and returns its values laid over `lower`.
    fn add(&mut self, layer: Config, lower: Values) -> Values {
        self.trust.extend(layer.trust);
        if let Some(place) = layer.profile {
            self.refuse(&Origin::User(place), "`profile` cannot be set here; pass --profile instead");
        }
        lower.under(&layer.values)
    }

    fn refuse(&mut self, origin: &Origin, reason: &str) {
        let refusal =
            origin.place().map(|place| Refusal { place: place.clone(), reason: reason.into(), is_personal: true });
        self.refusal = self.refusal.take().or(refusal);
    }

    /// `top` is the worktree that is judged, and `main` the checkout whose trust it shares.
    pub fn assumptions(mut self, top: Option<&Path>, main: Option<&Path>) -> Assumptions {
        let entries = TrustEntries::new(std::mem::take(&mut self.trust), top, cfg!(windows));
        let entry = main.and_then(|main| entries.at(main));
        Assumptions {
            user: self.values.clone(),
            user_refusal: self.refusal.clone(),
            trust: entry.and_then(|entry| entry.value).unwrap_or(Trust::None),
            trust_origin: entry.map_or(Origin::Assumed("no entry in the user's config"), |entry| entry.origin.clone()),
            trust_entries: Some(Rc::new(entries)),
            managed: self.managed.clone(),
            forced: Values::default(),
            home: Some(self.dir),
        }
    }

    /// The global instruction file and its size once trimmed. Here a blank override falls through.
    pub fn global_instructions(home: &Path) -> Result<Option<(PathBuf, u64)>> {
        for name in ["AGENTS.override.md", "AGENTS.md"] {
            let path = home.join(name);
            let text = read_file(&path, MAX_DOCUMENT_BYTES)?.unwrap_or_default();
            match String::from_utf8_lossy(&text).trim().len() {
                0 => {}
                bytes => return Ok(Some((path, bytes as u64))),
            }
        }
        Ok(None)
    }
}

fn dir_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from)
}

fn system_dir() -> PathBuf {
    let on_windows = || dir_from("ProgramData").unwrap_or_else(|| r"C:\ProgramData".into()).join(r"OpenAI\Codex");
    dir_from(SYSTEM_DIR_VARIABLE).unwrap_or_else(|| if cfg!(windows) { on_windows() } else { "/etc/codex".into() })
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
