//! The hook script. It is stored in users' repositories, so every form ever released must stay recognisable.

use bstr::ByteSlice;

use crate::cli::hook::Stage;

pub const MARKER: &str = "# Written by `git codex-budget install` (format 1).";

/// How the hook that was there before is started.
#[derive(Clone, Copy)]
enum Launch {
    Execute,
    /// A shell script that looks at `$0` may choose its job by that name, so it is sourced under the old one.
    Source(&'static str),
}

const SHELLS: [&str; 3] = ["sh", "bash", "dash"];

pub fn kept_name(stage: Stage) -> String {
    format!("{}.before-codex-budget", stage.name())
}

pub fn script(stage: Stage, earlier_hook: &[u8]) -> String {
    render(stage, launch(earlier_hook))
}

pub fn is_ours(stage: Stage, text: &[u8]) -> bool {
    let mut launches = SHELLS.map(Launch::Source).into_iter().chain([Launch::Execute]);
    launches.any(|launch| render(stage, launch).as_bytes() == text.replace("\r\n", "\n"))
}

fn launch(hook: &[u8]) -> Launch {
    let interpreter =
        hook.lines().next().and_then(|line| line.strip_prefix(b"#!")?.trim_ascii().rsplit(|&byte| byte == b'/').next());
    let interpreter = interpreter.map(|name| name.strip_prefix(b"env ").unwrap_or(name));
    // Sourcing would make a script that compares BASH_SOURCE with $0 skip its work.
    let reads_own_name = (hook.contains_str("$0") || hook.contains_str("${0")) && !hook.contains_str("BASH_SOURCE");
    let shell = SHELLS.into_iter().find(|shell| interpreter == Some(shell.as_bytes()));
    shell.filter(|_| reads_own_name).map_or(Launch::Execute, Launch::Source)
}

fn render(stage: Stage, launch: Launch) -> String {
    let (name, kept) = (stage.name(), kept_name(stage));
    let (capture, feed) = match stage.reads_stdin() {
        true => ("refs=$(cat; echo .)\n", "printf %s \"${refs%.}\" | "),
        false => ("", ""),
    };
    let earlier = match launch {
        Launch::Execute => r#""$earlier" "$@""#.to_owned(),
        Launch::Source(shell) => format!(r#"{shell} -c '. "$0.before-codex-budget"' "$hooks/{name}" "$@""#),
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
{capture}if [ -x "$earlier" ]; then
    {feed}{earlier} || exit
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
