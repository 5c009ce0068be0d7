//! Validation, and advice on a valid document.

mod entries;
mod nesting;
mod prefixes;
mod times;

use sailcheck_core::{Checked, DOCUMENT_WARNINGS, Document, Report, Space, Timestamp};

use super::codes;
pub(crate) use prefixes::report_host_bits;

/// Validates a document, and warns of what its publisher should not do or is unlikely to mean.
pub fn lint(bytes: &[u8], space: Space, now: Timestamp) -> Checked<Document> {
    lint_allowing(bytes, space, now, &[])
}

/// As [`lint`], without the warnings that have one of the `allowed` codes.
pub fn lint_allowing(bytes: &[u8], space: Space, now: Timestamp, allowed: &[&str]) -> Checked<Document> {
    let mut report = Report::new(bytes).allowing(allowed);
    let document = Document::read(&mut report, space);
    if let Some(document) = &document {
        // A full report drops the last warnings, so check first for what can harm genuine requests.
        times::check(document, now, &mut report);
        entries::check_names(document, &mut report);
        nesting::check(document, &mut report);
        entries::check_sets(document, &mut report);
        prefixes::check(document, &mut report);
        entries::check_services(document, &mut report);
    }
    report.finish(document)
}

/// The code of each warning that [`lint`] can give.
pub fn warning_codes() -> impl Iterator<Item = &'static str> {
    DOCUMENT_WARNINGS.into_iter().chain(codes::OF_LINT).map(|code| code.name())
}
