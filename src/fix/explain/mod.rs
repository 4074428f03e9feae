//! Says what a plan does and what it costs, or why there is none.

pub mod cost;
pub mod moves;
pub mod notes;
pub mod obstacles;
pub mod survey;
