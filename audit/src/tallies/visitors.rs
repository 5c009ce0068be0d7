//! The networks of the requests that name no crawler. A scraper with a browser's header shows only here.

use std::net::IpAddr;

use crate::client::network_number;
use crate::counts::Traffic;
use crate::headers::start_of;
use crate::tally::Tally;

/// A network that sends more than one request in 10,000 is never forgotten.
const MAX_NETWORKS: usize = 20_000;

/// A network with fewer requests is not reported, so its header need not be kept.
pub const FEWEST_FROM_A_BUSY_NETWORK: u64 = 20;

pub struct Visitors(pub Tally<u64, VisitorNetwork>);

#[derive(Default)]
pub struct VisitorNetwork {
    pub traffic: Traffic,
    /// The address that sent most, if one sent over half, and its lead. This is Boyer and Moore's majority vote.
    pub leader: Option<(IpAddr, u64)>,
    /// One of its headers.
    pub user_agent: Option<Box<[u8]>>,
}

impl Visitors {
    pub fn new() -> Self {
        Self(Tally::new(MAX_NETWORKS))
    }

    pub fn add(&mut self, address: IpAddr, user_agent: &[u8], traffic: Traffic) {
        let requests = traffic.requests;
        self.0.add(&network_number(address), requests, |network| {
            network.traffic += traffic;
            network.leader = Some(match network.leader {
                Some((leader, lead)) if leader == address => (leader, lead + requests),
                Some((leader, lead)) if lead >= requests => (leader, lead - requests),
                other => (address, requests - other.map_or(0, |(_, lead)| lead)),
            });
            if network.user_agent.is_none() && network.traffic.requests >= FEWEST_FROM_A_BUSY_NETWORK {
                network.user_agent = Some(start_of(user_agent).into());
            }
        });
    }
}
