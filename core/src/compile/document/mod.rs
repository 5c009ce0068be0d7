//! A valid SAIL document (Section 4) and its expiry (Section 5).

mod codes;
mod names;
mod read;
pub(crate) mod resolve;
mod typos;

use alloc::{string::String, vec::Vec};

use crate::compile::diagnostic::{Checked, Located, Report};
use crate::verify::evidence::lists::exclusion;
use crate::{Outcome, Prefix, Space, Timestamp};
pub use codes::DOCUMENT_WARNINGS;
pub use names::NameIndex;
pub use typos::Owner;

/// The most that a document may hold, in bytes (Section 4.1).
pub const MAX_DOCUMENT_SIZE: usize = 524_288;

/// The longest that any copy is in force, in seconds: 30 days (Section 5).
pub const MAX_LIFETIME: i64 = 2_592_000;

/// The one value of `schema` that this release reads (Section 4.3).
pub const SCHEMA: &str = "draft-kelley-webbotauth-sail-00";

/// A document that passed every check of Section 4.
#[derive(Clone, Debug)]
pub struct Document {
    /// When the content last changed.
    pub modified: Located<Timestamp>,
    /// When every copy ceases to be in force.
    pub expires: Option<Located<Timestamp>>,
    /// In seconds, at most `MAX_LIFETIME`.
    pub expires_after: Option<Located<i64>>,
    /// The named sets, then one anonymous set for each service that lists prefixes itself.
    pub sets: Vec<PrefixSet>,
    /// In the order of the text.
    pub services: Vec<ListedService>,
    meant: typos::IntendedKeys,
}

/// Prefixes that services send from (Section 4.3).
#[derive(Clone, Debug)]
pub struct PrefixSet {
    /// `None` for the prefixes that a service lists itself.
    pub name: Option<Located<String>>,
    /// Whether only the services that reference it send from it.
    pub exclusive: bool,
    /// As written, less their host bits.
    pub prefixes: Vec<Located<Prefix>>,
}

/// A service, as its document lists it (Section 4.3).
#[derive(Clone, Debug)]
pub struct ListedService {
    /// Its token in `User-Agent`.
    pub name: Located<String>,
    /// Whether it sends from nowhere else.
    pub exhaustive: bool,
    /// Indexes into `Document::sets`, in ascending order.
    pub sets: Vec<u32>,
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

    /// Whether one of the keys is misspelt or misplaced in that table. A warning then already explains why the key is
    /// missing.
    pub fn has_slip(&self, owner: Owner, keys: &[&'static str]) -> bool {
        keys.iter().any(|&key| self.meant.contains(&(key, owner)))
    }

    /// The names of its services.
    pub fn service_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.services.iter().map(|service| service.name.value.as_str())
    }
}

impl ListedService {
    /// The outcome of its claim from outside its prefixes, by whether the governing prefix is exclusive (Section 7).
    pub fn outcome_outside(&self, exclusive: bool) -> Outcome {
        exclusion(self.exhaustive, exclusive).map_or(Outcome::Unconfirmed, |finding| finding.outcome())
    }
}
