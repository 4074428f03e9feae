//! The waivers in a tree, and what they add to an allowance.

use std::collections::BTreeMap;

use super::gate::Change;

pub const LOSS: &str = "overflow.codex";
pub const FILE_SIZE: &str = "over-budget.bytes";
pub const CHAIN_SIZE: &str = "over-budget.codex-chain-bytes";

/// By table, then by path.
pub type Amounts = BTreeMap<&'static str, BTreeMap<String, usize>>;
/// By id.
pub type Waivers = BTreeMap<usize, Amounts>;

pub fn toml(id: usize, amounts: &Amounts) -> String {
    let mut text = format!("id = '{id}'\nreason = 'a test'\n");
    for (table, paths) in amounts {
        text += &format!("[{table}]\n");
        text.extend(
            paths.iter().map(|(path, amount)| format!("'{}' = {amount}\n", if path.is_empty() { "." } else { path })),
        );
    }
    text
}

impl Change<'_> {
    /// The most that passes, for what `HEAD` had at `in_head` and the parents allow up to `allowance`. Each waiver that
    /// `HEAD` lacks counts with its amount for the first of `names` that it holds.
    pub fn with_waivers(&self, table: &str, names: &[String], in_head: usize, allowance: usize) -> usize {
        let (mut merged_in, mut new) = (0, 0);
        for (id, amounts) in self.after.waivers.iter().filter(|(id, _)| !self.before.waivers.contains_key(id)) {
            let amount = names.iter().find_map(|name| amounts.get(table)?.get(name)).unwrap_or(&0);
            let is_merged_in = self.merged.iter().any(|(parent, _)| parent.waivers.contains_key(id));
            *(if is_merged_in { &mut merged_in } else { &mut new }) += amount;
        }
        allowance.max(in_head + merged_in) + new
    }
}
