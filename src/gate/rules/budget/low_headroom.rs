use crate::gate::compare::Pair;
use crate::gate::description::Shrink;
use crate::gate::rule::{ChangeInput, Check, Fixer, Giver, Rule, Severity, Topic, Violation, group};
use crate::load::{Chain, ChainFile};
use crate::policy::Measure;
use crate::text::{sort, words};

pub const RULE: Rule = Rule {
    name: "low-headroom",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Less than `headroom` is left",
    harm: "The chain fits, but a small edit will cut its end. By default 10% of the limit, or 3,277 bytes, should \
           stay free. `check` reports this only if the change used some of that room.",
    remedy: "Trim a file on the chain, or run `git codex-budget fix --headroom SIZE`. The key `headroom` sets the \
             margin.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let wanted = |chain: &Chain| chain.max_bytes().map_or(0, |limit| input.after.policy.headroom.bytes(limit));
    let tighter = input.pairs.iter().filter(|pair| {
        let after = pair.latest();
        let took_some = pair.before.as_ref().is_none_or(|before| after.headroom_bytes() < before.headroom_bytes());
        after.lost_bytes() == 0 && after.headroom_bytes().is_some_and(|left| left < wanted(after)) && took_some
    });
    let tipping_paths = |pair: &&Pair| {
        tipping_file(pair.latest(), wanted(pair.latest())).map(|file| (file.path.clone(), file.document.path.clone()))
    };
    let fixer = Fixer::new(input, &RULE);
    let violations = group(tighter, tipping_paths).into_iter().filter_map(|mut pairs| {
        let (path, real_path) = tipping_paths(&pairs[0])?;
        sort::by_key(&mut pairs, |pair| pair.latest().tightness());
        let (tightest, edit) = (pairs[0].latest(), input.edits.largest_growth(pairs[0]));
        let (left, limit) = (tightest.headroom_bytes()?, words::number(tightest.max_bytes()?));
        let amount = if left == 0 { "no bytes".to_owned() } else { format!("only {}", words::bytes(left)) };
        let message = format!("{} has {amount} of {limit} left for {}", tightest.cwd.spoken(), input.after.title());
        let short = |chain: &Chain| wanted(chain) - chain.headroom_bytes().unwrap_or(0);
        let needs: Vec<_> = pairs.iter().map(|pair| (pair.latest(), short(pair.latest()))).collect();
        let preferred = edit.as_ref().map_or(&real_path, |edit| &edit.path);
        let trim = input.after.shorten_chains(&needs, Measure::Bytes, Some(preferred));

        let mut violation = Violation::new(&path, &tightest.cwd, message).real_path(real_path).edit(edit).help(trim);
        if pairs.len() > 1 {
            violation = violation.shared_by(pairs.iter().map(|pair| pair.cwd.clone()));
        }
        let fix = match input.parents {
            Some(_) => {
                let mut needs = pairs.iter().map(|pair| (Giver::for_change(pair), short(pair.latest())));
                fixer.just_enough(Severity::Error, Measure::Bytes, &mut needs)
            }
            None => {
                let most = pairs.iter().map(|pair| wanted(pair.latest())).max()?;
                fixer.until_it_fits(pairs.iter().map(|pair| &pair.cwd), most)
            }
        };
        input.offer_fix(&mut violation.description.help, fix);
        violation = violation.remark("wanted", format!("a headroom of {}", words::bytes(wanted(tightest))));
        Some(violation.weight(short(tightest)).shrink(Shrink::Headroom))
    });
    violations.collect()
}

/// The first file after which less than `wanted` is left.
fn tipping_file(chain: &Chain, wanted: u64) -> Option<&ChainFile> {
    let limit = chain.max_bytes()?;
    chain.files().into_iter().find(|file| limit - file.cumulative_bytes < wanted)
}
