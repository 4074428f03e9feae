//! Sizes as people write them: `32768`, `32KiB`, `32 kB` or `32k`.

/// In lower case. A bare letter is binary, as in git's own config.
const UNITS: [(&str, u64); 13] = [
    ("", 1),
    ("b", 1),
    ("byte", 1),
    ("bytes", 1),
    ("k", 1 << 10),
    ("kib", 1 << 10),
    ("kb", 1_000),
    ("m", 1 << 20),
    ("mib", 1 << 20),
    ("mb", 1_000_000),
    ("g", 1 << 30),
    ("gib", 1 << 30),
    ("gb", 1_000_000_000),
];

pub const FORMS: &str = "write a whole number, zero or more, or one with a unit: \"32KiB\", \"32k\" or \"32 kB\"";

/// A fraction needs a unit, and is rounded down. The error says what to write instead.
pub fn parse(text: &str) -> Result<u64, &'static str> {
    let text = text.trim();
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let &(_, unit) = UNITS.iter().find(|(name, _)| unit.trim_start().eq_ignore_ascii_case(name)).ok_or(FORMS)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    if whole.is_empty() || fraction.is_empty() || fraction.contains('.') || (unit == 1 && number.contains('.')) {
        return Err(FORMS);
    }
    // From the last digit up, so that any number of them stays exact.
    let part = fraction.bytes().rev().fold(0, |carried, digit| (carried + u64::from(digit - b'0') * unit) / 10);
    let bytes = whole.parse::<u64>().ok().and_then(|whole| whole.checked_mul(unit)?.checked_add(part));
    bytes.ok_or("the number is too large")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_binary_unless_they_are_written_as_decimal_ones() {
        let sizes = [("32KiB", 32_768), ("32k", 32_768), ("32 kB", 32_000), ("32KB", 32_000), ("4 MiB", 4_194_304)];
        for (text, bytes) in sizes.into_iter().chain([("0", 0), ("+7", 7), ("9 bytes", 9), ("1.5k", 1536)]) {
            assert_eq!(parse(text), Ok(bytes), "{text}");
        }
        assert_eq!(["32.768kB", "0.1k", "18446744073709551615"].map(parse), [Ok(32_768), Ok(102), Ok(u64::MAX)]);
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "k", "-1", "1.5", "1.k", ".5k", "1.2.3k", "32,768", "32 kbit", "1e3", "10%", "٣"] {
            assert_eq!(parse(text), Err(FORMS), "{text}");
        }
        assert_eq!(parse("18446744073709551615k"), Err("the number is too large"));
    }
}
