//! A map of the address space (Section 4.4.3): prefixes within prefixes.
//!
//! Where too many stand side by side, neighbours are gathered in a group. Where the map is full, a
//! block is drawn without what is inside it. Either can be made the subject of a new map, so every
//! prefix can be reached.

use alloc::{vec, vec::Vec};
use core::net::IpAddr;

use crate::addresses::bits;
use sailcheck_core::{Prefix, Resolved, parse_prefix};
use serde::Serialize;

use super::{Names, Outline, Place};

/// The most blocks in one region. More would not be read.
pub const MAX_BLOCKS: usize = 40;

/// The most blocks side by side at each level of nesting.
const WIDTHS: [usize; 4] = [16, 8, 4, 2];

/// How many of a block's sets are given, to colour the block and to highlight it with those sets.
const SETS_GIVEN: usize = 16;

/// A stretch of one family's address space.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Region<'o> {
    family: &'static str,
    /// The longest prefix that holds all its blocks.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub(super) extent: Prefix,
    first: IpAddr,
    last: IpAddr,
    pub(super) prefixes: usize,
    pub(super) blocks: Vec<Block<'o>>,
}

/// A resolved prefix, or a group of them.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Block<'o> {
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub(super) prefix: Prefix,
    /// Where it starts within the region or block around it, and its size, as fractions of that.
    pub(super) start: f64,
    pub(super) size: f64,
    /// How many resolved prefixes lie inside it.
    pub(super) inside: usize,
    /// Empty if they are not drawn.
    pub(super) blocks: Vec<Block<'o>>,
    /// Empty where `services` is `None`.
    pub(super) sets: Vec<u32>,
    /// `None` for a group whose prefixes differ in their sets, since no list of names would hold for all of it.
    pub(super) services: Option<Names<'o>>,
    /// Neighbours with the same sets and assertion have the same index, and are drawn in one box.
    pub(super) box_index: usize,
    /// A group is exclusive if all its prefixes are.
    pub(super) exclusive: bool,
    /// `None` for a group.
    pub(super) listed: Option<Listed<'o>>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Listed<'o> {
    /// The services of the prefix around it that do not send from this one.
    pub(super) carved_from: Names<'o>,
    pub(super) place: Option<Place>,
}

/// The full lists of names for a block. The map itself has only the first few names.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BlockNames"))]
#[serde(rename_all = "camelCase")]
pub struct Roll<'o> {
    pub(super) services: Vec<&'o str>,
    pub(super) carved_from: Vec<&'o str>,
}

