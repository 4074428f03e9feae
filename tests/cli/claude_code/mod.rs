//! The `claude-code` harness.

mod recorded;
