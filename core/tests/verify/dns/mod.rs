//! Reverse DNS, on a simulated clock and against a simulated resolver.

mod budget;
mod cache;
mod lookup;
mod pattern;
mod resolver;
mod table;

use std::net::{IpAddr, Ipv4Addr};

use sailcheck_core::{DnsServers, HostPattern, Hosts, Timestamp};

use crate::NOW;
use resolver::Resolver;

fn patterns() -> [HostPattern; 1] {
    ["crawl-*.example.org".parse().unwrap()]
}

fn at(millis: i64) -> Timestamp {
    Timestamp::from_millis(NOW.millis() + millis)
}

fn ipv4(bits: u32) -> IpAddr {
    Ipv4Addr::from_bits(11 << 24 | bits).into()
}

fn looked_up(address: IpAddr, resolver: Resolver) -> Hosts {
    resolver::look_up(address, &patterns(), &[resolver], &mut DnsServers::over_udp(1), NOW).hosts
}

fn round_trip(address: IpAddr, ttl: u32) -> Resolver {
    let kind = if address.is_ipv4() { "A" } else { "AAAA" };
    Resolver::new([
        format!("{address} {ttl} PTR crawl-1.example.org"),
        format!("crawl-1.example.org 999999 {kind} {address}"),
    ])
}

fn passing(address: IpAddr, ttl: u32) -> Hosts {
    looked_up(address, round_trip(address, ttl))
}

fn denied() -> Hosts {
    looked_up(ipv4(1), Resolver::empty())
}
