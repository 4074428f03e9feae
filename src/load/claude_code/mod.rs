//! Claude Code: `CLAUDE.md` files, rules and their `@path` imports.

mod imports;
mod markup;

pub use self::imports::{Import, imports};
