//! What a rule returns. The gate makes a finding of it, once it knows the severity and the waivers.

use super::description::{Description, Detail, Help, Need, Plural, Shrink};
use super::excerpt::Excerpt;
use crate::load::Harness;
use crate::policy::{Measure, Severity};
use crate::repo::snapshot::Document;
use crate::text::{Place, RepoPath, lines};

pub struct Violation {
    pub subject: Subject,
    pub description: Description,
    pub age: Age,
    /// The gate lowers this to the configured severity.
    pub max_severity: Severity,
    /// Takes the place of the rule's default severity, though not of what `[rules]` says.
    pub default_severity: Option<Severity>,
    /// What a waiver must hold to cover it. Empty if none can.
    pub excesses: Vec<Excess>,
}

/// With the rule, what makes a violation the same one in another snapshot.
#[derive(Clone)]
pub struct Subject {
    pub path: RepoPath,
    pub directories: Vec<RepoPath>,
    /// Tells apart the violations in one file. One that stands for several has the identity of each.
    pub identities: Vec<String>,
    /// It is new where this exceeds what the baseline allows.
    pub magnitude: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    /// Reported unless the baseline has it too.
    New,
    /// Only counted in the line about older trouble.
    Old,
    /// Reported even if the baseline has it too.
    Always,
}

/// By how much one quantity exceeds what the parents of a change allow.
#[derive(Clone)]
pub struct Excess {
    pub quantity: Quantity,
    /// The directory or the file.
    pub path: RepoPath,
    /// What the file was called in `HEAD`, if it was renamed.
    pub former_path: Option<RepoPath>,
    pub amount: u64,
    /// How much more than `HEAD` the other parents of a merge allow.
    pub merge_allowance: u64,
}

/// What a waiver can allow more of.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    LostBytes(&'static Harness),
    FileSize(Measure),
    ChainSize(&'static Harness, Measure),
}

impl Quantity {
    /// As waivers store it.
    pub fn name(self) -> String {
        match self {
            Self::LostBytes(harness) => harness.name.to_owned(),
            Self::FileSize(measure) => measure.to_string(),
            Self::ChainSize(harness, measure) => format!("{}-chain-{measure}", harness.name),
        }
    }

    pub fn measure(self) -> Measure {
        match self {
            Self::LostBytes(_) => Measure::Bytes,
            Self::FileSize(measure) | Self::ChainSize(_, measure) => measure,
        }
    }
}

impl Violation {
    pub fn new(path: &RepoPath, directory: &RepoPath, message: String) -> Self {
        let (directories, identities) = (vec![directory.clone()], vec![String::new()]);
        Self {
            subject: Subject { path: path.clone(), directories, identities, magnitude: 1 },
            description: Description { message, ..Description::default() },
            age: Age::New,
            max_severity: Severity::Error,
            default_severity: None,
            excesses: Vec::new(),
        }
    }

    pub fn identity(self, identity: impl Into<String>) -> Self {
        self.identities([identity.into()])
    }

    pub fn identities(mut self, identities: impl IntoIterator<Item = String>) -> Self {
        self.subject.identities = identities.into_iter().collect();
        self
    }

    /// Sets the weight too.
    pub fn magnitude(mut self, magnitude: u64) -> Self {
        self.subject.magnitude = magnitude;
        self.weight(magnitude)
    }

    /// Sets the directories that share the violation, and says which they are.
    pub fn shared_by(mut self, directories: impl IntoIterator<Item = RepoPath>) -> Self {
        self.subject.directories = directories.into_iter().collect();
        self.subject.directories.sort();
        self.detail(Detail::Directories)
    }

    pub fn line(mut self, line: Option<usize>) -> Self {
        self.description.line = line;
        self
    }

    pub fn real_path(mut self, path: RepoPath) -> Self {
        self.description.real_path = Some(path);
        self
    }

    pub fn edit(mut self, edit: Option<Place>) -> Self {
        self.description.edit = edit;
        self
    }

    pub fn pointing_at(mut self, text: &[u8], offset: usize, label: impl Into<String>) -> Self {
        self.description.excerpt = Some(Excerpt::at(text, offset, label.into()));
        self.line(Some(lines::line_at(text, offset)))
    }

    /// `pointing_at` an offset in a file that the subject is or leads to, as far as that can be read.
    pub fn pointing_into(self, document: &Document, offset: usize, label: impl Into<String>) -> Self {
        let violation = self.real_path(document.path.clone());
        let Ok(text) = document.text() else { return violation };
        violation.pointing_at(&text, offset, label)
    }

    pub fn detail(mut self, detail: Detail) -> Self {
        self.description.details.push(detail);
        self
    }

    pub fn remark(self, label: &'static str, text: impl Into<String>) -> Self {
        self.detail(Detail::Remark(label, text.into()))
    }

    pub fn help(mut self, help: Help) -> Self {
        self.description.help.push(help);
        self
    }

    pub fn by_hand(self, need: Need, advice: impl Into<String>) -> Self {
        self.help(Help::by_hand(need, advice))
    }

    pub fn shrink(mut self, shrink: Shrink) -> Self {
        self.description.shrink = Some(shrink);
        self
    }

    /// The block for all of them shows only the helps that they share.
    pub fn one_of_many(mut self, before: impl Into<String>, after: impl Into<String>) -> Self {
        self.description.plural = Some(Plural { before: before.into(), after: after.into() });
        self
    }

    pub fn weight(mut self, weight: u64) -> Self {
        self.description.weight = weight;
        self
    }
}
