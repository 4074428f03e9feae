//! The refs that git writes to the stdin of a push hook.

use std::io::Read;

use crate::commands::push::Update;
use crate::repo::git::Repository;
use crate::text::{Context, Error, Result};

pub fn read() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).context("cannot read the refs from stdin")?;
    Ok(input)
}

pub fn of_pre_push(repository: &Repository, input: &[u8]) -> Result<Vec<Update>> {
    parse(repository, input, "<local ref> <local id> <remote ref> <remote id>", |line| {
        // The local ref is as typed, and may hold spaces.
        let mut fields = line.rsplitn(4, ' ');
        let (old, name, new, _) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        Some([name, old, new])
    })
}

pub fn of_pre_receive(repository: &Repository, input: &[u8]) -> Result<Vec<Update>> {
    parse(repository, input, "<old id> <new id> <ref>", |line| {
        let mut fields = line.splitn(3, ' ');
        let (old, new, name) = (fields.next()?, fields.next()?, fields.next()?);
        Some([name, old, new])
    })
}

/// `split` gives a line's ref, old id and new id.
fn parse(
    repository: &Repository,
    input: &[u8],
    form: &str,
    split: fn(&str) -> Option<[&str; 3]>,
) -> Result<Vec<Update>> {
    let input = String::from_utf8_lossy(input);
    let updates = input.lines().filter(|line| !line.is_empty()).map(|line| {
        let update = split(line).and_then(|[name, old, new]| {
            let (old, new) = (repository.parse_id(old)?, repository.parse_id(new)?);
            Some(Update { name: name.to_owned(), old: (!old.is_null()).then_some(old), new })
        });
        update.ok_or_else(|| Error::new(format!("stdin has the line '{line}' where git passes '{form}'")))
    });
    updates.collect()
}
