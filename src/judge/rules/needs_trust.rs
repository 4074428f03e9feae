use super::{Check, Finding, Rule, Severity, SnapshotInput, group};
use crate::load::codex::Trust;
use crate::load::{Assumptions, Chain, Origin, View};
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "needs-trust",
    severity: Severity::Warning,
    summary: "It fits only through a project config, which Codex ignores without a trust entry",
    harm: "Codex applies `.codex/config.toml` only in a project that the user has marked as trusted. A fresh CI job \
           or container has no such entry, so there the default limit holds and the text is cut.",
    remedy: "Trim the chain to the default limit, or make sure that every machine trusts the project and turn this \
             rule off. `--trust none` shows what is lost without trust.",
    check: Check::Snapshot(check),
};

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let view = input.view;
    let codex = view.assumed.codex.clone().with_trust(Trust::None, Origin::Default);
    let distrusted =
        View::new(view.snapshot.clone(), view.harness, Assumptions { codex, ..(*view.assumed).clone() }.into());
    let fitting = input.chains.iter().filter(|chain| chain.problem.is_none() && chain.lost_bytes() == 0);
    // Without trust or personal fallbacks, a chain can only lose files, so a small one needs no second look.
    let base = distrusted.loader.settings(&view.project_root());
    let may_not_fit = |chain: &&Chain| {
        !base.names.fallbacks().is_empty()
            || Some(chain.files().iter().map(|file| file.file_bytes()).sum()) > base.limit.shared()
    };
    let dependent = fitting.filter(may_not_fit).filter_map(|chain| {
        let place = [&chain.settings.limit_origin, &chain.settings.names_origin]
            .into_iter()
            .find_map(|origin| origin.place().filter(|_| matches!(origin, Origin::Project(_))))?;
        Some((place, distrusted.chain(&chain.cwd))).filter(|(_, without)| without.lost_bytes() > 0)
    });
    let groups = group(dependent, |(place, _)| Some(place.path.clone()));
    let findings = groups.values().filter_map(|members| {
        let (place, worst) = members.iter().min_by_key(|(_, chain)| chain.tightness())?;
        let (cwd, lost) = (worst.cwd.spoken(), words::bytes(worst.lost_bytes()));
        let message = format!("{cwd} fits only through {}; without trust, Codex loses {lost}", place.path);
        let finding = Finding::new(&place.path, &worst.cwd, message).line(place.line).weight(worst.lost_bytes());
        let finding = finding.shared_by(members.iter().map(|(_, chain)| chain.cwd.clone()));
        let finding = finding.help("see what to trim with `git codex-budget doctor --trust none`");
        Some(finding.help("trust the project wherever Codex runs, CI included"))
    });
    findings.collect()
}
