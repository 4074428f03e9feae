//! The git hooks that can run the check.

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
#[expect(clippy::enum_variant_names, reason = "these are git's names")]
pub enum Stage {
    PreCommit,
    PreMergeCommit,
    PrePush,
    PreReceive,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::PreCommit, Self::PreMergeCommit, Self::PrePush, Self::PreReceive];

    /// The name that an earlier hook gets while our script has its place.
    pub fn kept_name(self) -> String {
        format!("{self}.before-codex-budget")
    }

    pub fn reads_stdin(self) -> bool {
        matches!(self, Self::PrePush | Self::PreReceive)
    }
}
