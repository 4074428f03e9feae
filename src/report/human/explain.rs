//! `explain`: the rules and their documentation.

use std::io::{self, Write};

use crate::gate::rule::Rule;
use crate::policy::{Policy, Severity};
use crate::report::terminal::{BOLD, DIM, PLAIN, left, paint, severity_style, table, wrap};

const WIDTH: usize = 80;

pub fn list(out: &mut dyn Write, rules: &[&Rule], policy: &Policy) -> io::Result<()> {
    let rows = rules.iter().map(|rule| {
        let severity = policy.severity(rule.name, rule.severity);
        vec![
            left(BOLD, rule.name),
            left(severity.map_or(DIM, severity_style), severity.map_or("off", Severity::name)),
            left(PLAIN, rule.summary),
        ]
    });
    table(out, "", &rows.collect::<Vec<_>>())?;
    writeln!(out, "\n`git codex-budget explain RULE` says more about one.")
}

pub fn rule(out: &mut dyn Write, rule: &Rule, policy: &Policy) -> io::Result<()> {
    writeln!(out, "{}: {}", paint(BOLD, rule.name), rule.summary)?;
    match policy.severity(rule.name, rule.severity) {
        Some(severity) if severity == rule.severity => writeln!(out, "Severity: {}", severity.name())?,
        other => {
            let (now, default) = (other.map_or("off", Severity::name), rule.severity.name());
            writeln!(out, "Severity: {now} (set in .codex-budget.toml; the default is {default})")?;
        }
    }
    for (title, text) in [("Why it matters", rule.harm), ("What to do", rule.remedy)] {
        writeln!(out, "\n{}", paint(BOLD, title))?;
        wrap(text, WIDTH - 2).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    Ok(())
}
