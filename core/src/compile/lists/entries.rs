//! Checks that apply to every list entry, in any format.

use core::ops::Range;

use super::labels::LabelKind;
use super::notation::{Extent, prefixes_between};
use super::{AddressList, ListFormat, codes};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::compile::notation::NotationError;
use crate::{Prefix, Space, Timestamp};

/// The most prefixes that a list's ranges may expand to. One short IPv6 range can need over 200.
const MAX_PREFIXES_OF_RANGES: usize = 1 << 16;

/// How many entries with host bits are remembered. A report shows fewer.
const MAX_WIDENED: usize = 1000;

/// Gathers what a format's reader finds.
pub(super) struct Entries<'r, 't> {
    pub(super) report: &'r mut Report<'t>,
    space: Space,
    list: AddressList,
    /// How many entries were seen, valid or not.
    count: usize,
    prefixes_of_ranges: usize,
}

/// A position in the list. The entries after it can be labelled or removed together.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark(usize);

impl<'r, 't> Entries<'r, 't> {
    pub(super) fn new(report: &'r mut Report<'t>, space: Space) -> Self {
        Self { report, space, list: AddressList::default(), count: 0, prefixes_of_ranges: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Takes text that must be a prefix or a range.
    pub(super) fn add(&mut self, text: &str, span: &Range<usize>) {
        let quoted = Quoted(text);
        let extent = match Extent::parse(text) {
            Ok(extent) => extent,
            Err(NotationError::Range) => {
                let remedy = "write a range from its first address to its last, as `192.0.2.8-192.0.2.20`";
                return self.refuse(span, format_args!("{quoted} is not a prefix or a range; {remedy}"));
            }
            Err(remedy) => return self.refuse(span, format_args!("{quoted} is not a prefix; {remedy}")),
        };
        self.count += 1;
        if let Some(shortest) = extent.excess() {
            let message = format_args!("{quoted} is wider than /{shortest}, so it would confirm strangers");
            return self.report.add(codes::TOO_WIDE, span, message);
        }
        match extent {
            Extent::Prefix(prefix) => {
                let written = text.split_once('/').and_then(|(address, _)| address.parse().ok());
                let widened =
                    written.filter(|&address| address != prefix.first() && self.list.widened.len() < MAX_WIDENED);
                self.list.widened.extend(widened.map(|value| (prefix, Located { value, span: span.clone() })));
                self.keep_if_public(prefix, &quoted, span);
            }
            Extent::Range(..) if self.prefixes_of_ranges > MAX_PREFIXES_OF_RANGES => {}
            Extent::Range(first, last) => {
                for prefix in prefixes_between(first, last) {
                    self.prefixes_of_ranges += 1;
                    self.keep_if_public(prefix, &format_args!("{prefix} in {quoted}"), span);
                }
                if self.prefixes_of_ranges > MAX_PREFIXES_OF_RANGES {
                    let message =
                        format_args!("the ranges up to here come to more than {MAX_PREFIXES_OF_RANGES} prefixes");
                    self.report.add(codes::TOO_LARGE, span, message);
                }
            }
        }
    }

    fn keep_if_public(&mut self, prefix: Prefix, name: &dyn core::fmt::Display, span: &Range<usize>) {
        let Some(block) = self.space.refusal(prefix) else { return self.list.prefixes.push(prefix) };
        let unless = if Space::Example.refusal(prefix).is_none() { " outside example mode" } else { "" };
        self.report.add(codes::NOT_PUBLIC, span, format_args!("{name} overlaps {block}, so it is dropped{unless}"));
    }

    /// Fails the list for a malformed entry.
    pub(super) fn refuse(&mut self, span: &Range<usize>, message: impl core::fmt::Display) {
        self.count += 1;
        self.report.add(codes::MALFORMED, span, message);
    }

    /// Fails the list for two addresses that may be the ends of a range.
    pub(super) fn refuse_pair(&mut self, span: &Range<usize>) {
        let remedy = "if they are, join them with `-`; if not, list them separately";
        self.refuse(span, format_args!("two addresses here may be the ends of a range; {remedy}"));
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.list.prefixes.len())
    }

    /// Labels the entries since the mark.
    pub(super) fn label(&mut self, since: Mark, label: &str, span: &Range<usize>, kind: LabelKind) {
        self.list.labels.add(label, span, kind, since.0..self.list.prefixes.len());
    }

    /// Records that the list has separate groups of addresses, so that it needs `select`.
    pub(super) fn divide(&mut self, span: &Range<usize>) {
        self.list.labels.divide(span);
    }

    /// Removes the entries since the mark, because the word at `span` marks them as not in use.
    pub(super) fn retire(&mut self, since: Mark, span: &Range<usize>) {
        if since != self.mark() {
            self.report.add(codes::SKIPPED, span, "this marks addresses as not in use, so they are skipped");
            self.list.prefixes.truncate(since.0);
            self.list.labels.truncate(since.0);
        }
    }

    /// Whether the entries since the mark are all the same address, as in an error message that repeats the client's
    /// address.
    pub(super) fn is_one_address(&self, since: Mark) -> bool {
        let found = self.list.prefixes.get(since.0..).unwrap_or_default();
        found.first().is_some_and(|one| one.first() == one.last() && found.iter().all(|other| other == one))
    }

    pub(super) fn found(&mut self, format: ListFormat) {
        self.list.format = format;
    }

    /// Notes `creationTime`. Most operators leave out its zone, and it is then read as UTC.
    pub(super) fn created(&mut self, text: &str, span: &Range<usize>) {
        let time = text.parse::<Timestamp>().or_else(|_| [text, "Z"].concat().parse());
        if time.is_err() {
            self.list.unreadable_time = Some(span.clone());
        }
        self.list.created = self.list.created.max(time.ok());
    }

    /// The list, unless it has a fault or nothing is left of it.
    pub(super) fn finish(self) -> Option<AddressList> {
        if self.list.prefixes.is_empty() && !self.report.has_errors() {
            let message =
                if self.is_empty() { "the list has no entries" } else { "the list has no public entries in use" };
            self.report.add(codes::EMPTY, &(0..0), message);
        }
        (!self.report.has_errors()).then_some(self.list)
    }
}
