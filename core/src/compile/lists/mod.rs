//! Address lists, as operators publish them outside the draft.
//!
//! The format is told from the content: JAFAR, other JSON, JSON shown on an HTML page, or rows of
//! text, which covers RFC 8805 geofeeds. Each is read in linear time, and no tree is built.

mod codes;
mod entries;
mod format;
mod html;
mod json;
mod labels;
mod notation;
mod rows;
mod words;

use alloc::{string::String, vec::Vec};
use core::net::IpAddr;
use core::ops::Range;

use crate::compile::diagnostic::{Checked, Located, Report};
use crate::compile::document::SCHEMA;
use crate::{Prefix, Space, Timestamp};
use entries::Entries;
pub use format::ListFormat;
use labels::{LabelKind, Labels};

/// The most that a list may hold, in bytes: 4 MiB.
pub const MAX_LIST_SIZE: usize = 4 << 20;

/// How long a copy is in force, in seconds: 7 days.
pub const LIST_LIFETIME: i64 = 7 * 86_400;

/// A valid address list.
#[derive(Clone, Debug, Default)]
pub struct AddressList {
    /// In the order of reading, which the labels refer to.
    prefixes: Vec<Prefix>,
    labels: Labels,
    created: Option<Timestamp>,
    unreadable_time: Option<Range<usize>>,
    widened: Vec<(Prefix, Located<IpAddr>)>,
    format: ListFormat,
}

impl AddressList {
    /// Reads a list in any of the formats. It fails if `select` takes no entry, or is empty where the list needs it.
    pub fn parse(bytes: &[u8], space: Space, select: &[String]) -> Checked<Self> {
        let mut report = Report::new(bytes);
        let list = Self::read(&mut report, space, &[select.to_vec()]);
        report.finish(list)
    }

    /// Its prefixes, distinct and in order. With labels, only those that carry one of them, letter case aside.
    /// The label `*` takes them all.
    pub fn prefixes(&self, select: &[String]) -> Vec<Prefix> {
        let taken = self.labels.taken(select, self.prefixes.len());
        let mut prefixes: Vec<Prefix> =
            self.prefixes.iter().zip(taken).filter_map(|(&prefix, is_taken)| is_taken.then_some(prefix)).collect();
        prefixes.sort_unstable();
        prefixes.dedup();
        prefixes
    }

    /// The first entries that had bits set beyond their length, each with the address that was written.
    pub fn widened(&self) -> &[(Prefix, Located<IpAddr>)] {
        &self.widened
    }

    /// When the operator says that it was made.
    pub fn created(&self) -> Option<Timestamp> {
        self.created
    }

    /// Where it has a `creationTime` that is no RFC 3339 time.
    pub fn unreadable_time(&self) -> Option<&Range<usize>> {
        self.unreadable_time.as_ref()
    }

    /// The first label in JAFAR's `services` that only some of the entries have.
    pub fn partial_service(&self) -> Option<Located<&str>> {
        self.labels.first_partial(LabelKind::JafarService, self.prefixes.len())
    }

    /// The format that it was found to have.
    pub fn format(&self) -> ListFormat {
        self.format
    }

    pub(crate) fn effective_expiry(received: Timestamp) -> Timestamp {
        received.plus_seconds(LIST_LIFETIME)
    }

    /// Reads the report's input. The list fails if one of the selections takes nothing from it.
    pub(crate) fn read(report: &mut Report<'_>, space: Space, selections: &[Vec<String>]) -> Option<Self> {
        if report.input().len() > MAX_LIST_SIZE {
            report.add(codes::TOO_LARGE, &(0..0), format_args!("the list is larger than {MAX_LIST_SIZE} bytes"));
            return None;
        }
        let text = report.text(codes::UNREADABLE)?;
        let content = text.trim_start_matches('\u{feff}').trim_start();
        let start = text.len() - content.len();
        let mut entries = Entries::new(report, space);
        if content.starts_with(['{', '[']) {
            json::read(content, &|at| start + at, &mut entries);
        } else if content.starts_with('<') {
            html::read(content, start, &mut entries);
            entries.found(ListFormat::Html);
        } else if content.lines().any(|line| line.starts_with("schema") && line.contains(SCHEMA)) {
            let message = "this is a SAIL document, not a list; add its origin under `[[publishers]]`";
            entries.report.add(codes::UNREADABLE, &(0..0), message);
        } else {
            rows::read(content, start, &mut entries);
        }
        let list = entries.finish()?;
        for select in selections {
            list.labels.check(select, list.prefixes.len(), report);
        }
        Some(list)
    }
}

/// Where a slice of the text starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(text.as_ptr().addr())
}
