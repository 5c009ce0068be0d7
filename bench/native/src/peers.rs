//! What a careful engineer would build from libraries: `aho-corasick` for the names, and a trie for each list.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use iptrie::{IpLCTrieSet, IpRTrieSet};
use poptrie::Poptrie;
use prefix_trie::PrefixSet;
use sailcheck_core::Outcome;

use crate::real::is_token_byte;
use crate::site::Site;

/// A DFA is the fastest automaton. With the overlapping search, a name inside a longer token hides no other.
pub fn automaton(site: &Site) -> anyhow::Result<AhoCorasick> {
    let names = site.names.iter().map(|name| &name.name);
    Ok(AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(names)?)
}

pub struct Peer<'a, T> {
    automaton: &'a AhoCorasick,
    /// For each name, its trie and the outcome outside it.
    names: Vec<(u32, Outcome)>,
    tries: Vec<T>,
}

impl<'a, T: Trie> Peer<'a, T> {
    pub fn new(site: &Site, automaton: &'a AhoCorasick) -> Self {
        let outside = |exhaustive| if exhaustive { Outcome::Refuted } else { Outcome::Unconfirmed };
        let names = site.names.iter().map(|name| (name.list as u32, outside(name.exhaustive))).collect();
        Self { automaton, names, tries: site.lists.iter().map(|list| T::of(list)).collect() }
    }

    /// Stops at the first name that is a whole token. It knows nothing of URLs, mentions, expiry or proxies.
    pub fn verify(&self, address: &str, user_agent: &[u8]) -> Outcome {
        let is_edge = |at: usize| user_agent.get(at).is_none_or(|&byte| !is_token_byte(byte));
        let mut found = self.automaton.find_overlapping_iter(user_agent);
        let Some(found) = found.find(|found| is_edge(found.start().wrapping_sub(1)) && is_edge(found.end())) else {
            return Outcome::NoClaim;
        };
        let (trie, outside) = self.names[found.pattern()];
        match address.parse() {
            Ok(address) if self.tries[trie as usize].holds(address) => Outcome::Confirmed,
            Ok(_) => outside,
            Err(_) => Outcome::Indeterminate,
        }
    }
}

pub trait Trie {
    fn of(prefixes: &[IpNet]) -> Self;
    fn holds(&self, address: IpAddr) -> bool;
}

pub struct Iptrie(IpLCTrieSet);

impl Trie for Iptrie {
    fn of(prefixes: &[IpNet]) -> Self {
        Self(prefixes.iter().copied().collect::<IpRTrieSet>().compress())
    }

    fn holds(&self, address: IpAddr) -> bool {
        self.0.lookup(&address.into()).prefix_len() > 0
    }
}

pub struct Poptries(Poptrie<(Ipv4Addr, u8), ()>, Poptrie<(Ipv6Addr, u8), ()>);

impl Trie for Poptries {
    fn of(prefixes: &[IpNet]) -> Self {
        let (ipv4, ipv6) = by_family(prefixes);
        Self(
            ipv4.map(|net| ((net.addr(), net.prefix_len()), ())).collect(),
            ipv6.map(|net| ((net.addr(), net.prefix_len()), ())).collect(),
        )
    }

    fn holds(&self, address: IpAddr) -> bool {
        match address {
            IpAddr::V4(address) => self.0.lookup(address).is_some(),
            IpAddr::V6(address) => self.1.lookup(address).is_some(),
        }
    }
}

pub struct PrefixTries(PrefixSet<Ipv4Net>, PrefixSet<Ipv6Net>);

impl Trie for PrefixTries {
    fn of(prefixes: &[IpNet]) -> Self {
        let (ipv4, ipv6) = by_family(prefixes);
        Self(ipv4.collect(), ipv6.collect())
    }

    fn holds(&self, address: IpAddr) -> bool {
        match address {
            IpAddr::V4(address) => self.0.is_covered(&address.into()),
            IpAddr::V6(address) => self.1.is_covered(&address.into()),
        }
    }
}

fn by_family(prefixes: &[IpNet]) -> (impl Iterator<Item = Ipv4Net>, impl Iterator<Item = Ipv6Net>) {
    (
        prefixes.iter().filter_map(|prefix| if let IpNet::V4(net) = prefix { Some(*net) } else { None }),
        prefixes.iter().filter_map(|prefix| if let IpNet::V6(net) = prefix { Some(*net) } else { None }),
    )
}
