//! Names for commits: revisions as typed, `HEAD`, the other side of a merge, and refs.

use bstr::ByteSlice;
use gix::objs::Kind;

use super::{Repository, describe};
use crate::repo::snapshot::Id;
use crate::text::{Context, Error, Result};

impl Repository {
    /// The commit or tree that `spec` names.
    pub fn resolve(&self, spec: &str) -> Result<Id> {
        let id = match self.parse_id(spec) {
            Some(id) => Some(id).filter(|&id| self.objects.store.header(id).is_ok()),
            None if self.has_reftable() => self.rev_parse(&["--verify", "--quiet", "--end-of-options", spec])?.pop(),
            None => self.inner.rev_parse_single(spec).ok().map(gix::Id::detach),
        };
        let unknown = || {
            let error = Error::new(format!("unknown revision '{spec}'"));
            if self.is_shallow() { error.help(Self::DEEPEN) } else { error }
        };
        match self.objects.peel(id.ok_or_else(unknown)?) {
            Ok((_, Kind::Blob)) => Err(Error::new(format!("'{spec}' names a file, not a commit or a tree"))),
            Ok((id, _)) => Ok(id),
            Err(_) if self.is_shallow() => Err(unknown()),
            Err(error) => Err(error),
        }
    }

    pub const DEEPEN: &str = "this clone is shallow: run `git fetch --unshallow`, or in CI check out with \
                              `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)";

    /// A full object id of this repository's length.
    pub fn parse_id(&self, hex: &str) -> Option<Id> {
        Id::from_hex(hex.as_bytes()).ok().filter(|id| id.kind() == self.inner.object_hash())
    }

    /// The commit behind `id`, or `None` if this clone lacks it or a tag names something else.
    pub fn as_commit(&self, id: Id) -> Option<Id> {
        self.commit_behind(id).ok()?
    }

    /// The same for an object that must be there.
    pub fn commit_behind(&self, id: Id) -> Result<Option<Id>> {
        self.objects.peel(id).map(|(id, kind)| (kind == Kind::Commit).then_some(id))
    }

    /// `None` on an unborn branch.
    pub fn head(&self) -> Result<Option<Id>> {
        if self.has_reftable() {
            return Ok(self.rev_parse(&["--verify", "--quiet", "HEAD"])?.pop());
        }
        let head = self.inner.head().and_then(gix::Head::try_into_peeled_id);
        Ok(head.map_err(|cause| describe(&cause)).context("cannot read HEAD")?.map(gix::Id::detach))
    }

    /// The commits that are being merged into `HEAD`.
    pub fn merge_heads(&self) -> Result<Vec<Id>> {
        let path = self.inner.git_dir().join("MERGE_HEAD");
        let text = match std::fs::read_to_string(&path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            text => text.context(format_args!("cannot read {}", path.display()))?,
        };
        let corrupt = || Error::new(format!("{} does not name a commit", path.display()));
        let commit = |hex| self.parse_id(hex).and_then(|id| self.as_commit(id)).ok_or_else(corrupt);
        text.split_whitespace().map(commit).collect()
    }

    /// The commits at the refs whose full names start with `prefix`, which ends in `/`.
    pub fn tips(&self, prefix: &str) -> Result<Vec<Id>> {
        let ids = if self.has_reftable() {
            self.rev_parse(&[&format!("--glob={prefix}*")])?
        } else {
            let refs = self.inner.references().context("cannot read the refs")?;
            let refs = refs.prefixed(prefix).context("cannot read the refs")?;
            refs.filter_map(|reference| Some(reference.ok()?.try_id()?.detach())).collect()
        };
        Ok(ids.into_iter().filter_map(|id| self.as_commit(id)).collect())
    }

    /// The full name of the ref that `name` points to, if it is symbolic.
    pub fn symbolic_target(&self, name: &str) -> Option<String> {
        if self.has_reftable() {
            return self.ask_git("symbolic-ref", &["--quiet", name]).ok()?.pop();
        }
        Some(self.inner.try_find_reference(name).ok()??.target().try_name()?.as_bstr().to_string())
    }

    pub fn is_shallow(&self) -> bool {
        self.objects.store.is_shallow()
    }

    fn has_reftable(&self) -> bool {
        self.inner.config_snapshot().string("extensions.refStorage").is_some_and(|format| format != "files")
    }

    fn rev_parse(&self, arguments: &[&str]) -> Result<Vec<Id>> {
        Ok(self.ask_git("rev-parse", arguments)?.iter().filter_map(|hex| self.parse_id(hex)).collect())
    }

    /// gix cannot read a reftable, so questions about one are put to git itself.
    fn ask_git(&self, subcommand: &'static str, arguments: &[&str]) -> Result<Vec<String>> {
        let ask = || {
            let mut git = self.git(subcommand)?.args(arguments);
            git.command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_NO_REPLACE_OBJECTS", "1");
            git.lookup()
        };
        let answer = ask().map_err(|error| error.at("cannot read the reftable"))?;
        Ok(answer.unwrap_or_default().to_str_lossy().lines().map(str::to_owned).collect())
    }
}
