//! Validation, and advice on a valid document.

use crate::compile::CLOCK_TOLERANCE;
use crate::diagnostic::{Checked, Code, Report};
use crate::{Document, Space, Timestamp};

const MODIFIED_IN_FUTURE: Code = Code::warning("modified-in-future").section("4.3");

/// Validates a document, and warns of what its publisher should not do or is unlikely to mean.
pub fn lint(bytes: &[u8], space: Space, now: Timestamp) -> Checked<Document> {
    let mut report = Report::new(bytes);
    let document = Document::read(&mut report, space);
    if let Some(document) = document.as_ref().filter(|document| document.modified() > now.plus_seconds(CLOCK_TOLERANCE))
    {
        report.add(
            MODIFIED_IN_FUTURE,
            &document.modified.span,
            "`modified` is in the future; write the time of the last change",
        );
    }
    report.finish(document)
}
