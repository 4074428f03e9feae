//! Adds an item to a JSON document and takes it out again, leaving every other byte as it is.
//!
//! `remove` must know whether `append` made an enclosing list or object, or found it empty. So in one that it finds
//! empty, `append` writes directly after the bracket, and in one that it makes, on a new line.

use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};

#[derive(Clone, Copy)]
pub enum JsonStep<'a> {
    Key(&'a str),
    Index(usize),
}

/// Appends `item`, which is indented by twos, to the list at `keys`. What is missing on the way is made, as is the document.
pub fn append(text: Option<&str>, keys: &[&str], item: &str) -> Result<String, String> {
    let Some(text) = text else { return Ok(enclose('{', &member(keys, item), '}') + "\n") };
    let root = parse(text)?;
    let (mut container, mut missing, mut name) = (&root, keys, "the document".to_owned());
    while let [key, rest @ ..] = missing
        && let Some((_, child)) = child(container, JsonStep::Key(key))
    {
        (container, missing, name) = (child, rest, format!("\"{key}\""));
    }
    match (container, missing) {
        (Value::Array(_), []) | (Value::Object(_), [_, ..]) => {}
        (_, []) => return Err(format!("{name} is not a list")),
        _ => return Err(format!("{name} is not an object")),
    }
    let (at, separator, line_start) = match members(container).last() {
        Some(last) => (last.end, separator_like(text, *last), last.start),
        None => (container.start() + 1, String::new(), container.start()),
    };
    let unit = members(&root).first().map(|first| indentation(text, first.start)).filter(|unit| !unit.is_empty());
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let added = member(missing, item).replace("  ", unit.unwrap_or("  "));
    let added = added.replace('\n', &format!("{line_end}{}", indentation(text, line_start)));
    Ok([&text[..at], &separator, &added, &text[at..]].concat())
}

/// Puts `member` after the one at `path`, set off in the same way.
pub fn insert_after(text: &str, path: &[JsonStep<'_>], member: &str) -> Result<String, String> {
    let root = parse(text)?;
    let (container, position) = way_to(&root, path)?.pop().ok_or("it has no such entry")?;
    let before = members(container)[position];
    Ok([&text[..before.end], &separator_like(text, before), member, &text[before.end..]].concat())
}

/// Removes what is at `path`, with all that `append` made around it. `None` if that is the whole document.
pub fn remove(text: &str, path: &[JsonStep<'_>]) -> Result<Option<String>, String> {
    let root = parse(text)?;
    for (container, position) in way_to(&root, path)?.into_iter().rev() {
        let (start, end) = match (&members(container)[..], position) {
            ([only], _) if only.start == container.start() + 1 => (only.start, only.end),
            ([_], _) => continue,
            (members, 0) => (members[0].start, members[1].start),
            (members, _) => (members[position - 1].end, members[position].end),
        };
        return Ok(Some([&text[..start], &text[end..]].concat()));
    }
    Ok(None)
}

fn parse(text: &str) -> Result<Value<'_>, String> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    parsed.map_err(|cause| cause.to_string())?.value.ok_or_else(|| "it is empty".to_owned())
}

/// Each container on the way down `path`, with the position in it at which the way goes on.
fn way_to<'a, 'text>(root: &'a Value<'text>, path: &[JsonStep<'_>]) -> Result<Vec<(&'a Value<'text>, usize)>, String> {
    let (mut container, mut way) = (root, Vec::new());
    for &step in path {
        let (position, inner) = child(container, step).ok_or("it has no such entry")?;
        way.push((container, position));
        container = inner;
    }
    Ok(way)
}

/// A comma, and the white space that stands before `member`.
fn separator_like(text: &str, member: Range) -> String {
    format!(",{}", &text[text[..member.start].trim_end().len()..member.start])
}

/// Of two equal keys, the last counts.
fn child<'a, 'text>(container: &'a Value<'text>, step: JsonStep<'_>) -> Option<(usize, &'a Value<'text>)> {
    match (container, step) {
        (Value::Object(object), JsonStep::Key(key)) => {
            let position = object.properties.iter().rposition(|property| property.name.as_str() == key)?;
            Some((position, &object.properties[position].value))
        }
        (Value::Array(list), JsonStep::Index(position)) => Some((position, list.elements.get(position)?)),
        _ => None,
    }
}

fn members(container: &Value<'_>) -> Vec<Range> {
    match container {
        Value::Object(object) => object.properties.iter().map(Ranged::range).collect(),
        Value::Array(list) => list.elements.iter().map(Ranged::range).collect(),
        _ => Vec::new(),
    }
}

/// `item` inside a list, inside an object for each of `keys` but the first.
fn member(keys: &[&str], item: &str) -> String {
    match keys {
        [] => item.to_owned(),
        [key] => format!("\"{key}\": {}", enclose('[', item, ']')),
        [key, rest @ ..] => format!("\"{key}\": {}", enclose('{', &member(rest, item), '}')),
    }
}

fn enclose(open: char, inner: &str, close: char) -> String {
    format!("{open}\n  {}\n{close}", inner.replace('\n', "\n  "))
}

/// Of the line that holds the byte `at`.
fn indentation(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}
