//! A valid SAIL document (Section 4) and its expiry (Section 5).

mod codes;
mod names;
mod read;
pub(crate) mod resolve;
mod slips;

use alloc::{string::String, vec::Vec};

use crate::diagnostic::{Checked, Located, Report};
use crate::{Prefix, Space, Timestamp};
pub(crate) use codes::WARNINGS;
pub(crate) use names::Names;
pub(crate) use slips::Owner;

/// The most that a document may hold, in bytes (Section 4.1).
pub const MAX_DOCUMENT_SIZE: usize = 524_288;

/// The longest that any copy is in force, in seconds: 30 days (Section 5).
pub(crate) const MAX_LIFETIME: i64 = 2_592_000;

/// The one value of `schema` that this release reads (Section 4.3).
pub(crate) const SCHEMA: &str = "draft-kelley-webbotauth-sail-00";

/// A document that passed every check of Section 4.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) modified: Located<Timestamp>,
    pub(crate) expires: Option<Located<Timestamp>>,
    /// In seconds, at most `MAX_LIFETIME`.
    pub(crate) expires_after: Option<Located<i64>>,
    /// The named sets, then one anonymous set for each service that lists prefixes itself.
    pub(crate) sets: Vec<PrefixSet>,
    pub(crate) services: Vec<ListedService>,
    meant: slips::Meant,
}

#[derive(Clone, Debug)]
pub(crate) struct PrefixSet {
    pub(crate) name: Option<Located<String>>,
    pub(crate) exclusive: bool,
    pub(crate) prefixes: Vec<Located<Prefix>>,
}

#[derive(Clone, Debug)]
pub(crate) struct ListedService {
    pub(crate) name: Located<String>,
    pub(crate) exhaustive: bool,
    /// Ascending places in `Document::sets`.
    pub(crate) sets: Vec<u32>,
}

impl Document {
    /// Validates a document. An invalid one gives no value at all (Section 4.2).
    pub fn parse(bytes: &[u8], space: Space) -> Checked<Self> {
        let mut report = Report::new(bytes);
        let document = Self::read(&mut report, space);
        report.finish(document)
    }

    /// When the content last changed, by the publisher's word.
    pub fn modified(&self) -> Timestamp {
        self.modified.value
    }

    /// When a copy that was received at that time ceases to be in force (Section 5).
    pub fn effective_expiry(&self, received: Timestamp) -> Timestamp {
        let lifetime = self.expires_after.as_ref().map_or(MAX_LIFETIME, |seconds| seconds.value);
        let relative = received.plus_seconds(lifetime);
        self.expires.as_ref().map_or(relative, |expires| relative.min(expires.value))
    }

    /// Whether one of the keys is misspelt or misplaced in that table, so that a warning explains its absence.
    pub(crate) fn has_slip(&self, owner: Owner, keys: &[&'static str]) -> bool {
        keys.iter().any(|&key| self.meant.contains(&(key, owner)))
    }

    /// The names of its services.
    pub fn service_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.services.iter().map(|service| service.name.value.as_str())
    }
}
