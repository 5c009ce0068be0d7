//! What most addresses of a log have in common, where that shows a proxy. It gives the warning its words and its
//! advice.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::IpAddr;

use sailcheck_core::{Cdn, Space, cdns};

use crate::client::Client;
use crate::formats::Entry;

const MOST_HOPS: usize = 6;

/// The first and last address of each CDN prefix, in order.
pub struct Cdns(Vec<(IpAddr, IpAddr, &'static str)>);

/// Who has an address.
#[derive(Clone, Copy)]
enum Peer {
    Public,
    Cdn(&'static str),
    Private,
    HostName,
    Missing,
}

impl Cdns {
    pub fn new() -> Self {
        let named = |cdn: Cdn| cdn.prefixes.into_iter().map(move |prefix| (prefix.first(), prefix.last(), cdn.name));
        let mut ranges: Vec<_> = cdns().into_iter().flat_map(named).collect();
        ranges.sort_unstable_by_key(|&(first, last, _)| (first, Reverse(last)));
        ranges.dedup_by(|inner, outer| inner.1 <= outer.1);
        Self(ranges)
    }

    fn peer(&self, text: &[u8]) -> Peer {
        let address = match Client::read(text) {
            Client::Address(address) => address,
            Client::CrossedOut => return Peer::Public,
            Client::HostName => return Peer::HostName,
            Client::Missing => return Peer::Missing,
        };
        let before = &self.0[..self.0.partition_point(|&(first, ..)| first <= address)];
        match before.last().filter(|&&(_, last, _)| address <= last) {
            Some(&(.., name)) => Peer::Cdn(name),
            None if Space::Example.holds_client(address) => Peer::Public,
            None => Peer::Private,
        }
    }
}

/// One request that represents `weight` requests.
pub struct Sample {
    pub weight: u64,
    peer: Peer,
    /// For each number of hops, whether that would find a client.
    clients: [bool; MOST_HOPS],
}

impl Sample {
    pub fn of(entry: &Entry<'_>, trusted_hops: usize, cdns: &Cdns) -> Self {
        Self {
            weight: 1,
            peer: cdns.peer(entry.client(trusted_hops)),
            clients: std::array::from_fn(|hops| matches!(cdns.peer(entry.client(hops)), Peer::Public)),
        }
    }
}

/// What most addresses of the logs have in common.
#[derive(Debug, PartialEq, Eq)]
pub enum Sign {
    Missing,
    NotPublic,
    Cdn(&'static str),
}

/// Request counts by kind of address, estimated from the samples.
#[derive(Default)]
pub struct Addresses {
    all: u64,
    missing: u64,
    private: u64,
    host_names: u64,
    cdns: BTreeMap<&'static str, u64>,
    clients: [u64; MOST_HOPS],
}

impl Addresses {
    pub fn add(&mut self, &Sample { weight, peer, clients }: &Sample) {
        self.all += weight;
        self.clients.iter_mut().zip(clients).for_each(|(count, is_client)| *count += u64::from(is_client) * weight);
        match peer {
            Peer::Missing => self.missing += weight,
            Peer::Private => self.private += weight,
            Peer::HostName => self.host_names += weight,
            Peer::Cdn(name) => *self.cdns.entry(name).or_default() += weight,
            Peer::Public => {}
        }
    }

    /// The numbers of hops with which many requests would have a client's address, in ascending order. A site that
    /// moved behind a proxy has `X-Forwarded-For` in only some of its lines.
    pub fn likely_hops(&self) -> Vec<usize> {
        (0..MOST_HOPS).filter(|&hops| self.clients[hops] * 4 > self.all).collect()
    }

    pub fn are_mostly_host_names(&self) -> bool {
        self.host_names * 2 > self.all
    }

    pub fn sign(&self) -> Option<Sign> {
        let is_most = |count: u64| count * 2 > self.all;
        if is_most(self.cdns.values().sum()) {
            return self.cdns.iter().max_by_key(|&(_, count)| count).map(|(name, _)| Sign::Cdn(name));
        }
        let sign = if self.missing > self.private { Sign::Missing } else { Sign::NotPublic };
        is_most(self.missing + self.private).then_some(sign)
    }
}
