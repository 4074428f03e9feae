//! The words for how a file reaches an agent.

use crate::load::on_demand::{Arrival, Arrives, Way};
use crate::text::RepoPath;

/// A few words, for a table.
pub fn brief(arrival: &Arrival) -> String {
    let name = |path: &RepoPath| RepoPath::new(path.name());
    if arrival.arrives() == Arrives::Cut {
        return cut_line(arrival).map_or("cut whole".to_owned(), |line| format!("cut at :{line}"));
    }
    match &arrival.way {
        Way::AtStart if arrival.imported_by.is_some() => "loaded (imported)".into(),
        Way::AtStart if arrival.name != arrival.real => "loaded (by a link)".into(),
        Way::AtStart => "loaded".into(),
        Way::ByDirectory if arrival.imported_by.is_some() => "by an import".into(),
        Way::ByDirectory => "by its directory".into(),
        Way::ByPattern => "by its pattern".into(),
        Way::ForSomeFiles => "for some files".into(),
        Way::PerhapsByPattern => "perhaps by pattern".into(),
        Way::ByDescription => "if it asks".into(),
        Way::ByMention => "if you name it".into(),
        Way::IsTarget => "if it opens it".into(),
        Way::ByPointerIn(_) => "by a pointer".into(),
        Way::PointerIsUnseenIn(_) => "no: pointer unseen".into(),
        Way::BelowStart => "no: below start".into(),
        Way::AboveRoot => "no: above its root".into(),
        Way::HiddenBy(hider) => format!("no: {} hides", name(hider)),
        Way::CopyOf(original) => format!("same as {}", name(original)),
        Way::NoMatch => "no: other files".into(),
        Way::Excluded => "no: excluded".into(),
        Way::Unsent => "no: unsent-file".into(),
        Way::Stripped => "no: stripped".into(),
        Way::PassedOver => "no: passed over".into(),
    }
}

/// The same in full.
pub fn reason(arrival: &Arrival) -> String {
    let mut reason = match &arrival.way {
        Way::AtStart => "it loads at the start".into(),
        Way::ByDirectory => "it loads once the agent works in this directory".into(),
        Way::ByPattern => "it loads once the agent works on a file that its pattern matches, as here".into(),
        Way::ForSomeFiles => "its pattern matches some of the files here".into(),
        Way::PerhapsByPattern => "its pattern matches only if it is read more loosely than is documented".into(),
        Way::ByDescription => "the agent may ask for it, going by its description".into(),
        Way::ByMention => "it applies only when you mention it".into(),
        Way::IsTarget => "it is the file that the agent opens, and is not sent a second time".into(),
        Way::ByPointerIn(source) => format!("the agent must follow a pointer from {source}"),
        Way::PointerIsUnseenIn(source) => format!("the pointer to it, in {source}, does not arrive"),
        Way::BelowStart => "it lies below the directory where the agent starts".into(),
        Way::AboveRoot => "it lies above a root marker, where the agent's chain begins".into(),
        Way::HiddenBy(hider) => format!("{hider} hides it"),
        Way::CopyOf(original) => format!("{original} has the same text, and is sent in its place"),
        Way::NoMatch => "its pattern matches nothing here".into(),
        Way::Excluded => "the agent's settings exclude it".into(),
        Way::Unsent => "it is never sent, and `git codex-budget doctor` says why".into(),
        Way::Stripped => "it is front matter or a comment, which the agent removes".into(),
        Way::PassedOver => "the agent passes over it, as it does with a file that is empty or ignored".into(),
    };
    if arrival.way.arrives() <= Arrives::Read {
        reason.extend(arrival.imported_by.iter().map(|importer| format!(", imported by {importer}")));
        if arrival.name != arrival.real {
            reason += &format!(", through the link {}", arrival.name);
        }
    }
    match cut_line(arrival) {
        _ if arrival.arrives() != Arrives::Cut => reason,
        Some(line) => format!("{reason}, but is cut at line {line}"),
        None => "the limit leaves room for none of it".to_owned(),
    }
}

/// `None` if none of the file is left.
fn cut_line(arrival: &Arrival) -> Option<usize> {
    arrival.cut.filter(|cut| cut.offset > 0).map(|cut| cut.line)
}
