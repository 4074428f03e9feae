//! Random Markdown that knows its own blocks and where each of its links leads.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// In exactly one file afterwards.
    Text,
    /// In at least one: a heading or a definition.
    Repeatable,
    /// A table, each row of which is in exactly one file, below the head.
    Table,
    /// In its own file, byte for byte.
    Fixed,
}

pub struct Block {
    pub text: String,
    pub role: Role,
}

/// Each heading has a comment with its number, and each link's text says what it leads to: `h12`, or `logo`.
pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    pub next: usize,
    /// The way up from the file to the root.
    pub up: &'static str,
    pub has_rules: bool,
}

const TITLES: &[&str] = &["Notes", "Notes", "Build steps", "Examples", "Größe", "CON", "API: reference", "测试"];

/// As GitHub does it, for the titles above.
pub fn anchors(text: &str) -> Vec<(String, String)> {
    let mut found: Vec<(String, String)> = Vec::new();
    for line in text.lines().filter(|line| (line.starts_with('#') && !line.contains("](")) || line.contains("<!--h")) {
        // A title that `fix` wrote has no number.
        let (title, rest) = line.split_once("<!--h").unwrap_or((line, "-->"));
        let title = title.trim_start_matches(['\u{feff}', '#', ' ']).trim_start_matches("<h2>");
        let plain = title.to_lowercase().replace(':', "").replace(' ', "-");
        let mut names = [plain.clone()].into_iter().chain((1..).map(|n| format!("{plain}-{n}")));
        let name = names.find(|name| found.iter().all(|(taken, _)| taken != name)).unwrap();
        found.push((name, format!("h{}", rest.split_once("-->").unwrap().0)));
    }
    found
}

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

impl Generator<'_> {
    /// A lead-in and its items. Each item names its list and its place in it, but all are written as `1.` or `-`.
    fn list(&mut self) -> Vec<Block> {
        let (list, marker) = (self.number(), pick(self.rng, &["1.", "-"]));
        let mut blocks = vec![Block { text: format!("Never run list {list}:"), role: Role::Repeatable }];
        for place in 1..self.rng.usize(3..16) {
            blocks.push(Block {
                text: format!("{marker} item {place} of list {list}: {}", self.words()),
                role: Role::Text,
            });
        }
        blocks
    }

    fn large_table(&mut self) -> String {
        let head = format!("| table {} | x |\n|---|---|", self.number());
        (0..18).fold(head, |table, _| format!("{table}\n| {} | x |", self.words()))
    }

    fn between_tags(&mut self) -> String {
        let (open, close) = if self.rng.bool() { ("<bad_examples>", "</bad_examples>") } else { (":::danger", ":::") };
        format!("{open}\n\n{}\n\n- t{} short\n{close}", self.words(), self.number())
    }

    fn number(&mut self) -> usize {
        self.next += 1;
        self.next
    }

    fn words(&mut self) -> String {
        let filler = pick(self.rng, &["plain words ", "you must never ", "größer und 語 ", "`code` and *stress* "]);
        format!("t{} {}end", self.number(), filler.repeat(self.rng.usize(2..22)))
    }

    fn heading(&mut self) -> String {
        let title = format!("{}<!--h{}-->", pick(self.rng, TITLES), self.number());
        match self.rng.u8(..8) {
            0 => format!("{title}\n---"),
            1 => format!("<h2>{title}</h2>"),
            _ => format!("{} {title}", "#".repeat(self.rng.usize(2..5))),
        }
    }

    /// `LINK` stands for a link to a heading, until all of those are known.
    fn block(&mut self, definitions: &mut Vec<String>) -> String {
        let (a, b, n, up) = (self.words(), self.words(), self.number(), self.up);
        match self.rng.u8(..15) {
            0 => format!("- {a}\n  - {b} LINK\n\n    nested t{n}"),
            1 => format!("{n}. {a}\nlazy {b}"),
            2 => format!("| {a} | x |\n|---|---|\n| {b} | ![logo]({up}img/logo.png) |"),
            3 => format!("```sh\n# {a}\n\n## [no](link.md)\n{b}\n```"),
            4 => format!("> {a}\n>\n> ## Quoted t{n}\n> {b}"),
            5 => format!(
                "<details>\n<summary>t{n} <img alt=logo src=\"{up}img/logo.png\"></summary>\n\n{a}\n\n{b}\n\n</details>"
            ),
            6 => format!("{a}:\n\n    # indented {b}"),
            7 | 8 if self.rng.bool() && !definitions.is_empty() => {
                let used = &definitions[self.rng.usize(..definitions.len())];
                format!("{a} see {} too", used.split_once(':').unwrap().0)
            }
            7 => {
                definitions.push(format!("[ref{n}]: <{up}img/logo.png> 'logo'"));
                format!("{a} see [ref{n}] too")
            }
            8 => {
                definitions.push(format!("[^ref{n}]: {b} [logo](/img/logo.png)\n\n    LINK t{n}"));
                format!("{a} see [^ref{n}] too")
            }
            9 => format!("{a} LINK\n{b} [logo](./{up}img/logo.png?raw=1 \"title\")"),
            10 => format!("{n}. {a}:\n\n```sh\n{b}\n```"),
            _ => format!("**{a}** {b}"),
        }
    }

    /// Sections of about `len` bytes in all.
    pub fn blocks(&mut self, len: usize) -> Vec<Block> {
        let (mut blocks, mut definitions, mut defined) = (Vec::new(), Vec::new(), 0);
        let per_section = self.rng.u8(2..14);
        while blocks.iter().map(|block: &Block| block.text.len()).sum::<usize>() < len {
            let (text, role) = match self.rng.u8(..90) {
                0 => (
                    format!("<!-- BEGIN gen -->\n{}\n\n{}\n<!-- END gen -->", self.heading(), self.words()),
                    Role::Fixed,
                ),
                1 => (format!("t{} @{}img/note.md", self.number(), self.up), Role::Fixed),
                2 if !std::mem::replace(&mut self.has_rules, true) => (
                    format!("# Kept<!--h{}-->\n\n{}\n\n# After<!--h{}-->", self.number(), self.words(), self.number()),
                    Role::Fixed,
                ),
                10 => (self.between_tags(), Role::Fixed),
                11 => (self.large_table(), Role::Table),
                12..16 => {
                    blocks.extend(self.list());
                    continue;
                }
                8 if defined > 0 => {
                    let label = String::clone(&definitions[defined - 1]).split_once(':').unwrap().0.to_owned();
                    (format!("{label}: again{}.md", self.number()), Role::Fixed)
                }
                9 | 16 if defined < definitions.len() => {
                    blocks.push(Block { text: format!("1. {}", self.words()), role: Role::Text });
                    blocks.push(Block { text: String::clone(&definitions[defined]), role: Role::Repeatable });
                    defined += 1;
                    (format!("1. {}", self.words()), Role::Text)
                }
                3..8 if defined < definitions.len() => {
                    defined += 1;
                    (String::clone(&definitions[defined - 1]), Role::Repeatable)
                }
                _ if self.rng.u8(..per_section) == 0 => (self.heading(), Role::Repeatable),
                _ => (self.block(&mut definitions), Role::Text),
            };
            blocks.push(Block { text, role });
        }
        blocks.extend(definitions.drain(defined..).map(|text| Block { text, role: Role::Repeatable }));
        blocks
    }
}
