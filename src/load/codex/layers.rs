//! Finds each directory's root and stacks the project configs from there down.

use std::rc::Rc;

use super::assumptions::AppliedTrust;
use super::config::{Config, Owner, Reader};
use super::values::Values;
use super::{CONFIG_DIR, CONFIG_PATH, Codex, DEFAULT_MARKER, DEFAULT_MAX_BYTES, HARNESS};
use crate::load::names::Names;
use crate::load::node::Descent;
use crate::load::settings::Settings;
use crate::load::{Limit, Origin, Problem, Refusal, Trust};
use crate::repo::snapshot::{Kind, MAX_CONFIG_BYTES, Resolved, Unknown, Why};
use crate::text::{Place, RepoPath};

pub type Loaded = Result<Option<Rc<Config>>, Problem>;

/// The layers that apply in a directory, merged.
pub struct Stack {
    pub values: Values,
    pub applied_trust: AppliedTrust,
    pub settings: Rc<Settings>,
    pub descent: Rc<Descent>,
    /// The worst fault of any layer, which no later layer can mend.
    fault: Option<Problem>,
}

impl Codex {
    pub(super) fn stack(&self, dir: &RepoPath) -> Rc<Stack> {
        let mut known = self.stacks.borrow_mut();
        if let Some(stack) = known.get(dir) {
            return stack.clone();
        }
        let unknown: Vec<_> = dir.ancestors().take_while(|ancestor| !known.contains_key(ancestor)).collect();
        for dir in unknown.into_iter().rev() {
            let parent = known.get(&dir.dir()).cloned();
            let stack = self.stack_below(&dir, parent);
            known.insert(dir, stack);
        }
        known[dir].clone()
    }

    fn stack_below(&self, dir: &RepoPath, parent: Option<Rc<Stack>>) -> Rc<Stack> {
        let marker = self.has_marker(dir);
        let inherited = match parent.filter(|parent| parent.settings.is_rooted && marker == Ok(false)) {
            Some(parent) => parent,
            None => {
                let refusal = self.assumed.user_refusal.clone().map(Problem::Refuses);
                let fault = refusal.or(marker.clone().err().map(Problem::Unknown));
                self.build(dir, marker != Ok(false), self.assumed.trust_at_start(dir, dir), &self.assumed.user, fault)
            }
        };
        let applied_trust = self.assumed.trust_at_start(dir, &inherited.settings.root);
        let (values, fault) = match (self.config(dir), &inherited.fault) {
            (Ok(None), _) | (Err(_), Some(Problem::Refuses(_))) | (Err(Problem::Unknown(_)), Some(_)) => {
                if inherited.applied_trust == applied_trust {
                    return inherited;
                }
                (inherited.values.clone(), inherited.fault.clone())
            }
            (Ok(Some(config)), fault) => (inherited.values.under(&config.values), fault.clone()),
            (Err(problem), _) => (inherited.values.clone(), Some(problem)),
        };
        self.build(&inherited.settings.root, inherited.settings.is_rooted, applied_trust, &values, fault)
    }

    fn build(
        &self,
        root: &RepoPath,
        is_rooted: bool,
        applied_trust: AppliedTrust,
        values: &Values,
        fault: Option<Problem>,
    ) -> Rc<Stack> {
        let values = values.under(&self.assumed.managed).under(&self.assumed.forced);
        let max_bytes = values.max_bytes.as_ref().and_then(|setting| setting.value).unwrap_or(DEFAULT_MAX_BYTES);
        let (limit, mut descents) = (Limit::Shared(max_bytes), self.descents.borrow_mut());
        let (overrides, standard) = HARNESS.file_names.split_at(1);
        let (names, descents) = (descents.entry(values.fallback_list()))
            .or_insert_with_key(|list| (Rc::new(Names::new(overrides, standard, list)), Default::default()));
        let settings = Settings {
            root: root.clone(),
            is_rooted,
            root_markers: self.markers.clone(),
            limit,
            limit_origin: Origin::of(&values.max_bytes),
            names: names.clone(),
            names_origin: Origin::of(&values.fallbacks),
            problem: fault.clone().or_else(|| values.type_error().map(Problem::Refuses)),
            listed: self.assumed.listed(&values, max_bytes, names, &applied_trust),
            assumptions: self.assumed.sentences(&applied_trust, is_rooted),
        };
        let descent = descents.entry((root.clone(), limit)).or_default().clone();
        Rc::new(Stack { values, applied_trust, settings: Rc::new(settings), descent, fault })
    }

