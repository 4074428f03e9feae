//! `explain RULE`: the rules and their documentation.

use std::io::{self, Write};

use crate::gate::rule::Rule;
use crate::policy::Policy;
use crate::report::terminal::{BOLD, DIM, PLAIN, left, paint, severity_style, table, wrap};
use crate::report::wording;

const WIDTH: usize = 80;

pub fn list(out: &mut dyn Write, rules: &[&Rule], policy: &Policy) -> io::Result<()> {
    let rows = rules.iter().map(|rule| {
        let severity = rule.severity_under(policy);
        let style = severity.map_or(DIM, severity_style);
        vec![left(BOLD, rule.name), left(style, wording::severity(severity)), left(PLAIN, rule.summary)]
    });
    table(out, "", &rows.collect::<Vec<_>>())?;
    writeln!(out, "\n`git codex-budget explain RULE` says more about one.")
}

pub fn rule(out: &mut dyn Write, rule: &Rule, policy: &Policy) -> io::Result<()> {
    writeln!(out, "{}: {}", paint(BOLD, rule.name), rule.summary)?;
    let (now, default) = (rule.severity_under(policy), rule.severity);
    let source =
        if now == Some(default) { "" } else { &format!(" (set in .codex-budget.toml; the default is {default})") };
    writeln!(out, "Severity: {}{source}", wording::severity(now))?;
    for (title, text) in [("Why it matters", rule.harm), ("What to do", rule.remedy)] {
        writeln!(out, "\n{}", paint(BOLD, title))?;
        wrap(text, WIDTH - 2).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    Ok(())
}
