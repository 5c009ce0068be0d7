//! What a new version of a document changes for requests.

mod compare;
mod ranges;
mod remarks;
mod warnings;

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use sailcheck_core::{Checked, Diagnostic, Document, Outcome, Report, Space, Timestamp};
use serde::{Serialize, Serializer};

use crate::codes;
use compare::{Comparison, Group};
pub use ranges::AddressRange;
pub use remarks::Remark;

// Limits that keep a report readable. The counts say how much more there is.
const MAX_CHANGES: usize = 50;
const MAX_SERVICES: usize = 20;
const MAX_RANGES: usize = 50;

/// The difference in meaning between two versions of a document.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// Whether both versions are valid. If not, there is nothing but their errors.
    pub valid: bool,
    /// The times of the old version. `None` also where it is empty, so that the new one is the first.
    pub old: Option<Version>,
    /// The times of the new version.
    pub new: Option<Version>,
    /// The first 50 changes, those that can harm genuine requests first.
    pub changes: Vec<Change>,
    /// How many changes were found.
    pub change_count: usize,
    /// False if the comparison was given up, so that there may be more changes than were found.
    pub complete: bool,
    /// Where copies of the old version refute what the new one allows: when their copies expire (Section 8).
    #[serde(serialize_with = "optional_time")]
    pub safe_from: Option<Timestamp>,
    /// The `source` of each is [`Diff::OLD`] or [`Diff::NEW`].
    pub diagnostics: Vec<Diagnostic>,
    /// The conclusions of the comparison.
    #[serde(skip)]
    pub remarks: Vec<Remark>,
}

impl Diff {
    /// The source of a diagnostic in the old version.
    pub const OLD: &str = "old";
    /// The source of a diagnostic in the new version.
    pub const NEW: &str = "new";
}

/// The times of one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Version {
    /// Its `modified`.
    #[serde(serialize_with = "time")]
    pub modified: Timestamp,
    /// The effective expiry of a copy that is received at the time of the comparison.
    #[serde(serialize_with = "time")]
    pub expires: Timestamp,
}

/// A change of verdict for each of some services, from each of some addresses.
///
/// A version that does not list a service gives [`Outcome::Indeterminate`] for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The outcome by the old version.
    #[serde(serialize_with = "outcome_name")]
    #[cfg_attr(feature = "typescript", ts(type = "Outcome"))]
    pub before: Outcome,
    /// The outcome by the new version.
    #[serde(serialize_with = "outcome_name")]
    #[cfg_attr(feature = "typescript", ts(type = "Outcome"))]
    pub after: Outcome,
    /// The first 20 of the services.
    pub services: Vec<String>,
    /// How many services there are.
    pub service_count: usize,
    /// The first 50 of the ranges, ascending.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<ranges::WrittenRange>"))]
    pub ranges: Vec<AddressRange>,
    /// How many ranges there are.
    pub range_count: usize,
    /// Whether it has no ranges, and holds for every address outside the services' prefixes that no
    /// other change of theirs names. Where an exclusive prefix keeps a claim refuted, it stays so.
    pub elsewhere: bool,
}

fn outcome_name<S: Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(outcome.as_str())
}

fn time<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(time)
}

fn optional_time<S: Serializer>(time: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    time.as_ref().map(ToString::to_string).serialize(serializer)
}

/// Compares two versions of a document, of which the new one is published at `now`.
///
/// An empty old version stands for none, as when a pull request first adds the file.
pub fn diff(old: &[u8], new: &[u8], space: Space, now: Timestamp) -> Diff {
    diff_allowing(old, new, space, now, &[])
}

/// As [`diff`], without the warnings that have one of the `allowed` codes.
pub fn diff_allowing(old: &[u8], new: &[u8], space: Space, now: Timestamp, allowed: &[&str]) -> Diff {
    let is_first = old.trim_ascii().is_empty();
    let new_read = Document::parse(new, space);
    let old_read = if is_first {
        Checked { value: new_read.value.clone().map(emptied), diagnostics: Vec::new() }
    } else {
        Document::parse(old, space)
    };
    let (Some(old_document), Some(new_document)) = (&old_read.value, &new_read.value) else {
        let errors = |read: &Checked<Document>, source| sourced(read.errors().cloned(), source);
        let diagnostics = [errors(&old_read, Diff::OLD), errors(&new_read, Diff::NEW)].concat();
        return Diff { diagnostics, remarks: [Remark::Invalid].into(), ..Diff::default() };
    };
    // Rounded up, so that the times are easy to read and still safe.
    let now = Timestamp::from_millis(now.millis().saturating_add(999) / 1000 * 1000);
    let comparison = Comparison::new(old_document, new_document);
    let mut report = Report::new(new).allowing(allowed);
    let mut safe_from = None;
    if !is_first {
        warnings::check_modified(old_document, new_document, &mut report);
        warnings::check_newly_refuted(new_document, &comparison, &mut report);
        safe_from = warnings::check_old_copies(old_document, new_document, &comparison, now, &mut report);
    }
    let version =
        |document: &Document| Version { modified: document.modified(), expires: document.effective_expiry(now) };
    let diff = Diff {
        valid: true,
        old: (!is_first).then(|| version(old_document)),
        new: Some(version(new_document)),
        changes: comparison.groups.iter().take(MAX_CHANGES).map(|group| change(&comparison, group)).collect(),
        change_count: comparison.groups.len(),
        complete: comparison.complete,
        safe_from,
        diagnostics: sourced(report.finish(Some(())).diagnostics, Diff::NEW),
        remarks: Vec::new(),
    };
    Diff { remarks: remarks::on(&diff, &comparison), ..diff }
}

/// The code of each warning that [`diff`] can give.
pub fn diff_warning_codes() -> impl Iterator<Item = &'static str> {
    codes::OF_DIFF.into_iter().map(|code| code.name())
}

fn emptied(mut document: Document) -> Document {
    document.services.clear();
    document.sets.clear();
    document
}

fn change(comparison: &Comparison<'_>, group: &Group) -> Change {
    let ranges = comparison.ranges(group);
    Change {
        before: group.transition.before,
        after: group.transition.after,
        services: comparison.names(group).take(MAX_SERVICES).map(String::from).collect(),
        service_count: group.services.len(),
        ranges: ranges.iter().take(MAX_RANGES).copied().collect(),
        range_count: ranges.len(),
        elsewhere: group.is_elsewhere(),
    }
}

fn sourced(diagnostics: impl IntoIterator<Item = Diagnostic>, source: &str) -> Vec<Diagnostic> {
    diagnostics.into_iter().map(|diagnostic| Diagnostic { source: Some(source.into()), ..diagnostic }).collect()
}
