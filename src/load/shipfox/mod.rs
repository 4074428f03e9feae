//! Shipfox's two harnesses, which differ only in the names that they prefer.

mod skills;

use std::rc::Rc;

use bstr::ByteSlice;

use super::file::{ChainFile, Pick};
use super::loader::{Harness, Loader};
use super::names::Names;
use super::node::{Descent, Node};
use super::settings::{ListedSetting, Settings};
use super::{Assumptions, FileKind, Limit, Origin, Problem, Uncharged, select};
use crate::repo::snapshot::disk::Disk;
use crate::repo::snapshot::{Document, File, MAX_DOCUMENT_BYTES, Snapshot, Source, Unknown};
use crate::text::encoding::{is_js_space, without_bom};
use crate::text::{RepoPath, Result, words};

const MAX_BYTES: u64 = 65_536;

const PI_HOME_FILES: [&str; 4] =
    [".pi/agent/AGENTS.md", ".codex/AGENTS.md", ".config/opencode/AGENTS.md", ".claude/CLAUDE.md"];
const CLAUDE_HOME_FILES: [&str; 4] = [PI_HOME_FILES[3], PI_HOME_FILES[0], PI_HOME_FILES[1], PI_HOME_FILES[2]];

pub const PI: Harness = Harness {
    name: "shipfox-pi",
    title: "Shipfox (pi)",
    file_names: &["AGENTS.md", "CLAUDE.md"],
    takes_one_file: true,
    config_path: None,
    may_omit_lines: |_| false,
    decode,
    imports: |_| Vec::new(),
    prepare: |_| Ok(Rc::new(|snapshot, assumed| Shipfox::boxed(snapshot, assumed, PI.file_names, &PI_HOME_FILES))),
};

pub const CLAUDE: Harness = Harness {
    name: "shipfox-claude",
    title: "Shipfox (claude)",
    file_names: &["CLAUDE.md", "AGENTS.md"],
    prepare: |_| {
        Ok(Rc::new(|snapshot, assumed| Shipfox::boxed(snapshot, assumed, CLAUDE.file_names, &CLAUDE_HOME_FILES)))
    },
    ..PI
};

/// A file that is cut loses its BOM, and a character that the cut splits.
fn decode(file: &ChainFile) -> Result<String, Unknown> {
    let part = file.read_part()?;
    if file.lost_bytes() == 0 {
        return Ok(part.to_str_lossy().into_owned());
    }
    let part = without_bom(&part[..]);
    let tail = part.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let is_split = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    Ok(part[..part.len() - if is_split { tail.len() } else { 0 }].to_str_lossy().into_owned())
}

/// Shipfox looks no further than its limit.
fn is_blank(document: &Document) -> Result<bool, Unknown> {
    let head = document.len.min(MAX_BYTES + 1);
    Ok(document.at_least(head)?[..head as usize].chars().all(is_js_space))
}

/// The first of `paths` in the home directory that has text. Shipfox passes over what it cannot read.
fn home_file(paths: &[&str]) -> Option<Rc<Document>> {
    let home = std::env::home_dir()?;
    paths.iter().filter(|path| home.join(path).is_file()).find_map(|path| {
        let file = File { path: RepoPath::new(path), id: None };
        let mut document = Disk::new(home.clone()).open(&file, MAX_DOCUMENT_BYTES).ok()?;
        document.path = RepoPath::new("~").join(path);
        (!is_blank(&document).ok()?).then(|| Rc::new(document))
    })
}

struct Shipfox {
    snapshot: Rc<Snapshot>,
    settings: Rc<Settings>,
    /// Charged before any file of the repository.
    home_file: Option<Rc<Document>>,
    descent: Descent,
}

impl Shipfox {
    fn boxed(snapshot: Rc<Snapshot>, assumed: &Assumptions, names: &[&str], home_files: &[&str]) -> Box<dyn Loader> {
        let max_bytes = assumed.max_bytes.as_ref().and_then(|setting| setting.value).unwrap_or(MAX_BYTES);
        let (root, origin) = (assumed.project_root.clone().unwrap_or_default(), Origin::of(&assumed.max_bytes));
        let value = words::number(max_bytes);
        let home = "the runner's home directory has no instruction file (--user-config reads yours)";
        let assumptions = ["this harness behaves as its published source says"].into_iter();
        let settings = Settings {
            limit_origin: origin.clone(),
            listed: vec![ListedSetting { key: "max_bytes", label: "limit", value, origin }],
            assumptions: assumptions.chain((assumed.user_config.is_none()).then_some(home)).collect(),
            ..Settings::fixed(root, Limit::Shared(max_bytes), Names::new(&[], names, &[]))
        };
        let home_file = if assumed.user_config.is_some() { home_file(home_files) } else { None };
        Box::new(Self { snapshot, settings: Rc::new(settings), home_file, descent: Descent::default() })
    }

    /// A blank file, or one that cannot be looked up, is passed over for the next name.
    fn pick(&self, dir: &RepoPath) -> Result<Option<Pick>, Problem> {
        for candidate in select::candidates(&self.snapshot, dir, &self.settings.names)? {
            if let Ok(Some(pick)) = candidate.open(&self.snapshot)?
                && !is_blank(&pick.document)?
            {
                return Ok(Some(pick));
            }
        }
        Ok(None)
    }
}

impl Loader for Shipfox {
    fn settings(&self, _: &RepoPath) -> Rc<Settings> {
        self.settings.clone()
    }

    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>> {
        self.descent.last_node(&self.settings, dir, |dir| {
            let home_file = if *dir == self.settings.root { self.home_file.clone() } else { None };
            let first = home_file.map(|document| Ok(Pick::new(document.path.clone(), FileKind::Standard, document)));
            first.into_iter().chain(self.pick(dir).transpose())
        })
    }

    fn own_files(&self, dir: &RepoPath) -> Vec<Pick> {
        self.pick(dir).into_iter().flatten().collect()
    }

    fn uncharged(&self, dir: &RepoPath) -> Result<Uncharged> {
        let mut uncharged = Uncharged::default();
        skills::collect(&self.snapshot, &self.settings.root, dir, &mut uncharged);
        Ok(uncharged)
    }
}
