//! YAML as a plain tree. Aliases are not expanded, so that they cannot multiply a document.

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MOST_DEPTH: usize = 64;

/// A plain scalar has no quotes, so that `false` is no string. In a map, a key that is not a scalar is empty.
/// An alias is `Skipped`, and so is a collection that is nested too deep.
pub enum Node {
    Scalar { text: String, is_plain: bool },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    Skipped,
}

/// One node for each document, or the line of the first error.
pub fn parse(text: &str) -> Result<Vec<Node>, usize> {
    let (mut parser, mut siblings, mut parents) = (Parser::new_from_str(text), Vec::new(), Vec::new());
    loop {
        match parser.next_token().map_err(|error| error.marker().line())?.0 {
            Event::StreamEnd => return Ok(siblings),
            Event::Scalar(text, style, ..) => {
                siblings.push(Node::Scalar { text, is_plain: style == TScalarStyle::Plain })
            }
            Event::Alias(_) => siblings.push(Node::Skipped),
            Event::SequenceStart(..) | Event::MappingStart(..) => parents.push(std::mem::take(&mut siblings)),
            end @ (Event::SequenceEnd | Event::MappingEnd) => {
                let children = std::mem::replace(&mut siblings, parents.pop().unwrap_or_default());
                siblings.push(match end {
                    _ if parents.len() >= MOST_DEPTH => Node::Skipped,
                    Event::SequenceEnd => Node::List(children),
                    _ => Node::Map(pairs(children)),
                });
            }
            _ => {}
        }
    }
}

fn pairs(children: Vec<Node>) -> Vec<(String, Node)> {
    let (mut children, mut pairs) = (children.into_iter(), Vec::new());
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        pairs.push((if let Node::Scalar { text, .. } = key { text } else { String::new() }, value));
    }
    pairs
}
