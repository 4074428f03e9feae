//! Indented JSON that is safe to show: its strings escape every character that a terminal would act on.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};

use super::terminal::is_control;

/// Writes one document and a line end.
pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Pretty::default()))?;
    writeln!(out)
}

#[derive(Default)]
pub struct Pretty(PrettyFormatter<'static>);

macro_rules! leave_to_serde {
    ($($method:ident($($argument:ident: $type:ty)?)),+ $(,)?) => {
        $(fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $argument: $type)?) -> io::Result<()> {
            self.0.$method(out $(, $argument)?)
        })+
    };
}

impl Formatter for Pretty {
    leave_to_serde!(
        begin_array(),
        end_array(),
        begin_array_value(is_first: bool),
        end_array_value(),
        begin_object(),
        end_object(),
        begin_object_key(is_first: bool),
        begin_object_value(),
        end_object_value(),
    );

    /// JSON itself asks only for C0 controls to be escaped, and a fragment has none of those.
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut written = 0;
        if fragment.bytes().any(|byte| byte >= 0x7f) {
            for (index, control) in fragment.char_indices().filter(|&(_, c)| is_control(c)) {
                write!(out, "{}\\u{:04x}", &fragment[written..index], u32::from(control))?;
                written = index + control.len_utf8();
            }
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}
