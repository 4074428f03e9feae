//! Numbers and lists as they appear in sentences.

use std::fmt::Display;

use toml_writer::ToTomlValue;

/// `32768` as `32,768`.
pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

pub fn signed(value: i64) -> String {
    let sign = if value < 0 { '-' } else { '+' };
    format!("{sign}{}", number(value.unsigned_abs()))
}

pub fn bytes(value: u64) -> String {
    format!("{} byte{}", number(value), if value == 1 { "" } else { "s" })
}

/// `3 scopes`, for nouns whose plural adds an `s`.
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value as u64), if value == 1 { "" } else { "s" })
}

/// `a, b and c`. Past `most` items, the rest are counted.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str, most: usize) -> String {
    let (mut items, mut shown) = (items.into_iter(), Vec::new());
    for item in items.by_ref().take(most) {
        shown.push(item.to_string());
    }
    join(shown, items.count(), conjunction)
}

/// Apart from `list`, which is compiled again for each type of iterator.
fn join(mut shown: Vec<String>, rest: usize, conjunction: &str) -> String {
    if rest > 0 {
        shown.push(format!("{} more", number(rest as u64)));
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", clip(text, 60))
}

/// The valid name that `typed` is most like.
pub fn nearest<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 100).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, name);
    valid.into_iter().reduce(|best, name| if likeness(name) > likeness(best) { name } else { best })
}

/// Whether a terminal would act on the character, or let it reorder or break the line.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one word of a shell command. A NUL, which no argument can hold, gives an empty word.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or("''".into()).into_owned()
}

/// A TOML string in which a reviewer sees every character that is there, and on which no terminal acts.
pub fn toml_string(text: &str) -> String {
    let quoted = toml_writer::TomlStringBuilder::new(text).as_basic().to_toml_value();
    // TOML itself lets C1 and bidirectional controls stand.
    quoted.chars().map(|c| if is_control(c) { format!("\\u{:04X}", u32::from(c)) } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped() {
        assert_eq!([0, 999, 1000, 1_234_567].map(number), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(signed(-4096), "-4,096");
    }

    #[test]
    fn long_lists_count_the_rest() {
        assert_eq!(list(["a", "b", "c"], "or", 3), "a, b or c");
        assert_eq!(list(["a", "b", "c", "d"], "and", 2), "a, b and 2 more");
    }

    #[test]
    fn shell_words_stay_text() {
        assert_eq!([shell_word("a/b.md"), shell_word("$(x) y")], ["a/b.md", "'$(x) y'"]);
    }
}
