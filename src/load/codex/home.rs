//! This machine's Codex settings, in `$CODEX_HOME` and the system's directory, read only on request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, io};

use super::config::{Config, Owner, Reader};
use super::trust::TrustEntries;
use super::values::Values;
use super::{Assumptions, CONFIG_DIR, CONFIG_NAME, HARNESS};
use crate::load::{Origin, Refusal, Trust, UserConfig};
use crate::repo::snapshot::{MAX_CONFIG_BYTES, MAX_DOCUMENT_BYTES};
use crate::text::{Context, Error, Place, RepoPath, Result};

const MANAGED_CONFIG_NAME: &str = "managed_config.toml";
/// Takes the place of `/etc/codex`.
const SYSTEM_DIR_VARIABLE: &str = "CODEX_BUDGET_SYSTEM_DIR";

/// What this machine's files say about how Codex is run.
pub fn assumptions(UserConfig { profile, worktree, main_worktree }: &UserConfig) -> Result<Assumptions> {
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
    let all: Vec<_> = layers.iter().flatten().chain(&managed).collect();
    let trust: HashMap<_, _> = all.iter().flat_map(|layer| layer.trust.clone()).collect();
    let user = layers.iter().flatten().fold(Values::default(), |lower, layer| lower.under(&layer.values));
    let managed = managed.as_ref().map(|layer| layer.values.clone()).unwrap_or_default();

    let refuse = |place: &Place, why: &str| Refusal { place: place.clone(), reason: why.into(), is_personal: true };
    let profile = all.iter().find_map(|layer| layer.profile.as_ref());
    // Codex reads these two before any project config could replace them.
    let bad_trust = trust.values().filter(|entry| entry.value.is_none()).filter_map(|entry| entry.origin.place());
    let markers = Values { markers: user.under(&managed).markers, ..Values::default() };
    let user_refusal = match (profile, bad_trust.min_by_key(|place| place.line)) {
        (Some(place), _) => Some(refuse(place, "`profile` cannot be set here; pass --profile instead")),
        (_, Some(place)) => Some(refuse(place, "trust_level must be \"trusted\" or \"untrusted\"")),
        (None, None) => markers.type_error(),
    };
    let entries = TrustEntries::new(trust, worktree.as_deref(), cfg!(windows));
    let entry = main_worktree.as_ref().and_then(|main| entries.at(main));
    Ok(Assumptions {
        home: Some(home),
        user,
        user_refusal,
        managed,
        forced: Values::default(),
        trust: entry.and_then(|entry| entry.value).unwrap_or(Trust::None),
        trust_origin: entry.map_or(Origin::Assumed("no entry in the user's config"), |entry| entry.origin.clone()),
        trust_entries: Some(Rc::new(entries)),
    })
}

/// The global instruction file and its size once trimmed. Here a blank override falls through.
pub fn global_instructions(home: &Path) -> Result<Option<(PathBuf, u64)>> {
    for path in HARNESS.file_names.iter().map(|name| home.join(name)) {
        let text = read_file(&path, MAX_DOCUMENT_BYTES)?.unwrap_or_default();
        if let bytes @ 1.. = String::from_utf8_lossy(&text).trim().len() {
            return Ok(Some((path, bytes as u64)));
        }
    }
    Ok(None)
}

fn dir_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from)
}

fn system_dir() -> PathBuf {
    let on_windows = || dir_from("ProgramData").unwrap_or_else(|| r"C:\ProgramData".into()).join(r"OpenAI\Codex");
    dir_from(SYSTEM_DIR_VARIABLE).unwrap_or_else(|| if cfg!(windows) { on_windows() } else { "/etc/codex".into() })
}

fn read_config(path: &Path) -> Result<Option<Config>> {
    let Some(bytes) = read_file(path, MAX_CONFIG_BYTES)? else { return Ok(None) };
    let config = Reader::new(&RepoPath::label(path), Owner::User, &bytes).and_then(|reader| reader.parse());
    config.map(Some).map_err(|refusal| Error::new(format!("cannot use {}: {}", refusal.place, refusal.reason)))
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
