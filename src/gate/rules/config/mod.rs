//! The rules about settings: a harness's config, and our own.

pub mod ignored_config;
pub mod ignored_fallback;
pub mod invalid_config;
pub mod misplaced_setting;
pub mod needs_trust;
pub mod unmatched_pattern;
