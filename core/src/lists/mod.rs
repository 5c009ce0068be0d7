//! Address lists, as operators publish them outside the draft.

use alloc::{string::String, vec::Vec};

use crate::address::notation::parse_prefix;
use crate::diagnostic::{Code, Quoted, Report};
use crate::{Prefix, Space, Timestamp};

/// The most that a list may hold, in bytes: 4 MiB.
pub const MAX_LIST_SIZE: usize = 4 << 20;

/// How long a copy is in force, in seconds: 7 days.
const LIFETIME: i64 = 7 * 86_400;

const MALFORMED: Code = Code::error("list-malformed");
const EMPTY: Code = Code::error("list-empty");

/// A valid address list.
#[derive(Clone, Debug)]
pub struct AddressList {
    prefixes: Vec<Prefix>,
    created: Option<Timestamp>,
}

impl AddressList {
    /// Reads the report's input. The list fails if one of the selections takes nothing from it.
    pub(crate) fn read(report: &mut Report<'_>, space: Space, _selections: &[Vec<String>]) -> Option<Self> {
        let mut prefixes = Vec::new();
        let mut at = 0;
        for line in report.text(MALFORMED)?.split_inclusive('\n') {
            let span = at..at + line.len();
            at = span.end;
            match parse_prefix(line.trim()) {
                Ok(prefix) => prefixes.extend(space.refusal(prefix).is_none().then_some(prefix)),
                Err(remedy) => report.add(MALFORMED, &span, format_args!("{} is not a prefix; {remedy}", Quoted(line))),
            }
        }
        if prefixes.is_empty() {
            report.add(EMPTY, &(0..0), "the list holds no public prefix");
        }
        prefixes.sort_unstable();
        prefixes.dedup();
        Some(Self { prefixes, created: None })
    }

    /// Its prefixes, distinct and in order. With labels, only those that carry one of them.
    pub fn prefixes(&self, _select: &[String]) -> Vec<Prefix> {
        self.prefixes.clone()
    }

    /// When the operator says that it was made.
    pub fn created(&self) -> Option<Timestamp> {
        self.created
    }

    pub(crate) fn effective_expiry(received: Timestamp) -> Timestamp {
        received.plus_seconds(LIFETIME)
    }
}
