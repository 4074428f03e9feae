//! The rules about how much a chain holds, and what is cut.

pub mod case_overflow;
pub mod displaced;
pub mod duplicate_line;
pub mod low_headroom;
pub mod overflow;
pub mod oversized_file;
