//! What Claude Code adds, after a start at the root, when its `Read` tool opens a file.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::files::Seed;
use super::filter::{Answer, Filter};
use super::flaws::MOST_NESTED_AGENTS_CHARS;
use super::reading::{Loaded, Pass, Reading};
use super::{ClaudeCode, scoping, text};
use crate::load::FileKind;
use crate::load::on_demand::{Arrival, Arrives, Cut, OnDemand, ScopedRule, Target, Way};
use crate::repo::snapshot::Unknown;
use crate::text::{RepoPath, sort};

/// With the default model. One with a context of 200K tokens keeps 40,000, which `oversized-file` reports.
const MOST_LATER_CHARS: usize = 150_000;
const PREVIEW_CHARS: usize = 2000;

impl OnDemand for ClaudeCode {
    fn scoped_rules(&self, dir: &RepoPath) -> Vec<ScopedRule> {
        if !self.has_folder(dir) {
            return Vec::new();
        }
        let describe = |rule: &Loaded| ScopedRule {
            path: rule.path.clone(),
            document: rule.memo.document.clone(),
            key: scoping::KEY,
            patterns: rule.memo.patterns().to_vec(),
            readings: |dir, patterns| vec![scoping::globs(dir, patterns)],
        };
        self.start(dir).own_scoped_rules().iter().map(describe).collect()
    }

    fn arrivals(&self, target: &Target) -> Result<Vec<Arrival>, Unknown> {
        let start = self.start(&self.root);
        let filter = Filter { cwd: self.root.clone(), imports: self.imports, configs: self.configs(&self.root)? };
        let mut read = Read { target, claude: self, arrivals: Vec::new(), sent: HashMap::default() };
        for level in &start.levels {
            read.remember(level.claude.files());
            read.note_excluded(&level.claude);
            read.add_agents(&level.agents, start.hider(), Way::AtStart)?;
        }

        // It looks at each file once in each pass, and keeps no memory of the start but what it has sent.
        let (mut claude, mut agents) = (Vec::new(), Vec::new());
        let pass = |seeds, is_for_agents, above: &[Reading]| {
            Pass::new(&self.files, &filter, is_for_agents, above.iter().collect()).read(seeds)
        };
        let is_rule = |seed: &Result<Seed, Unknown>| seed.as_ref().is_ok_and(|seed| seed.kind == FileKind::Rule);
        for dir in &target.way[1..] {
            let mut seeds = self.files.seeds(&dir.real, None);
            sort::by_key(&mut seeds.claude, is_rule);
            let own = pass(seeds.claude, false, &claude);
            for file in &own.loaded {
                read.add(file.as_ref().map_err(Unknown::clone)?, Way::ByDirectory);
            }
            read.add_scoped(&own, &dir.spelt);
            read.note_excluded(&own);

            let own_hider = own.files().find(|file| file.kind == FileKind::Standard && file.hides_agents());
            let own_agents = pass(seeds.agents, true, &agents);
            read.add_agents(&own_agents, start.hider().or(own_hider.map(|file| &file.path)), Way::ByDirectory)?;
            claude.push(own);
            agents.push(own_agents);
        }
        let rules = self.files.seeds(&self.root, None).claude.into_iter().filter(is_rule).collect();
        read.add_scoped(&pass(rules, false, &claude), &self.root);
        Ok(read.arrivals)
    }

    fn is_recorded(&self) -> bool {
        true
    }

    fn sent_parts(&self, _: &RepoPath, text: &[u8]) -> Vec<Range<usize>> {
        text::kept_parts(text)
    }
}

struct Read<'a> {
    claude: &'a ClaudeCode,
    target: &'a Target,
    arrivals: Vec<Arrival>,
    /// The first file that was sent with each text.
    sent: HashMap<u64, RepoPath>,
}

impl Read<'_> {
    fn remember<'a>(&mut self, files: impl IntoIterator<Item = &'a Loaded>) {
        for file in files {
            self.sent.entry(file.memo.fingerprint()).or_insert_with(|| file.path.clone());
        }
    }

    fn add(&mut self, file: &Loaded, way: Way) {
        let is_later = way.arrives() == Arrives::Read;
        let way = if is_later && file.path == self.target.path { Way::IsTarget } else { way };
        let mut arrival = Arrival::of_pick(&file.pick(), way);
        if is_later {
            arrival.cut = cut(file).map(|offset| Cut::at(&file.memo.document, offset));
            self.remember([file]);
        }
        self.arrivals.push(arrival);
    }

    fn add_scoped(&mut self, reading: &Reading, dir: &RepoPath) {
        for rule in &reading.held_back {
            let globs = scoping::globs(dir, rule.memo.patterns());
            self.add(rule, self.target.by_patterns(&self.claude.files.snapshot, &globs));
        }
    }

    fn add_agents(&mut self, reading: &Reading, hider: Option<&RepoPath>, way: Way) -> Result<(), Unknown> {
        for file in &reading.loaded {
            let file = match file {
                Ok(file) => file,
                Err(_) if hider.is_some() => continue,
                Err(unknown) => return Err(unknown.clone()),
            };
            match (self.sent.get(&file.memo.fingerprint()), hider) {
                (Some(first), _) => self.add(file, Way::CopyOf(first.clone())),
                (None, Some(hider)) => self.add(file, Way::HiddenBy(hider.clone())),
                (None, None) if way == Way::AtStart => {}
                (None, None) => self.add(file, way.clone()),
            }
        }
        self.note_excluded(reading);
        Ok(())
    }

    fn note_excluded(&mut self, reading: &Reading) {
        let excluded = reading.answers.iter().filter(|(_, answer)| *answer == Answer::Excluded);
        self.arrivals.extend(excluded.map(|(file, _)| Arrival::new(&file.path, &file.real, Way::Excluded)));
    }
}

/// Where a file that loads after the start is cut.
fn cut(file: &Loaded) -> Option<u64> {
    if file.memo.is_too_large() {
        return Some(0);
    }
    let bytes = file.memo.document.text().ok()?;
    if !file.is_for_agents {
        return line_past(&bytes, MOST_LATER_CHARS);
    }
    line_past(&bytes, MOST_NESTED_AGENTS_CHARS as usize).and_then(|_| line_past(&bytes, PREVIEW_CHARS))
}

/// The start of the first line with which the text that is sent has more than `most` UTF-16 units.
fn line_past(bytes: &[u8], most: usize) -> Option<u64> {
    if bytes.len() <= most {
        return None;
    }
    let mut units = 0;
    for part in text::kept_parts(bytes) {
        let mut offset = part.start;
        for line in bytes[part].lines_with_terminator() {
            units += line.chars().map(char::len_utf16).sum::<usize>();
            if units > most {
                return Some(offset as u64);
            }
            offset += line.len();
        }
    }
    None
}
