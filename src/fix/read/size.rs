//! An amount of text in every unit that a limit can have.

use std::iter::Sum;
use std::ops::{Add, Index, IndexMut, Sub};

use crate::policy::Measure;
use crate::repo::snapshot::Document;
use crate::text::Result;

pub const UNITS: [Measure; 3] = [Measure::Bytes, Measure::Chars, Measure::Lines];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ByUnit<T> {
    pub bytes: T,
    pub chars: T,
    pub lines: T,
}

impl<T> ByUnit<T> {
    pub fn from_fn(mut of: impl FnMut(Measure) -> T) -> Self {
        Self { bytes: of(Measure::Bytes), chars: of(Measure::Chars), lines: of(Measure::Lines) }
    }
}

impl<T> Index<Measure> for ByUnit<T> {
    type Output = T;

    fn index(&self, unit: Measure) -> &T {
        match unit {
            Measure::Bytes => &self.bytes,
            Measure::Chars => &self.chars,
            Measure::Lines => &self.lines,
        }
    }
}

impl<T> IndexMut<Measure> for ByUnit<T> {
    fn index_mut(&mut self, unit: Measure) -> &mut T {
        match unit {
            Measure::Bytes => &mut self.bytes,
            Measure::Chars => &mut self.chars,
            Measure::Lines => &mut self.lines,
        }
    }
}

/// A difference of two can be negative.
pub type Size = ByUnit<i64>;

impl Size {
    /// With `adds_cr`, as a checkout that turns each LF into CRLF writes it.
    pub fn of(text: &str, adds_cr: bool) -> Self {
        let lines = text.bytes().filter(|&byte| byte == b'\n').count();
        let added = if adds_cr { lines - text.matches("\r\n").count() } else { 0 };
        Self { bytes: (text.len() + added) as i64, chars: (text.chars().count() + added) as i64, lines: lines as i64 }
    }

    /// That of so much ASCII text.
    pub const fn ascii(bytes: i64, lines: i64) -> Self {
        Self { bytes, chars: bytes, lines }
    }

    /// As budgets count it.
    pub fn of_file(document: &Document) -> Result<Self> {
        Ok(Self::of_bytes(&document.text()?))
    }

    pub fn of_bytes(text: &[u8]) -> Self {
        Self::from_fn(|unit| unit.of_text(text) as i64)
    }

    pub fn is_nothing(self) -> bool {
        Self::default().covers(self)
    }

    /// Whether this is enough in each unit in which something is needed.
    pub fn covers(self, need: Self) -> bool {
        UNITS.into_iter().all(|unit| need[unit] <= 0 || self[unit] >= need[unit])
    }

    /// What is still needed after `gain`. A unit in which nothing is needed stays so, even if the file grows in it.
    pub fn less(self, gain: Self) -> Self {
        Self::from_fn(|unit| if self[unit] > 0 { self[unit] - gain[unit] } else { self[unit] })
    }

    /// The unit in which this is the largest share of `whole`.
    pub fn scarcest_unit(self, whole: Self) -> Measure {
        let share = |unit: &Measure| self[*unit] as f64 / whole[*unit].max(1) as f64;
        UNITS.into_iter().max_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(Measure::Bytes)
    }

    pub fn fits_in(self, room: Self) -> bool {
        UNITS.into_iter().all(|unit| self[unit] <= room[unit])
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_fn(|unit| self[unit] + other[unit])
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::from_fn(|unit| self[unit] - other[unit])
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Self::add)
    }
}
