//! What is kept of lookups, and for how long.

use alloc::collections::{BTreeMap, BTreeSet};
use core::net::IpAddr;

use super::budget::{DnsBudget, Priority, Spending, network_of};
use super::hosts::{FAILURE_LIFETIME, HostStatus, Hosts};
use super::pattern::HostPattern;
use crate::Timestamp;

/// The capacities for addresses that have passed and for all others. They are separate, so a flood cannot evict a
/// crawler.
const MAX_PROVEN: usize = 8_192;
const MAX_OTHERS: usize = 8_192;

/// In seconds. The address's owner chooses the TTL, and could otherwise make every request cause a lookup.
const MIN_LIFETIME: u32 = 60;
const SUCCESS: Lifetimes = Lifetimes { without_ttl: 3_600, longest: 86_400 };
/// Shorter, since an operator may send from a new address before it has a name.
const DENIAL: Lifetimes = Lifetimes { without_ttl: 300, longest: 3_600 };
const FAILURE: Lifetimes = Lifetimes { without_ttl: FAILURE_LIFETIME, longest: FAILURE_LIFETIME };

struct Lifetimes {
    without_ttl: u32,
    longest: u32,
}

/// The results of lookups, and the budget for new ones. It outlives a bundle.
#[derive(Clone, Debug, Default)]
pub struct DnsCache {
    /// The addresses with a name that resolved back, the last time that DNS answered.
    proven: Entries,
    others: Entries,
    spending: Spending,
}

#[derive(Clone, Debug, Default)]
struct Entries {
    by_address: BTreeMap<u128, Entry>,
    by_age: BTreeSet<(Timestamp, u128)>,
}

#[derive(Clone, Debug)]
struct Entry {
    hosts: Hosts,
    stored: Timestamp,
    expires: Timestamp,
}

/// What a front end does for a request that needs DNS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cached<'a> {
    /// Use this cached result.
    Known(&'a Hosts),
    /// Start a lookup, and wait for it. The lookup continues if the wait times out. Pass its result to
    /// [`DnsCache::handle`].
    Start,
    /// Wait for the lookup that another request started, and poll again when that ends.
    Running,
    /// The budget is spent. Use [`Hosts::failed`].
    Spent,
}

impl DnsCache {
    /// An empty cache, with the budget of a server. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the budget for the lookups that start from now on.
    pub fn set_budget(&mut self, budget: DnsBudget) {
        self.spending.budget = budget;
    }

    /// Says what to do for an address. `patterns` must be all of the current bundle's host patterns.
    pub fn poll(&mut self, address: IpAddr, patterns: &[HostPattern], now: Timestamp) -> Cached<'_> {
        let address = bits(address);
        let priority = self.priority(address);
        let entries = if priority == Priority::Renewal { &mut self.proven } else { &mut self.others };
        if let Some(entry) = entries.by_address.get_mut(&address).filter(|entry| entry.serves(patterns, now)) {
            entry.hosts.lifetime = u32::try_from(entry.expires.seconds_since(now)).unwrap_or(0);
            Cached::Known(&entry.hosts)
        } else if self.spending.is_running(address, now) {
            Cached::Running
        } else if self.spending.start(address, priority, now) {
            Cached::Start
        } else {
            Cached::Spent
        }
    }

    /// Ends the lookup of an address, and keeps its result: from [`Lookup::finish`](super::Lookup::finish), from
    /// another cache, or [`Hosts::failed`].
    pub fn handle(&mut self, address: IpAddr, hosts: Hosts, now: Timestamp) {
        let address = bits(address);
        self.spending.end(address);
        // At least a second, or the requests that waited for it would not find it.
        let expires = now.plus_seconds(hosts.lifetime.min(lifetimes(&hosts).longest).max(1).into());
        let passes = hosts.has(HostStatus::ResolvesBack);
        let new = Entry { hosts, stored: now, expires };
        self.others.remove(address);
        // A failure says nothing against an earlier success.
        match self.proven.remove(address).filter(|_| !passes && new.hosts.has_failure()) {
            Some(old) if old.hosts.has(HostStatus::ResolvesBack) && now < old.expires => {
                self.proven.insert(address, Entry { stored: now, ..old }, MAX_PROVEN);
            }
            None if !passes => self.others.insert(address, new, MAX_OTHERS),
            _ => self.proven.insert(address, new, MAX_PROVEN),
        }
    }

    fn priority(&self, address: u128) -> Priority {
        if self.proven.by_address.contains_key(&address) {
            Priority::Renewal
        } else if self.proven.by_address.range(network_of(address)).next().is_some() {
            Priority::CrawlerNetwork
        } else {
            Priority::Unknown
        }
    }
}

impl Entries {
    /// The address must have no entry. The oldest entry makes room.
    fn insert(&mut self, address: u128, entry: Entry, capacity: usize) {
        if self.by_age.len() >= capacity
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            self.by_address.remove(&oldest);
        }
        self.by_age.insert((entry.stored, address));
        self.by_address.insert(address, entry);
    }

    fn remove(&mut self, address: u128) -> Option<Entry> {
        let entry = self.by_address.remove(&address)?;
        self.by_age.remove(&(entry.stored, address));
        Some(entry)
    }
}

impl Entry {
    /// Whether the entry can be used. If new patterns have outdated it, it is kept only as long as a failure would be.
    fn serves(&self, patterns: &[HostPattern], now: Timestamp) -> bool {
        let age = now.seconds_since(self.stored);
        let is_young = age.unsigned_abs() < FAILURE_LIFETIME.into();
        now < self.expires && (is_young || (age > 0 && !self.hosts.is_outdated_by(patterns)))
    }
}

/// For how many seconds a lookup's result is kept, given the shortest TTL that it rests on.
pub(super) fn lifetime(hosts: &Hosts, ttl: Option<u32>) -> u32 {
    let lifetimes = lifetimes(hosts);
    ttl.unwrap_or(lifetimes.without_ttl).max(MIN_LIFETIME).min(lifetimes.longest)
}

fn lifetimes(hosts: &Hosts) -> Lifetimes {
    if hosts.has_failure() {
        FAILURE
    } else if hosts.has(HostStatus::ResolvesBack) {
        SUCCESS
    } else {
        DENIAL
    }
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
        IpAddr::V6(address) => address.to_bits(),
    }
}
