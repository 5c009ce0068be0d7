//! A source, as a view into its bundle.

use zerocopy::little_endian::I64;
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use super::records::{CopyState, NO_TIME, SourceRecord};
use crate::{Bundle, Timestamp};

/// A document, an address list or a key directory, as a bundle holds it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'b> {
    url: &'b str,
    pub(crate) record: &'b SourceRecord,
}

/// The format of a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub enum SourceKind {
    /// A SAIL document.
    #[default]
    Document = 0,
    /// An address list in one of the formats that operators publish.
    List = 1,
    /// A signer's key directory.
    Keys = 2,
    /// The site's own robots.txt.
    Robots = 3,
}

impl Bundle {
    /// `None` also for prefixes from the configuration, which come after all real sources.
    pub(crate) fn source(&self, index: u32) -> Option<Source<'_>> {
        let record = self.tables().sources.get(index as usize).filter(|record| !record.url.is_empty())?;
        Some(Source { url: self.tables().text(record.url), record })
    }
}

impl<'b> Source<'b> {
    /// Its URL, or the path of a local list.
    pub fn url(&self) -> &'b str {
        self.url
    }

    /// Its format.
    pub fn kind(&self) -> SourceKind {
        self.record.kind
    }

    /// Whether the bundle holds a copy, expired or not.
    pub fn is_held(&self) -> bool {
        self.record.state != CopyState::Missing
    }

    /// Whether it has a copy that has not expired. An expired copy neither confirms nor refutes (Section 5).
    pub fn is_in_force(&self, now: Timestamp) -> bool {
        self.record.is_in_force(now)
    }

    /// When the copy was received.
    pub fn received(&self) -> Option<Timestamp> {
        optional_time(self.record.received)
    }

    /// When the publisher says that the content last changed.
    pub fn modified(&self) -> Option<Timestamp> {
        optional_time(self.record.modified)
    }

    /// The effective expiry (Section 5). `None` if there is no copy, or its time of receipt is unknown.
    pub fn expires(&self) -> Option<Timestamp> {
        optional_time(self.record.expires)
    }
}

impl SourceRecord {
    #[inline]
    pub(crate) fn is_in_force(&self, now: Timestamp) -> bool {
        now.millis() < self.expires.get()
    }
}

pub(crate) fn optional_time(millis: I64) -> Option<Timestamp> {
    (millis != NO_TIME).then_some(Timestamp::from_millis(millis.get()))
}
