//! Works out remedies that are sure to clear an overflow, each with the least amount that does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::verdict::{Case, Verdict};
use crate::gate::finding::{Remedy, Trim};
use crate::gate::rules::ChangeInput;
use crate::gate::shares::{self, Claim, Giver, Shares};
use crate::load::{ChainFile, Limit, LimitSetting, View};
use crate::text::{RepoPath, words};

const MOST_OFFERED_FILES: usize = 3;
const MOST_NAMED_TRIMS: usize = 4;

/// The real file.
fn id(file: &ChainFile) -> &RepoPath {
    &file.document.path
}

/// One failing chain, for trying out trims and limits.
struct Model<'a> {
    files: Vec<&'a ChainFile>,
    limit: Limit,
    accepted: u64,
}

impl<'a> Model<'a> {
    fn new(case: &Case<'a>) -> Self {
        Self { files: case.chain().files(), limit: case.chain().settings.limit, accepted: case.accepted }
    }

    /// Counts on no free blank part of a file that has text, since a trim can move the cut past it.
    fn passes(&self, limit: Limit, trim: impl Fn(&ChainFile) -> u64) -> bool {
        let (mut spent, mut lost) = (0, 0);
        for file in &self.files {
            let len = file.file_bytes() - trim(file);
            let read = limit.readable(len, spent);
            lost += len - read;
            // Half of a wide space is text, so only a whole blank file is sure to be free.
            spent += if file.document.is_blank() && read == len { 0 } else { read };
        }
        lost <= self.accepted
    }
}

/// The least value from `low` to `high` that `works`, which must hold for every value above it.
fn least(mut low: u64, mut high: u64, works: impl Fn(u64) -> bool) -> Option<u64> {
    if works(low) {
        return Some(low);
    }
    if !works(high) {
        return None;
    }
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if works(middle) { high = middle } else { low = middle }
    }
    Some(high)
}

/// What is worked out once for all the findings of a report, so that no help undoes another.
pub struct Advisor {
    fix_help: &'static str,
    is_change: bool,
    /// What `fix` would take from each real file.
    shares: HashMap<RepoPath, u64>,
    limits: Limits,
}

