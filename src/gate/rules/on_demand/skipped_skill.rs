use std::collections::{BTreeSet, HashMap, HashSet};

use crate::gate::description::{Help, Need};
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation};
use crate::gate::scopes::{self, SKILL_FILE};
use crate::load::{SkillMistake, View};
use crate::repo::snapshot::{Kind, Query};
use crate::text::{RepoPath, sort};

pub const RULE: Rule = Rule {
    name: "skipped-skill",
    severity: Severity::Warning,
    topic: Topic::File,
    summary: "An agent passes over a skill by mistake",
    harm: "An agent learns of a skill from the `description` in its front matter. If that is missing or does not \
           parse, the model never hears of the skill. Codex also skips a `SKILL.md` that is a link, is not UTF-8, or \
           has a name of over 64 characters. A skill that is turned off on purpose is not reported.",
    remedy: "Begin the `SKILL.md` with front matter that has a `name` and a `description`.",
    check: Check::Change(check),
};

struct Skipped {
    dir: RepoPath,
    reason: String,
    mistake: SkillMistake,
}

/// No skill is read unless the change has a `SKILL.md` or a link.
fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let (view, policy) = (input.after.view, input.after.policy);
    let mut dirs: BTreeSet<_> = match input.changes() {
        None => {
            let found = view.snapshot.search(&RepoPath::root(), Query::LinksAnd(&[SKILL_FILE].iter().collect()));
            found.paths.iter().map(owner).collect()
        }
        Some(changes) => {
            let present = changes.paths.iter().filter(|change| change.after.is_some());
            let leads = present.filter(|change| change.after == Some(Kind::Link) || change.path.name() == SKILL_FILE);
            leads.map(|change| owner(&change.path)).collect()
        }
    };
    dirs.retain(|dir| scopes::is_judged(view, dir, policy));
    let mut now = skipped(view, dirs);
    now.retain(|path, _| !policy.exclude.cover(&path.dir()));
    let before =
        input.map_parents(|side| (side, skipped(&side.view, now.values().map(|it| side.dir_for(&it.dir)).collect())));
    now.retain(|path, _| !before.had(|(side, skipped)| skipped.contains_key(&side.former_path(path))));
    let mut violations: Vec<_> = now.into_iter().map(|(path, skill)| violation(view, &path, skill)).collect();
    sort::by(&mut violations, |a, b| a.subject.path.cmp(&b.subject.path));
    violations
}

/// The directory whose agent would get a skill at `path`: `api` for `api/.agents/skills/x/SKILL.md`.
fn owner(path: &RepoPath) -> RepoPath {
    let folders = path.ancestors().filter(|step| step.name().starts_with(b".") || step.name() == b"skills");
    folders.last().unwrap_or_else(|| path.clone()).dir()
}

/// The skills that a start in any of `dirs` passes over by mistake.
fn skipped(view: &View, dirs: BTreeSet<RepoPath>) -> HashMap<RepoPath, Skipped> {
    let mut found = HashMap::new();
    for dir in dirs {
        let Ok(all) = view.loader.uncharged(&dir) else { continue };
        let skills = all.texts.iter().map(|text| &text.path).chain(all.skipped_skills.iter().map(|skill| &skill.path));
        let skills: HashSet<_> = skills.collect();
        // One inside another skill is most likely a template or an example.
        let is_inner = |path: &RepoPath| path.ancestors().skip(2).any(|above| skills.contains(&above.join(SKILL_FILE)));
        for skill in all.skipped_skills.iter().filter(|skill| !is_inner(&skill.path)) {
            let Some(mistake) = skill.why.mistake else { continue };
            let (dir, reason) = (dir.clone(), skill.why.reason.clone());
            found.entry(skill.path.clone()).or_insert(Skipped { dir, reason, mistake });
        }
    }
    found
}

fn violation(view: &View, path: &RepoPath, Skipped { dir, reason, mistake }: Skipped) -> Violation {
    let (need, advice) = match mistake {
        SkillMistake::NoDescription => {
            (Need::Writing, "give it front matter, between `---` lines, with a `description` that says when to use it")
        }
        SkillMistake::InvalidYaml => (Need::Intent, "correct its front matter; a value with `: ` or `[` needs quotes"),
        SkillMistake::BadName => (Need::Writing, "give it another `name`"),
        SkillMistake::NotText => (Need::Intent, "save it as UTF-8 text"),
        SkillMistake::Link => (Need::Intent, "make the skill's folder the link, or replace the link with a copy"),
    };
    let message = format!("{} cannot use the skill {path}: {reason}", view.harness.title);
    let violation = Violation::new(path, &dir, message).help(Help::by_hand(need, advice));
    match view.snapshot.file_at(path) {
        Ok(Some(real)) if mistake != SkillMistake::Link => violation.real_path(real.path),
        _ => violation,
    }
}
