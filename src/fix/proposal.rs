//! The edits that the donors' choices come to, on an overlay where they can be measured and proved.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::allot::Donor;
use super::asked::Asked;
use super::draft::Draft;
use super::page::Page;
use super::proof::{self, Side};
use super::readers::{self, Readers};
use super::relink::Relinker;
use super::size::Size;
use super::split::split;
use super::stocking::{self, Stocker};
use super::{Move, Shrunk, demands, library};
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::Chain;
use crate::repo::git::FileEdit;
use crate::repo::snapshot::{Document, Kind, Overlay};
use crate::text::{Error, RepoPath, Result};

pub struct Proposal {
    /// The snapshot with the edits.
    pub after: Project,
    pub edits: Vec<FileEdit>,
    /// For each file that text leaves, where each of its extracts goes.
    pub destinations: HashMap<RepoPath, Vec<RepoPath>>,
    /// As they are: the files that are edited, and those that link to their anchors.
    touched: Vec<Rc<Page>>,
}

impl Proposal {
    pub fn new(workspace: &Workspace, stocker: &Stocker<'_>, donors: &[Donor]) -> Result<Self> {
        let snapshot = &stocker.library.project.snapshot;
        let (mut drafts, mut destinations, mut taken) = (BTreeMap::new(), HashMap::new(), HashMap::new());
        for donor in donors.iter().filter(|donor| !donor.choice.extracts.is_empty()) {
            let Some(stock) = donor.stock() else { continue };
            let taken = taken.entry(&stock.folder).or_insert_with(|| stocking::taken(snapshot, &stock.folder));
            let split = split(stock, &donor.choice, taken);
            destinations.insert(donor.path.clone(), split.destinations);
            for mut draft in split.drafts {
                draft.finish();
                drafts.insert(draft.path.clone(), draft);
            }
        }
        for referral in destinations.keys().flat_map(|path| &stocker.referrals[path]) {
            drafts.entry(referral.from.path.clone()).or_insert_with(|| Draft::unchanged(&referral.from));
        }
        let drafts: Vec<_> = drafts.into_values().collect();
        let relinker = Relinker::new(snapshot, &drafts);
        let editable = drafts.iter().filter(|draft| draft.old.as_ref().is_none_or(|old| stocker.may_relink(old)));
        let edits = editable.map(|draft| FileEdit {
            path: draft.path.clone(),
            old: draft.old.as_ref().map(|old| old.text.clone()),
            new: relinker.text(draft),
        });
        let edits: Vec<_> = edits.filter(|edit| edit.old.as_ref() != Some(&edit.new)).collect();
        let stored = edits.iter().map(|edit| (edit.path.clone(), Some((Kind::File, Rc::new(edit.new.clone().into())))));
        let after = Project::new(workspace, Overlay::snapshot(Some(snapshot.clone()), stored.collect()), &[])?;
        Ok(Self { after, edits, destinations, touched: drafts.into_iter().filter_map(|draft| draft.old).collect() })
    }

    /// What a real file has become, as checked out.
    pub fn document(&self, path: &RepoPath) -> Result<Rc<Document>> {
        self.after.views[0].document(path).ok_or_else(|| Error::new(format!("cannot read {path} as it would be")))
    }

    /// Fails unless every line survives, and every link leads where it did.
    pub fn prove(&self, before: &Project) -> Result<()> {
        let edited = self.edits.iter().map(|edit| library::read(&self.after.snapshot, &edit.path));
        let edited: Vec<_> = edited.collect::<Result<_>>()?;
        let old = || self.touched.iter().map(|page| (&page.path, &**page));
        let new = old().chain(edited.iter().map(|page| (&page.path, page))).collect();
        let sides = [(before, old().collect()), (&self.after, new)];
        let [before, after] = sides.map(|(project, pages)| Side { snapshot: &project.snapshot, pages });
        proof::first_loss(&before, &after).map_or(Ok(()), |loss| Err(disproved(format!("{loss} would not survive"))))
    }

    /// Fails unless each of `chains` that was asked about fits when it is loaded afresh, and every cap is kept.
    pub fn prove_fit(&self, asked: &Asked, chains: &[Chain]) -> Result<()> {
        let reload =
            |old: &Chain| Some(self.after.views.iter().find(|view| view.harness == old.harness)?.chain(&old.cwd));
        let chains: Vec<_> = chains.iter().filter_map(reload).collect();
        let unmet = demands::to_fit(&self.after, asked, &chains).into_iter().find(|demand| demand.excess > 0);
        unmet.map_or(Ok(()), |unmet| Err(disproved(format!("{} would stay over {}", unmet.path.spoken(), unmet.limit))))
    }

    /// What each file gives, and what that costs its readers.
    pub fn account(&self, before: &Project, donors: &[Donor], readers: &Readers) -> Result<Vec<Shrunk>> {
        let mut importers = readers::importers(&before.snapshot);
        let mut files = Vec::new();
        for donor in donors {
            let (Some(stock), Some(destinations)) = (donor.stock(), self.destinations.get(&donor.path)) else {
                continue;
            };
            let moves = donor.choice.extracts.iter().zip(destinations).map(|(extract, to)| {
                let range = stock.bytes(&extract.passages);
                let audiences = before.views.iter().map(|view| readers.audience(view.harness, &stock.page, &range));
                Move {
                    to: to.clone(),
                    titles: stock.titles(extract),
                    shape: extract.shape,
                    bytes: stock.page.size(range.clone()).bytes() as u64,
                    audiences: audiences
                        .filter(|audience| audience.whole + audience.in_part + audience.lost > 0)
                        .collect(),
                }
            });
            files.push(Shrunk {
                path: donor.path.clone(),
                bytes_before: donor.document.len,
                bytes_after: self.document(&donor.path)?.len,
                moves: moves.collect(),
                importers: importers.remove(&donor.path).unwrap_or_default(),
            });
        }
        Ok(files)
    }

    /// How much less each donor really shrinks than its choice promised, since links grow when they are retargeted.
    pub fn shortfalls<'a>(&self, donors: &'a [Donor]) -> Result<HashMap<&'a RepoPath, Size>> {
        let shortfall = |donor: &'a Donor| {
            let gain = Size::of_file(&donor.document)? - Size::of_file(&*self.document(&donor.path)?)?;
            Ok((&donor.path, donor.choice.gain - gain))
        };
        donors.iter().map(shortfall).collect()
    }
}

fn disproved(flaw: String) -> Error {
    Error::new(format!("the plan failed its own proof, so nothing was written: {flaw}"))
        .help("this is a bug in git-codex-budget; --spare leaves that file alone")
}
