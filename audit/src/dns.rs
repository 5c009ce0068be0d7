//! What reverse DNS says of the logs' addresses. Each is looked up once.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use foldhash::HashMap;
use sailcheck_core::Hosts;
use serde::Serialize;

/// The most addresses that one audit looks up. Each takes some memory, and all of them take minutes.
pub const MAX_LOOKUPS: usize = 100_000;

/// Looks up a set of addresses in reverse DNS. An address that is missing from the result counts as a failed lookup.
pub type LookUp<'a> = Box<dyn FnMut(BTreeSet<IpAddr>) -> BTreeMap<IpAddr, Hosts> + 'a>;

pub struct Dns<'a> {
    resolver: LookUp<'a>,
    known: HashMap<IpAddr, Hosts>,
    is_spent: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct DnsReport {
    /// The addresses that were looked up. `failed` counts those that got no answer.
    pub addresses: u64,
    pub failed: u64,
    /// False if more than [`MAX_LOOKUPS`] addresses needed a lookup.
    pub complete: bool,
}

impl<'a> Dns<'a> {
    pub fn new(resolver: LookUp<'a>) -> Self {
        Self { resolver, known: HashMap::default(), is_spent: false }
    }

    /// Looks up the addresses that are new, all at once.
    pub fn look_up(&mut self, addresses: impl Iterator<Item = IpAddr>) {
        let mut wanted = BTreeSet::new();
        for address in addresses {
            if self.known.len() < MAX_LOOKUPS {
                self.known.entry(address).or_insert_with(|| {
                    wanted.insert(address);
                    Hosts::failed()
                });
            } else {
                self.is_spent |= !self.known.contains_key(&address);
            }
        }
        if !wanted.is_empty() {
            self.known.extend((self.resolver)(wanted));
        }
    }

    /// `None` if the address was not looked up.
    pub fn hosts(&self, address: IpAddr) -> Option<&Hosts> {
        self.known.get(&address)
    }

    pub fn report(&self) -> DnsReport {
        let failed = self.known.values().filter(|hosts| !hosts.is_answered()).count();
        DnsReport { addresses: self.known.len() as u64, failed: failed as u64, complete: !self.is_spent }
    }
}
