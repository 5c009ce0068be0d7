//! Limits on the work that untrusted headers can cause (Section 9.1).
//!
//! The limits on fetches and on stored documents apply across runs, to all processes that share a state file.

use std::ops::Range;

use sailcheck_core::Timestamp;
use serde::Serialize;

/// The most requests in any hour. Each redirect that is followed counts as one more.
pub const REQUESTS_PER_HOUR: u32 = 500;

/// The most requests to one registrable domain in any hour.
pub const REQUESTS_PER_DOMAIN: u32 = 10;

/// The most hosts that one run takes from its input: as many as can be fetched in ten hours.
pub const MAX_HOSTS: usize = 10 * REQUESTS_PER_HOUR as usize;

/// The most of those under one registrable domain, so that its subdomains cannot crowd out the rest.
pub const MAX_HOSTS_PER_DOMAIN: usize = 10 * REQUESTS_PER_DOMAIN as usize;

/// The longest header that is read, in bytes: what common servers accept.
pub const MAX_HEADER_LENGTH: usize = 8192;

/// The most bytes of distinct headers that a run keeps for one host, to learn which names they claim.
pub const MAX_HEADER_BYTES_PER_HOST: usize = 64 << 10;

/// The same for all hosts together.
pub const MAX_HEADER_BYTES: usize = 8 << 20;

/// The most documents that are kept.
pub const MAX_DOCUMENTS: usize = 1000;

/// The most bytes of documents that are kept. The largest go first, since real ones are small.
pub const MAX_DOCUMENT_BYTES: usize = 16 << 20;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// The least time between two requests for a document, in seconds (Section 5).
const MIN_INTERVAL: i64 = 1800;

/// The requests of the last hour.
#[derive(Clone, Copy, Debug)]
pub struct RequestCounts {
    /// To any host.
    pub in_all: u32,
    /// To the registrable domain of the host that is next.
    pub on_domain: u32,
}

/// An hourly limit that has been reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// [`REQUESTS_PER_HOUR`].
    Total,
    /// [`REQUESTS_PER_DOMAIN`].
    Domain,
}

impl RequestCounts {
    /// Whether one more request may be made.
    pub fn allows_one_more(self) -> Result<(), Limit> {
        if self.in_all >= REQUESTS_PER_HOUR {
            Err(Limit::Total)
        } else if self.on_domain >= REQUESTS_PER_DOMAIN {
            Err(Limit::Domain)
        } else {
            Ok(())
        }
    }
}

impl core::fmt::Display for Limit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::Total => write!(f, "discovery makes {REQUESTS_PER_HOUR} requests an hour at most"),
            Self::Domain => write!(f, "discovery makes {REQUESTS_PER_DOMAIN} requests an hour to one domain at most"),
        }
    }
}

/// The range of request times that count against the limits. It includes future times, so that setting the clock back
/// does not reset the limits.
pub fn counted_requests(now: Timestamp) -> Range<Timestamp> {
    after(now.plus_seconds(-HOUR))..now.plus_seconds(DAY)
}

/// A host whose due time is in this range is not fetched yet. A later due time must come from a wrong clock.
pub fn not_yet_due(now: Timestamp) -> Range<Timestamp> {
    after(now)..now.plus_seconds(2 * DAY)
}

fn after(time: Timestamp) -> Timestamp {
    Timestamp::from_millis(time.millis().saturating_add(1))
}

/// How a fetch from a host ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// With a valid document that has this effective expiry.
    Document(Timestamp),
    /// With a failure.
    Failure,
    /// The fetch did not finish: a limit stopped it at a redirect, or the worker died.
    Unfinished,
}

impl Answer {
    /// When the host may be asked again.
    pub fn due(self, now: Timestamp) -> Timestamp {
        match self {
            Self::Document(expires) => expires.clamp(now.plus_seconds(MIN_INTERVAL), now.plus_seconds(DAY)),
            Self::Failure => now.plus_seconds(DAY),
            Self::Unfinished => now.plus_seconds(HOUR),
        }
    }
}
