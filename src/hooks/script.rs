//! The shell text that `install` writes. Users' repositories hold it, so every released form must stay recognisable.

use bstr::ByteSlice;

use super::format1;
use super::stage::Stage;

const MARKER: &str = "by `git codex-budget install` (format ";

/// A whole script of ours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Script {
    Current,
    Format1 { has_twin: bool },
}

impl Script {
    pub fn recognise(stage: Stage, text: &[u8]) -> Option<Self> {
        let text = text.replace("\r\n", "\n");
        let released = [false, true].map(|has_twin| (Self::Format1 { has_twin }, format1::script(stage, has_twin)));
        let mut forms = [(Self::Current, script(stage))].into_iter().chain(released);
        forms.find(|(_, form)| form.as_bytes() == text).map(|(script, _)| script)
    }
}

/// Whether any text that `install` wrote is here, whole or edited.
pub fn has_marker(text: &[u8]) -> bool {
    text.contains_str(MARKER)
}

/// Whether the file began as a script of ours, whatever was edited since.
pub fn was_written_whole(text: &[u8]) -> bool {
    text.contains_str(format!("# Written {MARKER}"))
}

/// A hook of its own, which first runs the one that it replaced.
pub fn script(stage: Stage) -> String {
    let kept = stage.kept_name();
    let ((capture, feed), check) = (stdin(stage), check(stage).join("\n"));
    let capture = capture.map(|line| format!("{line}\n")).unwrap_or_default();
    format!(
        r#"#!/bin/sh
# Written {MARKER}2).
# `git codex-budget uninstall` removes it. So does deleting it, and renaming any {kept} back.
codex_budget_earlier=$(dirname -- "$0")/{kept}
{capture}if [ -x "$codex_budget_earlier" ]; then
    {feed}"$codex_budget_earlier" "$@" || exit
fi
{check}
"#
    )
}

/// The lines that go at the top of a shell hook which must keep its path.
///
/// They start the hook again, with a variable that makes it skip them. So the check sees what the hook staged, and runs
/// however the hook ends. They do nothing under another name, since several hooks may be links to one file; `.legacy`
/// is where pre-commit and prek move a hook and go on running it.
fn block(stage: Stage) -> String {
    let (inside, condition) = (inside_variable(stage), block_condition(stage));
    let ((capture, feed), check) = (stdin(stage), check(stage).join("\n    "));
    let capture = capture.map(|line| format!("    {line}\n")).unwrap_or_default();
    format!(
        r#"# Added {MARKER}2), down to `esac`: runs this hook, then the {stage} check.
{condition}
{capture}    {feed}{inside}=1 "$0" "$@" || exit
    {check}
    exit
esac
"#
    )
}

fn inside_variable(stage: Stage) -> String {
    format!("CODEX_BUDGET_IN_{}", stage.to_string().to_uppercase().replace('-', "_"))
}

fn block_condition(stage: Stage) -> String {
    format!("case ${{0}}:${{{}-}} in */{stage}: | */{stage}.legacy:)", inside_variable(stage))
}

/// Both the earlier hook and the check must get all of stdin: the line that saves it, and the pipe that replays it.
fn stdin(stage: Stage) -> (Option<&'static str>, &'static str) {
    match stage.reads_stdin() {
        true => (Some("codex_budget_refs=$(cat; echo .)"), r#"printf %s "${codex_budget_refs%.}" | "#),
        false => (None, ""),
    }
}

fn check(stage: Stage) -> [String; 6] {
    let (_, feed) = stdin(stage);
    let way_round = match stage {
        Stage::PreReceive => "ask the server's administrator to install it",
        _ => "skip the check once with --no-verify",
    };
    [
        "if ! command -v git-codex-budget >/dev/null 2>&1; then".to_owned(),
        format!(r#"    echo "error: the {stage} hook needs git-codex-budget, which is not on PATH" >&2"#),
        format!(r#"    echo "help: install it again or add its directory to PATH, or {way_round}" >&2"#),
        "    exit 2".to_owned(),
        "fi".to_owned(),
        format!(r#"{feed}git-codex-budget hook {stage} -- "$@""#),
    ]
}

pub fn with_block(stage: Stage, hook: &[u8]) -> Vec<u8> {
    let shebang = hook.lines_with_terminator().next().filter(|line| line.starts_with(b"#!")).unwrap_or_default();
    [shebang, block(stage).as_bytes(), &hook[shebang.len()..]].concat()
}

/// `None` unless the block is there, whole. A checkout may have changed its line ends.
pub fn without_block(stage: Stage, hook: &[u8]) -> Option<Vec<u8>> {
    let block = block(stage);
    let (before, after) = hook.split_once_str(&block).or_else(|| hook.split_once_str(&block.replace('\n', "\r\n")))?;
    Some([before, after].concat())
}

/// The hook as its author wrote it.
pub fn without_blocks(hook: &[u8]) -> Vec<u8> {
    Stage::ALL.iter().fold(hook.to_vec(), |hook, &stage| without_block(stage, &hook).unwrap_or(hook))
}

/// The text above our block, if that is whole but for flags that the user has added to its call.
pub fn above_block(stage: Stage, hook: &[u8]) -> Option<Vec<u8>> {
    let (block, hook) = (block(stage), hook.replace("\r\n", "\n"));
    let (start, end) = block.split_at(block.rfind(" -- ")?);
    let (above, rest) = hook.split_once_str(start)?;
    let (flags, _) = rest.split_once_str(end)?;
    flags.find_byteset("\n;|&").is_none().then(|| above.to_vec())
}

/// Whether our block is there in any state. A second one would switch it off.
pub fn has_block(stage: Stage, hook: &[u8]) -> bool {
    hook.contains_str(block_condition(stage))
}

/// What a user adds to a shell hook by hand.
pub fn line(stage: Stage) -> String {
    format!(r#"git-codex-budget hook {stage} "$@""#)
}
