//! What a change did, told by cause: the form in which people get a report's findings.

mod effect;

pub use self::effect::Effect;
