//! The JSON documents, as types.

mod chains;
mod explain;
mod finding;
mod history;
mod inventory;
mod verdict;

use std::io::{self, Write};

use serde::{Serialize, Serializer};

pub use self::chains::{DiffJson, show};
pub use self::explain::explain;
pub use self::history::log;
pub use self::inventory::{lost, scan};
pub use self::verdict::{report, rules};
use super::pretty;

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<T> {
    schema_version: u32,
    #[serde(flatten)]
    document: T,
}

/// Writes a document, with the version of the schema first.
pub fn object(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    pretty::write(out, &Versioned { schema_version: SCHEMA_VERSION, document })
}

/// A list whose items are made as they are written, since a deep repository has very many files on its chains.
struct Each<'a, T>(Box<dyn Fn() -> Box<dyn Iterator<Item = T> + 'a> + 'a>);

impl<'a, T> Each<'a, T> {
    fn of<I: Iterator<Item = T> + 'a>(items: impl Fn() -> I + 'a) -> Self {
        Self(Box::new(move || Box::new(items())))
    }
}

impl<T: Serialize> Serialize for Each<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((self.0)())
    }
}
