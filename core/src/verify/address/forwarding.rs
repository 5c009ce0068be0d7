//! Which address to believe behind a proxy. Every front end asks here, and `docs/guides/client-address.md` compares them.
//!
//! The rule is always the same: an address counts only if the site's own proxy wrote it.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::{Bundle, client_address};

/// What Cloudflare shows as the client when another zone's Worker made the request.
const CLOUDFLARE_WORKER: Ipv6Addr = Ipv6Addr::new(0x2a06, 0x98c0, 0x3600, 0, 0, 0, 0, 0x103);

/// The entry of `X-Forwarded-For` that has `skipped` entries to its right. `lines` are the header's, in their order.
///
/// Each proxy appends its peer, so all that stands further left is the client's own word. With too few entries there
/// is therefore no address, and never the leftmost.
pub fn forwarded_entry<'h>(lines: impl DoubleEndedIterator<Item = &'h [u8]>, skipped: usize) -> Option<&'h [u8]> {
    lines.rev().flat_map(|line| line.rsplit(|&byte| byte == b',')).nth(skipped).map(<[u8]>::trim_ascii)
}

impl Bundle {
    /// The client that a forwarding header names, unless the peer is public and no proxy that the site knows.
    ///
    /// Such a peer has come past the proxies, and wrote the header itself.
    pub fn forwarded_client(&self, named: Option<IpAddr>, peer: Option<IpAddr>) -> Option<IpAddr> {
        named.filter(|&named| peer.is_none_or(|peer| peer == named || self.takes_for_proxy(peer)))
    }
}

/// The client of a request that Cloudflare received, from `CF-Connecting-IP` and `CF-Connecting-IPv6`.
///
/// A client can set the second header. It counts only under Pseudo IPv4, where Cloudflare writes it
/// and puts a class E address in the first.
pub fn cloudflare_address<T: AsRef<[u8]>>(connecting_ip: &[u8], connecting_ipv6: impl FnOnce() -> T) -> Option<IpAddr> {
    let address = match client_address(connecting_ip)? {
        IpAddr::V4(pseudo) if pseudo >= Ipv4Addr::new(240, 0, 0, 0) => client_address(connecting_ipv6().as_ref())?,
        address => address,
    };
    (address != CLOUDFLARE_WORKER).then_some(address)
}

/// The address that Envoy gives as a request's source.
///
/// Unless `use_remote_address` is set, Envoy takes it from the last entry of `X-Forwarded-For`. With that setting,
/// Envoy has appended its peer to the header, so a source from there is an earlier entry. Only a connection has a port.
#[derive(Clone, Copy, Debug)]
pub struct EnvoySource {
    /// The address, without its port.
    pub address: IpAddr,
    has_port: bool,
}

impl EnvoySource {
    /// Reads `192.0.2.1:0` or `[2001:db8::1]:443`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (host, port) = text.split_at(text.iter().rposition(|&byte| byte == b':')?);
        let bare = if let [b'[', bare @ .., b']'] = host { bare } else { host };
        Some(Self { address: client_address(bare)?, has_port: port != b":0" })
    }

    /// Whether the client may have chosen it. A last entry that we cannot read may be one that Envoy could.
    pub fn is_senders_word(&self, forwarded_for: &[u8]) -> bool {
        let last = || forwarded_entry([forwarded_for].into_iter(), 0).and_then(client_address);
        !self.has_port && last().is_none_or(|last| last == self.address)
    }
}
