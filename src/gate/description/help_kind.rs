//! The kinds of step that a help can ask for.
//!
//! `tests/cli/rules/follow` includes this file and has an arm for each kind, so a new one does not compile until that
//! test can carry it out. For that reason, this file imports nothing of the crate.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HelpKind {
    Trim,
    Run,
    Set,
    Exclude,
    Delete,
    Rename,
    Restore,
    Link,
    AddLine,
    BeginWith,
    Rewrite,
    Replace,
    ReplaceLines,
    #[serde(untagged)]
    ByHand(Need),
}

/// Why only a person can take a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Need {
    /// Only the author knows what was meant, such as where a link should lead.
    #[serde(rename = "needs-intent")]
    Intent,
    /// Text must be written, or weighed against other text.
    #[serde(rename = "needs-writing")]
    Writing,
    /// It is done outside the files of the repository, such as on each machine or in another clone.
    #[serde(rename = "needs-access")]
    Access,
}
