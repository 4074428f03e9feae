//! The scripts of format 1, byte for byte, so that they are recognised. None is written any more.

use super::stage::Stage;

/// With `has_twin`, the earlier hook runs under its own name in a copy of the hooks directory.
pub fn script(stage: Stage, has_twin: bool) -> String {
    let (name, kept) = (stage.into_str(), stage.kept_name());
    let (capture, feed) = match stage.reads_stdin() {
        true => ("refs=$(cat; echo .)\n", "printf %s \"${refs%.}\" | "),
        false => ("", ""),
    };
    let (launcher, earlier) = match has_twin {
        false => (String::new(), r#""$earlier""#),
        true => (under_own_name(name), "run_earlier"),
    };
    let way_round = match stage {
        Stage::PreReceive => "ask the server's administrator to install it",
        _ => "skip the check once with --no-verify",
    };
    format!(
        r#"#!/bin/sh
# Written by `git codex-budget install` (format 1).
# `git codex-budget uninstall` removes it, and puts back any hook that was here.
hooks=$(dirname -- "$0")
earlier=$hooks/{kept}
{launcher}{capture}if [ -x "$earlier" ]; then
    {feed}{earlier} "$@" || exit
fi
if ! command -v git-codex-budget >/dev/null 2>&1; then
    echo "error: the {name} hook needs git-codex-budget, which is not on PATH" >&2
    echo "help: install it again or add its directory to PATH, or {way_round}" >&2
    printf 'help: to drop the check, delete %s (and rename {kept} back, if it exists)\n' "$0" >&2
    exit 2
fi
{feed}git-codex-budget hook {name} -- "$@"
"#
    )
}

fn under_own_name(name: &str) -> String {
    format!(
        r#"# The earlier hook may go by its own name, so it runs under that, in a short-lived twin of this directory.
run_earlier() (
    real=$(CDPATH='' cd -P -- "$hooks" && pwd) || exit
    twin=$(mktemp -d "$real.XXXXXX") || exec "$earlier" "$@"
    others() {{ dir=$1; shift; find "$dir" -mindepth 1 -maxdepth 1 ! -name {name} ! -name .gitignore "$@"; }}
    trap 'others "$twin" ! -type l -exec cp -Rp {{}} "$real" \; ; rm -rf "$twin"' EXIT
    trap 'exit 130' HUP INT TERM
    echo '*' > "$twin/.gitignore"
    others "$real" ! -name '*.sample' -exec ln -s {{}} "$twin" \;
    cp -Pp "$earlier" "$twin/{name}" && "$twin/{name}" "$@"
)
"#
    )
}