impl Advisor {
    /// `cases` are sorted with those that block first.
    pub fn new(input: &ChangeInput<'_>, cases: &[Case<'_>]) -> Self {
        let any_blocks = cases.first().is_some_and(|case| case.verdict == Verdict::Blocks);
        let decisive: Vec<_> = cases.iter().filter(|case| case.verdict == Verdict::Blocks || !any_blocks).collect();
        Self {
            fix_help: input.fix_help(),
            is_change: input.parents.is_some(),
            shares: spread_trims(&decisive),
            limits: Limits::new(input.after.view, &decisive),
        }
    }

    /// The remedies for the directories of one cut, and the same in words.
    pub fn offer(&self, cases: &[&Case<'_>], suspects: &[RepoPath]) -> (Vec<Remedy>, Vec<String>) {
        let (mut remedies, mut help) = (Vec::new(), vec![self.fix_help.to_owned()]);
        let (shares, mut singles) = (self.shares_of(cases), single_trims(cases, suspects));
        // With no edit to blame, one file should not give what the plan spreads over several.
        if !self.is_change && shares.len() > 1 {
            singles.clear();
        }
        for same in singles.chunk_by(|a, b| a.bytes == b.bytes) {
            let paths = words::list(same.iter().map(|trim| &trim.path), "or", MOST_OFFERED_FILES);
            help.push(format!("trim {} from {paths}", words::bytes(same[0].bytes)));
        }
        remedies.extend(singles.into_iter().map(|trim| Remedy::Trim { files: vec![trim] }));
        if remedies.is_empty() {
            let parts = shares.iter().map(|trim| format!("{} from {}", words::bytes(trim.bytes), trim.path));
            let mut text = format!("trim {}", words::list(parts, "and", MOST_NAMED_TRIMS));
            if shares.len() > MOST_NAMED_TRIMS {
                text += " (--format json lists them)";
            }
            help.push(text);
            remedies.push(Remedy::Trim { files: shares });
        }
        if let Some((path, raise)) = self.limits.for_cases(cases) {
            let position = if raise.has_tables { "above the first table of" } else { "in" };
            help.push(format!("set {} = {} {position} {path} (trusted projects only)", raise.key, raise.max_bytes));
            remedies.push(Remedy::RaiseLimit { path: path.clone(), max_bytes: raise.max_bytes });
        }
        (remedies, help)
    }

    /// The trims on the chains of `cases`, largest first. A warning beside errors has no part in their plan.
    fn shares_of(&self, cases: &[&Case<'_>]) -> Vec<Trim> {
        let share = |file: &ChainFile| self.shares.get(id(file)).copied().unwrap_or(0);
        let models: Vec<_> = cases.iter().map(|case| Model::new(case)).collect();
        let shares = match models.iter().all(|model| model.passes(model.limit, share)) {
            true => models.iter().flat_map(|model| &model.files).map(|file| (id(file).clone(), share(file))).collect(),
            false => spread_trims(cases),
        };
        let mut trims: Vec<_> = shares.into_iter().map(|(path, bytes)| Trim { path, bytes }).collect();
        trims.retain(|trim| trim.bytes > 0);
        trims.sort_by(|a, b| b.bytes.cmp(&a.bytes).then(a.path.cmp(&b.path)));
        trims
    }
}

/// Files that are on every chain and large enough alone: the `suspects` first, then the largest.
pub fn single_trims(cases: &[&Case<'_>], suspects: &[RepoPath]) -> Vec<Trim> {
    let models: Vec<_> = cases.iter().map(|case| Model::new(case)).collect();
    let mut common: Vec<_> = models.first().map(|model| model.files.clone()).unwrap_or_default();
    let mut seen = HashSet::new();
    common.retain(|file| !file.document.is_blank() && seen.insert(id(file)));
    for model in models.iter().skip(1) {
        let on_chain: HashSet<_> = model.files.iter().map(|file| id(file)).collect();
        common.retain(|file| on_chain.contains(&id(file)));
    }
    common.sort_by_key(|file| (!suspects.contains(&file.document.path), Reverse(file.file_bytes())));
    let trims = common.into_iter().filter_map(|target| {
        let bytes = models.iter().try_fold(1, |at_least, model| {
            let works = |bytes| model.passes(model.limit, |file| if id(file) == id(target) { bytes } else { 0 });
            least(at_least, target.file_bytes(), works)
        })?;
        Some(Trim { path: target.document.path.clone(), bytes })
    });
    let mut trims: Vec<_> = trims.take(MOST_OFFERED_FILES).collect();
    trims.sort_by_key(|trim| trim.bytes);
    trims
}

/// What each real file gives when, on every chain, the largest are cut down to equal shares.
fn spread_trims(cases: &[&Case<'_>]) -> HashMap<RepoPath, u64> {
    let models: Vec<_> = cases.iter().map(|case| Model::new(case)).collect();
    let files: BTreeMap<_, _> = models.iter().flat_map(|model| &model.files).map(|file| (id(file), *file)).collect();
    let indices: HashMap<_, _> = files.keys().copied().zip(0..).collect();
    let givers = files.values().map(|file| file.file_bytes() as i64).map(|size| Giver { size, least: 0, most: size });
    let claims = models.iter().flat_map(|model| {
        let (all, index) = (model.files.iter(), |file: &&ChainFile| indices[id(file)]);
        match model.limit {
            Limit::Shared(limit) => {
                let excess = shares::excess(&model.files, limit.saturating_add(model.accepted));
                vec![Claim { givers: all.map(index).collect(), excess }]
            }
            Limit::PerFile(limit) => {
                all.map(|file| Claim { givers: vec![index(file)], excess: shares::excess(&[file], limit) }).collect()
            }
            Limit::None => Vec::new(),
        }
    });
    let trims = Shares::new(&givers.collect::<Vec<_>>(), &claims.collect::<Vec<_>>()).trims;
    files.into_keys().cloned().zip(trims.into_iter().map(i64::unsigned_abs)).collect()
}

struct Raise {
    max_bytes: u64,
    has_tables: bool,
    key: &'static str,
}

/// One value for each config, enough for every finding that it governs.
struct Limits {
    configs: HashMap<RepoPath, RepoPath>,
    raises: BTreeMap<RepoPath, Raise>,
}

impl Limits {
    fn new(view: &View, cases: &[&Case<'_>]) -> Self {
        let mut limits = Self { configs: HashMap::new(), raises: BTreeMap::new() };
        for case in cases {
            let Some(LimitSetting { path, key, has_tables }) = view.loader.limit_setting(case.chain()) else {
                continue;
            };
            let model = Model::new(case);
            let raise = limits.raises.entry(path.clone()).or_insert(Raise { max_bytes: 0, has_tables, key });
            let everything = model.files.iter().map(|file| file.file_bytes()).sum::<u64>().max(raise.max_bytes);
            raise.max_bytes = least(raise.max_bytes, everything, |limit| model.passes(Limit::Shared(limit), |_| 0))
                .unwrap_or(everything);
            limits.configs.insert(case.pair.cwd.clone(), path);
        }
        limits
    }

    fn for_cases(&self, cases: &[&Case<'_>]) -> Option<(&RepoPath, &Raise)> {
        let mut configs = cases.iter().map(|case| self.configs.get(&case.pair.cwd));
        let config = configs.next()??;
        configs.all(|other| other == Some(config)).then(|| self.raises.get_key_value(config))?
    }
}
