//! `.cursorrules` and the `.mdc` files in `.cursor/rules`, with the near misses around them.

use foldhash::HashSet;

use super::directory::{Reader, Rule};
use super::header::{self, Header};
use super::ignore::Hidden;
use super::names::{self, AGENTS_NAME, FOLDER, LEGACY_NAME, RULE_EXTENSION, RULES_NAME, stem};
use super::search::{self, Item};
use super::text::Text;
use crate::load::flaws::Unsent;
use crate::load::skills::SKILL_FILE;
use crate::load::{FileKind, Pick};
use crate::repo::snapshot::{Kind, Unknown};
use crate::text::RepoPath;

const WORKING_HEADER: [&str; 3] = ["---", "alwaysApply: true", "---"];

impl Reader<'_> {
    pub fn read_rules(&mut self) {
        self.note_misplaced_files();
        let items = search::rules(self.snapshot, &self.rules_folder());
        let paths = items.iter().map(|item| item.path.clone()).collect();
        items.iter().for_each(|item| self.attempt(|reader| reader.read_rule(item, &paths)));
    }

    fn rules_folder(&self) -> RepoPath {
        self.dir.join(FOLDER).join(RULES_NAME)
    }

    pub fn read_legacy_file(&mut self) -> Result<(), Unknown> {
        let Some(item) = self.item(LEGACY_NAME) else { return Ok(()) };
        if !self.is_root() {
            self.note_misplaced_rule(&item.path, self.rules_folder().join("cursorrules.mdc"));
        } else if let Some((document, _)) = self.open(&item, None)? {
            self.found.always.push(Ok(Pick::new(item.path, FileKind::Standard, document)));
        }
        Ok(())
    }

    /// Nothing directly in `.cursor` is read.
    fn note_misplaced_files(&mut self) {
        let folder = self.dir.join(FOLDER);
        let listing = self.snapshot.listing(&folder);
        for (name, _) in listing.iter().filter(|(_, entry)| entry.kind == Kind::File) {
            if name == AGENTS_NAME.as_bytes() {
                self.withhold(&folder.join(name), Unsent::Misplaced { working: self.dir.join(name), header: None });
            } else if name == RULES_NAME.as_bytes() && !self.snapshot.is_link_as_text(&folder.join(name)) {
                let header = self.missing_header(&self.rules_folder());
                self.withhold(
                    &self.rules_folder(),
                    Unsent::NotAFolder { working: self.rules_folder().join("rules.mdc"), header },
                );
            } else if stem(name, RULE_EXTENSION).is_some() {
                self.note_misplaced_rule(&folder.join(name), self.rules_folder().join(name));
            }
        }
    }

    fn note_misplaced_rule(&mut self, path: &RepoPath, working: RepoPath) {
        self.withhold(path, Unsent::Misplaced { working, header: self.missing_header(path) });
    }

    fn missing_header(&self, path: &RepoPath) -> Option<&'static [&'static str]> {
        let text = self.snapshot.document_at(path).ok().flatten().and_then(|document| Text::read(&document).ok()?);
        text.is_none_or(|text| header::split(&text.decoded).is_none()).then_some(&WORKING_HEADER[..])
    }

    /// `all` has the path of everything in the rules folder.
    fn read_rule(&mut self, item: &Item, all: &HashSet<RepoPath>) -> Result<(), Unknown> {
        let (name, folder) = (item.path.name(), item.path.dir());
        let is_rule = stem(name, RULE_EXTENSION).is_some() && (self.is_root() || name.ends_with(b".mdc"));
        if !is_rule && !item.may_be_folder() {
            if let Some(stem) = stem(name, ".md").or(stem(name, RULE_EXTENSION)) {
                let working = folder.join([stem, RULE_EXTENSION.as_bytes()].concat());
                let is_in_skill = folder.ancestors().any(|above| all.contains(&above.join(SKILL_FILE)));
                if !all.contains(&working) && !is_in_skill && !stem.eq_ignore_ascii_case(b"README") {
                    self.note_misplaced_rule(&item.path, working);
                }
            }
            return Ok(());
        }
        let Some((document, text)) = self.open(item, self.hides_rules_in(&folder)?)? else { return Ok(()) };
        let Some((header, _)) = header::split(&text.decoded) else {
            self.withhold(&item.path, Unsent::NoFrontMatter { header: &WORKING_HEADER });
            return Ok(());
        };
        let trigger = Header::parse(header).trigger();
        if trigger.is_none() {
            self.found.always.push(Ok(Pick::new(item.path.clone(), FileKind::Rule, document.clone())));
        }
        self.found.rules.push(Rule { path: item.path.clone(), document, trigger });
        Ok(())
    }

    /// At the root, a pattern can hide a subfolder of the rules. Below it, only the whole `.cursor`.
    fn hides_rules_in(&self, folder: &RepoPath) -> Hidden {
        let top = self.rules_folder();
        let mut subfolders = folder.ancestors().take_while(|step| *step != top && step.is_within(&top));
        if self.is_root() {
            return subfolders.find_map(|step| self.ignores.matches_dir(&step).transpose()).transpose();
        }
        let skipped = subfolders.find(|step| names::is_skipped_dir(step.name()));
        Ok(self.ignores.hides_dir(&top.dir())?.or(skipped.map(Unsent::InSkippedDirectory)))
    }
}
