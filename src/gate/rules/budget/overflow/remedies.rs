//! Works out remedies that are sure to clear an overflow, each with the least amount that does.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::RULE;
use super::losses::{Loss, Verdict};
use crate::gate::description::{Help, Trim};
use crate::gate::rule::{ChangeInput, Fixer, Giver, Severity};
use crate::gate::rules::config::needs_trust;
use crate::gate::shares;
use crate::load::{ChainFile, Limit, LimitSetting, View};
use crate::policy::Measure;
use crate::text::{RepoPath, sort};

const MOST_OFFERED_FILES: usize = 3;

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
    fn new(loss: &Loss<'a>) -> Self {
        Self { files: loss.chain().files(), limit: loss.chain().settings.limit, accepted: loss.accepted }
    }

    /// Counts on no free blank part of a file that has text, since a trim can move the cut past it.
    fn passes(&self, limit: Limit, trim: impl Fn(&ChainFile) -> u64) -> bool {
        self.lost(limit, trim) <= self.accepted
    }

    fn lost(&self, limit: Limit, trim: impl Fn(&ChainFile) -> u64) -> u64 {
        let (mut spent, mut lost) = (0, 0);
        for file in &self.files {
            let len = file.file_bytes() - trim(file);
            let read = limit.readable(len, spent).min(file.max_bytes.unwrap_or(len));
            lost += len - read;
            // Half of a wide space is text, so only a whole blank file is sure to be free.
            spent += if file.document.is_blank() && read == len { 0 } else { read };
        }
        lost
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
pub struct Advisor<'a> {
    input: &'a ChangeInput<'a>,
    /// What `fix` would take from each real file.
    shares: HashMap<RepoPath, u64>,
    limits: Limits,
    any_blocks: bool,
    fixer: Fixer<'a>,
    /// One command for all the findings that decide the verdict.
    fix: Option<Help>,
}

