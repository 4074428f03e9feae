//! The format of a waiver. It is stored in users' repositories, so every form ever released must stay readable.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use crate::gate::violation::{Excess, Quantity};
use crate::text::words::toml_string;
use crate::text::{Error, RepoPath, Result, lines};

/// By what is measured, then by path.
pub type Amounts = BTreeMap<String, BTreeMap<String, u64>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct WaiverFile {
    /// What tells it from every other waiver, under any file name.
    pub id: String,
    pub reason: String,
    #[serde(default)]
    overflow: Amounts,
    #[serde(default)]
    over_budget: Amounts,
}

impl WaiverFile {
    fn rules(&self) -> [(&'static str, &Amounts); 2] {
        [("overflow", &self.overflow), ("over-budget", &self.over_budget)]
    }

    /// The amounts of one quantity, by path.
    pub fn of(&self, quantity: Quantity) -> Option<&BTreeMap<String, u64>> {
        let table = if matches!(quantity, Quantity::LostBytes(_)) { &self.overflow } else { &self.over_budget };
        table.get(&quantity.name())
    }

    /// Raises the amount for the path of `excess`, so that it covers that.
    pub fn cover(&mut self, excess: &Excess) {
        let is_loss = matches!(excess.quantity, Quantity::LostBytes(_));
        let table = if is_loss { &mut self.overflow } else { &mut self.over_budget };
        let amount = table.entry(excess.quantity.name()).or_default().entry(excess.path.to_string()).or_default();
        *amount = excess.amount.max(*amount);
    }

    /// Each amount with its rule, measure and path.
    pub fn amounts(&self) -> impl Iterator<Item = (&'static str, &str, &str, u64)> {
        self.rules().into_iter().flat_map(|(rule, measures)| {
            measures.iter().flat_map(move |(measure, paths)| {
                paths.iter().map(move |(path, &amount)| (rule, &**measure, &**path, amount))
            })
        })
    }

    pub fn parse(path: &RepoPath, bytes: &[u8]) -> Result<Self> {
        let at = |offset, cause: &str| malformed(format!("{path}:{}", lines::line_at(bytes, offset)), cause);
        let text = std::str::from_utf8(bytes).map_err(|error| at(error.valid_up_to(), "it is not UTF-8"))?;
        let file: Self = toml::from_str(text).map_err(|error| {
            let cause = error.message().trim_end().replace("u64", "a whole number, zero or more");
            at(error.span().map_or(0, |span| span.start), &cause)
        })?;
        if file.reason.trim().is_empty() {
            return Err(malformed(path, "its reason is blank"));
        }
        if file.id.trim().is_empty() {
            return Err(malformed(path, "its id is blank"));
        }
        if file.amounts().next().is_none() { Err(malformed(path, "it holds no amount")) } else { Ok(file) }
    }

    pub fn to_toml(&self) -> String {
        let mut text = "# Written by `git codex-budget waive`. It counts only in the change that adds it.\n".to_owned();
        let _ = writeln!(text, "id = {}\nreason = {}", toml_string(&self.id), toml_string(&self.reason));
        for (rule, measures) in self.rules() {
            for (measure, paths) in measures {
                let _ = writeln!(text, "\n[{rule}.{measure}]");
                text.extend(paths.iter().map(|(path, amount)| format!("{} = {amount}\n", toml_string(path))));
            }
        }
        text
    }
}

pub fn malformed(place: impl std::fmt::Display, cause: &str) -> Error {
    Error::new(format!("{place}: this is not a valid waiver: {cause}"))
        .help("remove it with `git rm -f`, and let `git codex-budget waive` write another")
}
