//! Which of a host's addresses are connected to, and in what order.

use alloc::vec::Vec;
use core::net::{IpAddr, SocketAddr};

use sailcheck_core::{Refusal, test_address};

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

/// Checks every address of a DNS answer. IPv4 and IPv6 then alternate, so that an unreachable family does not use up
/// the attempts.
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
