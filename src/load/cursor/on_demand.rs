//! What applies when Cursor works on a file. Its servers decide that, so this follows its documentation.

use std::ops::Range;

use bstr::ByteSlice;

use super::header::{DESCRIPTION_KEY, FENCE, GLOBS_KEY};
use super::{Cursor, misreading, names};
use crate::load::globs::{self, Globs};
use crate::load::on_demand::{Arrival, OnDemand, ScopedRule, Target, Way};
use crate::load::uncharged::Trigger;
use crate::repo::snapshot::Unknown;
use crate::text::{RepoPath, lines};

impl OnDemand for Cursor {
    fn scoped_rules(&self, dir: &RepoPath) -> Vec<ScopedRule> {
        let directory = self.own(dir);
        let rules = directory.rules.iter().filter_map(|rule| {
            let Some(Trigger::Glob { globs }) = &rule.trigger else { return None };
            // Globs that are misread are reported as that.
            if globs.iter().any(|glob| misreading::is_mangled(glob)) {
                return None;
            }
            let (path, document) = (rule.path.clone(), rule.document.clone());
            Some(ScopedRule { path, document, key: GLOBS_KEY, patterns: globs.clone(), readings: loose_readings })
        });
        rules.collect()
    }

    fn arrivals(&self, target: &Target) -> Result<Vec<Arrival>, Unknown> {
        let mut arrivals = Vec::new();
        for dir in &target.way {
            let directory = self.own(&dir.real);
            for pick in &directory.always {
                arrivals.push(Arrival::of_pick(pick.as_ref().map_err(Unknown::clone)?, Way::ByDirectory));
            }
            for rule in &directory.rules {
                let way = match &rule.trigger {
                    None => continue,
                    Some(Trigger::Glob { globs }) => self.by_globs(target, &dir.spelt, globs),
                    Some(Trigger::Request { .. }) => Way::ByDescription,
                    Some(Trigger::Manual {}) => Way::ByMention,
                };
                arrivals.push(Arrival::new(&rule.path, &rule.document.path, way));
            }
            arrivals.extend(directory.copies.iter().cloned());
            for file in &directory.unsent {
                let real = self.snapshot.file_at(&file.path).ok().flatten();
                arrivals.push(Arrival::new(
                    &file.path,
                    real.as_ref().map_or(&file.path, |real| &real.path),
                    Way::Unsent,
                ));
            }
        }
        Ok(arrivals)
    }

    fn is_recorded(&self) -> bool {
        false
    }

    fn sent_parts(&self, name: &RepoPath, text: &[u8]) -> Vec<Range<usize>> {
        let is_rule = names::stem(name.name(), names::RULE_EXTENSION).is_some();
        let body = text.find_iter(FENCE).nth(1).filter(|_| is_rule).map_or(0, |at| at + FENCE.len());
        let is_description = |line: &Range<usize>| text[line.clone()].trim_start().starts_with_str(DESCRIPTION_KEY);
        lines::spans(&text[..body]).filter(is_description).chain(Some(body..text.len())).collect()
    }
}

impl Cursor {
    fn by_globs(&self, target: &Target, dir: &RepoPath, patterns: &[String]) -> Way {
        let documented = documented_reading(dir, patterns);
        let matches = |globs: &Globs| target.by_patterns(&self.snapshot, globs) != Way::NoMatch;
        match target.by_patterns(&self.snapshot, &documented) {
            Way::ByPattern if target.is_directory || documented.name_file(target.path.bytes()) => Way::ByPattern,
            Way::ForSomeFiles => Way::ForSomeFiles,
            _ if loose_readings(dir, patterns).iter().any(matches) => Way::PerhapsByPattern,
            _ => Way::NoMatch,
        }
    }
}

/// Each glob is matched against the whole path from the rule's directory, so `*.ts` names only the files there.
fn documented_reading(dir: &RepoPath, patterns: &[String]) -> Globs {
    let anchored = |glob: String| match glob.strip_prefix('!') {
        Some(rest) => format!("!/{}", rest.trim_start_matches('/')),
        None => format!("/{}", glob.trim_start_matches('/')),
    };
    Globs::new(dir, patterns.iter().filter_map(|pattern| globs::expand_braces(pattern)).flatten().map(anchored))
}

/// Whatever a glob could reasonably mean, from the rule's directory or from the root.
fn loose_readings(dir: &RepoPath, patterns: &[String]) -> Vec<Globs> {
    let mut lines = Vec::new();
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        let is_plain =
            !pattern.contains("..") && !["@(", "+(", "*(", "?(", "!(", "|"].iter().any(|it| pattern.contains(it));
        let expanded = globs::expand_braces(pattern).filter(|all| is_plain && !all.concat().contains('}'));
        for glob in expanded.unwrap_or_else(|| vec!["*".to_owned()]) {
            let glob = glob.trim_start_matches("./");
            lines.extend(glob.split(' ').map(|word| word.replace("**.", "**/*.")));
            lines.extend([glob.to_owned(), glob.replace('\\', "/"), glob.replace('[', "\\[")]);
        }
    }
    if lines.is_empty() {
        lines.push("*".to_owned());
    }
    lines.sort();
    lines.dedup();
    let from_root = (!dir.is_root()).then(|| Globs::new(&RepoPath::root(), lines.clone()));
    [Globs::new(dir, lines)].into_iter().chain(from_root).collect()
}
