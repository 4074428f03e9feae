//! What the formats for CI services share: where to pin a finding, its text, and a stable fingerprint.

use foldhash::HashMap;

use super::terminal::safe;
use super::wording;
use crate::gate::finding::Finding;
use crate::text::Place;

pub struct Located<'a> {
    pub finding: &'a Finding,
    /// The edit that caused it, or else the finding itself.
    pub primary: Place,
    /// The finding itself, if that is elsewhere.
    pub related: Option<Place>,
    /// Free of byte counts and lines, so that it survives edits.
    pub fingerprint: String,
}

pub fn locate(findings: &[Finding]) -> Vec<Located<'_>> {
    let mut repeats: HashMap<String, usize> = HashMap::default();
    let located = findings.iter().map(|finding| {
        let Finding { harness, rule, subject, .. } = finding;
        let key = format!("{}\0{}\0{}\0{:?}", harness.name, rule.name, subject.path, subject.identities.first());
        let repeat = repeats.entry(key.clone()).and_modify(|count| *count += 1).or_default();
        let (primary, related) = match &finding.description.edit {
            Some(edit) => (edit.clone(), Some(finding.place())),
            None => (finding.place(), None),
        };
        Located { finding, primary, related, fingerprint: format!("{:032x}", fnv(&format!("{key}\0{repeat}"))) }
    });
    located.collect()
}

/// FNV-1a. The standard library's hashers may change between releases, and a fingerprint must not.
fn fnv(text: &str) -> u128 {
    const OFFSET: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = 0x0000000001000000000000000000013b;
    text.bytes().fold(OFFSET, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}

impl Located<'_> {
    /// The message, then each detail and the help, with control characters written out.
    pub fn lines(&self) -> Vec<String> {
        let finding = self.finding;
        let mut lines = vec![finding.description.message.clone()];
        lines.extend(self.related.as_ref().map(|place| format!("at: {place}")));
        lines.extend(wording::details_of(finding).iter().map(|(label, text)| format!("{label}: {text}")));
        lines.extend(finding.waiver.iter().map(|waiver| format!("waived: {}", wording::waiver(waiver))));
        let help = wording::help_of(finding);
        if !help.is_empty() {
            lines.push(format!("help: {}", help.join(", or ")));
        }
        lines.into_iter().map(safe).collect()
    }
}
