//! What can move: the passages, sections and topics of a file, and which of them must stay.

pub mod folder;
pub mod giver;
pub mod givers;
pub mod passages;
pub mod topics;
