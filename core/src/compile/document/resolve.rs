//! Resolution (Section 4.4.3): from prefix sets to governing prefixes.

use alloc::{vec, vec::Vec};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use tinyvec::TinyVec;

use super::{Document, PrefixSet};
use crate::Prefix;

/// A prefix with all its occurrences merged.
///
/// It names sets and not services, because prefixes times services can reach fifty million.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// The prefix itself.
    pub prefix: Prefix,
    /// Whether one of its sets is exclusive.
    pub exclusive: bool,
    /// Indexes into `Document::sets`, in ascending order.
    pub sets: TinyVec<[u32; 2]>,
}

impl Document {
    /// For each set, whether a service references it.
    pub fn referenced_sets(&self) -> Vec<bool> {
        let mut referenced = vec![false; self.sets.len()];
        for &set in self.services.iter().flat_map(|service| &service.sets) {
            if let Some(flag) = referenced.get_mut(set as usize) {
                *flag = true;
            }
        }
        referenced
    }

    /// The sets that are referenced or exclusive, with their indexes. The others are ignored (Section 4.3).
    pub fn contributing_sets(&self) -> impl Iterator<Item = (u32, &PrefixSet)> {
        let sets = (0..).zip(&self.sets).zip(self.referenced_sets());
        sets.filter_map(|((index, set), referenced)| (referenced || set.exclusive).then_some((index, set)))
    }

    /// The prefixes that contribute, each once and in order.
    pub fn resolve(&self) -> Vec<Resolved> {
        let mut occurrences = Vec::with_capacity(self.sets.iter().map(|set| set.prefixes.len()).sum());
        for (index, set) in self.contributing_sets() {
            occurrences.extend(set.prefixes.iter().map(|prefix| Occurrence::new(prefix.value, index, set.exclusive)));
        }
        // Two passes, because nearly all first addresses differ and one number is the quickest key.
        occurrences.sort_unstable_by_key(|occurrence| occurrence.first);
        occurrences.chunk_by_mut(|one, next| one.first == next.first).for_each(<[_]>::sort_unstable);
        occurrences.dedup();
        let merged =
            occurrences.chunk_by(|one, next| (one.first, one.length) == (next.first, next.length)).filter_map(|same| {
                Some(Resolved {
                    prefix: same.first()?.prefix(),
                    exclusive: same.iter().any(|occurrence| occurrence.exclusive),
                    sets: same.iter().map(|occurrence| occurrence.set).collect(),
                })
            });
        let mut resolved = Vec::with_capacity(occurrences.len());
        resolved.extend(merged);
        resolved
    }
}

/// A prefix in a set, as numbers, which sort several times as fast as addresses and in the same order.
///
/// The permitted IPv6 space starts at `2000::`, so a number that fits 32 bits is an IPv4 address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    first: u128,
    length: u8,
    set: u32,
    exclusive: bool,
}

impl Occurrence {
    fn new(prefix: Prefix, set: u32, exclusive: bool) -> Self {
        let first = match prefix.first() {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits(),
        };
        Self { first, length: prefix.length(), set, exclusive }
    }

    fn prefix(self) -> Prefix {
        let first = match u32::try_from(self.first) {
            Ok(bits) => Ipv4Addr::from_bits(bits).into(),
            Err(_) => Ipv6Addr::from_bits(self.first).into(),
        };
        Prefix::around(first, self.length)
    }
}
