//! Makes a snapshot give its files as a checkout would write them.

use super::attributes::{Attributes, Eol};
use crate::repo::snapshot::{Checkout, Document, Snapshot, Unknown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CheckoutStyle {
    pub eol: Eol,
    /// False where each link is written as a text file that holds its target.
    pub symlinks: bool,
}

impl Default for CheckoutStyle {
    fn default() -> Self {
        Self { eol: Eol::Lf, symlinks: true }
    }
}

pub fn check_out(stored: Snapshot, style: CheckoutStyle) -> Snapshot {
    // The disk is converted already. Its links follow the style all the same, so that it agrees with the index.
    let attributes = (!stored.is_disk()).then(|| Attributes::new(style.eol));
    match (style.symlinks, &attributes) {
        (true, None) => stored,
        (true, Some(_)) => stored.checked_out(Styled { style, attributes }),
        (false, _) => stored.with_links_as_text().checked_out(Styled { style, attributes }),
    }
}

struct Styled {
    style: CheckoutStyle,
    attributes: Option<Attributes>,
}

impl Checkout for Styled {
    fn convert(&self, stored: &Snapshot, document: Document) -> Result<Document, Unknown> {
        match &self.attributes {
            Some(attributes) => attributes.convert(stored, document),
            None => Ok(document),
        }
    }

    fn describe(&self) -> &'static str {
        match (self.style.eol, self.style.symlinks) {
            _ if self.attributes.is_none() => "each link is a text file that holds its target",
            (Eol::Lf, true) => "files are checked out as on Linux, with no smudge filter (--eol crlf for Windows)",
            (Eol::Crlf, true) => "files are checked out with CRLF, as by Git for Windows, with no smudge filter",
            (Eol::Lf, false) => "files are checked out with LF and no smudge filter, and each link as a text file",
            (Eol::Crlf, false) => "files are checked out with CRLF and no smudge filter, and each link as a text file",
        }
    }
}
