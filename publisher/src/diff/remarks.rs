//! The conclusions of a comparison. The command and the explorer each put all of them into words.

use alloc::vec::Vec;

use sailcheck_core::Timestamp;
use serde::Serialize;

use super::Diff;
use super::compare::{Comparison, Group};

/// One conclusion of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Remark {
    /// A version is not valid, so nothing was compared.
    Invalid,
    /// There is no old version.
    First,
    /// How many changes of verdict there are.
    Count {
        /// All that were found.
        found: usize,
        /// Those in [`Diff::changes`].
        shown: usize,
        /// False if there may be more.
        complete: bool,
    },
    /// A copy that is received now expires at another time.
    Expiry {
        /// By the old version.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        old: Timestamp,
        /// By the new version.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        new: Timestamp,
    },
    /// Addresses that were confirmed become refuted, so traffic must leave them first.
    StopFirst,
    /// Copies of the old version refute the new addresses for a while.
    Wait {
        /// When they expire.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        until: Timestamp,
    },
    /// There are new addresses, and no copy of the old version that is in force refutes them.
    SafeAtOnce,
}

/// The remarks on two valid versions.
pub(super) fn on(diff: &Diff, comparison: &Comparison<'_>) -> Vec<Remark> {
    let any = |test: fn(&Group) -> bool| comparison.groups.iter().any(test);
    let expiries = diff.old.zip(diff.new).map(|(old, new)| (old.expires, new.expires));
    let at_once = any(Group::announces_traffic).then_some(Remark::SafeAtOnce);
    let remarks = [
        diff.old.is_none().then_some(Remark::First),
        Some(Remark::Count { found: diff.change_count, shown: diff.changes.len(), complete: diff.complete }),
        expiries.filter(|(old, new)| old != new).map(|(old, new)| Remark::Expiry { old, new }),
        any(Group::is_newly_refuted).then_some(Remark::StopFirst),
        diff.safe_from.map(|until| Remark::Wait { until }).or(at_once),
    ];
    remarks.into_iter().flatten().collect()
}
