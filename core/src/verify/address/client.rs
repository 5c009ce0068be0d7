//! A request's address, and what it says of the sender.

use core::net::{IpAddr, Ipv4Addr, SocketAddr};

use crate::{Bundle, Timestamp};

/// Reads a client's address as platforms write it: bare, in brackets, or with a port.
///
/// An IPv4-mapped address is returned as the IPv4 address in it (Section 4.4.3).
#[inline]
pub fn client_address(text: &[u8]) -> Option<IpAddr> {
    bare_ipv4(text).map(IpAddr::V4).or_else(|| any_address(text))
}

/// Most addresses are of this kind. The standard library takes three times as long for them.
#[inline]
fn bare_ipv4(text: &[u8]) -> Option<Ipv4Addr> {
    let digit = |byte: u8| u32::from(byte - b'0');
    let (mut bits, mut rest) = (0, text);
    for index in 0..4 {
        let (octet, after) = match *if index == 0 { rest } else { rest.strip_prefix(b".")? } {
            [a @ b'1'..=b'2', b @ b'0'..=b'9', c @ b'0'..=b'9', ref after @ ..] => {
                (100 * digit(a) + 10 * digit(b) + digit(c), after)
            }
            [a @ b'1'..=b'9', b @ b'0'..=b'9', ref after @ ..] => (10 * digit(a) + digit(b), after),
            [a @ b'0'..=b'9', ref after @ ..] => (digit(a), after),
            _ => return None,
        };
        (bits, rest) = (bits << 8 | u32::from(u8::try_from(octet).ok()?), after);
    }
    rest.is_empty().then_some(Ipv4Addr::from_bits(bits))
}

#[inline(never)]
fn any_address(text: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(text.trim_ascii()).ok()?;
    let in_brackets = || text.strip_prefix('[')?.strip_suffix(']')?.parse().ok().map(IpAddr::V6);
    // An address with a zone is on a local link.
    let with_port = || text.parse::<SocketAddr>().ok().filter(|_| !text.contains('%')).map(|socket| socket.ip());
    text.parse().ok().or_else(with_port).or_else(in_brackets).map(|address| address.to_canonical())
}

/// Whose an address is. Where several of these hold, the bundle has the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClientKind {
    /// The sender's own, as far as we know.
    Public = 0,
    /// A well-known CDN's. A list can still confirm it.
    Cdn = 1,
    /// It is missing, or not public.
    Private = 2,
    /// One of the site's `proxies`.
    Proxy = 3,
}

/// A request's address and time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Client {
    pub(crate) address: Option<IpAddr>,
    pub(crate) kind: ClientKind,
    /// Whether it may be a proxy's after all, because a list of the site's proxies is missing or has expired.
    pub(crate) is_in_doubt: bool,
    pub(crate) now: Timestamp,
}

impl Client {
    #[inline]
    pub(crate) fn new(bundle: &Bundle, address: Option<IpAddr>, now: Timestamp) -> Self {
        let (tables, address) = (bundle.tables(), address.map(|address| address.to_canonical()));
        let kind = match address.and_then(|address| tables.value_at(&tables.policy.client_kinds, address)) {
            Some(0) => ClientKind::Public,
            Some(1) => ClientKind::Cdn,
            Some(3) => ClientKind::Proxy,
            _ => ClientKind::Private,
        };
        Self { address, kind, is_in_doubt: now.millis() >= tables.policy.proxies_known_until.get(), now }
    }

    /// The address, if a crawler's list could hold it.
    pub(crate) fn listable_address(&self) -> Option<IpAddr> {
        self.address.filter(|_| matches!(self.kind, ClientKind::Public | ClientKind::Cdn))
    }

    /// The address, unless it is known to be a proxy's. A private one can be a client in the site's own network.
    pub(crate) fn own_address(&self) -> Option<IpAddr> {
        self.address.filter(|_| matches!(self.kind, ClientKind::Public | ClientKind::Private))
    }
}

impl Bundle {
    /// Whether no claim from the address is ever refuted: it is not public, or is a CDN's or the site's proxy.
    pub fn takes_for_proxy(&self, address: IpAddr) -> bool {
        Client::new(self, Some(address), Timestamp::EARLIEST).kind != ClientKind::Public
    }
}
