//! Shipfox's two harnesses, which differ only in the name that they prefer.

use std::borrow::Cow;
use std::rc::Rc;

use super::chain::{Chain, Descent, Node, Pick};
use super::loader::{Assumptions, Harness, Loader};
use super::names::Names;
use super::settings::{ListedSetting, Settings};
use super::{Limit, Origin, Problem, Uncharged, select, skills};
use crate::repo::snapshot::Snapshot;
use crate::text::{RepoPath, Result, words};

const MAX_BYTES: u64 = 65_536;
/// Preferred first.
const SKILL_DIRS: &[&str] = &[".agents/skills", ".claude/skills"];

pub const PI: Harness = Harness {
    name: "shipfox-pi",
    title: "Shipfox (pi)",
    file_names: &["AGENTS.md", "CLAUDE.md"],
    decode,
    loader: |snapshot, assumed| Shipfox::boxed(snapshot, assumed, PI.file_names),
};

pub const CLAUDE: Harness = Harness {
    name: "shipfox-claude",
    title: "Shipfox (claude)",
    file_names: &["CLAUDE.md", "AGENTS.md"],
    decode,
    loader: |snapshot, assumed| Shipfox::boxed(snapshot, assumed, CLAUDE.file_names),
};

/// A character that the cut splits is left out.
fn decode(part: &[u8], is_cut: bool) -> Cow<'_, str> {
    let tail = part.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let is_split = is_cut && std::str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    String::from_utf8_lossy(&part[..part.len() - if is_split { tail.len() } else { 0 }])
}

struct Shipfox {
    snapshot: Rc<Snapshot>,
    settings: Rc<Settings>,
    descent: Descent,
}

impl Shipfox {
    fn boxed(snapshot: Rc<Snapshot>, assumed: &Assumptions, names: &[&str]) -> Box<dyn Loader> {
        let max_bytes = assumed.max_bytes.as_ref().and_then(|setting| setting.value).unwrap_or(MAX_BYTES);
        let (root, origin) = (assumed.project_root.clone().unwrap_or_default(), Origin::of(&assumed.max_bytes));
        let value = words::number(max_bytes);
        let settings = Settings {
            limit_origin: origin.clone(),
            listed: vec![ListedSetting { key: "max_bytes", label: "limit", value, origin }],
            assumptions: vec!["this harness behaves as its published documentation says"],
            ..Settings::fixed(root, Limit::Shared(max_bytes), Names::new(&[], names, &[]))
        };
        Box::new(Self { snapshot, settings: Rc::new(settings), descent: Descent::default() })
    }

    /// A blank file, or one that cannot be looked up, is passed over for the next name.
    fn pick(&self, dir: &RepoPath) -> Result<Option<Pick>, Problem> {
        for candidate in select::candidates(&self.snapshot, dir, &self.settings.names)? {
            if let Ok(Some(pick)) = candidate.open(&self.snapshot)?
                && !pick.document.is_blank()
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
        self.descent.last_node(&self.settings, dir, |dir| self.pick(dir).transpose())
    }

    fn own_files(&self, dir: &RepoPath) -> Vec<Pick> {
        self.pick(dir).into_iter().flatten().collect()
    }

    fn uncharged(&self, chain: &Chain) -> Result<Uncharged> {
        let mut uncharged = Uncharged::default();
        skills::collect(&self.snapshot, chain, SKILL_DIRS, true, &mut uncharged);
        Ok(uncharged)
    }
}
