//! `doctor`'s report with its overview, and what this checkout costs beyond what every clone is judged by.

use crate::gate::overview::Overview;
use crate::gate::project::Project;
use crate::gate::verdict::Report;
use crate::gate::workspace::Workspace;
use crate::load::Chain;
use crate::policy::{FILE_NAME, Overrides};
use crate::repo::git::Eol;
use crate::text::{Result, words};

pub fn doctor(workspace: &Workspace, project: &Project) -> Result<Report> {
    let report = project.doctor(workspace)?;
    Ok(Report { overview: Some(Overview::of(project, &report.findings)), ..report })
}

/// The overview of the index.
pub struct Standing {
    pub overview: Overview,
    pub checkout_notes: Vec<String>,
}

pub fn standing(workspace: &Workspace) -> Result<Standing> {
    let project = Project::open(workspace, None)?;
    let overview = Overview::of(&project, &project.doctor(workspace)?.findings);
    Ok(Standing { overview, checkout_notes: checkout_notes(workspace, &project) })
}

/// Says so if the way in which git writes this checkout costs text that the verdict does not show.
pub fn checkout_notes(workspace: &Workspace, project: &Project) -> Vec<String> {
    let Some(real) = workspace.repository().ok().and_then(|repository| repository.checkout_style()) else {
        return Vec::new();
    };
    let (judged, given) = (project.policy.checkout, &workspace.overrides);
    let mut notes = Vec::new();
    if real.eol == Eol::Crlf && judged.eol != Eol::Crlf && given.eol.is_none() {
        let overrides = Overrides { eol: Some(Eol::Crlf), ..given.clone() };
        let excess = |judged: &Chain, real: &Chain| real.lost_bytes().saturating_sub(judged.lost_bytes());
        notes.extend(worst_chain(workspace, project, overrides, excess).map(|Worst { real, by }| {
            let (dir, agent, excess) = (real.cwd.spoken(), real.harness.title, words::bytes(by));
            format!(
                "git writes CRLF line ends in this checkout (core.autocrlf), so in {dir} {agent} loses {excess} more than \
                 is counted for a commit; to count them for everyone, put `eol = \"crlf\"` in {FILE_NAME}"
            )
        }));
    }
    if !real.symlinks && judged.symlinks && given.symlinks.is_none() {
        let overrides = Overrides { symlinks: Some(false), ..given.clone() };
        let shortfall = |judged: &Chain, real: &Chain| judged.charged_bytes().saturating_sub(real.charged_bytes());
        notes.extend(worst_chain(workspace, project, overrides, shortfall).map(|Worst { real, by }| {
            let (dir, agent, loaded) = (real.cwd.spoken(), real.harness.title, real.charged_bytes());
            format!(
                "git writes each link as a text file in this checkout (core.symlinks), so in {dir} {agent} gets {}, and \
                 not the {} that are counted for a commit; to count that for everyone, put `symlinks = false` in {FILE_NAME}",
                words::bytes(loaded),
                words::number(loaded + by)
            )
        }));
    }
    notes
}

struct Worst {
    real: Chain,
    by: u64,
}

/// The chain that `harm` finds to suffer most under `overrides`.
fn worst_chain(
    workspace: &Workspace,
    project: &Project,
    overrides: Overrides,
    harm: fn(&Chain, &Chain) -> u64,
) -> Option<Worst> {
    let real = Project::open(&workspace.with_overrides(overrides), None).ok()?;
    let chains = project.chains().into_iter().filter_map(|judged| {
        let real = real.views.iter().find(|view| view.harness == judged.harness)?.chain(&judged.cwd);
        Some(Worst { by: harm(&judged, &real), real })
    });
    // Of equals, the one nearest the root.
    chains.rev().filter(|worst| worst.by > 0).max_by_key(|worst| worst.by)
}
