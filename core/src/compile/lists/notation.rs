//! The ways in which lists write addresses, beyond the prefixes that documents allow.

use core::net::{IpAddr, Ipv4Addr};

use ipnet::{IpSubnets, Ipv4Subnets, Ipv6Subnets};

use crate::Prefix;
use crate::compile::notation::{NotationError, parse_prefix};

/// The widest prefixes that a list may have. A wider entry is a typo that would confirm other people's addresses.
const SHORTEST_IPV4: u8 = 8;
const SHORTEST_IPV6: u8 = 16;

/// The addresses of an entry.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Prefix(Prefix),
    /// The first and the last, of one family and in order.
    Range(IpAddr, IpAddr),
}

impl Extent {
    /// Reads a prefix, `192.0.2.0/255.255.255.0`, `192.0.2.8-192.0.2.20` or `192.0.2.8-20`.
    pub(super) fn parse(text: &str) -> Result<Self, NotationError> {
        parse_prefix(text).map(Self::Prefix).or_else(|error| masked(text).or_else(|| range(text)).ok_or(error))
    }

    /// If the entry is too wide, returns the shortest prefix length that is allowed.
    pub(super) fn excess(self) -> Option<u8> {
        let (first, last) = match self {
            Self::Prefix(prefix) => (prefix.first(), prefix.last()),
            Self::Range(first, last) => (first, last),
        };
        let (shortest, longest) = lengths(first).into_inner();
        ((number(last) - number(first)) >> (longest - shortest) > 0).then_some(shortest)
    }
}

/// The fewest prefixes that hold just the addresses of a range.
pub(super) fn prefixes_between(first: IpAddr, last: IpAddr) -> impl Iterator<Item = Prefix> {
    let subnets: Option<IpSubnets> = match (first, last) {
        (IpAddr::V4(first), IpAddr::V4(last)) => Some(Ipv4Subnets::new(first, last, 0).into()),
        (IpAddr::V6(first), IpAddr::V6(last)) => Some(Ipv6Subnets::new(first, last, 0).into()),
        _ => None,
    };
    subnets.into_iter().flatten().map(|subnet| Prefix::around(subnet.addr(), subnet.prefix_len()))
}

fn masked(text: &str) -> Option<Extent> {
    let (network, mask) = text.split_once('/')?;
    let length = ipnet::ipv4_mask_to_prefix(mask.parse().ok()?).ok()?;
    Some(Extent::Prefix(Prefix::around(network.parse::<Ipv4Addr>().ok()?.into(), length)))
}

fn range(text: &str) -> Option<Extent> {
    let (first, last) = text.split_once(['-', '–']).map(|(first, last)| (first.trim_end(), last.trim_start()))?;
    let with_last_octet = || [first.rsplit_once('.')?.0, ".", last].concat().parse().ok();
    let (first, last): (IpAddr, IpAddr) = (first.parse().ok()?, last.parse().ok().or_else(with_last_octet)?);
    (first.is_ipv4() == last.is_ipv4() && first <= last).then_some(Extent::Range(first, last))
}

/// The lengths that an entry of this family can have.
fn lengths(address: IpAddr) -> core::ops::RangeInclusive<u8> {
    if address.is_ipv4() { SHORTEST_IPV4..=32 } else { SHORTEST_IPV6..=128 }
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// Whether the words contain exactly two addresses of one family, which may be the ends of a range.
///
/// Such a pair is ambiguous. Reading a range as two addresses would lose the addresses between them. Reading two
/// addresses as a range would confirm other people's addresses.
pub(super) fn may_be_range<'w>(words: impl Iterator<Item = &'w str> + Clone) -> bool {
    [true, false].into_iter().any(|is_ipv4| {
        let addresses = words.clone().filter_map(|word| word.parse::<IpAddr>().ok());
        let mut family = addresses.filter(|address| address.is_ipv4() == is_ipv4);
        matches!(
            [family.next(), family.next(), family.next()],
            [Some(first), Some(last), None]
                if number(last).saturating_sub(number(first)) > 1 && Extent::Range(first, last).excess().is_none()
        )
    })
}

/// Whether a word beside an address may give the size of a network: as a mask, a length or a count.
pub(super) fn may_be_size(word: &str, address: IpAddr) -> bool {
    if let Ok(mask) = word.parse::<Ipv4Addr>() {
        return matches!(mask.octets(), [0 | 255, ..]);
    }
    word.trim_start_matches('/').parse::<u32>().is_ok_and(|size| {
        let (shortest, longest) = lengths(address).into_inner();
        let is_count = size > 1 && size.is_power_of_two() && number(address).is_multiple_of(size.into());
        (shortest.into()..longest.into()).contains(&size) || is_count
    })
}

/// Whether text was meant as an address, valid or not. A date, a time, a version or a host name does not count.
///
/// In a format that mixes addresses with other text, this keeps a damaged entry from being skipped as a comment.
pub(super) fn resembles_address(text: &str) -> bool {
    let end = text.find(|character: char| !character.is_ascii_hexdigit() && !".:*".contains(character));
    let (address, rest) = text.split_at(end.unwrap_or(text.len()));
    let count = |separator| address.bytes().filter(|&byte| byte == separator).count();
    let is_dotted = address.starts_with(|first: char| first.is_ascii_digit())
        && (count(b'.') >= 3 || count(b'.') >= 1 && (rest.starts_with('/') || address.ends_with('*')));
    let is_grouped = address.contains("::") && address.contains(|digit: char| digit.is_ascii_digit())
        || count(b':') >= 3
        || address.starts_with("::") && rest.starts_with('/');
    is_dotted || is_grouped
}
