//! The outline of a file, as a plan file and a prompt both show it. Each line has one form, with titles in quotes, so
//! that nothing from the repository can pass for anything else.

use crate::fix::plan::{FileOutline, SectionOutline};
use crate::report::terminal::safe;
use crate::text::words;

const MOST_TITLE_CHARS: usize = 80;

pub const LEGEND: &str =
    "A section's line has its anchor, its title, its size with all that is under it, and its lines.";

pub fn file(file: &FileOutline) -> String {
    let aim = match (&file.left_alone, file.ceiling) {
        (Some(why), _) => format!("; it is left alone, since it {}", safe(why)),
        (None, Some(ceiling)) => format!("; aim for at most {}", words::number(ceiling)),
        (None, None) => String::new(),
    };
    format!("file {}: {}{aim}", words::toml_string(&file.path.to_string()), words::bytes(file.bytes))
}

pub fn section(section: &SectionOutline) -> String {
    let quoted = |title| format!(" {}", words::toml_string(&words::clip(title, MOST_TITLE_CHARS)));
    let (indent, title) = ("  ".repeat(section.depth + 1), section.title.as_deref().map(quoted).unwrap_or_default());
    let (bytes, first, last) = (words::bytes(section.bytes), section.lines.start(), section.lines.end());
    let (cut, held) =
        (if section.is_cut { ", cut today" } else { "" }, if section.is_held { ", cannot move" } else { "" });
    format!("{indent}#{}{title}: {bytes}, lines {first}-{last}{cut}{held}", section.anchor)
}
