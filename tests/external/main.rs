//! The tool beside the real programs that it works with. `.ci/run` installs those and runs these tests.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod codex;
mod formats;
mod managers;
mod packages;
mod shells;
