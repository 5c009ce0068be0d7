//! What a flood of false claims can and cannot take.

use std::net::{IpAddr, Ipv6Addr};

use sailcheck_core::{Cached, DnsBudget, DnsCache, Hosts, Timestamp};

use super::{at, denied, ipv4, passing, patterns};
use crate::NOW;

fn cache_with(budget: DnsBudget) -> DnsCache {
    let mut cache = DnsCache::new();
    cache.set_budget(budget);
    cache
}

/// An address in one of many /48s.
fn ipv6(network: u32, host: u32) -> IpAddr {
    Ipv6Addr::from_bits(0x2a00 << 112 | u128::from(network) << 80 | u128::from(host)).into()
}

/// Whether a lookup starts. It ends at once with `result`, or else stalls.
fn starts(cache: &mut DnsCache, address: IpAddr, result: Option<&Hosts>, now: Timestamp) -> bool {
    let starts = cache.poll(address, &patterns(), now) == Cached::Start;
    if let Some(hosts) = result.filter(|_| starts) {
        cache.handle(address, hosts.clone(), now);
    }
    starts
}

#[test]
fn a_flood_stays_within_the_budget_of_each_period() {
    let denied = denied();
    for (budget, networks, per_period) in
        [(DnsBudget::Server, 1, 64), (DnsBudget::Isolate, 30_000, 500), (DnsBudget::Server, 30_000, 5000)]
    {
        let cache = &mut cache_with(budget);
        let flood = (0..30_000).filter(|&n| starts(cache, ipv6(n % networks, n), Some(&denied), at(n.into())));
        assert_eq!(flood.count(), 3 * per_period, "{budget:?}");
    }
}

#[test]
fn a_hundred_false_claims_a_second_from_eight_networks_keep_no_new_crawler_from_its_lookup() {
    let denied = denied();
    for budget in [DnsBudget::Server, DnsBudget::Isolate] {
        for result in [Some(&denied), None] {
            let cache = &mut cache_with(budget);
            for number in 0..6000 {
                let now = at(10 * i64::from(number));
                starts(cache, ipv6(number % 8, number), result, now);
                // Two a second, each from a network of its own.
                let crawler = ipv4(number << 8);
                assert!(number % 50 != 49 || starts(cache, crawler, Some(&passing(crawler, 600)), now), "{budget:?}");
            }
        }
    }
}

#[test]
fn no_flood_takes_the_share_of_crawlers_networks_or_of_renewals() {
    let denied = denied();
    for (budget, result, flood, reserve) in [
        (DnsBudget::Server, Some(&denied), 5000, 1250),
        (DnsBudget::Isolate, Some(&denied), 500, 125),
        (DnsBudget::Server, None, 512, 128),
        (DnsBudget::Isolate, None, 128, 32),
    ] {
        let cache = &mut cache_with(budget);
        let crawlers: Vec<_> = (0..200).map(|network| ipv4(network << 8 | 255)).collect();
        crawlers.iter().for_each(|&crawler| cache.handle(crawler, passing(crawler, 60), NOW));
        let mut count = |addresses: Vec<IpAddr>| {
            addresses.into_iter().filter(|&address| starts(cache, address, result, at(60_000))).count()
        };
        assert_eq!(count((0..6000).map(|network| ipv6(network, 1)).collect()), flood);
        assert_eq!(count(vec![ipv4(200 << 8)]), 0, "the next /24 has no share");
        assert_eq!(count((0..2000).map(|n| ipv4((n % 200) << 8 | (n / 200))).collect()), reserve);
        assert_eq!(count(crawlers), if result.is_some() { 200 } else { reserve });
    }
}

#[test]
fn stalled_lookups_of_one_network_leave_room_for_others() {
    let cache = &mut cache_with(DnsBudget::Isolate);
    let mut count = |network| (0..100).filter(|&host| starts(cache, ipv6(network, host), None, NOW)).count();
    assert_eq!([0, 1, 2, 3].map(&mut count), [32, 32, 2, 2]);
}
