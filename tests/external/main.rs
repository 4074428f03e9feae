//! The tool beside the real programs that it works with. `.ci/run` installs those and runs these tests.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod agent_hook;
mod claude_code;
mod codex;
mod editors;
mod fix;
mod formats;
mod generators;
mod hosts;
mod kills;
mod lfs;
mod managers;
mod mock_api;
mod opencode;
mod packages;
mod races;
mod shells;
