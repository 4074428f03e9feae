use clap::ValueEnum;
use clap_complete::Shell as Generator;

use super::output::Output;
use crate::report::TOOL_NAME;
use crate::text::Result;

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

/// With a hyphen in the program's name, clap's bash script never matches a subcommand.
const BASH_STAND_IN: &str = "codexbudget";

/// Git's completion calls `_git_codex_budget` with no arguments and with `git` still in front.
const BASH_ADAPTER: &str = r#"
_git_codex_budget() {
    local start=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-codex-budget "${words[@]:start+1}")
    local COMP_CWORD=$((cword - start))
    _codexbudget git-codex-budget "$cur" "$prev"
    if [[ ${#COMPREPLY[@]} -eq 1 ]]; then
        COMPREPLY[0]+=" "
    fi
}
"#;

/// Not every version of fish's git completion hands a `git-*` command on to its own.
const FISH_ADAPTER: &str = r"
function __git_codex_budget_after_git
    set -l words (commandline -opc)
    set -l command_at (contains -i -- codex-budget $words)
    set -e words[1..$command_at]
    complete -C (string join ' ' -- git-codex-budget (string escape -- $words) (commandline -ct))
end
complete -c git -f -n '__fish_seen_subcommand_from codex-budget' -a '(__git_codex_budget_after_git)'
";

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

pub fn run(args: &Args, mut definition: clap::Command, output: &Output) -> Result<bool> {
    let mut generate = |generator: Generator, name: &str| {
        let mut script = Vec::new();
        clap_complete::generate(generator, &mut definition, name, &mut script);
        String::from_utf8_lossy(&script).into_owned()
    };
    let script = match args.shell {
        Shell::Bash => {
            let script = generate(Generator::Bash, BASH_STAND_IN);
            script.replace(&format!(" {BASH_STAND_IN}\n"), &format!(" {TOOL_NAME}\n")) + BASH_ADAPTER
        }
        // zsh's git completion looks for a function of this name by itself.
        Shell::Zsh => generate(Generator::Zsh, TOOL_NAME),
        Shell::Fish => generate(Generator::Fish, TOOL_NAME) + FISH_ADAPTER,
        Shell::Powershell => generate(Generator::PowerShell, TOOL_NAME) + POWERSHELL_ADAPTER,
    };
    output.write_raw(|out| out.write_all(script.as_bytes()))?;
    Ok(true)
}
