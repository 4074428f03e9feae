//! Git LFS uploads its objects from a `pre-push` hook, and silently goes without one if that name is taken.

use std::ffi::OsString;
use std::path::Path;

use super::files::HookFile;
use super::script;
use super::stage::Stage;
use crate::repo::git::Repository;
use crate::text::{Error, Result};

/// Does the work of LFS's hook if our script has taken its place. Where a hook was there before, that one runs it.
pub fn stand_in_for_lfs(arguments: &[OsString], refs: &[u8]) -> Result<()> {
    let Some(repository) = Repository::discover_with_user_config(Path::new("."))?.filter(Repository::uses_lfs) else {
        return Ok(());
    };
    let hook = HookFile::new(&repository.hooks_dir()?, Stage::PrePush);
    let has_its_place = script::was_written_whole(&hook.text()?) && !hook.has_kept();
    if has_its_place && !repository.run_lfs_pre_push(arguments, refs)? {
        return Err(Error::new("`git lfs pre-push` failed, so the push would lack its large files"));
    }
    Ok(())
}
