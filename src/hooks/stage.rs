//! The git hooks that can run the check.

#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "these are git's names")]
pub enum Stage {
    PreCommit,
    PreMergeCommit,
    PrePush,
    PreReceive,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::PreCommit, Self::PreMergeCommit, Self::PrePush, Self::PreReceive];

    pub fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PreMergeCommit => "pre-merge-commit",
            Self::PrePush => "pre-push",
            Self::PreReceive => "pre-receive",
        }
    }

    /// The name that an earlier hook gets while our script has its place.
    pub fn kept_name(self) -> String {
        format!("{}.before-codex-budget", self.name())
    }

    pub fn reads_stdin(self) -> bool {
        matches!(self, Self::PrePush | Self::PreReceive)
    }
}
