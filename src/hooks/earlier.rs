//! How the check can join a hook that someone else wrote, without changing what that hook does.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use super::files::{self, HookFile};
use super::script;
use super::shell::{SHELLS, has_command, interpreter, program_name};
use crate::text::Result;

/// How programs read their own path, in lower case.
const OWN_PATH_SIGNS: [&str; 12] = [
    "$0",
    "${0",
    "bash_source",
    "argv",
    "argzero",
    "__file",
    "program_name",
    "import.meta",
    "findbin",
    "status filename",
    "arg[0]",
    "$_server",
];
/// Those that run a script alike under any name. Any other program on a `#!` line may look at the name.
const INTERPRETERS: [&str; 10] = ["python", "perl", "ruby", "awk", "gawk", "php", "lua", "fish", "node", "tclsh"];
/// Given a script's own path, these count its lines or bytes.
const READERS: [&str; 9] = ["tail", "head", "sed", "dd", "cat", "cksum", "md5sum", "shasum", "sha256sum"];

pub enum Joining {
    /// It runs alike under another name, so it is renamed and our script runs it.
    Rename,
    /// It stays where it is, and gets our block.
    AddBlock,
    Refused(Refusal),
}

pub enum Refusal {
    ReadsParentProcess,
    /// It can be neither renamed nor edited.
    NeedsPath(PathUse, EditBarrier),
}

/// Why a hook may not survive a new name.
pub enum PathUse {
    Mentioned,
    SourcedCode,
    LinkedTo,
    NodeModule,
    UnknownProgram,
}

/// Why our block cannot go into a hook.
pub enum EditBarrier {
    NotShell,
    SharedTarget,
    ReadsItself,
}

/// `earlier` is where that hook is now: at the hook's own path, or kept.
pub fn joining(hook: &HookFile, earlier: &Path) -> Result<Joining> {
    // Git skips such a hook, and so does our script.
    if !files::is_executable(earlier) {
        return Ok(Joining::Rename);
    }
    let text = script::without_blocks(&files::read(earlier)?);
    // That is how hooks read git's own arguments, and either way of joining puts a shell in between.
    if ["PPID", "getppid", ".ppid"].iter().any(|sign| text.contains_str(sign)) && !text.contains(&0) {
        return Ok(Joining::Refused(Refusal::ReadsParentProcess));
    }
    let program = interpreter(&text);
    let is_shell = program.as_deref().is_some_and(|program| SHELLS.contains(&program));
    let Some(need) = need_for_path(hook, &text, program.as_deref(), is_shell) else { return Ok(Joining::Rename) };
    let obstacle = if !is_shell {
        EditBarrier::NotShell
    } else if earlier.is_symlink() && (earlier == hook.kept || !hook.holds_target()) {
        EditBarrier::SharedTarget
    } else if reads_itself(&text) || (text.starts_with(b"#!") && !text.contains(&b'\n')) {
        EditBarrier::ReadsItself
    } else {
        return Ok(Joining::AddBlock);
    };
    Ok(Joining::Refused(Refusal::NeedsPath(need, obstacle)))
}

fn need_for_path(hook: &HookFile, text: &[u8], program: Option<&str>, is_shell: bool) -> Option<PathUse> {
    let lower =
        argument_reads(program).iter().fold(text.to_vec(), |text, read| text.replace(read, "")).to_ascii_lowercase();
    let literal_path = format!("hooks/{}", hook.stage);
    if OWN_PATH_SIGNS.iter().chain([&literal_path.as_str()]).any(|sign| lower.contains_str(sign)) {
        Some(PathUse::Mentioned)
    } else if is_shell && sources_other_code(text) {
        Some(PathUse::SourcedCode)
    } else if hook.is_linked_to() {
        Some(PathUse::LinkedTo)
    } else if program == Some("node") && is_in_module_package(&hook.path) {
        Some(PathUse::NodeModule)
    } else {
        let is_known = is_shell || program.is_some_and(|program| INTERPRETERS.contains(&program));
        (!is_known).then_some(PathUse::UnknownProgram)
    }
}

/// The ways to read a hook's arguments that do not give its path, which is the first of them in some languages.
fn argument_reads(program: Option<&str>) -> &'static [&'static str] {
    match program {
        Some("python" | "php") => &["argv[1", "argv[2", "len(sys.argv)"],
        Some("node") => &["argv[2", "argv[3", "argv.slice(2"],
        Some("perl" | "ruby") => &["ARGV"],
        Some("fish") => &["$argv"],
        _ => &[],
    }
}

/// Code that a shell sources sees the hook's `$0`.
fn sources_other_code(text: &[u8]) -> bool {
    has_command(&text.to_str_lossy(), &|words| matches!(words, ["." | "source" | "eval", ..]))
}

/// Whether a shell script unpacks itself, or is also a program in another language. More lines would break either.
fn reads_itself(text: &[u8]) -> bool {
    let reads = |word: &&str| READERS.contains(word) || INTERPRETERS.contains(&program_name(word));
    let passes_itself = |words: &[&str]| {
        let own_path = words.iter().position(|word| ["$0", "${0}", "$BASH_SOURCE"].contains(word));
        own_path.is_some_and(|position| words[..position].iter().any(reads))
    };
    text.contains(&0) || has_command(&text.to_str_lossy(), &passes_itself)
}

/// There, Node.js refuses a file whose extension it does not know.
fn is_in_module_package(hook: &Path) -> bool {
    let manifest = hook.ancestors().find_map(|dir| fs::read(dir.join("package.json")).ok());
    let manifest = manifest.and_then(|text| serde_json::from_slice::<serde_json::Value>(&text).ok());
    !hook.is_symlink() && manifest.is_some_and(|manifest| manifest["type"] == "module")
}
