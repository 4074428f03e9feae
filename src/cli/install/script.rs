//! The hook script. It is stored in users' repositories, so every form ever released must stay recognisable.

use bstr::ByteSlice;

use crate::cli::hook::Stage;

pub const MARKER: &str = "# Written by `git codex-budget install` (format 1).";

/// How programs read their own path, in lower case. A NUL byte marks a compiled one, which may do so too.
const OWN_PATH_SIGNS: [&str; 9] =
    ["$0", "${0", "bash_source", "argv", "__file", "program_name", "import.meta", "findbin", "\0"];

/// How the hook that was there before is started.
#[derive(Clone, Copy)]
enum Launch {
    Directly,
    /// For one that may choose its job by its name, find files through its path, or start itself again.
    UnderItsOwnName,
}

pub fn kept_name(stage: Stage) -> String {
    format!("{}.before-codex-budget", stage.name())
}

pub fn script(stage: Stage, earlier_hook: &[u8]) -> String {
    let text = earlier_hook.to_ascii_lowercase();
    let reads_own_path = OWN_PATH_SIGNS.iter().any(|sign| text.contains_str(sign));
    render(stage, if reads_own_path { Launch::UnderItsOwnName } else { Launch::Directly })
}

pub fn is_ours(stage: Stage, text: &[u8]) -> bool {
    let text = text.replace("\r\n", "\n");
    [Launch::Directly, Launch::UnderItsOwnName].into_iter().any(|launch| render(stage, launch).as_bytes() == text)
}

/// The twin stands beside the hooks directory, so that `..` and relative links lead where they did.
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

fn render(stage: Stage, launch: Launch) -> String {
    let (name, kept) = (stage.name(), kept_name(stage));
    let (capture, feed) = match stage.reads_stdin() {
        true => ("refs=$(cat; echo .)\n", "printf %s \"${refs%.}\" | "),
        false => ("", ""),
    };
    let (launcher, earlier) = match launch {
        Launch::Directly => (String::new(), r#""$earlier""#),
        Launch::UnderItsOwnName => (under_own_name(name), "run_earlier"),
    };
    let way_round = match stage {
        Stage::PreReceive => "ask the server's administrator to install it".to_owned(),
        _ => "skip the check once with --no-verify".to_owned(),
    };
    format!(
        r#"#!/bin/sh
{MARKER}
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
