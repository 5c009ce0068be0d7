//! Cuts the address space into the ranges over which neither version's governing prefix changes.

use alloc::vec::Vec;
use core::fmt;
use core::net::IpAddr;

use sailcheck_core::{Prefix, governed_pieces};

use crate::addresses::{bits, step};
use serde::{Serialize, Serializer};

use crate::senders::Statement;

/// Consecutive addresses of one family. It is displayed as a prefix where it is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct AddressRange {
    /// Its first address.
    pub first: IpAddr,
    /// Its last address.
    pub last: IpAddr,
}

impl AddressRange {
    /// The prefix that holds just these addresses, if there is one.
    pub fn prefix(self) -> Option<Prefix> {
        let width = if self.first.is_ipv4() { 32 } else { 128 };
        let host_bits = (bits(self.first) ^ bits(self.last)).count_ones();
        let prefix = Prefix::around(self.first, (width - host_bits) as u8);
        (prefix.first() == self.first && prefix.last() == self.last).then_some(prefix)
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.prefix() {
            _ if self.first == self.last => write!(f, "{}", self.first),
            Some(prefix) => write!(f, "{prefix}"),
            None => write!(f, "{} to {}", self.first, self.last),
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct WrittenRange {
    first: IpAddr,
    last: IpAddr,
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    prefix: Option<Prefix>,
}

impl Serialize for AddressRange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WrittenRange { first: self.first, last: self.last, prefix: self.prefix() }.serialize(serializer)
    }
}

/// The ranges that either version lists, ascending, each with what the old and the new one say about it.
pub(super) fn overlay(versions: [Vec<(Prefix, Statement)>; 2]) -> Vec<(AddressRange, [Statement; 2])> {
    let versions = versions.map(|prefixes| governed_ranges(&prefixes));
    let mut cuts: Vec<IpAddr> =
        versions.iter().flatten().flat_map(|(range, _)| [range.first, step(range.last, 1)]).collect();
    cuts.sort();
    cuts.dedup();
    let mut rests = versions.each_ref().map(|ranges| ranges.iter().peekable());
    let ranges = cuts.iter().zip(cuts.iter().skip(1)).filter_map(|(&first, &next)| {
        let statements = rests.each_mut().map(|rest| {
            while rest.next_if(|(range, _)| range.last < first).is_some() {}
            rest.peek().filter(|(range, _)| range.first <= first).map_or(Statement::NONE, |&&(_, statement)| statement)
        });
        (statements != [Statement::NONE; 2]).then(|| (AddressRange { first, last: step(next, -1) }, statements))
    });
    ranges.collect()
}

fn governed_ranges(prefixes: &[(Prefix, Statement)]) -> Vec<(AddressRange, Statement)> {
    let pieces = governed_pieces(prefixes.iter().map(|entry| (entry.0, entry)));
    let nexts = pieces.iter().skip(1).map(|&(start, _)| Some(start)).chain([None]);
    let ranges = pieces.iter().zip(nexts).map(|(&(first, &(prefix, statement)), next)| {
        let last = next.map_or(prefix.last(), |next| prefix.last().min(step(next, -1)));
        (AddressRange { first, last }, statement)
    });
    ranges.collect()
}

/// Sorts disjoint ranges, and joins those that touch.
pub(super) fn joined(mut ranges: Vec<AddressRange>) -> Vec<AddressRange> {
    ranges.sort();
    ranges.dedup_by(|next, range| {
        let touches = step(range.last, 1) == next.first;
        if touches {
            range.last = next.last;
        }
        touches
    });
    ranges
}
