name: git codex-budget
description: Fail the change that pushes AGENTS.md files past the byte budget of OpenAI Codex
branding:
  icon: scissors
  color: red

inputs:
  base:
    description: Compare HEAD with this revision, such as `origin/release`. By default the base comes from the event.
    default: ""
  args:
    description: More flags, split at whitespace and never expanded, such as `--strict --eol crlf`.
    default: ""

runs:
  using: composite
  steps:
    - name: Name the build, unless git-codex-budget is on PATH
      id: build
      shell: bash
      run: | # zizmor: ignore[github-env] the directory is a fixed one
        if ! command -v git-codex-budget >/dev/null; then
          # The Action's ref may be a branch that moves, so its sources stand for its revision.
          cd "$GITHUB_ACTION_PATH"
          revision=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
          echo "key=git-codex-budget-$RUNNER_OS-${ImageOS-}-$RUNNER_ARCH-$revision" >> "$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/codex-budget/bin" >> "$GITHUB_PATH"
        fi
    - name: Restore the build
      id: cache
      if: steps.build.outputs.key != ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ runner.temp }}/codex-budget
    - name: Build
      if: steps.build.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        # From here, the checkout's own Rust toolchain file and Cargo config do not apply.
        cd "$GITHUB_ACTION_PATH"
        need=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        have=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || have=0
        if ! printf '%s\n' "$need" "$have" | sort -CV; then
          if ! command -v rustup >/dev/null; then
            echo "::error::git-codex-budget needs Rust $need or rustup to build; install either, or put it on PATH"
            exit 2
          fi
          rustup toolchain install "$need" --profile minimal --no-self-update
          export RUSTUP_TOOLCHAIN=$need
        fi
        cargo install --locked --path . --root "$RUNNER_TEMP/codex-budget"
    # Not left to the end of the job, where a failed check would keep it from being saved.
    - name: Save the build
      if: steps.build.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ runner.temp }}/codex-budget
    - name: Judge the change
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        read -r -a flags <<< "${INPUT_ARGS//$'\n'/ }"
        git-codex-budget github-action --base="$INPUT_BASE" "${flags[@]}"
