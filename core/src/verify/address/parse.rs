//! Reading a client's address.
//!
//! The standard library's parser would be a fifth of a crawler's request, so the two usual forms have their own. A
//! property test and the fuzzer hold them to the standard library's results.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

/// Reads a client's address as platforms write it: bare, in brackets, or with a port.
///
/// An IPv4-mapped address is returned as the IPv4 address in it (Section 4.4.3).
#[inline]
pub fn client_address(text: &[u8]) -> Option<IpAddr> {
    match bare_ipv4(text) {
        Some(address) => Some(address.into()),
        None => bare_ipv6(text).map(IpAddr::V6).or_else(|| any_form(text)).map(|address| address.to_canonical()),
    }
}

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

/// The value of each byte as a hexadecimal digit. Other bytes have a larger one.
static HEX_DIGITS: [u8; 256] = {
    let (mut digits, mut byte) = ([u8::MAX; 256], 0);
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// Groups of digits, with at most one `::` between two of them.
#[inline(never)]
fn bare_ipv6(text: &[u8]) -> Option<Ipv6Addr> {
    let (mut groups, mut count, mut gap_at) = ([0_u16; 8], 0, None);
    let (mut group, mut digits) = (0, 0);
    for &byte in text {
        let digit = HEX_DIGITS[usize::from(byte)];
        if digit < 16 && digits < 4 {
            (group, digits) = (group << 4 | u16::from(digit), digits + 1);
        } else if byte == b':' && digits > 0 {
            *groups.get_mut(count)? = group;
            (count, group, digits) = (count + 1, 0, 0);
        } else if byte == b':' && count > 0 && gap_at.is_none() {
            gap_at = Some(count);
        } else {
            return None;
        }
    }
    *groups.get_mut(count).filter(|_| digits > 0)? = group;
    match (gap_at, 7 - count) {
        (None, 0) => {}
        (Some(start), missing @ 1..) => (start..=count).rev().for_each(|index| groups.swap(index, index + missing)),
        _ => return None,
    }
    Some(groups.into())
}

#[inline(never)]
fn any_form(text: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(text.trim_ascii()).ok()?;
    let in_brackets = || text.strip_prefix('[')?.strip_suffix(']')?.parse().ok().map(IpAddr::V6);
    // An address with a zone is on a local link.
    let with_port = || text.parse::<SocketAddr>().ok().filter(|_| !text.contains('%')).map(|socket| socket.ip());
    text.parse().ok().or_else(with_port).or_else(in_brackets)
}
