//! The files that the editor has open in one worktree, and the diagnostics that it was sent for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::protocol::PublishDiagnostics;
use super::uri;
use crate::cli::flags::Judging;
use crate::cli::panics;
use crate::commands::editor::{Judged, Session};
use crate::repo::git::Repository;
use crate::report::lsp::{self, Diagnostic};
use crate::text::{RepoPath, Result};

pub struct OpenFile {
    /// The real file, behind any link.
    pub path: RepoPath,
    pub text: String,
}

pub struct OpenProject {
    root: PathBuf,
    /// By URI.
    pub files: BTreeMap<String, OpenFile>,
    pub needs_judging: bool,
    /// `None` until the repository has been read.
    session: Option<Session>,
    published: BTreeMap<String, Vec<Diagnostic>>,
}

/// The top of the worktree that holds a file, and the file's path in it. The file need not exist yet.
pub fn locate(file: &Path) -> Result<Option<(PathBuf, RepoPath)>> {
    let real = file.ancestors().find_map(|above| {
        let rest = file.strip_prefix(above).ok()?.components();
        Some(dunce::canonicalize(above).ok()?.components().chain(rest).collect::<PathBuf>())
    });
    let Some(real) = real else { return Ok(None) };
    let Some(dir) = real.ancestors().skip(1).find(|dir| dir.is_dir()) else { return Ok(None) };
    let repository = Repository::discover(dir)?;
    let Some(root) = repository.as_ref().and_then(Repository::workdir) else { return Ok(None) };
    Ok(RepoPath::below(root, &real).map(|path| (root.to_owned(), path)))
}

impl OpenProject {
    pub fn new(root: PathBuf) -> Self {
        Self { root, files: BTreeMap::new(), needs_judging: true, session: None, published: BTreeMap::new() }
    }

    /// Notices a commit, a checkout or an edit that was made outside the editor.
    pub fn poll(&mut self) {
        self.needs_judging |=
            self.session.as_ref().is_none_or(|session| session.is_outdated() || session.has_edited_sources());
    }

    /// Judges again, and returns the diagnostics of each file for which they changed.
    pub fn update(&mut self, flags: &Judging) -> Vec<PublishDiagnostics> {
        self.needs_judging = false;
        let current = self.diagnostics(flags);
        let cleared = self.published.keys().filter(|uri| !current.contains_key(*uri));
        let changed = current.keys().filter(|uri| self.published.get(*uri) != current.get(*uri));
        let update = |uri: &String| PublishDiagnostics {
            uri: uri.clone(),
            diagnostics: current.get(uri).cloned().unwrap_or_default(),
        };
        let updates = cleared.chain(changed).map(update).collect();
        self.published = current;
        updates
    }

    /// Makes the next update send this file's diagnostics, even if they are the same. An edit moves their marks.
    pub fn resend(&mut self, uri: &str) {
        self.published.insert(uri.to_owned(), Vec::new());
    }

    fn diagnostics(&mut self, flags: &Judging) -> BTreeMap<String, Vec<Diagnostic>> {
        let mut by_uri: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if self.files.is_empty() {
            return by_uri;
        }
        match panics::catching(|| Ok(lsp::diagnostics(&self.judge(flags)?))) {
            Ok(by_path) => {
                for (path, diagnostics) in by_path {
                    // A link that is open shows its own diagnostics and those of its target.
                    for uri in self.uris_of(&path) {
                        by_uri.entry(uri).or_default().extend(diagnostics.iter().cloned());
                    }
                }
            }
            Err(error) => by_uri.extend(self.files.keys().map(|uri| (uri.clone(), vec![lsp::of_error(&error)]))),
        }
        by_uri
    }

    fn judge(&mut self, flags: &Judging) -> Result<Judged> {
        self.session.take_if(|session| session.is_outdated());
        let session = match &mut self.session {
            Some(session) => session,
            empty => empty.insert(Session::open(&self.root, flags.request(false))?),
        };
        session.judge(&self.files.values().map(|file| (&file.path, file.text.as_str())).collect::<Vec<_>>())
    }

    /// An open file goes by the names that the editor gave it, which may be those of links.
    fn uris_of(&self, path: &RepoPath) -> Vec<String> {
        let open = self.files.iter().filter(|(_, file)| file.path == *path);
        let mut uris: Vec<_> = open.map(|(uri, _)| uri.clone()).collect();
        if uris.is_empty() {
            uris.push(uri::from_path(&self.root.join(path.bytes().to_path_lossy())));
        }
        uris
    }
}
