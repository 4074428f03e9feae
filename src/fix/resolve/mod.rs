//! Resolves the conflicts that moving text causes, from the text of the three versions alone.
//!
//! One side, the *mover*, took lines out of a file. The other, the *editor*, changed the file as it was. `whereabouts`
//! finds where each line of the base is now, `edits` what the editor did to it, and `placement` does the same there.
//! `sections` and `finishing` tidy up, `relink` words the lines that were carried, and `proof` checks the result.
//! `resolver` does all that for one file, and `conflicts` for each.

mod alignment;
mod conflicts;
mod draft;
mod edition;
mod edits;
mod finishing;
mod outcome;
mod own_words;
mod placement;
mod proof;
mod relink;
mod renames;
mod resolver;
mod seam;
mod sections;
mod whereabouts;

pub use self::conflicts::resolve;
pub use self::outcome::{Carried, FileOutcome, Impasse, Outcome, Reason, Resolution, StuckEdit, Trouble};
