//! The counters of one Envoy process, in the data that its threads share.
//!
//! Shared data cannot be removed. So counters lie in a fixed number of buckets, and a full bucket drops the counter
//! that is nearest to being idle.

use proxy_wasm::hostcalls::{get_shared_data, set_shared_data};
use proxy_wasm::types::Status;
use sailcheck_core::Counter;

use crate::shared::{LAYOUT, NO_VERSION, fingerprint};

/// Networks have buckets of their own, so that a flood of them cannot evict a service's counter.
const NETWORK_BUCKETS: u64 = 8192;
const SERVICE_BUCKETS: u64 = 1024;
const BUCKET_CAPACITY: usize = 32;

/// A counter's key, and when it will be idle.
const ENTRY_SIZE: usize = 16 + 8;

#[derive(Default)]
pub struct ProcessCounters {
    /// It depends only on the plug-in's name, so the counters outlive its bundle and its configuration.
    prefix: String,
}

impl ProcessCounters {
    pub fn new(plugin: &str) -> Self {
        Self { prefix: format!("sailcheck/{LAYOUT}/{:x}/counters", fingerprint(plugin)) }
    }

    /// Calls `change` with the counter's `idle_at`. Retries if another thread wrote to the bucket in the meantime.
    pub fn update<T>(&self, counter: Counter, mut change: impl FnMut(&mut i64) -> T) -> T {
        let (first, count) =
            if counter.is_of_network() { (SERVICE_BUCKETS, NETWORK_BUCKETS) } else { (0, SERVICE_BUCKETS) };
        let key = format!("{}/{}", self.prefix, first + fingerprint(&counter.key) % count);
        loop {
            let (bytes, version) = get_shared_data(&key).unwrap_or_default();
            let mut bucket = Bucket(bytes.unwrap_or_default());
            let before = bucket.idle_at(counter.key);
            let mut idle_at = before;
            let result = change(&mut idle_at);
            if idle_at == before {
                return result;
            }
            bucket.set(counter.key, idle_at);
            if set_shared_data(&key, Some(&bucket.0), Some(version.unwrap_or(NO_VERSION))) != Err(Status::CasMismatch) {
                return result;
            }
        }
    }
}

struct Bucket(Vec<u8>);

impl Bucket {
    fn entries(&self) -> impl Iterator<Item = (u128, i64)> {
        let read = |entry: &[u8; ENTRY_SIZE]| {
            Some((u128::from_le_bytes(*entry.first_chunk()?), i64::from_le_bytes(*entry.last_chunk()?)))
        };
        self.0.as_chunks().0.iter().filter_map(read)
    }

    fn idle_at(&self, key: u128) -> i64 {
        self.entries().find(|&(other, _)| other == key).map_or(0, |(_, idle_at)| idle_at)
    }

    fn set(&mut self, key: u128, idle_at: i64) {
        let is_full = self.0.len() >= BUCKET_CAPACITY * ENTRY_SIZE;
        let most_idle = || self.entries().enumerate().min_by_key(|&(_, (_, idle_at))| idle_at).map(|(index, _)| index);
        let replaced = self.entries().position(|(other, _)| other == key).or_else(|| most_idle().filter(|_| is_full));
        if let Some(index) = replaced {
            self.0.drain(index * ENTRY_SIZE..(index + 1) * ENTRY_SIZE);
        }
        self.0.extend(key.to_le_bytes().into_iter().chain(idle_at.to_le_bytes()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_is_bounded_and_keeps_the_counter_that_is_most_spent() {
        let mut bucket = Bucket(Vec::new());
        bucket.set(1, 5);
        bucket.set(1, i64::MAX);
        (2..1000).for_each(|key| bucket.set(key, key as i64));
        assert_eq!(bucket.0.len(), BUCKET_CAPACITY * ENTRY_SIZE);
        assert_eq!([1, 2, 968, 969, 999].map(|key| bucket.idle_at(key)), [i64::MAX, 0, 0, 969, 999]);
    }
}
