//! An amount of text in every unit that a limit can have.

use std::iter::Sum;
use std::ops::{Add, Sub};

use crate::policy::Measure;
use crate::repo::snapshot::Document;
use crate::text::Result;

pub const UNITS: [Measure; 3] = [Measure::Bytes, Measure::Chars, Measure::Lines];

/// An amount for each of `UNITS`. A difference of two can be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size(pub [i64; 3]);

impl Size {
    /// With `adds_cr`, as a checkout that turns each LF into CRLF writes it.
    pub fn of(text: &str, adds_cr: bool) -> Self {
        let lines = text.bytes().filter(|&byte| byte == b'\n').count();
        let added = if adds_cr { lines - text.matches("\r\n").count() } else { 0 };
        Self([text.len() + added, text.chars().count() + added, lines].map(|amount| amount as i64))
    }

    /// As budgets count it.
    pub fn of_file(document: &Document) -> Result<Self> {
        Ok(Self::of_bytes(&document.text()?))
    }

    pub fn of_bytes(text: &[u8]) -> Self {
        Self(UNITS.map(|unit| unit.of_text(text) as i64))
    }

    pub fn bytes(self) -> i64 {
        self.0[0]
    }

    pub fn is_nothing(self) -> bool {
        self.0.iter().all(|&amount| amount <= 0)
    }

    /// Whether this is enough in each unit in which something is needed.
    pub fn covers(self, need: Self) -> bool {
        self.0.iter().zip(need.0).all(|(&amount, needed)| needed <= 0 || amount >= needed)
    }

    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self(std::array::from_fn(|unit| combine(self.0[unit], other.0[unit])))
    }

    /// The bytes that it takes to have this much in every unit, in text that is like `sample`.
    pub fn in_bytes(self, sample: Self) -> i64 {
        self.zip(sample, |amount, whole| amount * sample.bytes() / whole.max(1)).0.into_iter().fold(0, i64::max)
    }

    pub fn fits_in(self, room: Self) -> bool {
        self.0.iter().zip(room.0).all(|(&amount, most)| amount <= most)
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, i64::add)
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::sub)
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Self::add)
    }
}
