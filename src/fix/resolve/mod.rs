//! Resolves the conflicts that moving text causes, from the text of the three versions alone.
//!
//! One side, the *mover*, took lines out of a file. The other, the *editor*, changed the file as it was. `whereabouts`
//! finds where each line of the base is now, `edits` what the editor did to it, and `placement` does the same there.
//! `finishing` tidies up, `relink` mends the links of the lines that were carried, and `proof` checks the result.
//! `conflicts` drives it all.

mod alignment;
mod conflicts;
mod draft;
mod edits;
mod finishing;
mod outcome;
mod placement;
mod proof;
mod relink;
mod seam;
mod version;
mod whereabouts;

pub use self::conflicts::resolve;
pub use self::outcome::{Carried, Obstacle, Outcome, Reason, Resolution, StuckEdit, Trouble};
