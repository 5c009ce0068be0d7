//! What a log has in the place of a client's address.

use std::net::IpAddr;

use sailcheck_core::{Prefix, client_address};

/// The longest prefixes that are routed on the internet, so one party holds each.
const NETWORK_LENGTH_IPV4: u8 = 24;
const NETWORK_LENGTH_IPV6: u8 = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    Address(IpAddr),
    /// The server has looked the address up, as Apache does with `HostnameLookups On`.
    HostName,
    /// Such as `192.0.2.xxx`.
    CrossedOut,
    Missing,
}

impl Client {
    pub fn read(text: &[u8]) -> Self {
        client_address(text).map_or_else(|| Self::without_address(text), Self::Address)
    }

    fn without_address(text: &[u8]) -> Self {
        let Some(dot) = memchr::memrchr(b'.', text) else { return Self::Missing };
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        match &text[dot + 1..] {
            [b'x' | b'X' | b'*', ..] if text.iter().all(|byte| b"0123456789.xX*".contains(byte)) => Self::CrossedOut,
            [b'a'..=b'z' | b'A'..=b'Z', ..] if text.iter().all(is_in_name) => Self::HostName,
            _ => Self::Missing,
        }
    }

    pub fn address(self) -> Option<IpAddr> {
        if let Self::Address(address) = self { Some(address) } else { None }
    }
}

pub fn network_of(address: IpAddr) -> Prefix {
    Prefix::around(address, if address.is_ipv4() { NETWORK_LENGTH_IPV4 } else { NETWORK_LENGTH_IPV6 })
}

/// A number for the address's network, which is cheaper to count by than the network is.
#[inline]
pub fn network_number(address: IpAddr) -> u64 {
    match address {
        IpAddr::V4(address) => u64::from(address.to_bits() >> (32 - NETWORK_LENGTH_IPV4)),
        IpAddr::V6(address) => 1 << 63 | (address.to_bits() >> (128 - NETWORK_LENGTH_IPV6)) as u64,
    }
}

/// If the address ends in zeros, as anonymised addresses do: the length of the prefix that was kept.
#[inline]
pub fn masked_length(address: IpAddr) -> Option<u8> {
    match address {
        IpAddr::V4(address) => match address.to_bits().trailing_zeros() {
            16.. => Some(16),
            8.. => Some(24),
            _ => None,
        },
        IpAddr::V6(address) => match address.to_bits().trailing_zeros() {
            80.. => Some(48),
            64.. => Some(64),
            _ => None,
        },
    }
}
