//! The permitted space (Section 4.4.2).
//!
//! The tables follow IANA's special-purpose registries. `tests/conformance/requirements.md` says how to update them.

use alloc::vec::Vec;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use crate::Prefix;

/// Which addresses count as public.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub enum Space {
    /// Globally reachable unicast space, as the draft permits.
    #[default]
    Public,
    /// That and the documentation prefixes, for demos and tests.
    Example,
}

/// What a block outside the permitted space is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Private,
    Loopback,
    LinkLocal,
    Documentation,
    Benchmarking,
    Reserved,
    Multicast,
    Anycast,
    /// 6to4 and Teredo: no publisher may list them, but real clients come from them.
    Tunnel,
    NotGlobalUnicast,
}

/// A block that no prefix may overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) start: IpAddr,
    pub(crate) length: u8,
    pub(crate) purpose: Purpose,
    leading_bits: u64,
}

const fn v4([a, b, c]: [u8; 3], length: u8, purpose: Purpose) -> Block {
    let start = IpAddr::V4(Ipv4Addr::new(a, b, c, 0));
    Block { start, length, purpose, leading_bits: leading_bits(start) }
}

const fn v6([a, b, c]: [u16; 3], length: u8, purpose: Purpose) -> Block {
    let start = IpAddr::V6(Ipv6Addr::new(a, b, c, 0, 0, 0, 0, 0));
    Block { start, length, purpose, leading_bits: leading_bits(start) }
}

const IPV4: &[Block] = &[
    v4([0, 0, 0], 8, Purpose::Reserved),
    v4([10, 0, 0], 8, Purpose::Private),
    v4([100, 64, 0], 10, Purpose::Private),
    v4([127, 0, 0], 8, Purpose::Loopback),
    v4([169, 254, 0], 16, Purpose::LinkLocal),
    v4([172, 16, 0], 12, Purpose::Private),
    v4([192, 0, 0], 24, Purpose::Reserved),
    v4([192, 0, 2], 24, Purpose::Documentation),
    v4([192, 31, 196], 24, Purpose::Anycast),
    v4([192, 52, 193], 24, Purpose::Anycast),
    v4([192, 88, 99], 24, Purpose::Anycast),
    v4([192, 168, 0], 16, Purpose::Private),
    v4([192, 175, 48], 24, Purpose::Anycast),
    v4([198, 18, 0], 15, Purpose::Benchmarking),
    v4([198, 51, 100], 24, Purpose::Documentation),
    v4([203, 0, 113], 24, Purpose::Documentation),
    v4([224, 0, 0], 4, Purpose::Multicast),
    v4([240, 0, 0], 4, Purpose::Reserved),
];

/// The first block that matches names the purpose, so a block stands before any that holds it.
const IPV6: &[Block] = &[
    v6([0x2001, 0, 0], 32, Purpose::Tunnel),
    v6([0x2001, 0, 0], 23, Purpose::Reserved),
    v6([0x2001, 0xdb8, 0], 32, Purpose::Documentation),
    v6([0x2002, 0, 0], 16, Purpose::Tunnel),
    v6([0x2620, 0x4f, 0x8000], 48, Purpose::Anycast),
    v6([0x3fff, 0, 0], 20, Purpose::Documentation),
    v6([0xfc00, 0, 0], 7, Purpose::Private),
    v6([0xfe80, 0, 0], 10, Purpose::LinkLocal),
    v6([0xff00, 0, 0], 8, Purpose::Multicast),
    // All that lies outside 2000::/3.
    v6([0, 0, 0], 3, Purpose::NotGlobalUnicast),
    v6([0x4000, 0, 0], 2, Purpose::NotGlobalUnicast),
    v6([0x8000, 0, 0], 1, Purpose::NotGlobalUnicast),
];

impl Space {
    /// Whether a request's address can be a client on the internet, rather than a proxy in between.
    pub fn holds_client(self, address: IpAddr) -> bool {
        let length = if address.is_ipv4() { 32 } else { 128 };
        self.obstacle(address, length).is_none_or(|block| block.purpose == Purpose::Tunnel)
    }

    /// The same as prefixes: all in which [`holds_client`](Self::holds_client) is false.
    pub(crate) fn prefixes_without_clients(self) -> Vec<Prefix> {
        let blocks = IPV4.iter().chain(IPV6).filter(|block| !self.admits(block));
        let (tunnels, others): (Vec<_>, Vec<_>) = blocks.partition(|block| block.purpose == Purpose::Tunnel);
        let prefix = |block: &Block| Prefix::around(block.start, block.length);
        let mut rest: Vec<_> = others.into_iter().map(prefix).collect();
        let mut prefixes = Vec::new();
        // Teredo lies inside a reserved block, which is halved until no part holds both kinds.
        while let Some(block) = rest.pop() {
            match tunnels.iter().map(|tunnel| prefix(tunnel)).find(|&tunnel| block.contains(tunnel)) {
                None => prefixes.push(block),
                Some(tunnel) if tunnel == block => {}
                Some(_) => {
                    rest.extend([block.first(), block.last()].map(|end| Prefix::around(end, block.length() + 1)))
                }
            }
        }
        prefixes
    }

    /// The block that keeps a prefix out of this space, if there is one.
    pub(crate) fn obstacle(self, start: IpAddr, length: u8) -> Option<&'static Block> {
        let blocks = if start.is_ipv4() { IPV4 } else { IPV6 };
        let bits = leading_bits(start);
        blocks.iter().find(|block| {
            let common = (bits ^ block.leading_bits).leading_zeros();
            let overlaps = common >= u32::from(length.min(block.length));
            overlaps && !(self.admits(block) && length >= block.length)
        })
    }

    fn admits(self, block: &Block) -> bool {
        self == Self::Example && block.purpose == Purpose::Documentation
    }
}

/// The first 64 bits of an address. No block is longer.
const fn leading_bits(address: IpAddr) -> u64 {
    match address {
        IpAddr::V4(address) => (address.to_bits() as u64) << 32,
        IpAddr::V6(address) => (address.to_bits() >> 64) as u64,
    }
}