    pub(super) fn has_marker(&self, dir: &RepoPath) -> Result<bool, Unknown> {
        if self.project_root.as_ref() == Some(dir) {
            return Ok(true);
        }
        for marker in self.markers.iter() {
            // Git's own directory is in every checkout and in no tree.
            let is_git = marker.split('/').find(|name| *name != ".") == Some(DEFAULT_MARKER);
            let found = match is_git && (dir.is_root() || !self.snapshot.is_disk()) {
                true => dir.is_root(),
                false => {
                    !matches!(self.snapshot.resolve(dir, marker.as_bytes())?, Resolved::Absent | Resolved::Failed(_))
                }
            };
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The config that applies in `dir` itself.
    pub fn config(&self, dir: &RepoPath) -> Loaded {
        if !self.snapshot.may_hold(dir, CONFIG_DIR) {
            return Ok(None);
        }
        self.configs.borrow_mut().entry(dir.clone()).or_insert_with(|| self.load_config(dir)).clone()
    }

    /// The real file in which a higher limit would take effect for the chain of `dir`, and whether it has table headers.
    pub fn limit_config(&self, dir: &RepoPath) -> Option<(RepoPath, bool)> {
        let settings = self.stack(dir).settings.clone();
        let dir = match &settings.limit_origin {
            Origin::Assumed(_) => return None,
            _ if self.assumed.managed.max_bytes.is_some() => return None,
            Origin::Project(place) => place.path.dir().dir(),
            Origin::Default | Origin::User(_) => settings.root.clone(),
        };
        if !self.trusts_config_in(&dir) {
            return None;
        }
        let path = dir.join(CONFIG_PATH);
        if let Some(config) = self.config(&dir).ok()? {
            return Some((self.snapshot.file_in(&dir, CONFIG_PATH).ok()??.path, config.has_tables));
        }
        let is_free = match self.snapshot.entry(&dir.join(CONFIG_DIR)).ok()? {
            Some(entry) => entry.kind == Kind::Dir && self.snapshot.entry(&path).ok()?.is_none(),
            None => true,
        };
        is_free.then_some((path, false))
    }

    fn trusts_config_in(&self, dir: &RepoPath) -> bool {
        // Only a trust entry makes the root worth looking for.
        let is_root = |above: &RepoPath| self.assumed.trust_entries.is_none() || self.has_marker(above) != Ok(false);
        let root = dir.ancestors().find(is_root);
        self.assumed.applied_trust(&[dir, root.as_ref().unwrap_or(dir)]).trust == Trust::Trusted
    }

    fn load_config(&self, dir: &RepoPath) -> Loaded {
        let resolve = |path: &str| self.snapshot.resolve(dir, path.as_bytes());
        if !matches!(resolve(CONFIG_DIR)?, Resolved::Dir(_)) {
            return Ok(None);
        }
        let path = dir.join(CONFIG_PATH);
        let refuse = |reason: String| {
            let place = Place { path: path.clone(), line: None };
            Err(Problem::Refuses(Refusal { place, reason, is_personal: false }))
        };
        let file = match resolve(CONFIG_PATH)? {
            Resolved::File(file) => file,
            Resolved::Absent => return Ok(None),
            Resolved::Dir(_) => return refuse("it is a directory".into()),
            Resolved::Failed(error) => return refuse(format!("it {error}")),
            Resolved::Special => return Err(Why::Unreadable("it is not a regular file".into()).at(&path).into()),
        };
        let bytes = self.snapshot.open(&file, MAX_CONFIG_BYTES).and_then(|document| document.text())?;
        // Without trust, Codex still reads the file, and only then sets it aside.
        let reader = Reader::new(&path, Owner::Project, &bytes).map_err(Problem::Refuses)?;
        if !self.trusts_config_in(dir) {
            return Ok(None);
        }
        Ok(Some(Rc::new(reader.parse().map_err(Problem::Refuses)?)))
    }
}
