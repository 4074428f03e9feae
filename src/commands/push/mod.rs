//! Judges the refs of a push: the default branch against the tip that it replaces, and any other ref like a merge
//! of the newest commits that the remote has.

mod bases;
mod remote;
mod upstream;

use foldhash::{HashMap, HashSet};

use self::bases::Bases;
pub use self::remote::Remote;
use super::Progress;
use crate::gate::change::Change;
use crate::gate::ratchet::Parents;
use crate::gate::verdict::Report;
use crate::gate::workspace::Workspace;
use crate::policy::Severity;
use crate::repo::git::Repository;
use crate::repo::snapshot::Id;
use crate::text::{Error, Result, sort, words};

/// From this many, one slower search that is remembered beats a quick one for each.
const MANY_REFS: usize = 4;

pub struct Update {
    pub name: String,
    pub old: Option<Id>,
    pub new: Id,
}

/// An update that moves a ref to a commit.
struct RefMove<'a> {
    name: &'a str,
    tip: Id,
    /// `None` also if this clone lacks it.
    old: Option<Id>,
    is_default: bool,
}

impl RefMove<'_> {
    /// The default branch is compared with the tip that it replaces, whatever else the remote has.
    fn sole_base(&self) -> Option<Id> {
        if self.is_default { self.old } else { None }
    }

    /// `None` if there is nothing to judge.
    fn change(&self, bases: &mut Bases<'_>) -> Result<Option<Change>> {
        let parents = match self.sole_base() {
            Some(old) => Some(Parents::only(Some(old))),
            None if bases.is_new(self.tip) => bases.parents(self.tip, self.old)?,
            None if self.is_default => None,
            None => return Ok(None),
        };
        let unrelated = || Parents { is_first_push: self.old.is_none(), ..Parents::only(self.old) };
        Ok(Some(Change { after: Some(self.tip), parents: parents.unwrap_or_else(unrelated) }))
    }
}

/// The change that moving one ref makes, or `None` if there is nothing to judge.
pub fn change_of(
    repository: &Repository,
    old: Option<Id>,
    tip: Id,
    is_default: bool,
    known: &[Id],
) -> Result<Option<Change>> {
    let moves = [RefMove { name: "", tip, old, is_default }];
    moves[0].change(&mut bases(repository, &moves, known.to_vec(), &|_| {})?)
}

fn bases<'a>(
    repository: &'a Repository,
    moves: &[RefMove<'_>],
    mut known: Vec<Id>,
    progress: &'a dyn Fn(usize),
) -> Result<Bases<'a>> {
    let tips: Vec<_> = moves.iter().filter(|each| each.sole_base().is_none()).map(|each| each.tip).collect();
    known.extend(moves.iter().filter_map(|each| each.old));
    Bases::new(repository.graph(progress), &tips, if tips.is_empty() { &[] } else { &known })
}

fn moves<'a>(repository: &Repository, updates: &'a [Update], remote: &Remote) -> Result<Vec<RefMove<'a>>> {
    let (mut moves, mut seen) = (Vec::new(), HashSet::default());
    for Update { name, old: named, new } in updates.iter().filter(|update| !update.new.is_null()) {
        // A tag may name a blob or a tree, which has no history to judge.
        let Some(tip) = repository.commit_behind(*new)? else { continue };
        let (old, is_default) = (named.and_then(|old| repository.as_commit(old)), remote.is_default(name));
        if let (true, Some(named), None) = (is_default, named, old) {
            let message =
                format!("{name} is at {} on the remote, and this clone lacks that commit", named.to_hex_with_len(12));
            let remote = words::shell_word(remote.name.as_deref().unwrap_or_default());
            return Err(Error::new(message).help(format!("run `git fetch {remote}`, then push again")));
        }
        if seen.insert((tip, old, is_default)) {
            moves.push(RefMove { name, tip, old, is_default });
        }
    }
    Ok(moves)
}

pub fn judge(workspace: &Workspace, updates: &[Update], remote: &Remote, progress: Progress<'_>) -> Result<Report> {
    let repository = workspace.repository()?;
    let moves = moves(repository, updates, remote)?;
    let known =
        if moves.iter().all(|each| each.sole_base().is_some()) { Vec::new() } else { remote.tips(repository)? };
    if moves.len() >= MANY_REFS {
        repository.expect_many_trees();
    }
    let while_walking = |commits| progress(commits, 0);
    let mut bases = bases(repository, &moves, known, &while_walking)?;
    let position = |each: &RefMove<'_>| each.sole_base().is_none().then(|| bases.order(each.tip)).transpose();
    let mut ordered =
        moves.iter().map(position).zip(&moves).map(|(at, each)| Ok((at?, each))).collect::<Result<Vec<_>>>()?;
    sort::by_key(&mut ordered, |&(position, _)| position);

    let mut total = Report { passed: true, pairs: Some(Vec::new()), ..Report::default() };
    let mut has_passed = HashMap::<Id, bool>::default();
    for (done, (_, each)) in ordered.into_iter().enumerate() {
        progress(done, moves.len());
        let previous =
            bases.previous_tip(each.tip).filter(|tip| !each.is_default && has_passed.get(tip) == Some(&true));
        let in_ref = |error: Error| error.at(each.name);
        let Some(mut report) = judge_move(workspace, remote, each, previous, &mut bases).map_err(in_ref)? else {
            continue;
        };
        *has_passed.entry(each.tip).or_insert(true) &= report.passed;
        report.findings.iter_mut().for_each(|finding| finding.reference = Some(each.name.to_owned()));
        total.passed &= report.passed;
        total.findings.append(&mut report.findings);
        let on_ref = |note: &String| format!("{}: {note}", each.name);
        total.fails_on_notes |= report.fails_on_notes;
        total.notes.extend(report.notes.iter().map(on_ref));
        total.waiver_notes.extend(report.waiver_notes.iter().map(on_ref));
        total.pairs.get_or_insert_default().extend(report.pairs.into_iter().flatten());
        total.remarks.append(report.remarks);
    }
    sort::by_key(&mut total.findings, |finding| std::cmp::Reverse(finding.severity));
    Ok(total)
}

/// A ref that adds no trouble to a `previous` one that passed would pass if the two were pushed in turn. Judging
/// just that step keeps a long line of tags linear.
fn judge_move(
    workspace: &Workspace,
    remote: &Remote,
    each: &RefMove<'_>,
    previous: Option<Id>,
    bases: &mut Bases<'_>,
) -> Result<Option<Report>> {
    let step = previous.map(|previous| Change::between(previous, each.tip).judge(workspace)).transpose()?;
    let is_quiet =
        |step: &Report| step.passed && step.findings.iter().all(|finding| finding.severity == Severity::Note);
    if let Some(step) = step.filter(is_quiet) {
        return Ok(Some(step));
    }
    let Some(change) = each.change(bases)? else { return Ok(None) };
    let report = change.judge(workspace)?;
    if report.passed {
        return Ok(Some(report));
    }
    upstream::excuse(workspace, change, &remote.other_defaults(workspace.repository()?), report).map(Some)
}
