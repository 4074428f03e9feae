//! Names for the files that text moves to: from titles, and safe on every file system.

use std::collections::{HashMap, HashSet};

use crate::text::markdown;

const MOST_SLUG_BYTES: usize = 48;
/// So little before a colon is only a label, as in "Example 2: Caching".
const MOST_LABEL_BYTES: usize = 14;

/// Windows keeps the first ones for devices. Agents load the others where case is ignored.
const RESERVED: [&str; 9] = ["con", "prn", "aux", "nul", "agents", "claude", "gemini", "skill", "readme"];

/// The words of a title in lower case, without an aside at its end.
pub fn slug(title: &str) -> String {
    let main = [" (", " — ", " – ", " - "].iter().filter_map(|aside| title.find(aside)).min();
    let subtitle = title.find(": ").filter(|&colon| colon > MOST_LABEL_BYTES);
    let main = &title[..main.into_iter().chain(subtitle).min().unwrap_or(title.len())];
    let main = markdown::slug(
        &main.trim_end_matches(".md").replace(['/', '.', '_', ':', '—', '–', '（', '）', '：', '、'], " "),
    );
    // An emoji leaves its invisible selector behind.
    let words =
        main.split(['-', '\u{fe0e}', '\u{fe0f}', '\u{20e3}']).filter(|word| word.contains(char::is_alphanumeric));
    let mut slug = String::new();
    for word in words {
        if !slug.is_empty() && slug.len() + word.len() >= MOST_SLUG_BYTES {
            break;
        }
        slug += if slug.is_empty() { "" } else { "-" };
        slug += &word[..word.floor_char_boundary(MOST_SLUG_BYTES)];
    }
    let port = slug.strip_prefix("com").or_else(|| slug.strip_prefix("lpt"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric));
    match slug.as_str() {
        "" => "notes".to_owned(),
        name if is_port || RESERVED.contains(&name) => slug + "-notes",
        _ => slug,
    }
}

/// The names in one folder.
#[derive(Default)]
pub struct Taken {
    names: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Taken {
    /// Returns whether the name was free.
    pub fn add(&mut self, name: &str) -> bool {
        self.names.insert(name.to_uppercase().to_lowercase())
    }

    /// The first free name of `slug.md`, `parent-slug.md`, `slug-2.md` and so on.
    pub fn claim(&mut self, slug: &str, parent: Option<&str>) -> String {
        let named = [Some(slug.to_owned()), parent.map(|parent| format!("{parent}-{slug}"))].into_iter().flatten();
        if let Some(name) = named.map(|stem| stem + ".md").find(|name| self.add(name)) {
            return name;
        }
        loop {
            let number = self.last_numbers.entry(slug.to_owned()).or_insert(1);
            *number += 1;
            let name = format!("{slug}-{number}.md");
            if self.add(&name) {
                return name;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_are_short_and_safe_in_any_script() {
        for (title, expected) in [
            ("Gateway API (app/gateway/)", "gateway-api"),
            ("⚠️ CI/CD: what's <new>?", "ci-cd-whats-new"),
            ("Control Session: Intent or Receipt", "control-session"),
            ("Step 1: Build", "step-1-build"),
            ("测试 指南", "测试-指南"),
            ("NUL", "nul-notes"),
            ("COM1", "com1-notes"),
            ("Agents", "agents-notes"),
            ("AGENTS.md", "agents-notes"),
            ("Lint & test -- `--fix` ⚠️now ✔️", "lint-test-fix-now"),
            ("../..", "notes"),
        ] {
            assert_eq!(slug(title), expected);
        }
        assert_eq!(slug(&"語".repeat(100)).len(), MOST_SLUG_BYTES);
    }

    #[test]
    fn a_name_is_taken_in_any_case() {
        let mut taken = Taken::default();
        taken.add("Examples.MD");
        let names = [Some("api"), Some("api"), None].map(|parent| taken.claim("examples", parent));
        assert_eq!(names, ["api-examples.md", "examples-2.md", "examples-3.md"]);
    }
}
