//! The binary against real git. The modules that need links, `sh` or odd paths run where those exist.

#[path = "../support/mod.rs"]
mod support;

mod agent_hook;
mod commit;
mod cursor;
mod examples;
mod generators;
mod layers;
mod lsp;
mod moved_text;
mod policy;
mod reported;
mod resolve;
mod short;
mod usage;
mod writer;

#[cfg(unix)]
mod action;
#[cfg(unix)]
mod budgets;
#[cfg(unix)]
mod causes;
#[cfg(unix)]
mod harnesses;
#[cfg(unix)]
mod history;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod loopholes;
#[cfg(unix)]
mod merges;
#[cfg(unix)]
mod other_agents;
#[cfg(unix)]
mod pushes;
#[cfg(unix)]
mod released;
#[cfg(unix)]
mod reports;
#[cfg(unix)]
mod summaries;
#[cfg(unix)]
mod threads;
#[cfg(unix)]
mod user_config;
#[cfg(unix)]
mod waivers;

#[cfg(target_os = "linux")]
mod attributes;
#[cfg(target_os = "linux")]
mod claude_code;
#[cfg(target_os = "linux")]
mod conformance;
#[cfg(target_os = "linux")]
mod docs;
#[cfg(target_os = "linux")]
mod fix;
#[cfg(target_os = "linux")]
mod git_states;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod promise;
#[cfg(target_os = "linux")]
mod properties;
#[cfg(target_os = "linux")]
mod rules;
#[cfg(target_os = "linux")]
mod worktree;
