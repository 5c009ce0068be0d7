//! The hosts that a run's headers name, in bounded memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use sailcheck_core::{Link, Origin, links};

use super::bounds::{MAX_HEADER_BYTES, MAX_HEADER_BYTES_PER_HOST, MAX_HEADER_LENGTH, MAX_HOSTS, MAX_HOSTS_PER_DOMAIN};

/// Gathers the hosts of any number of headers.
#[derive(Debug)]
pub struct Sightings {
    /// How many headers were given, empty ones aside.
    pub headers: u64,
    /// How many of them were longer than [`MAX_HEADER_LENGTH`], and so not read.
    pub too_long: u64,
    /// How many named a host that [`MAX_HOSTS`] or [`MAX_HOSTS_PER_DOMAIN`] left no room for.
    pub left_out: u64,
    list: Vec<Sighting>,
    indexes: BTreeMap<String, usize>,
    hosts_per_domain: BTreeMap<String, usize>,
    header_bytes: usize,
    domain_of: fn(&str) -> &str,
}

/// A host, and the headers that name it.
#[derive(Debug)]
pub struct Sighting {
    /// Its name.
    pub host: String,
    /// The origin whose document is asked for.
    pub origin: Origin,
    /// How many headers name it.
    pub count: u64,
    /// The distinct headers, as far as the memory limits allow.
    pub(super) headers: BTreeSet<Box<[u8]>>,
    header_bytes: usize,
}

impl Sightings {
    /// `domain_of` returns a host's registrable domain.
    pub fn new(domain_of: fn(&str) -> &str) -> Self {
        Self {
            headers: 0,
            too_long: 0,
            left_out: 0,
            list: Vec::new(),
            indexes: BTreeMap::new(),
            hosts_per_domain: BTreeMap::new(),
            header_bytes: 0,
            domain_of,
        }
    }

    /// Takes one `User-Agent`.
    pub fn add(&mut self, header: &[u8]) {
        let is_too_long = header.len() > MAX_HEADER_LENGTH;
        let header = header.trim_ascii();
        self.headers += u64::from(is_too_long || !header.is_empty());
        if is_too_long {
            self.too_long += 1;
            return;
        }
        let mut is_left_out = false;
        for link in links(header) {
            let Some(sighting) = self.index(link).and_then(|index| self.list.get_mut(index)) else {
                is_left_out = true;
                continue;
            };
            sighting.count += 1;
            let has_room = sighting.header_bytes + header.len() <= MAX_HEADER_BYTES_PER_HOST
                && self.header_bytes + header.len() <= MAX_HEADER_BYTES;
            if has_room && sighting.headers.insert(header.into()) {
                sighting.header_bytes += header.len();
                self.header_bytes += header.len();
            }
        }
        self.left_out += u64::from(is_left_out);
    }

    fn index(&mut self, link: Link<'_>) -> Option<usize> {
        if let Some(&index) = self.indexes.get(&link.host) {
            return Some(index);
        }
        if self.list.len() == MAX_HOSTS {
            return None;
        }
        let siblings = self.hosts_per_domain.entry((self.domain_of)(&link.host).into()).or_default();
        if *siblings == MAX_HOSTS_PER_DOMAIN {
            return None;
        }
        *siblings += 1;
        self.indexes.insert(link.host.clone(), self.list.len());
        let Link { host, origin, .. } = link;
        self.list.push(Sighting { host, origin, count: 0, headers: BTreeSet::new(), header_bytes: 0 });
        Some(self.list.len() - 1)
    }

    /// The hosts in the order in which to ask them: the most often named first, then as they appeared.
    pub fn hosts(&self) -> Vec<&Sighting> {
        let mut hosts: Vec<&Sighting> = self.list.iter().collect();
        hosts.sort_by_key(|sighting| Reverse(sighting.count));
        hosts
    }
}
