//! The keys that hold a size, with or without a unit.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};

use crate::text::{size, words};

/// What the schema lets pass as a size with a unit.
#[cfg(test)]
const SIZE_PATTERN: &str = r"[0-9]+(\.[0-9]+)? *([kKmMgG]([iI]?[bB])?|[bB]|bytes?)?";

pub struct Size(u64);

/// For `deserialize_with`.
pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    Size::deserialize(deserializer).map(|Size(size)| Some(size))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Headroom {
    Bytes(u64),
    Percent(f64),
}

impl Default for Headroom {
    fn default() -> Self {
        Self::Percent(10.0)
    }
}

impl Headroom {
    pub fn bytes(self, limit: u64) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Percent(percent) => (limit as f64 * percent / 100.0).ceil() as u64,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_suffix('%') {
            Some(number) => number.trim().parse().ok().filter(|part| (0.0..=100.0).contains(part)).map(Self::Percent),
            None => size::parse(text).ok().map(Self::Bytes),
        }
    }
}

struct NumberOrText<T> {
    expected: &'static str,
    from_number: fn(u64) -> T,
    from_text: fn(&str) -> Result<T, String>,
}

impl<T> Visitor<'_> for NumberOrText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        Ok((self.from_number)(number))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        u64::try_from(number).map(self.from_number).map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.from_text)(text).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrText {
            expected: "an integer, zero or more, or a size such as \"32KiB\"",
            from_number: Self,
            from_text: |text| {
                size::parse(text).map(Self).map_err(|why| format!("{} is not a size: {why}", words::quoted(text)))
            },
        })
    }
}

impl<'de> Deserialize<'de> for Headroom {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FORMS: &str =
            "headroom must be a size such as \"2KiB\", or a percentage such as \"10%\", from \"0%\" to \"100%\"";
        let visitor = NumberOrText {
            expected: FORMS,
            from_number: Self::Bytes,
            from_text: |text| Self::parse(text).ok_or_else(String::new),
        };
        deserializer.deserialize_any(visitor).map_err(|_| de::Error::custom(FORMS))
    }
}

#[cfg(test)]
mod schemas {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::*;

    impl JsonSchema for Size {
        fn schema_name() -> Cow<'static, str> {
            "Size".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            json_schema!({ "type": ["integer", "string"], "minimum": 0, "pattern": format!("^{SIZE_PATTERN}$") })
        }
    }

    impl JsonSchema for Headroom {
        fn schema_name() -> Cow<'static, str> {
            "Headroom".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            let pattern = format!(r"^({SIZE_PATTERN}|[0-9]+(\.[0-9]+)? ?%)$");
            json_schema!({ "type": ["integer", "string"], "minimum": 0, "pattern": pattern })
        }
    }
}
