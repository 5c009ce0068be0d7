//! Counts the addresses of a list, however they are split into prefixes.

use alloc::vec::Vec;
use core::net::IpAddr;

use sailcheck_core::Prefix;

/// Addresses of one family, as ranges that ascend and do not overlap. Each holds both of its ends.
///
/// No list may hold a whole family, so no count overflows.
pub(super) struct Addresses(Vec<(u128, u128)>);

impl Addresses {
    /// The IPv4 and the IPv6 addresses of prefixes that are in order.
    pub(super) fn by_family(prefixes: &[Prefix]) -> [Self; 2] {
        let mut families = [Self(Vec::new()), Self(Vec::new())];
        for prefix in prefixes {
            let Self(ranges) = &mut families[usize::from(prefix.first().is_ipv6())];
            let (first, last) = (number(prefix.first()), number(prefix.last()));
            // The input is sorted, so a prefix comes before the prefixes inside it.
            if ranges.last().is_none_or(|&(_, end)| end < first) {
                ranges.push((first, last));
            }
        }
        families
    }

    pub(super) fn count(&self) -> u128 {
        self.0.iter().map(|(first, last)| last - first + 1).sum()
    }

    /// How many of them the other has too.
    pub(super) fn count_shared(&self, other: &Self) -> u128 {
        let shared = self.0.iter().flat_map(|&(first, last)| {
            let overlapping = other.from(first).take_while(move |&(start, _)| start <= last);
            overlapping.map(move |(start, end)| end.min(last) - start.max(first) + 1)
        });
        shared.sum()
    }

    pub(super) fn contains(&self, address: IpAddr) -> bool {
        self.from(number(address)).next().is_some_and(|(start, _)| start <= number(address))
    }

    /// `size` evenly spaced addresses, or none if there are no addresses.
    pub(super) fn sample(&self, size: u128) -> impl Iterator<Item = u128> {
        let count = self.count();
        (0..size).filter_map(move |step| {
            let mut offset = count / size * step + count % size * step / size;
            self.0.iter().find_map(|&(first, last)| {
                let found = (offset <= last - first).then(|| first + offset);
                offset = offset.saturating_sub(last - first + 1);
                found
            })
        })
    }

    /// The ranges that end at that address or later.
    fn from(&self, address: u128) -> impl Iterator<Item = (u128, u128)> {
        self.0[self.0.partition_point(|&(_, end)| end < address)..].iter().copied()
    }
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}
