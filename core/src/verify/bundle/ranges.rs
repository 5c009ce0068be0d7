//! Address lookup: a binary search in sorted, disjoint ranges.

use core::net::IpAddr;

use super::records::{AddressMap, Tables};

impl Tables<'_> {
    /// The value of the last range that starts at or before the address, and how many leading bits the address
    /// shares with that start.
    #[inline]
    fn find(&self, map: &AddressMap, address: IpAddr) -> Option<(u32, u32)> {
        match address {
            IpAddr::V4(address) => {
                let (starts, bits) = (map.ipv4.of(self.ipv4_starts), address.to_bits());
                let index = starts.partition_point(|start| start.get() <= bits).checked_sub(1)?;
                let value = map.ipv4.of(self.ipv4_values).get(index)?;
                Some((value.get(), (starts.get(index)?.get() ^ bits).leading_zeros()))
            }
            IpAddr::V6(address) => {
                let (starts, bits) = (map.ipv6.of(self.ipv6_starts), address.to_bits());
                let index = starts.partition_point(|start| start.get() <= bits).checked_sub(1)?;
                let value = map.ipv6.of(self.ipv6_values).get(index)?;
                Some((value.get(), (starts.get(index)?.get() ^ bits).leading_zeros()))
            }
        }
    }

    /// Looks an address up in a map whose ranges each end where the next starts.
    pub(crate) fn value_at(&self, map: &AddressMap, address: IpAddr) -> Option<u32> {
        self.find(map, address).map(|(value, _)| value)
    }

    /// What the governing prefix of an address says (Section 4.4.3). In such a map each range is a piece of one
    /// prefix, and also ends where that prefix ends.
    pub(crate) fn governing(&self, map: &AddressMap, address: IpAddr) -> Option<Governing> {
        let (value, shared_bits) = self.find(map, address)?;
        Some(Governing(value)).filter(|prefix| shared_bits >= u32::from(prefix.length()))
    }

    /// Whether two set lists have a set in common.
    #[inline]
    pub(crate) fn share_a_set(&self, first: u32, second: u32) -> bool {
        let list = |number: u32| self.set_lists.get(number as usize).copied().unwrap_or_default();
        let (one, other) = (list(first), list(second));
        let (shorter, longer) = if one.length <= other.length { (one, other) } else { (other, one) };
        !shorter.is_empty() && (first == second || self.numbers(shorter).any(|set| self.list_holds(longer, set)))
    }
}

/// A resolved prefix without its address. Bits 0 to 7 hold the length, and bit 8 holds `exclusive`. The higher bits
/// hold the number of the set list with its prefix sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Governing(pub(crate) u32);

impl Governing {
    pub(crate) fn new(length: u8, exclusive: bool, set_list: u32) -> Self {
        Self(u32::from(length) | u32::from(exclusive) << 8 | set_list << 9)
    }

    pub(crate) fn length(self) -> u8 {
        self.0 as u8
    }

    pub(crate) fn is_exclusive(self) -> bool {
        self.0 & 1 << 8 != 0
    }

    pub(crate) fn set_list(self) -> u32 {
        self.0 >> 9
    }
}
