//! `--find`: the lines that hold some text, and what becomes of each.

use std::ops::Range;

use bstr::ByteSlice;

use super::column::Column;
use crate::load::on_demand::{Arrival, Arrives, Way};
use crate::repo::snapshot::Document;
use crate::text::{Result, lines};

pub struct FoundLine {
    pub number: usize,
    pub text: String,
    /// For each column, if its agent knows the file. There is a `cut` only if that takes some of this line.
    pub arrivals: Vec<Option<Arrival>>,
}

pub fn lines(document: &Document, sought: &str, columns: &[Column]) -> Result<Vec<FoundLine>> {
    let (text, sought) = (document.text()?, sought.to_lowercase());
    let holds = |part: Range<usize>| text[part].to_str_lossy().to_lowercase().contains(&sought);
    let without_end =
        |span: Range<usize>| span.start..span.start + text[span].trim_end_with(|c| "\r\n".contains(c)).len();
    let spans: Vec<_> =
        (1..).zip(lines::spans(&text).map(without_end)).filter(|(_, span)| holds(span.clone())).collect();
    let new_line = |(number, span): &(usize, Range<usize>)| FoundLine {
        number: *number,
        text: text[span.clone()].to_str_lossy().into_owned(),
        arrivals: Vec::new(),
    };
    let mut found: Vec<_> = spans.iter().map(new_line).collect();
    for column in columns.iter().filter(|_| !spans.is_empty()) {
        let file = column.arrival(&document.path);
        // An agent that opens a file itself gets all of it.
        let sent = file.filter(|file| !matches!(file.way, Way::ByPointerIn(_) | Way::IsTarget));
        let sent = sent.filter(|file| file.arrives() != Arrives::Never).zip(column.view.loader.on_demand());
        let parts = sent.map(|(file, later)| later.sent_parts(&file.name, &text));
        for (line, (_, span)) in found.iter_mut().zip(&spans) {
            let is_sent = parts.as_ref().is_none_or(|parts| {
                let from_here = parts[parts.partition_point(|part| part.end <= span.start)..].iter();
                let mut in_line = from_here.take_while(|part| part.start < span.end);
                in_line.any(|part| holds(part.start.max(span.start)..part.end.min(span.end)))
            });
            line.arrivals.push(file.map(|file| Arrival {
                way: if is_sent { file.way.clone() } else { Way::Stripped },
                cut: file.cut.filter(|cut| cut.offset < span.end as u64),
                ..file.clone()
            }));
        }
    }
    Ok(found)
}
