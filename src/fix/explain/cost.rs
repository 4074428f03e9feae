//! What the agents load before and after a plan, and what else could be done where no plan is harmless.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::fix::choose::allot::Allotment;
use crate::fix::demand::asked::Asked;
use crate::fix::plan::{Cost, EqualShares, Fullest, Loaded, OtherWays, ScopeCost};
use crate::fix::read::corpus::Corpus;
use crate::gate::description::Help;
use crate::gate::shares::{self, Order};
use crate::load::Chain;
use crate::policy::Shares;
use crate::text::{RepoPath, Result};

pub fn costs(before: &Corpus, after: &Corpus) -> Vec<Cost> {
    let mut costs = Vec::new();
    for (old, new) in before.project.views.iter().zip(&after.project.views) {
        let root = old.project_root();
        let loaded = |old: &Chain, new: &Chain| Loaded { before: old.charged_bytes(), after: new.charged_bytes() };
        let mut others = Vec::new();
        for chain in before.chains().iter().filter(|chain| chain.harness == old.harness && chain.cwd != root) {
            let new = new.chain(&chain.cwd);
            if !new.same_as(chain) {
                others.push(ScopeCost { cwd: chain.cwd.clone(), loaded: loaded(chain, &new) });
            }
        }
        let (old_root, new_root) = (old.chain(&root), new.chain(&root));
        if others.is_empty() && new_root.same_as(&old_root) {
            continue;
        }
        let middle = |of: fn(Loaded) -> u64| median(others.iter().map(|scope| of(scope.loaded)).collect());
        let medians = middle(|loaded| loaded.before).zip(middle(|loaded| loaded.after));
        let shrunk = others.iter().filter(|scope| scope.loaded.after < scope.loaded.before);
        costs.push(Cost {
            harness: old.harness,
            root: loaded(&old_root, &new_root),
            other_scopes: others.len(),
            only_other: if let [only] = &others[..] { Some(only.cwd.clone()) } else { None },
            median: medians.map(|(before, after)| Loaded { before, after }),
            worst: shrunk.min_by_key(|scope| (Reverse(scope.loaded.before - scope.loaded.after), &scope.cwd)).cloned(),
        });
    }
    costs
}

pub fn fullest(after: &Corpus, asked: &Asked) -> Option<Fullest> {
    let limited = after.chains().iter().filter(|chain| chain.max_bytes().is_some() && asked.covers(&chain.cwd));
    let chain = limited.min_by_key(|chain| chain.tightness())?;
    Some(Fullest {
        harness: chain.harness,
        cwd: chain.cwd.clone(),
        bytes: chain.file_bytes(),
        limit: chain.max_bytes()?,
    })
}

fn median(mut values: Vec<u64>) -> Option<u64> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// `None` unless files below the root give text although the root leaves them less than a quarter of the limit.
pub fn other_ways(allotment: &Allotment<'_>) -> Result<Option<OtherWays>> {
    let gain = |allotment: &Allotment<'_>, path: &RepoPath| allotment.share(path).map_or(0, |s| s.selection.gain.bytes);
    let rooms = allotment.demands.iter().filter_map(|demand| {
        let (limit, root) = (demand.cut_at?, allotment.share(demand.root.as_ref()?)?);
        let room = limit - root.document.len as i64 + root.selection.gain.bytes;
        let mut below = demand.files.iter().filter(|file| file.path != root.document.path);
        (room < shares::quarter(limit) && below.any(|file| gain(allotment, &file.path) > 0)).then_some(room)
    });
    let Some(room) = rooms.min() else { return Ok(None) };

    let corpus = &allotment.givers.corpus;
    let limited = corpus.chains().iter().filter(|chain| chain.max_bytes().is_some());
    let Some(worst) = limited.max_by_key(|chain| chain.lost_bytes()) else { return Ok(None) };
    let chains = || corpus.chains().iter().filter(|chain| chain.harness == worst.harness);
    let view = corpus.project.view(worst.harness);
    let max_bytes = chains().filter(|chain| chain.lost_bytes() > 0).map(Chain::file_bytes).max().unwrap_or(0);
    let raise_limit = view.loader.limit_setting(&worst.cwd).map(|setting| Help::raise_limit(setting, max_bytes));

    let order = Order::Shares(Shares::Equal);
    let mut equal = Allotment::new(allotment.givers, allotment.demands, order, None, &HashSet::new())?;
    equal.run()?;
    let gained = |chain: &Chain| chain.files().iter().map(|file| gain(&equal, &file.document.path) as u64).sum::<u64>();
    let mut loads: HashMap<_, _> = chains().map(|chain| (&chain.cwd, chain.file_bytes() - gained(chain))).collect();
    let fits = (0..equal.demands.len()).all(|demand| equal.shortfall(demand).of_limit <= 0);
    let equal_shares = loads.remove(&view.project_root()).zip(median(loads.into_values().collect()));
    let equal_shares =
        equal_shares.filter(|_| fits).map(|(root_bytes, median_bytes)| EqualShares { root_bytes, median_bytes });
    Ok(Some(OtherWays { room_below_root: room as u64, equal_shares, raise_limit }))
}
