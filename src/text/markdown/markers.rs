//! Blocks between paired comments, such as `<!-- BEGIN x -->` and `<!-- END x -->`, which a generator owns.

use std::ops::Range;

use super::Structure;
use crate::text::sort;

/// Comments that begin with these words are remarks or speak to a linter, so two of them enclose nothing.
const UNPAIRED: [&str; 7] = ["prettier", "markdownlint", "cspell", "vale", "textlint", "todo", "fixme"];

/// The blocks, with their comments. `Err` has the offset of a marker without a partner.
pub fn marked_blocks(text: &str, structure: &Structure) -> Result<Vec<Range<usize>>, usize> {
    let (mut open, mut blocks): (Vec<Comment>, _) = (Vec::new(), Vec::new());
    for comment in structure.comments.iter().map(|range| Comment::read(text, range.clone())) {
        if comment.role != Role::Ends {
            open.push(comment);
            continue;
        }
        let begins = |other: &Comment| other.role == Role::Begins;
        let has_its_name = |other: &Comment| {
            // The first of a pair may go on with a version, as in `<!-- rules v2 -->` and `<!-- /rules -->`.
            (other.name.starts_with(&comment.name) && !comment.name.is_empty())
                || (begins(other) && other.name.first() == comment.name.first())
        };
        let partner = open.iter().rposition(|other| other.name == comment.name);
        let partner = partner.or_else(|| open.iter().rposition(has_its_name));
        match partner.or_else(|| open.iter().rposition(|other| begins(other) && comment.is_marker)) {
            Some(index) => blocks.push(open.remove(index).range.start..comment.range.end),
            None if comment.is_marker => return Err(comment.range.start),
            None => {}
        }
    }
    let unpaired = open.iter().find(|comment| comment.role == Role::Begins && comment.is_marker);
    if let Some(comment) = unpaired {
        return Err(comment.range.start);
    }
    blocks.extend(between_twins(text, open));
    Ok(blocks)
}

/// Some programs put the same word before and after their text, as in `<!-- context7 -->`.
fn between_twins(text: &str, mut comments: Vec<Comment>) -> Vec<Range<usize>> {
    comments.retain(|comment| {
        let is_one_word = Comment::inner(text, &comment.range).split_whitespace().count() == 1;
        is_one_word && comment.name.first().is_some_and(|first| !UNPAIRED.contains(&first.as_str()))
    });
    sort::by(&mut comments, |a, b| a.name.cmp(&b.name));
    let alike = comments.chunk_by(|a, b| a.name == b.name);
    alike.filter(|alike| alike.len() == 2).map(|twins| twins[0].range.start..twins[1].range.end).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Begins,
    Ends,
    /// Any comment can turn out to begin a block, as `<!-- toc -->` does with `<!-- /toc -->`.
    Unknown,
}

struct Comment {
    range: Range<usize>,
    role: Role,
    /// Its words in lower case, without the one that gives the role.
    name: Vec<String>,
    /// Whether it looks like a marker even with no partner, unlike `<!-- keep this at the end -->`.
    is_marker: bool,
}

impl Comment {
    fn inner<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
        text[range.clone()].trim_matches(|c: char| "<!->".contains(c) || c.is_whitespace())
    }

    fn read(text: &str, range: Range<usize>) -> Self {
        let inner = Self::inner(text, &range);
        let inner = if inner == "tocstop" { "/toc" } else { inner };
        let words_of = |text| str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<_> = words_of(inner).collect();
        let mut name: Vec<_> = words.iter().map(|word| word.to_lowercase()).collect();
        // The keyword is the first word or the last, or ends a compound such as `LIST:START`.
        let compound = inner.split_whitespace().next().map_or(0, |first| words_of(first).count());
        let places = [0, compound.saturating_sub(1), words.len().saturating_sub(1)];
        let keyword = places.into_iter().find_map(|at| Some((at, role_at(&name, at)?)));
        let is_marker = keyword.is_some_and(|(at, _)| {
            let is_in_capitals = words[at].bytes().all(|byte| byte.is_ascii_uppercase());
            is_in_capitals || (compound > 1 && at < compound) || (at == 0 && words.len() <= 2 && name[0] != "start")
        });
        let mut role = Role::Unknown;
        if let Some((at, said)) = keyword {
            name.remove(at);
            role = said;
        }
        Self { range, role: if inner.starts_with('/') { Role::Ends } else { role }, name, is_marker }
    }
}

/// The role that a word gives, unless it is part of an everyday phrase such as "front end" or "quick start".
fn role_at(words: &[String], at: usize) -> Option<Role> {
    let word = |at: Option<usize>| at.and_then(|at| words.get(at)).map_or("", String::as_str);
    match (word(at.checked_sub(1)), word(Some(at)), word(Some(at + 1))) {
        ("front" | "back" | "to" | "quick" | "cold", ..) | (_, _, "to" | "here" | "user" | "users") => None,
        (_, "begin" | "start", _) => Some(Role::Begins),
        (_, "end" | "stop", _) => Some(Role::Ends),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn managed(text: &str) -> Result<Vec<&str>, usize> {
        Ok(marked_blocks(text, &Structure::parse(text.as_bytes()))?.into_iter().map(|range| &text[range]).collect())
    }

    #[test]
    fn markers_pair_in_their_usual_spellings() {
        for (begin, end) in [
            ("BEGIN:nextjs-agent-rules", "END:nextjs-agent-rules"),
            ("NEXT-AGENTS-MD-START", "NEXT-AGENTS-MD-END"),
            ("nx configuration start", "nx configuration end"),
            ("BEGIN_TF_DOCS", "END_TF_DOCS"),
            ("LIST:START - Do not remove", "LIST:END"),
            ("begin generated table of all the commands", "END"),
            ("toc", "tocstop"),
            ("rules", "/rules"),
            ("context7", "context7"),
            ("rtk-instructions v2", "/rtk-instructions"),
            ("bv-agent-instructions-v4", "end-bv-agent-instructions"),
        ] {
            let block = format!("<!-- {begin} -->\ntext\n\n<!-- note -->\n<!--{end}-->");
            assert_eq!(managed(&format!("a\n\n{block}\n\nb\n")), Ok(vec![block.as_str()]));
        }
    }

    #[test]
    fn only_a_comment_that_looks_like_a_marker_needs_a_partner() {
        assert_eq!(managed("a\n\n<!-- BEGIN rules -->\n"), Err(3));
        assert_eq!(managed("a\n\n<!-- rules:end -->\n"), Err(3));
        assert_eq!(managed("```\n<!-- BEGIN x -->\n```\n"), Ok(vec![]));
        let remarks = [
            "keep this short",
            "keep this at the end",
            "Front matter",
            "Front end",
            "BACK END",
            "quick-start",
            "Start here",
            "end-to-end tests",
            "keep this short",
            "prettier-ignore",
            "prettier-ignore",
            "Do not edit files under gen/",
        ];
        assert_eq!(managed(&remarks.map(|remark| format!("<!-- {remark} -->\n\n")).concat()), Ok(vec![]));
    }
}
