//! From prefixes to the sorted, disjoint ranges that a bundle searches.

use alloc::vec::Vec;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::Prefix;
use crate::verify::bundle::ranges::Governing;
use crate::verify::bundle::records::{AddressMap, OwnedTables, Span};

/// Where each range starts, and its value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranges {
    pub(crate) ipv4: Vec<(u32, u32)>,
    pub(crate) ipv6: Vec<(u128, u32)>,
}

impl Ranges {
    /// The prefixes must be distinct and in order.
    #[inline(never)]
    pub(crate) fn of(prefixes: impl IntoIterator<Item = (Prefix, u32)>) -> Self {
        let mut ranges = Self::default();
        for (start, value) in governed_pieces(prefixes) {
            match start {
                IpAddr::V4(start) => ranges.ipv4.push((start.to_bits(), value)),
                IpAddr::V6(start) => ranges.ipv6.push((start.to_bits(), value)),
            }
        }
        ranges
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ipv4.is_empty() && self.ipv6.is_empty()
    }

    /// Points each governing prefix at another set list.
    pub(crate) fn renumber_sets(&mut self, mut renumber: impl FnMut(u32) -> u32) {
        for value in
            self.ipv4.iter_mut().map(|range| &mut range.1).chain(self.ipv6.iter_mut().map(|range| &mut range.1))
        {
            let prefix = Governing(*value);
            *value = Governing::new(prefix.length(), prefix.is_exclusive(), renumber(prefix.set_list())).0;
        }
    }

    /// The governing prefixes. One that is cut into pieces comes once for each.
    pub(super) fn prefixes(self) -> impl Iterator<Item = Prefix> {
        let ipv4 = self.ipv4.into_iter().map(|(start, value)| (IpAddr::V4(start.into()), value));
        let ipv6 = self.ipv6.into_iter().map(|(start, value)| (IpAddr::V6(start.into()), value));
        ipv4.chain(ipv6).map(|(start, value)| Prefix::around(start, Governing(value).length()))
    }
}

impl OwnedTables {
    #[inline(never)]
    pub(super) fn add_ranges(&mut self, ranges: &Ranges) -> AddressMap {
        self.ipv4_values.extend(ranges.ipv4.iter().map(|&(_, value)| zerocopy::U32::new(value)));
        self.ipv6_values.extend(ranges.ipv6.iter().map(|&(_, value)| zerocopy::U32::new(value)));
        AddressMap {
            ipv4: Span::append(&mut self.ipv4_starts, ranges.ipv4.iter().map(|&(start, _)| start.into())),
            ipv6: Span::append(&mut self.ipv6_starts, ranges.ipv6.iter().map(|&(start, _)| start.into())),
        }
    }

    #[inline(never)]
    pub(super) fn ranges(&self, AddressMap { ipv4, ipv6 }: AddressMap) -> Ranges {
        let ipv4 = ipv4.of(&self.ipv4_starts).iter().zip(ipv4.of(&self.ipv4_values));
        let ipv6 = ipv6.of(&self.ipv6_starts).iter().zip(ipv6.of(&self.ipv6_values));
        Ranges {
            ipv4: ipv4.map(|(start, value)| (start.get(), value.get())).collect(),
            ipv6: ipv6.map(|(start, value)| (start.get(), value.get())).collect(),
        }
    }
}

/// The prefixes that hold every address.
pub(super) fn everything() -> [Prefix; 2] {
    [Prefix::around(Ipv4Addr::UNSPECIFIED.into(), 0), Prefix::around(Ipv6Addr::UNSPECIFIED.into(), 0)]
}

/// Cuts nested prefixes into the pieces that each governs, and returns the first address of each piece.
///
/// The prefixes must be distinct and in order. A piece ends before the next, or with its prefix.
pub fn governed_pieces<T: Copy>(prefixes: impl IntoIterator<Item = (Prefix, T)>) -> Vec<(IpAddr, T)> {
    let prefixes = prefixes.into_iter();
    let mut pieces: Vec<(IpAddr, T)> = Vec::with_capacity(prefixes.size_hint().0);
    let mut begin = |start: IpAddr, value: T| {
        pieces.pop_if(|(last, _)| *last == start);
        pieces.push((start, value));
    };
    let mut enclosing: Vec<(IpAddr, T)> = Vec::new();
    for next in prefixes.map(Some).chain([None]) {
        while let Some((end, _)) = enclosing.pop_if(|(end, _)| next.is_none_or(|(prefix, _)| *end < prefix.first())) {
            if let Some(&(_, outer)) = enclosing.last().filter(|(outer_end, _)| end < *outer_end) {
                begin(next_address(end), outer);
            }
        }
        if let Some((prefix, value)) = next {
            begin(prefix.first(), value);
            enclosing.push((prefix.last(), value));
        }
    }
    pieces
}

#[inline(never)]
fn next_address(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits().wrapping_add(1)).into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits().wrapping_add(1)).into(),
    }
}
