use crate::gate::compare::{Baseline, Pair};
use crate::gate::description::{Help, Need};
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation, group};
use crate::load::{Assumptions, Chain, Origin, Setting, Trust, View};
use crate::text::{Place, words};

pub const RULE: Rule = Rule {
    name: "needs-trust",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A chain fits only through a project config, which Codex ignores unless the project is trusted",
    harm: "A fresh CI job or container does not trust the project. So a chain of 40,000 bytes that fits a raised \
           limit still loses 7,232 there. `check` also reports a raise while a run without trust loses more.",
    remedy: "Trim what `--trust none` shows as lost, or trust the project on every machine and turn this rule off.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let mut violations = raised(input);
    let mut others = input.aged(dependent);
    others.retain(|other| violations.iter().all(|violation| violation.subject.path != other.subject.path));
    violations.extend(others);
    violations
}

fn distrusted(view: &View) -> View {
    let trust = Some(Setting { value: Some(Trust::None), origin: Origin::Default });
    view.with(view.snapshot.clone(), Assumptions { trust, ..(*view.assumed).clone() }.into())
}

/// A higher limit passes `overflow`, and does nothing for a run without trust.
fn raised(input: &ChangeInput<'_>) -> Vec<Violation> {
    let is_raised =
        |pair: &&Pair| pair.before.as_ref().is_some_and(|before| before.max_bytes() < pair.latest().max_bytes());
    let mut pairs = input.pairs.iter().filter(is_raised).peekable();
    let (Some(parents), Some(_)) = (input.parents, pairs.peek()) else { return Vec::new() };
    let (after, parents) = (distrusted(input.after.view), parents.map(|side| (&**side, distrusted(&side.view))));
    let worse = pairs.filter_map(|pair| {
        let (Origin::Project(place), without) = (&pair.latest().settings.limit_origin, after.chain(&pair.cwd)) else {
            return None;
        };
        let lost_in = |(side, view): &(&Baseline, View)| view.chain(&side.dir_for(&pair.cwd)).lost_bytes();
        (!parents.allows(without.lost_bytes(), lost_in)).then_some((place, without, pair.latest().lost_bytes() == 0))
    });
    violations(worse.collect())
}

fn dependent(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let (view, distrusted) = (input.view, distrusted(input.view));
    let fitting = input.chains.iter().filter(|chain| chain.problem.is_none() && chain.lost_bytes() == 0);
    // Without trust or personal fallbacks, a chain can only lose files, so a small one needs no second look.
    let base = distrusted.loader.settings(&view.project_root());
    let may_not_fit =
        |chain: &&Chain| !base.names.fallbacks().is_empty() || Some(chain.file_bytes()) > base.limit.shared();
    let dependent = fitting.filter(may_not_fit).filter_map(|chain| {
        let place = [&chain.settings.limit_origin, &chain.settings.names_origin]
            .into_iter()
            .find_map(|origin| if let Origin::Project(place) = origin { Some(place) } else { None })?;
        Some((place, distrusted.chain(&chain.cwd), true)).filter(|(_, without, _)| without.lost_bytes() > 0)
    });
    violations(dependent.collect())
}

/// Each of `chains` is the config, the chain without trust, and whether it fits with trust.
fn violations(chains: Vec<(&Place, Chain, bool)>) -> Vec<Violation> {
    let groups = group(chains, |(place, ..)| Some(place.path.clone()));
    let violations = groups.iter().filter_map(|members| {
        let (place, worst, fits) = members.iter().min_by_key(|(_, chain, _)| chain.tightness())?;
        let (cwd, lost) = (worst.cwd.spoken(), words::bytes(worst.lost_bytes()));
        let verb = if *fits { "fits" } else { "gains room" };
        let message =
            format!("{cwd} {verb} only through {}; without trust, {} loses {lost}", place.path, worst.harness.title);
        let violation = Violation::new(&place.path, &worst.cwd, message).line(place.line).weight(worst.lost_bytes());
        let violation = violation.shared_by(members.iter().map(|(_, chain, _)| chain.cwd.clone()));
        let violation = violation.by_hand(Need::Writing, "trim what `git codex-budget doctor --trust none` names");
        let trust = Help::by_hand(Need::Access, "trust the project wherever Codex runs, CI included");
        Some(violation.help(trust.then(Help::turn_off(RULE.name))))
    });
    violations.collect()
}
