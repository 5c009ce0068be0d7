//! Detects that a run has nothing to do, without parsing or loading anything.
//!
//! A run stores a stamp with the state. The stamp has the period in which nothing is due, and a digest of the
//! configuration and of everything in the store. So the next run still notices a key that was lost or changed by hand.

use alloc::{format, string::String};

use sailcheck_core::{Config, Timestamp};
use xxhash_rust::xxh64::Xxh64;

use super::Run;

/// Tests the store against a stamp. Give it the state, the bundle, and then each source's copy, in order.
pub struct IdleCheck {
    expected: u64,
    found: StoreDigest,
}

impl IdleCheck {
    /// Returns `None` if the stamp is invalid, or says that something is due.
    pub fn start(config: &Config, stamp: &str, now: Timestamp) -> Option<Self> {
        let mut numbers = stamp.split(' ').map(|number| u64::from_str_radix(number, 16).ok());
        let [from, until, expected] = [numbers.next()??, numbers.next()??, numbers.next()??];
        (from..until)
            .contains(&now.millis().cast_unsigned())
            .then(|| Self { expected, found: StoreDigest::new(config) })
    }

    /// Takes the next value, and a copy's time of receipt.
    pub fn handle_value(&mut self, value: Option<&[u8]>, received: Option<Timestamp>) {
        self.found.add(value, received);
    }

    /// Whether the store is unchanged since the stamp was made.
    pub fn is_idle(&self) -> bool {
        self.found.0.digest() == self.expected
    }
}

impl Run {
    /// The stamp to store with that state. `None` while later runs have any work to do.
    pub(super) fn stamp(&self, state: &str, now: Timestamp) -> Option<String> {
        let mut digest = StoreDigest::new(&self.config);
        digest.add(Some(state.as_bytes()), None);
        digest.add(Some(self.current_bundle.as_ref()?), None);
        let mut until = u64::MAX;
        for (spec, slot) in self.sources() {
            if slot.record.is_ahead_of(now) {
                return None;
            }
            if spec.local.is_none() {
                until = until.min(slot.record.due(now).millis().try_into().ok()?);
            }
            digest.add(slot.copy.as_ref().map(|copy| &*copy.body), slot.copy.as_ref().and_then(|copy| copy.received));
        }
        Some(format!("{:x} {until:x} {:x}", now.millis(), digest.0.digest()))
    }
}

struct StoreDigest(Xxh64);

impl StoreDigest {
    fn new(config: &Config) -> Self {
        let mut digest = Self(Xxh64::new(0));
        digest.add(Some(env!("CARGO_PKG_VERSION").as_bytes()), None);
        digest.add(Some(config.text()), None);
        digest
    }

    fn add(&mut self, value: Option<&[u8]>, received: Option<Timestamp>) {
        self.0.update(&value.map_or(u64::MAX, |value| value.len() as u64).to_le_bytes());
        self.0.update(&received.map_or(i64::MIN, Timestamp::millis).to_le_bytes());
        self.0.update(value.unwrap_or_default());
    }
}
