//! Mistakes in the names that a site configures.

use super::codes;
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::verify::claims::syntax::is_sent_by_browsers;

/// Reports a name that browsers send, or that looks like a wildcard.
pub(super) fn check(name: &Located<&str>, report: &mut Report<'_>) {
    let quoted = Quoted(name.value);
    if is_sent_by_browsers(name.value.as_bytes()) {
        let message = format_args!(
            "browsers send {quoted}, so every person would claim to be this crawler; write the crawler's own name"
        );
        report.add(codes::BAD_VALUE, &name.span, message);
    } else if name.value.contains('*') {
        let message = format_args!("a `*` in a name is no wildcard, so {quoted} matches only itself; list each name");
        report.add(codes::NO_EFFECT, &name.span, message);
    }
}
