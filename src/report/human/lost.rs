//! `--lost`: one line of output for each lost line, as `grep -n` writes them.

use std::io::{self, Write};

use bstr::ByteSlice;

use crate::commands::scan::LostText;
use crate::report::terminal::safe;

pub fn lines(out: &mut dyn Write, lost: &LostText) -> io::Result<()> {
    for file in &lost.files {
        let path = safe(&file.path);
        for (number, line) in file.lines() {
            let columns: Vec<_> = line.to_str_lossy().split('\t').map(safe).collect();
            writeln!(out, "{path}:{number}:{}", columns.join("\t"))?;
        }
    }
    Ok(())
}
