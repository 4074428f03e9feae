//! What Codex never gets, what several agents get, checkouts without links, and OpenCode.

mod dead_globs;
mod explain;
#[cfg(target_os = "linux")]
mod letter_case;
mod no_flags;
mod opencode;
mod show;
mod skills;
mod text_links;
mod unread;

use crate::support::Repo;

const NOTHING: [&str; 0] = [];

/// One commit with these texts, and no policy.
fn repository(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit();
    repo
}
