//! The command line: arguments in, one command, an exit code out.

mod check;
mod commands;
mod completions;
mod diff;
mod doctor;
mod explain;
mod fix;
mod flags;
mod github_action;
mod hook;
mod install;
mod log;
mod lsp;
mod man;
mod missing;
mod output;
mod panics;
mod progress;
mod ref_lines;
mod resolve;
mod scan;
mod show;
mod waive;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use self::commands::{Cli, Command, dispatch};
use self::output::Output;
use crate::report::terminal::{BOLD, RED, paint, safe};
use crate::text::Error;

const DID_NOT_PASS: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Runs the command that the process's arguments name. Exits 0 if it passed, 1 if not, 2 if it could not run.
pub fn run() -> ExitCode {
    panics::silence();
    let arguments: Vec<_> = std::env::args_os().collect();
    let cli = match parse(arguments.clone()) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && is_for_agent(&arguments) => {
            hook::agent::run(Err(usage_error(&error)));
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let output = Output::new(cli.format, cli.color);
    match panics::catching(|| dispatch(cli.command, &output)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(DID_NOT_PASS),
        Err(Error { message, help }) => {
            let mut stderr = anstream::stderr();
            let _ = writeln!(stderr, "{}: {}", paint(RED.bold(), "error"), safe(message));
            let _ = help.map(|help| writeln!(stderr, "{}: {}", paint(BOLD, "help"), safe(help)));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

/// With no command, the arguments are those of `check`.
fn parse(mut arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let error = match Cli::try_parse_from(&arguments) {
        Ok(cli) => return Ok(cli),
        Err(error) => error,
    };
    let mut definition = Cli::command().disable_help_subcommand(true);
    definition.build();
    let names_command =
        plain_words(&definition, &arguments).next().is_some_and(|word| definition.find_subcommand(word).is_some());
    let is_typo = error.get(ContextKind::SuggestedSubcommand).is_some()
        && error.get(ContextKind::InvalidSubcommand).is_some_and(|typed| {
            let typed = typed.to_string();
            definition.get_subcommands().any(|command| strsim::damerau_levenshtein(command.get_name(), &typed) == 1)
        });
    if names_command || is_typo || matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        return Err(error);
    }
    arguments.insert(arguments.len().min(1), "check".into());
    let mut cli = Cli::try_parse_from(arguments)?;
    if let Command::Check(args) = &mut cli.command {
        args.is_implied = true;
    }
    Ok(cli)
}

fn is_for_agent(arguments: &[OsString]) -> bool {
    let mut definition = Cli::command();
    definition.build();
    plain_words(&definition, arguments).take(2).eq(["hook", "agent"])
}

/// The arguments that are neither a flag nor a flag's value.
fn plain_words<'a>(definition: &clap::Command, arguments: &'a [OsString]) -> impl Iterator<Item = &'a OsString> {
    let flags = || definition.get_subcommands().chain([definition]).flat_map(clap::Command::get_arguments);
    let (mut arguments, mut words) = (arguments.iter().skip(1), Vec::new());
    while let Some(argument) = arguments.next() {
        let Some(flag) = argument.to_str().and_then(|word| word.strip_prefix('-')) else {
            words.push(argument);
            continue;
        };
        let is_it = |known: &&clap::Arg| known.get_long().is_some_and(|long| flag.strip_prefix('-') == Some(long));
        if flags().filter(is_it).any(|known| known.get_action().takes_values()) {
            arguments.next();
        }
    }
    words.into_iter()
}

/// What clap would print first, without its label.
fn usage_error(error: &clap::Error) -> Error {
    let text = error.to_string();
    Error::new(text.lines().next().unwrap_or_default().trim_start_matches("error: "))
}
