//! What the updater publishes for the threads that answer requests.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use hyper::body::Bytes;
use sailcheck_core::{Bundle, KnownCounters};
use sailcheck_holder::FailureKind;

use crate::state::sources::SourceStatus;

/// Everything that a request can read. It is replaced as a whole, so reading it takes no lock.
pub struct Published {
    pub served: Arc<Served>,
    pub health: Health,
}

/// A bundle, both as it is sent and loaded for verdicts.
pub struct Served {
    pub bundle: Bundle,
    pub bytes: Bytes,
    pub etag: String,
    pub counters: KnownCounters,
}

/// How the updates are going.
#[derive(Clone, Default)]
pub struct Health {
    /// Whether the first round of fetches has ended.
    pub is_ready: bool,
    /// The sources that are fetched.
    pub sources: Vec<SourceStatus>,
    /// The local files, each with whether a new version of it is held back.
    pub files: Vec<(String, bool)>,
    pub fetches: u64,
    pub failures: BTreeMap<FailureKind, u64>,
    pub faults: BTreeMap<Part, String>,
}

/// A part that can fail while the last good bundle is still served.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The configuration, or a file that it names.
    Config,
    State,
    /// A source was left out of the bundle, or no bundle could be compiled.
    Bundle,
}

impl Served {
    pub fn new(bundle: Bundle, bytes: Vec<u8>) -> Self {
        let mut digest = DefaultHasher::new();
        digest.write(&bytes);
        let counters = KnownCounters::of(&bundle);
        Self { bundle, counters, bytes: bytes.into(), etag: format!("\"{:016x}\"", digest.finish()) }
    }
}
