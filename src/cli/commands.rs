//! The commands, and which module runs each.

use clap::{CommandFactory, Parser, Subcommand};

use super::output::{Format, Output};
use super::{
    check, completions, diff, doctor, explain, fix, github_action, hook, install, log, lsp, man, missing, resolve,
    scan, show, waive,
};
use crate::text::Result;

/// Block the commit that pushes AGENTS.md files past the byte budget of OpenAI Codex
///
/// Codex joins one instruction file per directory, from the repository root down to where it
/// starts, and stops at 32,768 bytes. This tool reads what is staged, works out what each
/// directory would lose, and says why and what to do. With no command, it runs `check`.
#[derive(Parser)]
#[command(name = "git-codex-budget", bin_name = "git codex-budget", version, max_term_width = 100)]
#[command(override_usage = "git codex-budget [COMMAND] [OPTIONS]")]
#[command(after_help = "Exit status: 0 passed, 1 did not pass, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// How to write the report
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: clap::ColorChoice,
}

#[derive(Subcommand)]
// A hook runs on every commit, so only the flags of the command that was named are defined.
#[command(defer = true)]
pub enum Command {
    /// Judge a change, by default the staged one
    Check(check::Args),
    /// Show each affected directory's charged and lost bytes, before and after
    Diff(diff::Args),
    /// Show what is loaded in one directory
    Show(show::Args),
    /// List every candidate file and every scope
    Scan(scan::Args),
    /// Run every rule on a whole snapshot
    Doctor(doctor::Args),
    /// Let one change exceed its budgets, with the reason on the record
    Waive(waive::Args),
    /// Move text into linked files until every scope fits, deleting nothing
    Fix(fix::Args),
    /// In a conflicted merge, rebase or cherry-pick, carry edits to where their text has moved
    Resolve(resolve::Args),
    /// List the commits that changed a chain, and each episode of overflow
    Log(log::Args),
    /// Say what each agent gets when it works on a file, or document a rule
    Explain(explain::Args),
    /// Judge the change that git, a hook manager or a coding agent is making
    Hook(hook::Args),
    /// Run a language server, which shows the findings in an editor as you type
    Lsp(lsp::Args),
    /// Add the git hooks, keeping any that are there
    Install(install::Args),
    /// Remove the git hooks, and put back what was there
    Uninstall(install::UninstallArgs),
    /// Judge the event of a GitHub Actions run, annotate, and write the step summary
    GithubAction(github_action::Args),
    /// List the objects that a partial clone must fetch; exit 1 if there are none
    Missing(missing::Args),
    /// Print a completion script
    Completions(completions::Args),
    /// Print the man page
    Man,
}

pub fn dispatch(command: Command, output: &Output) -> Result<bool> {
    match command {
        Command::Check(args) => check::run(&args, output),
        Command::Diff(args) => diff::run(&args, output),
        Command::Show(args) => show::run(&args, output),
        Command::Scan(args) => scan::run(&args, output),
        Command::Doctor(args) => doctor::run(&args, output),
        Command::Waive(args) => waive::run(&args, output),
        Command::Fix(args) => fix::run(&args, output),
        Command::Resolve(args) => resolve::run(&args, output),
        Command::Log(args) => log::run(&args, output),
        Command::Explain(args) => explain::run(args, output),
        Command::Hook(args) => hook::run(&args, output),
        Command::Lsp(args) => lsp::run(&args),
        Command::Install(args) => install::install(&args, output),
        Command::Uninstall(args) => install::uninstall(&args, output),
        Command::GithubAction(args) => github_action::run(&args, output),
        Command::Missing(args) => missing::run(&args, output),
        Command::Completions(args) => completions::run(&args, Cli::command(), output),
        Command::Man => man::run(Cli::command(), output),
    }
}
