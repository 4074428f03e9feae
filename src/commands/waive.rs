//! Works out the waiver that a change needs.

use std::fmt::Write;

use crate::gate::change::Change;
use crate::gate::waivers::{DIR, WaiverFile};
use crate::gate::workspace::Workspace;
use crate::policy::FILE_NAME;
use crate::repo::snapshot::changes;
use crate::text::{Error, RepoPath, Result};

const ID_DIGITS: usize = 12;
const MOST_NAME_WORDS: usize = 5;

pub struct NewWaiver {
    pub path: RepoPath,
    pub file: WaiverFile,
    /// The rules that still fail the change.
    pub unwaivable: Vec<&'static str>,
}

/// For the index against `HEAD`, or against the merge base of the first of `bases` and `HEAD`. Any further ones are
/// the other parents, as in a merge.
pub fn draft(workspace: &Workspace, bases: &[String], reason: &str) -> Result<NewWaiver> {
    if reason.trim().is_empty() {
        return Err(Error::new("the reason is blank").help("say why this change should land as it is"));
    }
    let repository = workspace.repository()?;
    let base = bases.first();
    let change = match base {
        None => Change::staged(repository, Vec::new())?,
        Some(base) => {
            let (base, head) = (repository.resolve(base)?, repository.resolve("HEAD")?);
            let common = repository.merge_base(base, head)?;
            if common.is_none() && repository.is_shallow() {
                Change::since_merge_base(repository, base, head)?;
            }
            // A push of unrelated history is judged against the tip that it replaces.
            let others = bases[1..].iter().map(|other| repository.resolve(other)).collect::<Result<Vec<_>>>()?;
            Change::since(common.or(Some(base))).merging(repository, &others)?
        }
    };
    let open = change.open(workspace)?;
    let project = &open.project;
    if !project.policy.allows_waivers {
        let message = format!("waivers are refused here, by `waivers = false` in {FILE_NAME} or --no-waivers");
        return Err(Error::new(message));
    }
    let (findings, mut file) = (project.check(&open.basis).findings, WaiverFile::default());
    findings.iter().flat_map(|finding| &finding.excesses).for_each(|excess| file.cover(excess));
    let failing = findings.iter().filter(|finding| project.fails(finding) && finding.excesses.is_empty());
    let mut unwaivable: Vec<_> = failing.map(|finding| finding.rule.name).collect();
    unwaivable.dedup();
    if file.amounts().next().is_none() {
        return Err(Error::new("there is nothing to waive").help(match (unwaivable.first(), base) {
            (Some(rule), _) => format!("{rule} fails this change, and only overflow and over-budget can be waived"),
            (None, None) => {
                "stage the change first, or for commits that are made, name their base: `waive BASE`".into()
            }
            (None, Some(base)) => format!("nothing since {base} exceeds overflow or over-budget"),
        }));
    }
    file.reason = reason.trim().to_owned();

    // Made from the change itself, so that two branches get the same id only for the same edit.
    let mut edit = format!("{:?}\n{}", change.parents.head, file.to_toml());
    let before = open.basis.parents.head.clone().map_or_else(|| repository.tree(None).map(Into::into), Ok)?;
    for changed in changes::between(&before, &project.snapshot).paths {
        let _ =
            writeln!(edit, "{} {:?}", changed.path, project.snapshot.entry(&changed.path)?.and_then(|entry| entry.id));
    }
    file.id = repository.digest(edit.as_bytes())?.to_hex_with_len(ID_DIGITS).to_string();
    let words = file.reason.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| word.is_ascii() && (1..=20).contains(&word.len()));
    let name: String = words.take(MOST_NAME_WORDS).map(|word| word.to_ascii_lowercase() + "-").collect();
    Ok(NewWaiver { path: RepoPath::new(DIR).join(format!("{name}{}.toml", file.id)), file, unwaivable })
}
