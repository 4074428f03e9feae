//! `fix`: what it chooses, what it leaves alone, and how it writes.

mod after;
mod budgets;
mod choices;
mod formats;
mod generate;
mod layout;
mod links;
mod meaning;
mod plans;
mod prompt;
mod properties;
mod reported;
mod shares;
mod stubs;
mod topics;
mod writes;

use serde_json::Value;

use crate::support::{Repo, Run, column};

const PLAN: &str = ".git/plan.toml";

/// About `len` bytes of paragraphs that give no orders, in words that no other `tag` has.
fn prose(tag: &str, len: usize) -> String {
    let paragraph = |n| format!("{:<198}.\n\n", format!("Note {n} on {tag} {}", "tells how the parts work ".repeat(6)));
    (0..len.div_ceil(200)).map(paragraph).collect()
}

fn section(title: &str, len: usize) -> String {
    format!("## {title}\n\n{}", prose(&title.to_lowercase(), len))
}

/// A title, and a section of each size.
fn guide(sections: &[(&str, usize)]) -> String {
    sections.iter().fold("# Guide\n\nWhat this is.\n\n".to_owned(), |text, (title, len)| text + &section(title, *len))
}

/// A section of one paragraph, which can only move whole.
fn examples() -> String {
    format!("## Examples\n\n{}end.\n\n", "An example of how the parts work. ".repeat(188))
}

/// Too large by less than its last section.
fn overflowing() -> String {
    guide(&[("Rules", 27_000)]) + &examples()
}

/// Ten sections of about `len` bytes in all.
fn sized(len: usize) -> String {
    guide(&["A", "B", "C", "D", "E", "F", "G", "H", "I", "J"].map(|title| (title, len / 10)))
}

/// An entry of a plan file for the root's `AGENTS.md`.
fn entry(anchor: &str, action: &str, more: &str) -> String {
    format!("[[section]]\nfile = 'AGENTS.md'\nanchor = '{anchor}'\naction = '{action}'\n{more}\n")
}

impl Repo {
    fn follow(&self, plan: &str, arguments: &str) -> Run {
        self.write(PLAN, plan).run(&format!("fix --write --plan {PLAN} {arguments}"))
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    /// One commit with these texts.
    fn holding(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.commit();
        repo
    }

    /// Where `fix` with these arguments would move text to.
    #[track_caller]
    fn destinations(&self, arguments: &str) -> Value {
        column(&self.run(&format!("fix --format json {arguments}")).exits(0).json()["moves"], "to")
    }

    /// Writes the plan, and holds it to what every plan promises.
    #[track_caller]
    fn mend(&self, arguments: &str) -> &Self {
        self.run(&format!("fix --write {arguments}")).exits(0).says("Moved");
        assert_eq!(self.git("diff --name-only"), "");
        self.run("check").exits(0);
        self.run(&format!("fix --patch {arguments}")).exits(0).omits("diff --git");
        self
    }

    fn lost_bytes(&self, dir: &str) -> u64 {
        self.json(&format!("show {dir}"))["lost_bytes"].as_u64().unwrap()
    }

    fn staged(&self) -> Vec<String> {
        self.git("-c core.quotePath=false diff --cached --name-only").lines().map(str::to_owned).collect()
    }
}
