//! The forms that an agent demands of the values in its JSON settings.

use serde_json::Value;

/// What the values at some keys must be.
pub struct Form {
    name: &'static str,
    fits: fn(&Value) -> bool,
    /// Dotted, with a space between two. `*` is any event or position, and `a|b` either name.
    keys: &'static str,
}

/// A value for which the agent ignores the whole file.
pub struct Misfit {
    pub key: String,
    pub wanted: &'static str,
}

impl Form {
    pub const fn new(name: &'static str, fits: fn(&Value) -> bool, keys: &'static str) -> Self {
        Self { name, fits, keys }
    }
}

pub fn misfits(settings: &Value, forms: &[Form]) -> Vec<Misfit> {
    let mut found = Vec::new();
    for form in forms {
        for (key, value) in form.keys.split(' ').flat_map(|pattern| values_at(settings, pattern)) {
            if !(form.fits)(value) {
                found.push(Misfit { key, wanted: form.name });
            }
        }
    }
    found
}

/// Each value that a dotted pattern matches, with its own dotted key.
pub fn values_at<'a>(root: &'a Value, pattern: &str) -> Vec<(String, &'a Value)> {
    let mut found = vec![(Vec::new(), root)];
    for wanted in pattern.split('.') {
        let is_wanted = |key: &str| match wanted {
            "*" => key.starts_with(|first: char| first.is_uppercase() || first.is_numeric()),
            names => names.split('|').any(|name| name == key),
        };
        for (path, value) in std::mem::take(&mut found) {
            let members = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
            let items = value.as_array().into_iter().flatten().enumerate().map(|(at, inner)| (at.to_string(), inner));
            let matching = members.chain(items).filter(|(key, _)| is_wanted(key));
            found.extend(matching.map(|(key, inner)| ([&path[..], &[key]].concat(), inner)));
        }
    }
    found.into_iter().map(|(path, value)| (path.join("."), value)).collect()
}
