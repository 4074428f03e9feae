//! What must shrink, and by how much.

pub mod asked;
pub mod limits;
