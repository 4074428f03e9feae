use std::cmp::Reverse;
use std::collections::BTreeSet;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use crate::gate::description::Need;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation, group};
use crate::gate::scopes;
use crate::load::{Origin, Pick, View, Watchlist};
use crate::policy::Measure;
use crate::repo::snapshot::{Kind, Snapshot};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "case-overflow",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "A chain overflows only where the case of directory names is ignored",
    harm: "On macOS and Windows, `Web` and `web` are usually one directory. So a `Web/AGENTS.md` and a \
           `web/ui/AGENTS.md` of 20,000 bytes each fit on Linux, but lose 7,232 there.",
    remedy: "Give the directories one spelling, or names that differ by more than case.",
    check: Check::Snapshot(check),
};

/// One directory's chain where case is ignored.
struct Merged {
    cwd: RepoPath,
    /// The first file that is not on the chain on Linux.
    joined: RepoPath,
    lost_bytes: u64,
}

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let view = input.view;
    // A file joins the chains below its directory's other spellings, which no change to it reaches otherwise.
    let tops = ambiguous_dirs(&view.snapshot, input.chains.iter().map(|chain| &chain.cwd));
    if tops.is_empty() {
        return Vec::new();
    }
    let mut dirs = view.watched_dirs(&Watchlist::new(view), &tops).dirs;
    dirs.retain(|dir| view.is_scope(dir));
    let mut spellings: HashMap<String, Vec<RepoPath>> = HashMap::default();
    for dir in dirs.iter().flat_map(RepoPath::ancestors).collect::<BTreeSet<_>>() {
        spellings.entry(fold(dir.bytes())).or_default().push(dir);
    }
    let judged = dirs.iter().filter(|dir| scopes::is_judged(view, dir, input.policy));
    let groups = group(judged.filter_map(|dir| merge(view, dir, &spellings)), |merged| Some(merged.joined.clone()));
    let violations = groups.iter().filter_map(|members| {
        let Merged { cwd, joined, lost_bytes } = members.iter().min_by_key(|merged| Reverse(merged.lost_bytes))?;
        let (title, lost) = (input.title(), words::bytes(*lost_bytes));
        let message = format!("on macOS and Windows, {joined} joins the chain of {cwd}, and {title} loses {lost}");
        let violation = Violation::new(joined, cwd, message).magnitude(*lost_bytes);
        let violation = violation.shared_by(members.iter().map(|merged| merged.cwd.clone()));
        let mut violation = violation.by_hand(Need::Intent, "give the directories names that differ by more than case");
        if let Some(document) = view.document(joined).filter(|document| document.len >= *lost_bytes) {
            violation = violation.help(input.shorten(*lost_bytes, Measure::Bytes, &document.path));
        }
        Some(violation)
    });
    violations.collect()
}

fn fold(name: &[u8]) -> String {
    name.to_str_lossy().to_lowercase()
}

/// The directories at or above `dirs` that have a sibling of another spelling, with those siblings.
fn ambiguous_dirs<'a>(snapshot: &Snapshot, dirs: impl Iterator<Item = &'a RepoPath>) -> Vec<RepoPath> {
    let (mut on_paths, mut parents) = (HashSet::default(), HashSet::default());
    for dir in dirs {
        let unseen = dir.ancestors().take_while(|dir| !dir.is_root() && on_paths.insert(dir.clone()));
        parents.extend(unseen.map(|dir| dir.dir()));
    }
    let mut found = BTreeSet::new();
    for parent in parents {
        let listing = snapshot.listing(&parent);
        let names = || listing.iter().filter(|(_, entry)| entry.kind == Kind::Dir).map(|(name, _)| name);
        if names().all(|name| name.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())) {
            continue;
        }
        for alike in group(names(), |name| Some(fold(name))).into_iter().filter(|alike| alike.len() > 1) {
            let alike: Vec<_> = alike.into_iter().map(|name| parent.join(name)).collect();
            if alike.iter().any(|dir| on_paths.contains(dir)) {
                found.extend(alike);
            }
        }
    }
    found.iter().filter(|dir| !dir.ancestors().skip(1).any(|above| found.contains(&above))).cloned().collect()
}

/// `None` unless `dir` loses more than it does on Linux.
fn merge(view: &View, dir: &RepoPath, spellings: &HashMap<String, Vec<RepoPath>>) -> Option<Merged> {
    let chain = Some(view.chain(dir)).filter(|chain| chain.problem.is_none())?;
    let levels = dir.ancestors().take_while(|above| above.is_within(&chain.settings.root));
    let levels: Vec<_> = levels.map(|above| &spellings[&fold(above.bytes())]).collect();
    // Of two files with one name, a checkout keeps either.
    let preference = |pick: &Pick| (chain.settings.names.rank(pick.path.name()).map(Reverse), pick.document.len);
    let survivor = |alike: &&Vec<RepoPath>| alike.iter().filter_map(|dir| view.own_file(dir)).max_by_key(preference);
    let picks: Vec<_> = levels.iter().rev().filter_map(survivor).filter(|pick| !pick.document.is_blank()).collect();
    let joined = picks.iter().find(|pick| !dir.is_within(&pick.path.dir()))?.path.clone();

    let settings = levels.iter().copied().flatten().map(|dir| view.loader.settings(dir));
    let configured = settings.filter_map(|settings| match &settings.limit_origin {
        Origin::Project(place) => Some((place.path.ancestors().count(), settings.limit.shared()?)),
        _ => None,
    });
    let limit = configured.max().map(|(_, limit)| limit).or(chain.max_bytes())?;
    let lost_bytes = picks.iter().map(|pick| pick.document.len).sum::<u64>().saturating_sub(limit);
    (lost_bytes > chain.lost_bytes()).then(|| Merged { cwd: dir.clone(), joined, lost_bytes })
}
