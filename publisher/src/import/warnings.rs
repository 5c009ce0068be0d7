//! What a document made from a list would no longer show about that list.

use alloc::{string::String, vec::Vec};

use sailcheck_core::{AddressList, Code, Diagnostic, Quoted, Report};

use crate::lint::report_host_bits;

const LABELS_MERGED: Code = Code::warning("list-labels-merged");
const TIME_UNREADABLE: Code = Code::warning("list-time-unreadable");

/// The code of each warning that only an import can give.
pub fn import_warning_codes() -> impl Iterator<Item = &'static str> {
    [LABELS_MERGED, TIME_UNREADABLE].into_iter().map(Code::name)
}

/// What [`crate::lint`] would say about the list's spelling, and whether its `services` labels are lost.
///
/// `body` is what the list was read from. Warnings with one of the `allowed` codes are left out.
pub fn lint_list(list: &AddressList, body: &[u8], select: &[String], allowed: &[&str]) -> Vec<Diagnostic> {
    let mut report = Report::new(body).allowing(allowed);
    if let Some(label) = list.partial_service().filter(|_| select.is_empty()) {
        let message = format_args!(
            "only some entries are labelled {}, but a service without a label gets them all; \
             write each service as `NAME=LABEL`, or select the labels to take, or `*` for all",
            Quoted(label.value)
        );
        report.add(LABELS_MERGED, &label.span, message);
    }
    let taken = list.prefixes(select);
    for (prefix, written) in list.widened().iter().filter(|(prefix, _)| taken.binary_search(prefix).is_ok()) {
        report_host_bits(*prefix, written.value, &written.span, &mut report);
    }
    report.finish(Some(())).diagnostics
}

/// Warns if a new document cannot take `modified` from the list's `creationTime`.
pub fn lint_creation_time(list: &AddressList, body: &[u8], allowed: &[&str]) -> Vec<Diagnostic> {
    let mut report = Report::new(body).allowing(allowed);
    if let Some(span) = list.unreadable_time() {
        let message = "`creationTime` cannot be read, so `modified` is the present time; \
                write a time such as `\"2026-12-01T09:30:00Z\"`";
        report.add(TIME_UNREADABLE, span, message);
    }
    report.finish(Some(())).diagnostics
}
