//! Limits how many lookups may start. A client with one IPv6 /64 defeats any cache, so only this budget bounds the
//! queries.
//!
//! Addresses are IPv6 bits here, with IPv4 mapped into them.

use alloc::collections::{BTreeMap, VecDeque};
use core::ops::RangeInclusive;

use crate::Timestamp;

/// The timeout of a lookup. After this time it no longer counts as running, even if the front end never finishes it.
pub const LOOKUP_TIME_LIMIT_MS: u32 = 5_000;

/// The span over which lookups are counted.
const PERIOD_MS: u32 = 10_000;

/// How many lookups a [`DnsCache`](super::DnsCache) may start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DnsBudget {
    /// For a process that takes a large share of a site's requests: `serve`, Envoy or Node.
    #[default]
    Server,
    /// For one of the many isolates of an edge platform, where each question is a subrequest.
    Isolate,
}

impl DnsBudget {
    fn per_period(self) -> Limit {
        Limit { in_all: if self == Self::Server { 5_000 } else { 500 }, per_network: 64 }
    }

    /// An address's owner can stall every lookup, and each holds a socket meanwhile.
    fn at_once(self) -> Limit {
        Limit { in_all: if self == Self::Server { 512 } else { 128 }, per_network: 32 }
    }
}

/// What is known about an address that needs a lookup. An attacker's addresses never rank above `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Priority {
    Unknown,
    /// Another address in its network has passed a lookup.
    CrawlerNetwork,
    /// This address has passed a lookup before.
    Renewal,
}

/// The lookups that count against a budget.
#[derive(Clone, Debug, Default)]
pub(super) struct Spending {
    pub(super) budget: DnsBudget,
    running: Started,
    recent: Started,
}

impl Spending {
    pub(super) fn is_running(&mut self, address: u128, now: Timestamp) -> bool {
        self.running.forget_older(LOOKUP_TIME_LIMIT_MS, now);
        self.running.index_of(address).is_some()
    }

    /// Counts a new lookup, if there is room for it.
    pub(super) fn start(&mut self, address: u128, priority: Priority, now: Timestamp) -> bool {
        self.recent.forget_older(PERIOD_MS, now);
        // Only operators have addresses to renew, so their rate needs no limit.
        let is_counted = priority != Priority::Renewal;
        let has_room = self.budget.at_once().allows(&self.running, address, priority)
            && (!is_counted || self.budget.per_period().allows(&self.recent, address, priority));
        if has_room {
            self.running.push(address, now);
            if is_counted {
                self.recent.push(address, now);
            }
        }
        has_room
    }

    pub(super) fn end(&mut self, address: u128) {
        if let Some(index) = self.running.index_of(address) {
            self.running.remove(index);
        }
    }
}

struct Limit {
    in_all: usize,
    per_network: usize,
}

impl Limit {
    fn allows(&self, started: &Started, address: u128, priority: Priority) -> bool {
        let (total, reserve) = (started.lookups.len(), self.in_all / 4);
        let (in_all, per_network) = match priority {
            Priority::Unknown if total < self.in_all / 2 => (self.in_all, self.per_network),
            // The second half is for networks that have asked little, so that a few networks cannot starve the rest.
            Priority::Unknown => (self.in_all, self.per_network / 16),
            Priority::CrawlerNetwork => (self.in_all + reserve, self.per_network),
            Priority::Renewal => (self.in_all + 2 * reserve, usize::MAX),
        };
        total < in_all && started.in_network_of(address) < per_network
    }
}

#[derive(Clone, Debug, Default)]
struct Started {
    /// The oldest come first.
    lookups: VecDeque<(u128, Timestamp)>,
    /// Keyed by the network's first address. Stored rather than counted, because every request of a flood reads it.
    per_network: BTreeMap<u128, usize>,
}

impl Started {
    fn in_network_of(&self, address: u128) -> usize {
        self.per_network.get(network_of(address).start()).copied().unwrap_or(0)
    }

    fn index_of(&self, address: u128) -> Option<usize> {
        self.lookups.iter().position(|&(other, _)| other == address)
    }

    fn push(&mut self, address: u128, now: Timestamp) {
        self.lookups.push_back((address, now));
        *self.per_network.entry(*network_of(address).start()).or_default() += 1;
    }

    fn remove(&mut self, index: usize) {
        let Some((address, _)) = self.lookups.remove(index) else { return };
        let network = *network_of(address).start();
        if let Some(count @ 2..) = self.per_network.remove(&network) {
            self.per_network.insert(network, count - 1);
        }
    }

    /// The distance counts both ways, so that a clock that is set back blocks nothing.
    fn forget_older(&mut self, span_ms: u32, now: Timestamp) {
        while self.lookups.front().is_some_and(|(_, at)| now.millis().abs_diff(at.millis()) >= u64::from(span_ms)) {
            self.remove(0);
        }
    }
}

/// The /24 or /48 of an address. That is the smallest routed network, so assume that one client holds all of it.
pub(super) fn network_of(address: u128) -> RangeInclusive<u128> {
    let host_bits = if address >> 32 == 0xffff { 8 } else { 80 };
    let hosts = (1 << host_bits) - 1;
    address & !hosts..=address | hosts
}
