//! The rules about text that one agent gets and another does not.

pub mod hidden_agents_md;
pub mod other_agents_only;
