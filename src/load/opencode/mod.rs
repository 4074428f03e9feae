//! OpenCode: every file of one name on the path, nearest first, whole.

mod config;

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::file::Pick;
use super::loader::{Harness, Loader};
use super::names::{Names, is_among};
use super::node::Node;
use super::settings::Settings;
use super::trail::Trail;
use super::{FileKind, Limit, Problem};
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, Resolved, Snapshot, Unknown};
use crate::text::RepoPath;
use crate::text::encoding::without_bom;

pub const HARNESS: Harness = Harness {
    name: "opencode",
    title: "OpenCode",
    file_names: &["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    takes_one_file: true,
    config_path: None,
    may_omit_lines: |_| false,
    decode: |file| Ok(without_bom(&file.read_part()?[..]).to_str_lossy().into_owned()),
    imports: |_| Vec::new(),
    prepare: |_| {
        Ok(Rc::new(|snapshot, assumed| {
            let root = assumed.project_root.clone().unwrap_or_default();
            let settings = Settings {
                assumptions: vec!["neither the user's own OpenCode files nor a plugin adds instructions"],
                ..Settings::fixed(root, Limit::None, Names::new(&[], HARNESS.file_names, &[]))
            };
            Box::new(OpenCode { snapshot, settings: Rc::new(settings), configs: RefCell::default() })
        }))
    },
};

struct OpenCode {
    snapshot: Rc<Snapshot>,
    settings: Rc<Settings>,
    configs: RefCell<HashMap<RepoPath, Result<(), Unknown>>>,
}

impl OpenCode {
    fn check_configs(&self, dir: &RepoPath) -> Result<(), Unknown> {
        self.configs.borrow_mut().entry(dir.clone()).or_insert_with(|| config::check(&self.snapshot, dir)).clone()
    }

    /// The first name that exists anywhere on the path is the only one read, even if it is empty or a directory.
    fn picks(&self, dir: &RepoPath) -> Result<Vec<Pick>, Unknown> {
        let mut dirs: Vec<_> = dir.ancestors().take_while(|above| above.is_within(&self.settings.root)).collect();
        let repository = dirs.iter().position(|dir| self.snapshot.is_nested_repository(dir));
        dirs.truncate(repository.map_or(dirs.len(), |nested| nested + 1));
        dirs.iter().try_for_each(|dir| self.check_configs(dir))?;
        for name in HARNESS.file_names {
            let (mut picks, mut exists) = (Vec::new(), false);
            for dir in dirs.iter().filter(|dir| self.snapshot.may_hold(dir, name)) {
                let resolved = self.snapshot.resolve(dir, name.as_bytes())?;
                exists |= !matches!(resolved, Resolved::Absent | Resolved::Failed(_));
                if let Resolved::File(file) = resolved {
                    let document = self.snapshot.open(&file, MAX_DOCUMENT_BYTES)?;
                    picks.push(Pick::new(dir.join(name), FileKind::Standard, document));
                }
            }
            if exists {
                return Ok(picks);
            }
        }
        Ok(Vec::new())
    }
}

impl Loader for OpenCode {
    fn settings(&self, _: &RepoPath) -> Rc<Settings> {
        self.settings.clone()
    }

    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>> {
        let append = |last, pick| Some(Rc::new(Node::new(last, pick, Limit::None)));
        match self.picks(dir) {
            Ok(picks) => picks.into_iter().map(Ok).fold(None, append),
            Err(unknown) => append(None, Err(Problem::Unknown(unknown))),
        }
    }

    fn own_files(&self, dir: &RepoPath) -> Vec<Pick> {
        self.picks(dir).into_iter().flatten().take(1).filter(|pick| pick.path.dir() == *dir).collect()
    }

    fn is_configured(&self, dir: &RepoPath) -> bool {
        self.check_configs(dir).is_err() || HARNESS.file_names.iter().any(|name| self.snapshot.may_hold(dir, name))
    }

    fn watched_names(&self) -> Vec<String> {
        config::NAMES.iter().chain([&config::FOLDER]).map(|&name| name.to_owned()).collect()
    }

    fn owner_of(&self, path: &RepoPath) -> Option<RepoPath> {
        let holder = if is_among(&config::NAMES, path.name()) { path.dir() } else { path.clone() };
        (holder.name() == config::FOLDER.as_bytes()).then(|| holder.dir())
    }

    fn trace(&self, dir: &RepoPath, trail: &mut Trail) {
        if self.snapshot.may_hold(dir, config::FOLDER) {
            config::paths().for_each(|path| trail.follow(&self.snapshot, dir, path.bytes()));
        }
    }
}
