//! The binary against real git. A test that needs links or another Unix feature has `#[cfg(unix)]` itself.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "some serve only Linux's tests"))]

#[path = "../support/mod.rs"]
mod support;

mod action;
mod agent_hook;
mod attributes;
mod budgets;
mod causes;
mod claude_code;
mod commit;
mod cursor;
mod detection;
mod examples;
mod fix;
mod generators;
mod git_states;
mod harnesses;
mod history;
mod install;
mod layers;
mod loopholes;
mod lsp;
mod merges;
mod moved_text;
mod other_agents;
mod platforms;
mod policy;
mod pushes;
mod reported;
mod reports;
mod resolve;
mod short;
mod summaries;
mod threads;
mod usage;
mod user_config;
mod waivers;
mod worktree;
mod writer;

// These make any name and link that Linux allows, limit memory, or compare with output that was recorded there.
#[cfg(target_os = "linux")]
mod conformance;
#[cfg(target_os = "linux")]
mod docs;
#[cfg(target_os = "linux")]
mod json;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod promise;
#[cfg(target_os = "linux")]
mod properties;
#[cfg(target_os = "linux")]
mod rules;
