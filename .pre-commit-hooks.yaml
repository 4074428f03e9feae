- id: codex-budget
  name: codex-budget
  description: Block the commit that pushes AGENTS.md files past the byte budget of OpenAI Codex
  entry: git-codex-budget hook
  language: rust
  # A deleted file can cause an overflow too, and those are never passed.
  always_run: true
  pass_filenames: false
  # Without this, the warnings of a hook that passes are hidden.
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: codex-budget-system
  name: codex-budget
  description: The same, with a git-codex-budget that is on PATH already
  entry: git-codex-budget hook
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
