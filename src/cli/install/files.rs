//! Puts a hook script in place, and takes it away, without ever losing a hook that someone else wrote.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::script;
use crate::cli::hook::Stage;
use crate::text::error::{Context, Error, Result};

/// The names under which pre-commit and lefthook keep a hook that they replace.
const DISPLACED_SUFFIXES: [&str; 2] = ["legacy", "old"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Absent,
    Ours,
    /// It runs this tool, but is not a script as `install` writes it.
    Edited,
    Foreign,
}

pub struct HookFile {
    pub stage: Stage,
    pub path: PathBuf,
    pub kept: PathBuf,
}

impl HookFile {
    pub fn new(dir: &Path, stage: Stage) -> Self {
        Self { stage, path: dir.join(stage.name()), kept: dir.join(script::kept_name(stage)) }
    }

    pub fn has_kept(&self) -> bool {
        self.kept.symlink_metadata().is_ok()
    }

    fn text(&self) -> Result<Vec<u8>> {
        match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            text => text.context(format_args!("cannot read {}", self.path.display())),
        }
    }

    fn state(&self) -> Result<State> {
        Ok(match self.text()? {
            _ if self.path.symlink_metadata().is_err() => State::Absent,
            text if script::is_ours(self.stage, &text) => State::Ours,
            text if text.contains_str(script::MARKER) => State::Edited,
            _ => State::Foreign,
        })
    }

    pub fn state_for_install(&self) -> Result<State> {
        match self.state()? {
            State::Foreign if self.has_kept() => {
                let (path, kept) = (self.path.display(), self.kept.display());
                Err(Error::new(format!("{path} is another hook, and {kept} holds an earlier one"))
                    .help("merge the two, or remove one"))
            }
            state => Ok(state),
        }
    }

    /// Finds our script, also where a hook manager has set it aside since.
    pub fn installed(self) -> Result<Option<Self>> {
        let displaced = DISPLACED_SUFFIXES.map(|suffix| self.path.with_extension(suffix));
        for path in std::iter::once(self.path).chain(displaced) {
            let hook = Self { stage: self.stage, path, kept: self.kept.clone() };
            match hook.state()? {
                State::Ours => return Ok(Some(hook)),
                State::Edited => {
                    return Err(Error::new(format!(
                        "{} was edited after it was installed, so nothing was removed",
                        hook.path.display()
                    ))
                    .help("take git-codex-budget out of it by hand, or delete it"));
                }
                State::Absent | State::Foreign => {}
            }
        }
        Ok(None)
    }

    pub fn install(&self, state: State) -> Result<()> {
        let result = match state {
            State::Edited => Ok(()),
            State::Ours => make_executable(&self.path),
            State::Absent => self.write(&script::script(self.stage, &fs::read(&self.kept).unwrap_or_default()), false),
            State::Foreign => self.write(&script::script(self.stage, &self.text()?), true),
        };
        result.context(format_args!("cannot install {}", self.path.display()))
    }

    /// At every moment, the hook's name holds either the old hook or the whole new one.
    fn write(&self, script: &str, keep: bool) -> io::Result<()> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let draft = self.path.with_extension(format!("codex-budget-{}.tmp", std::process::id()));
        let result = (|| {
            let mut file = fs::File::create_new(&draft)?;
            file.write_all(script.as_bytes())?;
            file.sync_all()?;
            make_executable(&draft)?;
            if keep {
                fs::hard_link(&self.path, &self.kept).or_else(|_| fs::rename(&self.path, &self.kept))?;
            }
            fs::rename(&draft, &self.path)
        })();
        if result.is_err() {
            let _ = fs::remove_file(&draft);
        }
        result
    }

    pub fn uninstall(&self) -> Result<()> {
        let result = if self.has_kept() { fs::rename(&self.kept, &self.path) } else { fs::remove_file(&self.path) };
        result.context(format_args!("cannot remove {}", self.path.display()))
    }
}

#[cfg(unix)]
fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode();
    // Whoever may read it may run it.
    fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Git for Windows runs any hook that starts with `#!`.
#[cfg(not(unix))]
fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}
