//! The keys of a policy file and what each takes, for the words of a refusal. A test holds them equal to the types.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Top,
    Rules,
    Budget,
}

impl Table {
    pub const ALL: [Self; 3] = [Self::Top, Self::Budget, Self::Rules];

    pub fn place(self) -> &'static str {
        match self {
            Self::Top => "at the top of the file",
            Self::Rules => "under [rules]",
            Self::Budget => "under a [[budget]]",
        }
    }

    pub fn keys<'a>(self, rules: &[&'a str]) -> Vec<&'a str> {
        let keys = match self {
            Self::Top => TOP_KEYS,
            Self::Budget => BUDGET_KEYS,
            Self::Rules => return rules.to_vec(),
        };
        keys.split(' ').collect()
    }

    /// The values of a key that takes one of a few words.
    pub fn choices(self, key: &str) -> Option<&'static [&'static str]> {
        Some(match key {
            _ if self == Self::Rules => &["error", "warning", "note", "off"],
            "trust" => &["trusted", "none", "untrusted"],
            "block-on" => &["new", "worse", "any"],
            "fail-on" | "severity" => &["note", "warning", "error"],
            "eol" => &["lf", "crlf"],
            "imports" => &["approved", "unapproved"],
            "fix-shares" => &["root", "equal"],
            _ => return None,
        })
    }
}

const TOP_KEYS: &str = "max-bytes fallback-filenames root-markers trust block-on fail-on eol symlinks imports waivers \
    fix-dir fix-shares fix-import harnesses directories exclude headroom max-file-bytes protect budget rules";
const BUDGET_KEYS: &str = "files chains max-bytes max-chars max-lines severity";

pub const LISTS: &[&str] =
    &["fallback-filenames", "root-markers", "harnesses", "directories", "exclude", "protect", "files", "chains"];
pub const SWITCHES: &[&str] = &["symlinks", "waivers", "fix-import"];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::PolicyFile;
    use crate::policy::budgets::BudgetTable;

    #[test]
    fn the_keys_and_their_choices_are_those_of_the_types() {
        let schemas = [schemars::schema_for!(PolicyFile), schemars::schema_for!(BudgetTable)];
        for (table, schema) in [Table::Top, Table::Budget].into_iter().zip(schemas) {
            let (mut keys, properties) = (table.keys(&[]), schema.as_value()["properties"].as_object().unwrap());
            keys.sort_unstable();
            assert!(properties.keys().eq(&keys), "{keys:?}");
            for (key, property) in properties {
                let has_type = |name: &str| property["type"].to_string().contains(name);
                assert_eq!(SWITCHES.contains(&key.as_str()), has_type("boolean"), "{key}");
                assert_eq!(LISTS.contains(&key.as_str()), has_type("array") && key != "budget", "{key}");
                let header = if table == Table::Budget { "[[budget]]\n" } else { "" };
                for choice in table.choices(key).unwrap_or_default() {
                    assert!(toml::from_str::<PolicyFile>(&format!("{header}{key} = '{choice}'")).is_ok(), "{choice}");
                }
            }
        }
    }
}
