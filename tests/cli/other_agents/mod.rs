//! What Codex never gets, checkouts without links, and OpenCode.

#[cfg(target_os = "linux")]
mod letter_case;
mod opencode;
mod text_links;
mod unread;
