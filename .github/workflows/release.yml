# A tag builds and publishes everything. A run by hand builds the same files, and publishes nothing. See docs/releasing.md.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Compare Cargo.toml with the tag and the repository
        run: |
          expect() {
            grep -qxF "$1" Cargo.toml || { echo "::error file=Cargo.toml::Cargo.toml must have the line: $1"; exit 1; }
          }
          expect "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\""
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            expect "version = \"${GITHUB_REF_NAME#v}\""
          fi
      - run: rustup update stable
      - run: cargo test --locked
      - run: cargo package --locked

  build:
    needs: check
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, libc: "2_17" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, libc: "2_17" }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, libc: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, libc: musllinux_1_2 }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # On Linux this builds in a container with that C library. Rust links musl statically.
      - uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: v1.16.0
          rust-toolchain: stable
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.libc || 'auto' }}
          args: --release --out wheel
      - name: Have the program report a file that is too large
        shell: bash
        run: |
          python3 -m zipfile -e wheel/*.whl "$RUNNER_TEMP/wheel"
          cd "$RUNNER_TEMP"
          mv wheel/*.data/scripts bin
          chmod +x bin/*
          git init -q trial
          cd trial
          seq 10000 > AGENTS.md
          git add AGENTS.md
          ../bin/git-codex-budget doctor > report || [ $? = 1 ]
          grep -F 'error[overflow]' report
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheel-${{ matrix.target }}
          path: wheel
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist/pypi
      - uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: v1.16.0
          rust-toolchain: stable
          command: sdist
          args: --out dist/pypi
      - run: python3 .ci/pack.py dist
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist
          path: dist

  pypi:
    needs: pack
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      - uses: astral-sh/setup-uv@c771a70e6277c0a99b617c7a806ffedaca235ff9 # v9.0.0
        with:
          enable-cache: false
      - run: uv publish --trusted-publishing always pypi/*

  npm:
    needs: pack
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Publish the platforms, and then the package that needs them
        run: |
          for package in ./npm/platforms/*.tgz ./npm/*.tgz; do
            release=$(tar -xzOf "$package" package/package.json | jq -r '.name + "@" + .version')
            if [ -z "$(npm view "$release" version)" ]; then
              npm publish "$package"
            fi
          done

  crate:
    needs: pack
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write # for trusted publishing
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup update stable
      - id: auth
        uses: rust-lang/crates-io-auth-action@c6f97d42243bad5fab37ca0427f495c86d5b1a18 # v1.0.5
      # `check` has built the package already, so no dependency's build script runs beside the token.
      - run: cargo info --registry crates-io "git-codex-budget@${GITHUB_REF_NAME#v}" || cargo publish --locked --no-verify
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.auth.outputs.token }}

  github:
    needs: pack
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write # to make the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      - run: |
          gh release create "$GITHUB_REF_NAME" archives/* --repo "$GITHUB_REPOSITORY" --verify-tag \
            --notes "[What has changed]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)"
        env:
          GH_TOKEN: ${{ github.token }}
