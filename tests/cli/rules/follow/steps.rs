//! Reads the sentence of a help, and does what it says.

use std::fs;

use super::HelpKind;
use crate::support::{POLICY, Repo};

/// A trim "from a, b or c" is three remedies.
pub fn alternatives(line: &str, kinds: &[HelpKind]) -> Vec<String> {
    match line.split_once(" from ") {
        // Its sentence names only the first files of a long list.
        _ if line.ends_with("(--format json lists them)") => Vec::new(),
        Some((amount, files)) if kinds == [HelpKind::Trim] && files.contains(" or ") => {
            files.replace(" or ", ", ").split(", ").map(|file| format!("{amount} from {file}")).collect()
        }
        _ => vec![line.to_owned()],
    }
}

pub fn take(repo: &Repo, help: &str, kinds: &[HelpKind]) {
    let without_aside = help.rsplit_once(" (").filter(|_| help.ends_with(')')).map_or(help, |(steps, _)| steps);
    let steps: Vec<_> = without_aside.splitn(kinds.len(), ", then ").collect();
    assert_eq!(steps.len(), kinds.len(), "{help}");
    for (step, &kind) in steps.into_iter().zip(kinds) {
        take_one(repo, step, kind);
    }
}

fn take_one(repo: &Repo, step: &str, kind: HelpKind) {
    match kind {
        HelpKind::Trim => trim(repo, step),
        HelpKind::Run => run(repo, blanks::<2>(step, "run `{}`{}")[0]),
        HelpKind::Set if step.contains("under [rules]") => {
            let [setting, path] = blanks(step, "set {} under [rules] in {}");
            let old = read(repo, path);
            let old = if old.contains("[rules]") { old } else { old + "\n[rules]\n" };
            write(repo, path, old.replace("[rules]\n", &format!("[rules]\n{setting}\n")));
        }
        HelpKind::Set => {
            let step = step.replace("above the first table of", "in");
            let [key, value, path] = blanks(&step, "set {} = {} in {}");
            let others: String = read(repo, path).split_inclusive('\n').filter(|line| !line.starts_with(key)).collect();
            write(repo, path, format!("{key} = {value}\n{others}"));
        }
        HelpKind::Exclude => {
            let [pattern] = blanks(step, "add {} to `exclude` in .codex-budget.toml");
            write(repo, POLICY, format!("exclude = [{pattern}]\n{}", read(repo, POLICY)));
        }
        HelpKind::Delete => fs::remove_file(repo.dir.join(blanks::<1>(step, "delete {}")[0])).unwrap(),
        HelpKind::Rename => {
            let [_, from, to] = blanks(step, "{} {} to {}");
            fs::create_dir_all(repo.dir.join(to).parent().unwrap()).unwrap();
            repo.git(&format!("mv {from} {to}"));
        }
        HelpKind::Restore => {
            let [path] = blanks(step, "restore {} as it was before this change");
            repo.git(&format!("checkout HEAD -- {path}"));
        }
        HelpKind::Link => {
            let [path, target] = blanks(step, "make {} a link to {}");
            repo.link(path, target);
        }
        HelpKind::AddLine => {
            let [line, path] = blanks(step, "add the line `{}` to {}");
            write(repo, path, format!("{}\n{line}\n", read(repo, path)));
        }
        HelpKind::BeginWith => {
            let [path, lines] = blanks(step, "begin {} with the lines {}");
            let lines: String = lines.split('`').skip(1).step_by(2).flat_map(|line| [line, "\n"]).collect();
            write(repo, path, lines + &read(repo, path));
        }
        HelpKind::Rewrite => {
            let [line, path] = blanks(step, "write only the line `{}` in {}");
            write(repo, path, format!("{line}\n"));
        }
        HelpKind::Replace => {
            let [new, old, path, line] = blanks(step, "write `{}` in place of `{}` at {}:{}");
            edit_lines(repo, path, |lines| {
                let line = &mut lines[number(line) - 1];
                assert!(line.contains(old), "{step}");
                *line = line.replacen(old, new, 1);
            });
        }
        HelpKind::ReplaceLines => {
            let [_, range, path, line] = blanks(step, "replace {} {} of {} with the line `{}`");
            let (first, last) = range.split_once(" to ").unwrap_or((range, range));
            edit_lines(repo, path, |lines| _ = lines.splice(number(first) - 1..number(last), [format!("{line}\n")]));
        }
        HelpKind::ByHand(need) => panic!("{need:?} in {step}"),
    }
}

/// What stands in the place of each `{}`.
#[track_caller]
fn blanks<'a, const N: usize>(sentence: &'a str, template: &str) -> [&'a str; N] {
    let fill = || {
        let mut fixed = template.split("{}");
        let (mut rest, mut found) = (sentence.strip_prefix(fixed.next()?)?, Vec::new());
        for words in fixed {
            let (blank, after) = if words.is_empty() { (rest, "") } else { rest.split_once(words)? };
            found.push(blank);
            rest = after;
        }
        found.try_into().ok().filter(|_| rest.is_empty())
    };
    fill().unwrap_or_else(|| panic!("{sentence:?} does not read as {template:?}"))
}

/// Takes each amount off the end of its file, or of the source that is named for it, and then runs any generator.
fn trim(repo: &Repo, step: &str) {
    let words: Vec<_> = step.split(' ').map(|word| word.trim_end_matches(',')).collect();
    let is_amount = |at: &usize| words.get(at + 2) == Some(&"from") && words[*at].starts_with(char::is_numeric);
    let amounts: Vec<_> = (0..words.len()).filter(is_amount).collect();
    assert!(!amounts.is_empty() && !words.contains(&"more"), "{step}");
    for at in amounts {
        let (amount, rest) = (number(words[at]), &words[at + 3..]);
        let is_generated = rest.starts_with(&["the", "sources"]);
        let path = if is_generated { rest[rest.iter().position(|word| *word == "as").unwrap() + 1] } else { rest[0] };
        let text = read(repo, path);
        let units: Vec<&[u8]> = match words[at + 1].trim_end_matches('s') {
            "byte" => text.as_bytes().chunks(1).collect(),
            "character" => text.split_inclusive(|_| true).map(str::as_bytes).collect(),
            "line" => text.split_inclusive('\n').map(str::as_bytes).collect(),
            unit => panic!("{unit} in {step}"),
        };
        let kept = units.len().checked_sub(amount).unwrap_or_else(|| panic!("{path} is too short to {step}"));
        write(repo, path, units[..kept].concat());
    }
    step.split('`').skip(1).step_by(2).for_each(|command| run(repo, command));
}

/// A test may put stand-ins for other programs in `../bin`.
fn run(repo: &Repo, command: &str) {
    repo.sh(&format!("PATH=../bin:$PATH; {command}")).exits(0);
}

fn number(written: &str) -> usize {
    written.replace(',', "").parse().unwrap()
}

fn read(repo: &Repo, path: &str) -> String {
    fs::read_to_string(repo.dir.join(path)).unwrap_or_default()
}

/// Writes through a link, as an editor does.
fn write(repo: &Repo, path: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(repo.dir.join(path).parent().unwrap()).unwrap();
    fs::write(repo.dir.join(path), text).unwrap();
}

fn edit_lines(repo: &Repo, path: &str, edit: impl FnOnce(&mut Vec<String>)) {
    let mut lines = read(repo, path).split_inclusive('\n').map(str::to_owned).collect();
    edit(&mut lines);
    write(repo, path, lines.concat());
}