impl Outline {
    /// The names for the block with this prefix. For a group they are those of its first prefix.
    pub fn roll(&self, block: &str) -> Option<Roll<'_>> {
        let entry = self.within(parse_prefix(block).ok()?).first()?;
        let sends = self.senders_from(&entry.sets);
        let carved_from = self.all_names(self.carved_from(entry, &sends)).collect();
        Some(Roll { services: self.all_names(sends).collect(), carved_from })
    }

    /// One region for each family that has prefixes, or only what lies within a prefix in CIDR notation.
    pub fn map(&self, within: Option<&str>) -> Vec<Region<'_>> {
        let entries = match within.map(parse_prefix) {
            None => &self.resolved[..],
            Some(Ok(within)) => self.within(within),
            Some(Err(_)) => &[],
        };
        let (ipv4, ipv6) = entries.split_at(entries.partition_point(|entry| entry.prefix.first().is_ipv4()));
        [("IPv4", ipv4), ("IPv6", ipv6)]
            .into_iter()
            .filter_map(|(family, entries)| self.region(family, entries))
            .collect()
    }

    fn within(&self, prefix: Prefix) -> &[Resolved] {
        let (_, rest) = self.resolved.split_at(self.resolved.partition_point(|entry| entry.prefix < prefix));
        split_within(rest, prefix).0
    }

    fn region(&self, family: &'static str, entries: &[Resolved]) -> Option<Region<'_>> {
        let extent = extent(entries)?;
        let blocks = self.blocks(entries, extent, &WIDTHS, &mut { MAX_BLOCKS });
        Some(Region { family, extent, first: extent.first(), last: extent.last(), prefixes: entries.len(), blocks })
    }

    /// The blocks for entries within `around`, or none if there is no room for all of them.
    fn blocks(&self, entries: &[Resolved], around: Prefix, widths: &[usize], room: &mut usize) -> Vec<Block<'_>> {
        let Some((&width, deeper)) = widths.split_first() else { return Vec::new() };
        let parts = parts(entries, width);
        let Some(left) = room.checked_sub(parts.len()) else { return Vec::new() };
        *room = left;
        let blocks = parts.into_iter().filter_map(|part| self.block(part, around, deeper, room));
        let mut blocks: Vec<Block<'_>> = blocks.collect();
        let box_index = |index, block| blocks.iter().position(|other| other.is_like(block)).unwrap_or(index);
        let box_indexes: Vec<usize> = blocks.iter().enumerate().map(|(index, block)| box_index(index, block)).collect();
        for (block, box_index) in blocks.iter_mut().zip(box_indexes) {
            block.box_index = box_index;
            block.sets.truncate(SETS_GIVEN);
        }
        blocks
    }

    fn block(&self, part: &[Resolved], around: Prefix, widths: &[usize], room: &mut usize) -> Option<Block<'_>> {
        let prefix = extent(part)?;
        let (head, rest) = part.split_first()?;
        let is_listed = head.prefix == prefix;
        let (own, inside) = if is_listed { (core::slice::from_ref(head), rest) } else { (part, part) };
        let is_uniform = own.iter().all(|entry| entry.sets == head.sets);
        let sends = self.senders_from(&head.sets);
        Some(Block {
            prefix,
            start: fraction(prefix.first(), around),
            size: (around.length()..prefix.length()).fold(1.0, |size, _| size / 2.0),
            inside: inside.len(),
            blocks: if is_listed { self.blocks(inside, prefix, widths, room) } else { Vec::new() },
            sets: if is_uniform { head.sets.to_vec() } else { Vec::new() },
            box_index: 0,
            exclusive: own.iter().all(|entry| entry.exclusive),
            listed: is_listed.then(|| Listed {
                carved_from: self.names(self.carved_from(head, &sends)),
                place: self.place_of(head),
            }),
            services: is_uniform.then(|| self.names(sends)),
        })
    }

    /// For each service, whether it sends from the prefix around this one and not from `here`.
    fn carved_from(&self, entry: &Resolved, here: &[bool]) -> Vec<bool> {
        let outside = self.enclosing(entry.prefix).next_back().map_or(vec![], |outer| self.senders_from(&outer.sets));
        outside.iter().zip(here).map(|(&outside, &here)| outside && !here).collect()
    }
}

impl Block<'_> {
    /// Whether two blocks can share a box. A prefix with others inside it needs a box of its own.
    fn is_like(&self, other: &Self) -> bool {
        let is_nest = |block: &Self| block.listed.is_some() && block.inside > 0;
        !is_nest(self) && !is_nest(other) && (&self.sets, self.exclusive) == (&other.sets, other.exclusive)
    }
}

/// Cuts entries into at most `width` runs, as finely as can be, never between a prefix and those inside it.
fn parts(entries: &[Resolved], width: usize) -> Vec<&[Resolved]> {
    let cut_at = |length: u8| {
        let mut rest = entries;
        core::iter::from_fn(move || {
            let head = rest.first()?.prefix;
            let (part, after) = split_within(rest, Prefix::around(head.first(), length.min(head.length())));
            rest = after;
            Some(part)
        })
    };
    let finest = (0..=128).rev().find(|&length| cut_at(length).nth(width).is_none());
    cut_at(finest.unwrap_or(0)).collect()
}

/// Splits off the entries at the start that lie within a prefix.
fn split_within(entries: &[Resolved], within: Prefix) -> (&[Resolved], &[Resolved]) {
    entries.split_at(entries.partition_point(|entry| within.contains(entry.prefix)))
}

/// The longest prefix that holds all the entries, which are of one family and in order.
fn extent(entries: &[Resolved]) -> Option<Prefix> {
    let (first, last) = (entries.first()?.prefix, entries.last()?.prefix);
    let common = (leading_bits(first.first()) ^ leading_bits(last.last())).leading_zeros() as u8;
    Some(Prefix::around(first.first(), common.min(first.length())))
}

/// How far into a prefix one of its addresses lies, from 0 to 1.
fn fraction(address: IpAddr, within: Prefix) -> f64 {
    leading_bits(address).checked_shl(within.length().into()).unwrap_or(0) as f64 / u128::MAX as f64
}

/// An address as a number, with its first bit on top in both families.
fn leading_bits(address: IpAddr) -> u128 {
    bits(address) << if address.is_ipv4() { 96 } else { 0 }
}
