use crate::gate::rule::{ChangeInput, Check, Rule, Severity, Topic, Violation, group};
use crate::load::{Chain, ChainFile};
use crate::policy::Measure;
use crate::text::words;

pub const RULE: Rule = Rule {
    name: "low-headroom",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Less than `headroom` is left",
    harm: "The chain fits, but a small edit to any file on it will cut its end. By default 10% of the limit should \
           stay free, which is 3,277 bytes, so a chain of 31,000 bytes is reported. Directories that become tight at \
           the same file share one finding. `check` reports it only if the change used some of the room.",
    remedy: "Trim any file on the chain, or move a section into a linked file with \
             `git codex-budget fix --move 'FILE#Title'`. `headroom` in `.codex-budget.toml` sets the margin.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let wanted = |chain: &Chain| chain.max_bytes().map_or(0, |limit| input.after.policy.headroom.bytes(limit));
    let tighter = input.pairs.iter().filter(|pair| {
        let after = pair.latest();
        let took_some = pair.before.as_ref().is_none_or(|before| after.headroom_bytes() < before.headroom_bytes());
        after.lost_bytes() == 0 && after.headroom_bytes().is_some_and(|left| left < wanted(after)) && took_some
    });
    let groups = group(tighter, |pair| {
        tipping_file(pair.latest(), wanted(pair.latest())).map(|file| (file.path.clone(), file.document.path.clone()))
    });
    let violations = groups.into_iter().filter_map(|((path, real_path), pairs)| {
        let pair = pairs.iter().min_by_key(|pair| pair.latest().tightness())?;
        let tightest = pair.latest();
        let (left, limit) = (tightest.headroom_bytes()?, words::number(tightest.max_bytes()?));
        let amount = if left == 0 { "no bytes".to_owned() } else { format!("only {}", words::bytes(left)) };
        let message = format!("{} has {amount} of {limit} left", tightest.cwd.spoken());
        let short = wanted(tightest) - left;
        let mut violation = Violation::new(&path, &tightest.cwd, message).real_path(real_path).weight(short);
        violation = violation.edit(input.edits.largest_growth(pair));
        if pairs.len() > 1 {
            violation = violation.shared_by(pairs.iter().map(|pair| pair.cwd.clone()));
        }
        violation = violation.remark("wanted", format!("a headroom of {}", words::bytes(wanted(tightest))));
        Some(violation.help(input.after.shorten(short, Measure::Bytes, None)))
    });
    violations.collect()
}

/// The first file after which less than `wanted` is left.
fn tipping_file(chain: &Chain, wanted: u64) -> Option<&ChainFile> {
    let limit = chain.max_bytes()?;
    chain.files().into_iter().find(|file| limit - file.cumulative_bytes < wanted)
}
