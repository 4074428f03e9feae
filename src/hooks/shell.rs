//! Splits a shell script into commands, as far as is needed to follow an exit code. Nothing is expanded or run.

use std::iter::Peekable;
use std::str::Chars;

use bstr::ByteSlice;

pub const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"];
const OPENERS: [&str; 8] = ["if", "case", "for", "while", "until", "select", "{", "("];
const CLOSERS: [&str; 4] = ["fi", "esac", "done", "}"];
/// A command may follow these on the same line.
const LEADERS: [&str; 9] = ["if", "then", "elif", "else", "while", "until", "do", "{", "("];

/// What stands between two commands.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Operator {
    /// A `;`, or the end of a line.
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

/// A simple command, or a keyword such as `if` or `done`.
#[derive(Default)]
pub struct Command {
    /// Without their quotes, and without redirections.
    pub words: Vec<String>,
    /// How many compound commands enclose it.
    pub depth: usize,
    pub before: Operator,
    pub after: Operator,
}

impl Command {
    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

/// The program that runs a script, without its version. `None` for a compiled one.
pub fn interpreter(text: &[u8]) -> Option<String> {
    let first = text.lines().next().unwrap_or_default();
    let Some(shebang) = first.strip_prefix(b"#!") else {
        // Git gives such a script to the shell.
        return (!text.contains(&0)).then(|| "sh".to_owned());
    };
    let shebang = shebang.to_str_lossy();
    let words = shebang.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
    words.map(program_name).find(|name| !["env", "busybox"].contains(name)).map(str::to_owned)
}

/// `/usr/bin/python3.12` as `python`.
pub fn program_name(program: &str) -> &str {
    let file = program.rsplit('/').next().unwrap_or(program);
    file.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

pub fn commands(script: &str) -> Vec<Command> {
    let (commands, words, open, here_documents) = Default::default();
    let mut parser = Parser { text: script.chars().peekable(), commands, words, open, here_documents };
    while let Some(&next) = parser.text.peek() {
        parser.step(next);
    }
    parser.end_command(Operator::Sequence);
    parser.commands
}

struct Parser<'a> {
    text: Peekable<Chars<'a>>,
    commands: Vec<Command>,
    /// Of the command that is being read.
    words: Vec<String>,
    /// The first word of each compound command that has not ended.
    open: Vec<String>,
    /// The last line of each that begins after this line.
    here_documents: Vec<String>,
}

impl Parser<'_> {
    fn step(&mut self, next: char) {
        if next == '#' {
            while self.text.next_if(|&c| c != '\n').is_some() {}
            return;
        }
        if !ends_word(next) {
            return self.add_word();
        }
        self.text.next();
        match next {
            '\n' => {
                self.end_command(Operator::Sequence);
                self.skip_here_documents();
            }
            ';' => self.end_command(Operator::Sequence),
            '|' if self.takes('|') => self.end_command(Operator::Or),
            '|' => self.end_command(Operator::Pipe),
            '&' if self.takes('&') => self.end_command(Operator::And),
            '&' if self.text.peek() != Some(&'>') => self.end_command(Operator::Background),
            '(' | ')' => {
                self.end_command(Operator::Sequence);
                self.words.push(next.into());
                if next == '(' {
                    self.end_command(Operator::Sequence);
                }
            }
            '<' | '>' => self.skip_redirection(next),
            _ => {}
        }
    }

    fn takes(&mut self, wanted: char) -> bool {
        self.text.next_if_eq(&wanted).is_some()
    }

    fn add_word(&mut self) {
        let word = self.word();
        let is_descriptor = word.parse::<u8>().is_ok() && matches!(self.text.peek(), Some('<' | '>'));
        if word.is_empty() || is_descriptor {
            return;
        }
        // What follows the pattern of a `case` is a command of its own, and so is the body of a function.
        if self.words == [")"] || (word == "{" && self.words.first().is_some_and(|first| first == "function")) {
            self.end_command(Operator::Sequence);
        }
        let is_leader = self.words.is_empty() && LEADERS.contains(&word.as_str());
        self.words.push(word);
        if is_leader {
            self.end_command(Operator::Sequence);
        }
    }

    /// A substitution is part of its word, so the commands in it are never seen.
    fn word(&mut self) -> String {
        let (mut word, mut closers) = (String::new(), Vec::new());
        while let Some(c) = self.text.next_if(|&c| !closers.is_empty() || !ends_word(c)) {
            match (closers.last().copied(), c) {
                (Some(closer), _) if c == closer => drop(closers.pop()),
                (Some('\''), _) => word.push(c),
                (_, '\\') => word.extend(self.text.next().filter(|&escaped| escaped != '\n')),
                (_, '$') if matches!(self.text.peek(), Some('(' | '{')) => {
                    word.push(c);
                    closers.push(if self.text.next() == Some('(') { ')' } else { '}' });
                }
                (Some(')'), '(') => closers.push(')'),
                (_, '`') => {
                    word.push(c);
                    closers.push(c);
                }
                (Some('"'), _) => word.push(c),
                (_, '"' | '\'') => closers.push(c),
                _ => word.push(c),
            }
        }
        word
    }

    fn skip_redirection(&mut self, first: char) {
        let is_here_document = first == '<' && self.takes('<') && !self.takes('<');
        if is_here_document {
            self.takes('-');
        }
        while self.text.next_if(|c| matches!(c, '<' | '>' | '&' | '|' | ' ' | '\t')).is_some() {}
        let target = self.word();
        if is_here_document {
            self.here_documents.push(target);
        }
    }

    fn skip_here_documents(&mut self) {
        for last in std::mem::take(&mut self.here_documents) {
            while self.text.peek().is_some() {
                let line: String = self.text.by_ref().take_while(|&c| c != '\n').collect();
                if line.trim_start_matches('\t') == last {
                    break;
                }
            }
        }
    }

    fn end_command(&mut self, after: Operator) {
        let words = std::mem::take(&mut self.words);
        let Some(first) = words.first() else { return };
        if CLOSERS.contains(&first.as_str()) || (first == ")" && self.open.last().is_some_and(|open| open == "(")) {
            self.open.pop();
        }
        let (depth, before) = (self.open.len(), self.commands.last().map(|last| last.after).unwrap_or_default());
        if OPENERS.contains(&first.as_str()) {
            self.open.push(first.clone());
        }
        self.commands.push(Command { words, depth, before, after });
    }
}

fn ends_word(c: char) -> bool {
    " \t\n;|&()<>".contains(c)
}
