//! What `install` and `uninstall` do to one hook. Any state that a kill leaves between two steps has a plan too.

use std::{fs, io};

use super::callers::{self, Caller};
use super::earlier::{self, Joining, Refusal};
use super::files::{self, HookFile};
use super::script::{self, Script};
use crate::text::{Context, Error, Result};

pub enum Addition {
    /// Our script or our block is in place.
    Done,
    /// Someone else's text runs the check.
    Needless(Caller),
    /// Writes our script, where the name is free or holds an older one.
    Script,
    /// The same, once the hook that is there has been kept.
    KeepAndScript,
    /// Adds our block to the hook that is there.
    Block,
    /// Puts the kept hook back, with our block.
    RestoreWithBlock,
    /// Any way of adding the check could break the hook that is there.
    Refused(Refusal),
}

impl Addition {
    pub fn plan(hook: &HookFile) -> Result<Self> {
        let text = hook.text()?;
        let ours = Script::recognise(hook.stage, &text);
        match ours {
            Some(Script::Current) => return Ok(Self::Done),
            Some(_) if hook.path.is_symlink() => return Ok(Self::Done),
            None if hook.exists() => return Self::beside_foreign(hook, &text),
            _ if !hook.has_kept() || keeps_our_script(hook)? => return Ok(Self::Script),
            _ => {}
        }
        Ok(match earlier::joining(hook, &hook.kept)? {
            Joining::Rename => Self::Script,
            Joining::AddBlock => Self::RestoreWithBlock,
            // It runs under its new name already.
            Joining::Refused(_) if ours == Some(Script::Format1 { has_twin: false }) => Self::Script,
            Joining::Refused(reason) => Self::Refused(reason),
        })
    }

    fn beside_foreign(hook: &HookFile, text: &[u8]) -> Result<Self> {
        let is_whole = script::without_block(hook.stage, text).is_some();
        if callers::file_runs_check(hook)? {
            return Ok(match (files::is_executable(&hook.path), is_whole) {
                (true, true) => Self::Done,
                (true, false) => Self::Needless(Caller::File(hook.path.clone())),
                // Making it executable would switch on the rest of it too.
                (false, _) => {
                    return Err(Error::new(format!("{} is not executable, so git skips it", hook.path.display()))
                        .help("it calls the check already; if the whole hook should run, make it executable with `chmod +x`"));
                }
            });
        }
        if script::has_block(hook.stage, text) {
            let path = hook.path.display();
            return Err(Error::new(format!("{path} was edited, and may skip the lines that `install` added"))
                .help("delete those lines, from `# Added by` down to `esac`, and run `install` again"));
        }
        // An edited script of ours still runs the kept hook, and gets a block.
        if hook.has_kept() && !hook.has_spare()? && !script::has_marker(&script::without_blocks(text)) {
            let (path, kept) = (hook.path.display(), hook.kept.display());
            return Err(Error::new(format!("cannot rename {path} to {kept}, which holds an earlier hook of yours"))
                .help("merge the two into one, or remove one, and run `install` again"));
        }
        Ok(match earlier::joining(hook, &hook.path)? {
            Joining::Rename => Self::KeepAndScript,
            Joining::AddBlock => Self::Block,
            Joining::Refused(reason) => Self::Refused(reason),
        })
    }

    pub fn apply(&self, hook: &HookFile) -> Result<()> {
        let is_ours = Script::recognise(hook.stage, &hook.text()?).is_some();
        let with_block = |text: Vec<u8>| script::with_block(hook.stage, &text);
        remove_needless_kept(hook)?;
        let applied = match self {
            Self::Done if is_ours && !files::is_executable(&hook.path) => files::make_executable(&hook.path),
            Self::Done | Self::Needless(_) | Self::Refused(_) => Ok(()),
            Self::Script => hook.write_script(false),
            Self::KeepAndScript => hook.write_script(true),
            Self::Block => edit_in_place(hook, &with_block),
            Self::RestoreWithBlock => {
                hook.rewrite(&hook.kept, &hook.path, &with_block).and_then(|()| fs::remove_file(&hook.kept))
            }
        };
        applied.context(format_args!("cannot install {}", hook.path.display()))
    }
}

pub enum Removal {
    Script,
    /// Puts the kept hook back.
    Restore,
    Block,
    /// A killed run has restored the hook already, and left the kept copy.
    Spare,
}

impl Removal {
    /// Finds what we wrote, also where a hook manager has set it aside since.
    pub fn plan(hook: HookFile) -> Result<Option<(HookFile, Self)>> {
        let is_half_done = hook.has_spare()?.then_some(Self::Spare);
        let is_half_done = is_half_done.or((!hook.exists() && hook.has_kept()).then_some(Self::Restore));
        let places = [HookFile::new(&hook.dir, hook.stage), hook.set_aside("legacy"), hook.set_aside("old")];
        for place in places {
            let text = place.text()?;
            if Script::recognise(place.stage, &text).is_some() {
                let has_earlier = place.has_kept() && !keeps_our_script(&place)?;
                return Ok(Some((place, if has_earlier { Self::Restore } else { Self::Script })));
            }
            if script::without_block(place.stage, &text).is_some() {
                return Ok(Some((place, Self::Block)));
            }
            // What a link leads to is dealt with under its own name.
            if script::has_marker(&script::without_blocks(&text)) && !place.path.is_symlink() {
                let path = place.path.display();
                return Err(Error::new(format!("{path} was edited after it was installed, so nothing was removed"))
                    .help("delete the lines that run git-codex-budget from it yourself"));
            }
        }
        Ok(is_half_done.map(|removal| (hook, removal)))
    }

    pub fn apply(&self, hook: &HookFile) -> Result<()> {
        remove_needless_kept(hook)?;
        let applied = match self {
            Self::Script => fs::remove_file(&hook.path),
            Self::Restore => fs::rename(&hook.kept, &hook.path),
            Self::Block => edit_in_place(hook, &|text| script::without_block(hook.stage, &text).unwrap_or(text)),
            Self::Spare => Ok(()),
        };
        applied.context(format_args!("cannot remove {}", hook.path.display()))
    }
}

fn remove_needless_kept(hook: &HookFile) -> Result<()> {
    if hook.has_spare()? || keeps_our_script(hook)? {
        fs::remove_file(&hook.kept).context(format_args!("cannot remove {}", hook.kept.display()))?;
    }
    Ok(())
}

/// Racing installs of format 1 could leave that, and the script then calls itself without end.
fn keeps_our_script(hook: &HookFile) -> Result<bool> {
    Ok(!hook.kept.is_symlink() && Script::recognise(hook.stage, &files::read(&hook.kept)?).is_some())
}

/// A link stays a link.
fn edit_in_place(hook: &HookFile, edit: &dyn Fn(Vec<u8>) -> Vec<u8>) -> io::Result<()> {
    let real = dunce::canonicalize(&hook.path)?;
    hook.rewrite(&real, &real, edit)
}
