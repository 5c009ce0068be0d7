//! Addresses and prefixes, and the source address of a request.

#[cfg(feature = "compile")]
pub(crate) mod notation;
mod prefix;
mod space;

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

pub use prefix::Prefix;
pub use space::Space;

/// What Cloudflare shows as the client when another zone's Worker made the request.
const CLOUDFLARE_WORKER: Ipv6Addr = Ipv6Addr::new(0x2a06, 0x98c0, 0x3600, 0, 0, 0, 0, 0x103);

/// Reads a source address as platforms write it: bare, in brackets, or with a port.
///
/// An IPv4-mapped address is returned as the IPv4 address in it (Section 4.4.3).
pub fn source_address(text: &[u8]) -> Option<IpAddr> {
    let text = core::str::from_utf8(text.trim_ascii()).ok()?;
    let address = if let Some(bracketed) = text.strip_prefix('[') {
        let (address, rest) = bracketed.split_once(']')?;
        let port_is_sound = rest.is_empty() || rest.strip_prefix(':').is_some_and(is_port);
        IpAddr::V6(address.parse().ok().filter(|_| port_is_sound)?)
    } else if let Ok(address) = text.parse() {
        address
    } else {
        let (address, _) = text.split_once(':').filter(|(_, port)| is_port(port))?;
        IpAddr::V4(address.parse().ok()?)
    };
    Some(address.to_canonical())
}

fn is_port(text: &str) -> bool {
    !text.starts_with('+') && text.parse::<u16>().is_ok()
}

/// The client of a request that Cloudflare received, from `CF-Connecting-IP` and `CF-Connecting-IPv6`.
///
/// A client can set the second header. It counts only under Pseudo IPv4, where Cloudflare writes it
/// and puts a class E address in the first.
pub fn cloudflare_address<T: AsRef<[u8]>>(connecting_ip: &[u8], connecting_ipv6: impl FnOnce() -> T) -> Option<IpAddr> {
    let address = match source_address(connecting_ip)? {
        IpAddr::V4(pseudo) if pseudo >= Ipv4Addr::new(240, 0, 0, 0) => source_address(connecting_ipv6().as_ref())?,
        address => address,
    };
    (address != CLOUDFLARE_WORKER).then_some(address)
}
