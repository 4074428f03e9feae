//! Finds each directory's root and stacks the project configs from there down.

use std::rc::Rc;

use super::Survey;
use crate::load::settings::config::{Config, Layer, Reader};
use crate::load::settings::{
    CONFIG_DIR, CONFIG_PATH, DEFAULT_MARKER, Names, Place, Problem, Refusal, Settings, Trust, Values,
};
use crate::repo::snapshot::{MAX_CONFIG_BYTES, Resolved, Unknown, Why};
use crate::text::path::RepoPath;

pub type Loaded = Result<Option<Rc<Config>>, Problem>;

impl Survey {
    pub fn settings(&self, dir: &RepoPath) -> Rc<Settings> {
        let mut known = self.settings.borrow_mut();
        if let Some(settings) = known.get(dir) {
            return settings.clone();
        }
        let unknown: Vec<_> = dir.ancestors().take_while(|ancestor| !known.contains_key(ancestor)).collect();
        for dir in unknown.into_iter().rev() {
            let parent = known.get(&dir.dir()).cloned();
            let settings = self.settle(&dir, parent);
            known.insert(dir, settings);
        }
        known[dir].clone()
    }

    fn settle(&self, dir: &RepoPath, parent: Option<Rc<Settings>>) -> Rc<Settings> {
        let marker = self.has_marker(dir);
        let inherited = match parent.filter(|parent| parent.is_rooted && marker == Ok(false)) {
            Some(parent) => parent,
            None => {
                let refusal = self.assumed.user_refusal.clone().map(Problem::Refuses);
                let fault = refusal.or(marker.clone().err().map(Problem::Unknown));
                self.build(dir, marker != Ok(false), &self.assumed.user, fault)
            }
        };
        let (values, fault) = match (self.config(dir), &inherited.fault) {
            (Ok(None), _) | (Err(_), Some(Problem::Refuses(_))) | (Err(Problem::Unknown(_)), Some(_)) => {
                return inherited;
            }
            (Ok(Some(config)), fault) => (inherited.values.under(&config.values), fault.clone()),
            (Err(problem), _) => (inherited.values.clone(), Some(problem)),
        };
        self.build(&inherited.root, inherited.is_rooted, &values, fault)
    }

    fn build(&self, root: &RepoPath, is_rooted: bool, values: &Values, fault: Option<Problem>) -> Rc<Settings> {
        let values = values.under(&self.assumed.forced);
        let mut names = self.names.borrow_mut();
        let names =
            names.entry(values.fallback_list()).or_insert_with_key(|list| Rc::new(Names::new(self.harness, list)));
        let max_bytes = values.max_bytes.as_ref().and_then(|setting| setting.value).unwrap_or(self.harness.max_bytes);
        Rc::new(Settings { root: root.clone(), is_rooted, max_bytes, names: names.clone(), values, fault })
    }

    pub(super) fn has_marker(&self, dir: &RepoPath) -> Result<bool, Unknown> {
        if self.assumed.project_root.as_ref() == Some(dir) {
            return Ok(true);
        }
        for marker in self.markers.iter() {
            let found = match marker.as_str() {
                DEFAULT_MARKER if dir.is_root() || !self.snapshot.is_disk() => dir.is_root(),
                _ => !matches!(self.snapshot.resolve(dir, marker.as_bytes())?, Resolved::Absent | Resolved::Failed(_)),
            };
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The config that applies in `dir` itself.
    pub fn config(&self, dir: &RepoPath) -> Loaded {
        let listing = self.snapshot.list(dir).map_err(Problem::Unknown)?;
        if !self.harness.reads_codex_config
            || listing.is_none_or(|listing| listing.get(CONFIG_DIR.as_bytes()).is_none())
        {
            return Ok(None);
        }
        self.configs.borrow_mut().entry(dir.clone()).or_insert_with(|| self.load_config(dir)).clone()
    }

    /// The real file behind the config of `dir`.
    pub fn config_file(&self, dir: &RepoPath) -> Option<RepoPath> {
        match self.snapshot.resolve(dir, CONFIG_PATH.as_bytes()) {
            Ok(Resolved::File(file)) => Some(file.path),
            _ => None,
        }
    }

    fn load_config(&self, dir: &RepoPath) -> Loaded {
        let resolve = |path: &str| self.snapshot.resolve(dir, path.as_bytes()).map_err(Problem::Unknown);
        if !matches!(resolve(CONFIG_DIR)?, Resolved::Dir(_)) {
            return Ok(None);
        }
        let path = dir.join(CONFIG_PATH);
        let refuse = |reason: String| {
            Err(Problem::Refuses(Refusal {
                place: Place { path: path.clone(), line: None },
                reason,
                is_personal: false,
            }))
        };
        let file = match resolve(CONFIG_PATH)? {
            Resolved::File(file) => file,
            Resolved::Absent => return Ok(None),
            Resolved::Dir(_) => return refuse("it is a directory".into()),
            Resolved::Failed(error) => return refuse(format!("it {error}")),
            Resolved::Special => {
                return Err(Problem::Unknown(Why::Unreadable("it is not a regular file".into()).at(&path)));
            }
        };
        let bytes = self.snapshot.open(&file, MAX_CONFIG_BYTES).and_then(|document| document.text());
        let bytes = bytes.map_err(Problem::Unknown)?;
        // Without trust, Codex still reads the file, and only then sets it aside.
        let reader = Reader::new(&path, Layer::Project, &bytes).map_err(Problem::Refuses)?;
        if self.assumed.trust_in(dir) != Trust::Trusted {
            return Ok(None);
        }
        Ok(Some(Rc::new(reader.parse().map_err(Problem::Refuses)?)))
    }
}
