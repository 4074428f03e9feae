name: git codex-budget
description: Fail the change that pushes AGENTS.md files past the byte budget of OpenAI Codex
branding:
  icon: scissors
  color: red

inputs:
  base:
    description: Compare HEAD with this revision. By default the base comes from the event.
    default: ""
  args:
    description: More flags, split at whitespace and never expanded, such as `--strict --eol crlf`.
    default: ""

runs:
  using: composite
  steps:
    - name: Build git-codex-budget, unless it is on PATH
      shell: bash
      run: |
        if ! command -v git-codex-budget >/dev/null; then
          # From here, the checkout's own Rust toolchain file and Cargo config do not apply.
          cd "$GITHUB_ACTION_PATH"
          cargo install --locked --path . --root "$RUNNER_TEMP/codex-budget"
          echo "$RUNNER_TEMP/codex-budget/bin" >> "$GITHUB_PATH"
        fi
    - name: Judge the change
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        read -r -a flags <<< "${INPUT_ARGS//$'\n'/ }"
        git-codex-budget github-action --base="$INPUT_BASE" "${flags[@]}"
