//! Notices when a change makes `.codex-budget.toml` more lenient, since that change is judged by the new file.

use toml::Spanned;

use super::{Policy, PolicyFile, Severity};
use crate::load::codex::Trust;
use crate::repo::git::Eol;

/// The keys that now let more pass. `rules` gives each rule's default severity.
pub fn loosened(old_file: &PolicyFile, new_file: &PolicyFile, rules: &[(&str, Severity)]) -> Vec<String> {
    let [old, new] = [old_file, new_file].map(|file| Policy::new(file, &Default::default()));
    let [old_limit, new_limit] = [old_file, new_file].map(|file| file.max_bytes.unwrap_or(32_768));
    let [old_trust, new_trust] = [old_file, new_file].map(|file| file.trust.unwrap_or_default());
    let [old_fallbacks, new_fallbacks] = [old_file, new_file].map(|file| file.fallback_filenames.as_deref());
    let narrowed = match (&old_file.directories, &new_file.directories) {
        (Some(old), Some(new)) => gained(new, old, false) || gained(old, new, true),
        (old, new) => old.is_none() && new.is_some(),
    };
    let (old_exclude, new_exclude) = (&old_file.exclude, &new_file.exclude);
    let keys = [
        ("max-bytes", new_limit > old_limit),
        (
            "fallback-filenames",
            match (old_fallbacks, new_fallbacks) {
                (Some(old), new) => old.iter().any(|name| !new.unwrap_or_default().contains(name)),
                (None, new) => new.is_some_and(<[String]>::is_empty),
            },
        ),
        ("root-markers", new_file.root_markers.is_some() && new_file.root_markers != old_file.root_markers),
        ("trust", old_trust != new_trust && (old_trust == Trust::None || new_trust == Trust::Untrusted)),
        ("block-on", new.block_on < old.block_on),
        ("fail-on", new.fail_on > old.fail_on),
        ("eol", (old.checkout.eol, new.checkout.eol) == (Eol::Crlf, Eol::Lf)),
        ("harnesses", old.harnesses.iter().any(|harness| !new.harnesses.contains(harness))),
        ("directories", narrowed),
        ("exclude", gained(old_exclude, new_exclude, false) || gained(new_exclude, old_exclude, true)),
        ("headroom", new.headroom.bytes(old_limit) < old.headroom.bytes(old_limit)),
        ("max-file-bytes", new.max_file_bytes.unwrap_or(old_limit) > old.max_file_bytes.unwrap_or(old_limit)),
    ];
    let keys = keys.into_iter().filter(|&(_, loosened)| loosened).map(|(key, _)| key.to_owned());
    let rules = rules.iter().filter(|&&(rule, default)| new.severity(rule, default) < old.severity(rule, default));
    keys.chain(rules.map(|(rule, _)| format!("rules.{rule}"))).collect()
}

/// Whether `to` has a pattern, negated or plain as asked, that `from` lacks.
fn gained(from: &[Spanned<String>], to: &[Spanned<String>], negated: bool) -> bool {
    to.iter().any(|pattern| pattern.get_ref().starts_with('!') == negated && !from.contains(pattern))
}