impl<'a> Advisor<'a> {
    /// `losses` are sorted with those that block first.
    pub fn new(input: &'a ChangeInput<'a>, losses: &[Loss<'_>]) -> Self {
        let any_blocks = losses.first().is_some_and(|loss| loss.verdict == Verdict::Blocks);
        let decisive: Vec<_> = losses.iter().filter(|loss| loss.verdict == Verdict::Blocks || !any_blocks).collect();
        let fixer = Fixer::new(input, &RULE);
        let severity = if any_blocks { Severity::Error } else { Severity::Warning };
        let unwaived = || decisive.iter().filter(|loss| loss.verdict != Verdict::Waived);
        let mut needs = unwaived().map(|loss| (Giver::for_change(loss.pair), loss.excess()));
        let until_it_fits = || fixer.until_it_fits(unwaived().map(|loss| &loss.pair.cwd), 0);
        let fix = unwaived()
            .next()
            .and_then(|_| fixer.just_enough(severity, Measure::Bytes, &mut needs).or_else(until_it_fits));
        // A higher limit is no way out where the finding that it brings fails too.
        let can_raise = !needs_trust::RULE.fails(input.after.policy, Severity::Error);
        let limits = Limits::new(input.after.view, if can_raise { &decisive } else { &[] });
        Self { input, shares: spread_trims(input, &decisive), limits, any_blocks, fixer, fix }
    }

    /// The remedies for the directories of one cut.
    pub fn offer(&self, losses: &[&Loss<'_>], suspects: &[RepoPath]) -> Vec<Help> {
        let (shares, is_change) = (self.shares_of(losses), self.input.parents.is_some());
        // With no edit to blame, the file that `fix` would take from comes first, and no one file gives what it spreads.
        let planned: Vec<_> = shares.iter().map(|trim| trim.path.clone()).collect();
        let singles = single_trims(losses, if is_change { suspects } else { &planned });
        let mut alternatives = if singles.is_empty() || (!is_change && shares.len() > 1) {
            vec![shares]
        } else {
            singles.into_iter().map(|trim| vec![trim]).collect()
        };
        alternatives.iter_mut().flatten().for_each(|trim| trim.generated = self.input.after.generated(&trim.path));
        let mut help: Vec<_> = alternatives.into_iter().map(Help::Trim).collect();
        let fix = self.fix.clone().filter(|_| losses[0].verdict == Verdict::Blocks || !self.any_blocks);
        let own_fix = || self.fixer.until_it_fits(losses.iter().map(|loss| &loss.pair.cwd), 0);
        self.input.offer_fix(&mut help, fix.or_else(own_fix));
        if let Some(Raise { setting, max_bytes, still_lost }) = self.limits.for_losses(losses).cloned() {
            help.push(Help::RaiseLimit { setting, max_bytes, still_lost });
        }
        help
    }

    /// The trims on the chains of `losses`, largest first. A warning beside errors has no part in their plan.
    fn shares_of(&self, losses: &[&Loss<'_>]) -> Vec<Trim> {
        let share = |file: &ChainFile| self.shares.get(id(file)).copied().unwrap_or(0);
        let models: Vec<_> = losses.iter().map(|loss| Model::new(loss)).collect();
        let shares = match models.iter().all(|model| model.passes(model.limit, share)) {
            true => models.iter().flat_map(|model| &model.files).map(|file| (id(file).clone(), share(file))).collect(),
            false => spread_trims(self.input, losses),
        };
        let mut trims: Vec<_> = shares.into_iter().map(|(path, bytes)| Trim { path, bytes, generated: None }).collect();
        trims.retain(|trim| trim.bytes > 0);
        sort::by(&mut trims, |a, b| b.bytes.cmp(&a.bytes).then(a.path.cmp(&b.path)));
        trims
    }
}

/// Files that are on every chain and large enough alone: the `suspects` first, then the largest.
pub fn single_trims(losses: &[&Loss<'_>], suspects: &[RepoPath]) -> Vec<Trim> {
    let models: Vec<_> = losses.iter().map(|loss| Model::new(loss)).collect();
    let mut common: Vec<_> = models.first().map(|model| model.files.clone()).unwrap_or_default();
    let mut seen = HashSet::new();
    common.retain(|file| !file.document.is_blank() && seen.insert(id(file)));
    for model in models.iter().skip(1) {
        let on_chain: HashSet<_> = model.files.iter().map(|file| id(file)).collect();
        common.retain(|file| on_chain.contains(&id(file)));
    }
    sort::by_key(&mut common, |file| (!suspects.contains(&file.document.path), Reverse(file.file_bytes())));
    let trims = common.into_iter().filter_map(|target| {
        let bytes = models.iter().try_fold(1, |at_least, model| {
            let works = |bytes| model.passes(model.limit, |file| if id(file) == id(target) { bytes } else { 0 });
            least(at_least, target.file_bytes(), works)
        })?;
        Some(Trim { path: target.document.path.clone(), bytes, generated: None })
    });
    let mut trims: Vec<_> = trims.take(MOST_OFFERED_FILES).collect();
    sort::by_key(&mut trims, |trim| trim.bytes);
    trims
}

/// What `fix` would take from each real file, headroom aside.
fn spread_trims(input: &ChangeInput<'_>, losses: &[&Loss<'_>]) -> HashMap<RepoPath, u64> {
    shares::for_chains(losses.iter().map(|loss| (loss.chain(), loss.accepted)), input.after.policy)
}

#[derive(Clone)]
struct Raise {
    max_bytes: u64,
    still_lost: Option<(RepoPath, u64)>,
    setting: LimitSetting,
}

/// One value for each config, enough for every finding that it governs.
struct Limits {
    configs: HashMap<RepoPath, RepoPath>,
    raises: HashMap<RepoPath, Raise>,
}

impl Limits {
    fn new(view: &View, losses: &[&Loss<'_>]) -> Self {
        let mut limits = Self { configs: HashMap::new(), raises: HashMap::new() };
        for loss in losses {
            let Some(setting) = view.loader.limit_setting(&loss.chain().cwd) else { continue };
            let (model, path) = (Model::new(loss), setting.path.clone());
            let raise = limits.raises.entry(path.clone()).or_insert(Raise { max_bytes: 0, still_lost: None, setting });
            let all = loss.chain().file_bytes().max(raise.max_bytes);
            raise.max_bytes = least(raise.max_bytes, all, |max| model.passes(Limit::Shared(max), |_| 0)).unwrap_or(all);
            limits.configs.insert(loss.pair.cwd.clone(), path);
        }
        for loss in losses {
            let raise = limits.configs.get(&loss.pair.cwd).and_then(|config| limits.raises.get_mut(config));
            let Some(raise) = raise else { continue };
            let lost = Model::new(loss).lost(Limit::Shared(raise.max_bytes), |_| 0);
            if lost > raise.still_lost.as_ref().map_or(0, |(_, most)| *most) {
                raise.still_lost = Some((loss.pair.cwd.clone(), lost));
            }
        }
        limits
    }

    fn for_losses(&self, losses: &[&Loss<'_>]) -> Option<&Raise> {
        let mut configs = losses.iter().map(|loss| self.configs.get(&loss.pair.cwd));
        let config = configs.next()??;
        configs.all(|other| other == Some(config)).then(|| self.raises.get(config))?
    }
}
