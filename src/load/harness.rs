//! The rules of each program that loads instruction files, as data.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};

#[derive(Debug, PartialEq, Eq)]
pub struct Harness {
    /// As in `--harness` and JSON.
    pub name: &'static str,
    /// As in sentences.
    pub title: &'static str,
    /// Names that are tried before the standard ones.
    pub overrides: &'static [&'static str],
    pub standard: &'static [&'static str],
    pub max_bytes: u64,
    pub blank: Blank,
    /// Whether `.codex`, `$CODEX_HOME`, trust, fallbacks and root markers apply.
    pub reads_codex_config: bool,
    /// Whether a lookup error discards every file, or only passes over that name.
    pub lookup_error_drops_all: bool,
    /// Whether a character that the cut splits is replaced with U+FFFD, or left out.
    pub marks_split_character: bool,
    /// Where skills live in each directory, preferred first.
    pub skill_dirs: &'static [&'static str],
    /// Whether the nearest skill of a name hides the others.
    pub skills_hide_by_name: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Blank {
    /// A blank file is chosen like any other, and a blank part costs nothing.
    ChosenAndFree,
    /// A blank file is passed over for the next name.
    Skipped,
}

pub const CODEX: Harness = Harness {
    name: "codex",
    title: "Codex",
    overrides: &["AGENTS.override.md"],
    standard: &["AGENTS.md"],
    max_bytes: 32_768,
    blank: Blank::ChosenAndFree,
    reads_codex_config: true,
    lookup_error_drops_all: true,
    marks_split_character: true,
    skill_dirs: &[".agents/skills"],
    skills_hide_by_name: false,
};

const SHIPFOX_PI: Harness = Harness {
    name: "shipfox-pi",
    title: "Shipfox (pi)",
    overrides: &[],
    standard: &["AGENTS.md", "CLAUDE.md"],
    max_bytes: 65_536,
    blank: Blank::Skipped,
    reads_codex_config: false,
    lookup_error_drops_all: false,
    marks_split_character: false,
    skill_dirs: &[".agents/skills", ".claude/skills"],
    skills_hide_by_name: true,
};

pub const ALL: &[Harness] = &[
    CODEX,
    SHIPFOX_PI,
    Harness { name: "shipfox-claude", title: "Shipfox (claude)", standard: &["CLAUDE.md", "AGENTS.md"], ..SHIPFOX_PI },
];

impl Harness {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|harness| harness.name == name)
    }

    /// The text that the model gets from the part of a file that was read.
    pub fn decode<'a>(&self, mut part: &'a [u8], is_cut: bool) -> Cow<'a, str> {
        if is_cut && !self.marks_split_character {
            let tail = part.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
            if std::str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
                part = &part[..part.len() - tail.len()];
            }
        }
        String::from_utf8_lossy(part)
    }
}

impl<'de> Deserialize<'de> for &'static Harness {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Harness::named(&name).ok_or_else(|| {
            let known: Vec<_> = ALL.iter().map(|harness| format!("`{}`", harness.name)).collect();
            serde::de::Error::custom(format!("unknown harness `{name}`, expected one of {}", known.join(", ")))
        })
    }
}
