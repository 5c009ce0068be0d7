//! What a log has in the place of a client's address.

use std::net::{IpAddr, Ipv4Addr};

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
        if let Some(address) = client_address(text) {
            return Self::Address(address);
        }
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

/// A short cut to what [`client_address`] gives. Every line comes here.
#[inline(always)]
pub fn plain_ipv4(mut text: &[u8]) -> Option<Ipv4Addr> {
    let mut octets = [0; 4];
    for (place, octet) in octets.iter_mut().enumerate() {
        let digit = |byte: u8| u32::from(byte - b'0');
        let (value, rest) = match *if place == 0 { text } else { text.strip_prefix(b".")? } {
            [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ref rest @ ..] => {
                (100 * digit(a) + 10 * digit(b) + digit(c), rest)
            }
            [a @ b'1'..=b'9', b @ b'0'..=b'9', ref rest @ ..] => (10 * digit(a) + digit(b), rest),
            [a @ b'0'..=b'9', ref rest @ ..] => (digit(a), rest),
            _ => return None,
        };
        (*octet, text) = (value.try_into().ok()?, rest);
    }
    text.is_empty().then_some(octets.into())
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

/// If the address ends in the zeros that anonymising leaves: the length of the prefix in which the client then is.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let parts = ["0", "7", "10", "199", "255", "3", "42", "256", "00", "012", "1000", "", "x"];
        let mut valid = 0;
        for _ in 0..20_000 {
            let text = (0..random.usize(3..6)).map(|_| random.choice(parts).unwrap()).collect::<Vec<_>>().join(".");
            assert_eq!(plain_ipv4(text.as_bytes()), text.parse().ok(), "{text}");
            valid += usize::from(text.parse::<Ipv4Addr>().is_ok());
        }
        assert!(valid > 100);
    }
}
