use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell as Generator;

use super::args::Cli;
use super::output::Output;
use crate::error::Result;
use crate::render::TOOL_NAME;

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    shell: Shell,
}

/// Git's completion calls `_git_codex_budget` with no arguments and with `git` still in front.
const BASH_ADAPTER: &str = r#"
_git_codex_budget() {
    local start=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-codex-budget "${words[@]:start+1}")
    local COMP_CWORD=$((cword - start))
    _git__codex__budget git-codex-budget "$cur" "$prev"
    if [[ ${#COMPREPLY[@]} -eq 1 ]]; then
        COMPREPLY[0]+=" "
    fi
}
"#;

/// PowerShell keeps one completer per command, so this one hands other git commands on to posh-git.
const POWERSHELL_ADAPTER: &str = r#"
Register-ArgumentCompleter -Native -CommandName 'git' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)
    $length = $cursorPosition - $commandAst.Extent.StartOffset
    $line = $commandAst.ToString().PadRight($length).Substring(0, $length)
    if ($line -match '^\S+\s+codex-budget(\s.*)$') {
        $own = 'git-codex-budget' + $Matches[1]
        [System.Management.Automation.CommandCompletion]::CompleteInput($own, $own.Length, $null).CompletionMatches
    } elseif (Get-Command Expand-GitCommand -ErrorAction SilentlyContinue) {
        Expand-GitCommand $line
    }
}
"#;

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    // The git completions of zsh and fish find a `git-*` command's own completion by themselves.
    let (generator, adapter) = match args.shell {
        Shell::Bash => (Generator::Bash, BASH_ADAPTER),
        Shell::Zsh => (Generator::Zsh, ""),
        Shell::Fish => (Generator::Fish, ""),
        Shell::Powershell => (Generator::PowerShell, POWERSHELL_ADAPTER),
    };
    let mut script = Vec::new();
    clap_complete::generate(generator, &mut Cli::command(), TOOL_NAME, &mut script);
    script.extend(adapter.as_bytes());
    output.write_raw(|out| out.write_all(&script))?;
    Ok(true)
}
