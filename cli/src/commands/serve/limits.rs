//! The counters of `limit` rules.

use std::sync::{Mutex, PoisonError};

use sailcheck_core::{Count, Counter, Counters, Timestamp};

/// Each has a lock of its own, so that requests on different counters do not wait for each other.
const SHARDS: usize = 16;

pub struct Limits {
    shards: [Mutex<Counters>; SHARDS],
}

impl Default for Limits {
    fn default() -> Self {
        Self { shards: std::array::from_fn(|_| Mutex::new(Counters::new(Counters::DEFAULT_CAPACITY / SHARDS))) }
    }
}

impl Limits {
    pub fn count(&self, counter: Counter, now: Timestamp) -> Count {
        let shard = &self.shards[(counter.key >> 64 ^ counter.key) as usize % SHARDS];
        shard.lock().unwrap_or_else(PoisonError::into_inner).count(counter, now)
    }
}
