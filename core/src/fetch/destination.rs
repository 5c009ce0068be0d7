//! Which addresses may be connected to. Nothing turns this test off, and example mode does not widen it.

use alloc::vec::Vec;
use core::fmt;
use core::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::Refusal;
use crate::Space;

/// The most addresses of one host that are tried, so that a long answer cannot drive a port scan. All are tested.
pub const MAX_DESTINATIONS: usize = 8;

/// An address and port that passed. Only [`Route::destinations`](super::Route::destinations) makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination(SocketAddr);

impl Destination {
    /// Where to connect.
    pub fn socket_address(self) -> SocketAddr {
        self.0
    }
}

/// Tests all of an answer. The families then take turns, so that one without a route does not use up the attempts.
pub(super) fn destinations(answer: &[IpAddr], port: u16) -> Result<Vec<Destination>, Refusal> {
    answer.iter().copied().try_for_each(test_address)?;
    let mut ordered: Vec<Destination> = Vec::new();
    while ordered.len() < MAX_DESTINATIONS {
        let all = answer.iter().map(|&address| Destination(SocketAddr::new(address, port)));
        let mut untried = all.filter(|destination| !ordered.contains(destination));
        let last_family = ordered.last().map(|last| last.0.is_ipv4());
        let other_family = untried.clone().find(|destination| Some(destination.0.is_ipv4()) != last_family);
        let Some(next) = other_family.or_else(|| untried.next()) else { break };
        ordered.push(next);
    }
    Ok(ordered)
}

pub(super) fn test_address(address: IpAddr) -> Result<(), Refusal> {
    if obstacle(address).is_some() { Err(Refusal::NotPublic(address)) } else { Ok(()) }
}

pub(super) fn write_refusal(f: &mut fmt::Formatter<'_>, address: IpAddr) -> fmt::Result {
    write!(f, "only public addresses are fetched, and {address}")?;
    if let Some(embedded) = through_nat64(address) {
        write!(f, " leads through NAT64 to {embedded}, which")?;
    }
    match obstacle(address) {
        Some(block) => write!(f, " is in {block}"),
        None => f.write_str(" is not one"),
    }
}

fn obstacle(address: IpAddr) -> Option<impl fmt::Display> {
    let address = through_nat64(address).map_or(address, IpAddr::V4);
    Space::Public.obstacle(address, if address.is_ipv4() { 32 } else { 128 })
}

/// The IPv4 address that one in `64:ff9b::/96` stands for (RFC 6052). An IPv6-only cluster gets no other answer.
fn through_nat64(address: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(address) = address else { return None };
    let is_translated = address.segments().starts_with(&[0x64, 0xff9b, 0, 0, 0, 0]);
    is_translated.then(|| Ipv4Addr::from_bits(address.to_bits() as u32))
}
