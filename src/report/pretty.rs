//! Indented JSON that is safe to show: its strings escape every character that a terminal would act on.

use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use crate::text::words::is_control;

/// Writes one document and a line end.
pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    writeln!(out)
}

/// JSON itself asks only for C0 controls to be escaped. The others occur only inside strings, and serde writes those in
/// whole characters.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        if bytes.iter().any(|&byte| byte >= 0x7f) {
            for (start, end, control) in bytes.char_indices().filter(|&(.., c)| is_control(c)) {
                self.0.write_all(&bytes[written..start])?;
                write!(self.0, "\\u{:04x}", u32::from(control))?;
                written = end;
            }
        }
        self.0.write_all(&bytes[written..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
