//! What is kept of lookups, and for how long.

use std::net::IpAddr;

use sailcheck_core::{Cached, DnsCache, DnsResult, Hosts, Timestamp};

use super::{Resolver, at, denied, ipv4, looked_up, passing, patterns, round_trip};
use crate::NOW;

/// Starts and ends a lookup.
fn store(cache: &mut DnsCache, address: IpAddr, hosts: Hosts, now: Timestamp) {
    assert_eq!(cache.poll(address, &patterns(), now), Cached::Start);
    cache.handle(address, hosts, now);
}

fn known(cache: &mut DnsCache, address: IpAddr, now: Timestamp) -> Option<DnsResult> {
    match cache.clone().poll(address, &patterns(), now) {
        Cached::Known(hosts) => Some(hosts.test(&patterns())),
        _ => None,
    }
}

#[test]
fn simultaneous_requests_share_one_lookup() {
    let mut cache = DnsCache::new();
    assert_eq!(cache.poll(ipv4(1), &patterns(), NOW), Cached::Start);
    let mapped = "::ffff:11.0.0.1".parse().unwrap();
    assert!((1..100).all(|millis| cache.poll(mapped, &patterns(), at(millis)) == Cached::Running));
    // A front end that never ends its lookup does not block the address for good.
    assert_eq!(cache.poll(ipv4(1), &patterns(), at(5000)), Cached::Start);
}

#[test]
fn a_result_is_kept_for_its_ttl_within_bounds() {
    let denied_for = |own, last| {
        let mut resolver = Resolver::empty();
        resolver.negative_ttls = (own, last);
        looked_up(ipv4(1), resolver)
    };
    let behaving = |behaviour, owner| looked_up(ipv4(1), round_trip(ipv4(1), 600).behaving(behaviour, owner));
    let behind_alias = ["11.0.0.1 90 CNAME a.test", "a.test PTR crawl-1.example.org", "crawl-1.example.org A 11.0.0.1"];
    for (hosts, result, seconds) in [
        (passing(ipv4(1), 600), DnsResult::Passes, 600),
        (passing(ipv4(1), 0), DnsResult::Passes, 60),
        (passing(ipv4(1), u32::MAX), DnsResult::Passes, 86_400),
        (looked_up(ipv4(1), Resolver::new(behind_alias)), DnsResult::Passes, 90),
        (denied_for(900, 120), DnsResult::Denies, 120),
        (denied_for(130, 900), DnsResult::Denies, 130),
        (denied_for(999_999, 999_999), DnsResult::Denies, 3600),
        (behaving("denying", "11.0.0.1"), DnsResult::Denies, 300),
        (behaving("servfail", "11.0.0.1"), DnsResult::Fails, 10),
        (behaving("refused", "crawl-1.example.org"), DnsResult::Fails, 10),
    ] {
        let cache = &mut DnsCache::new();
        store(cache, ipv4(1), hosts, NOW);
        let results = [seconds * 1000 - 1, seconds * 1000].map(|millis| known(cache, ipv4(1), at(millis)));
        assert_eq!(results, [Some(result), None], "{seconds}");
    }
}

#[test]
fn the_oldest_entry_makes_room_for_a_new_one_of_its_own_kind() {
    let cache = &mut DnsCache::new();
    let kinds = [(0, passing(ipv4(1), 3600)), (10_000, denied())];
    for (first, hosts) in &kinds {
        (*first..=first + 8192).for_each(|number| cache.handle(ipv4(number), hosts.clone(), at(number.into())));
    }
    for (first, _) in kinds {
        let is_kept = [0, 1, 8192].map(|number| known(cache, ipv4(first + number), at(20_000)).is_some());
        assert_eq!(is_kept, [false, true, true]);
    }
}

#[test]
fn a_failure_displaces_no_success_and_a_denial_does() {
    let cache = &mut DnsCache::new();
    store(cache, ipv4(1), passing(ipv4(1), 3600), NOW);
    cache.handle(ipv4(1), Hosts::failed(), at(1000));
    assert_eq!(known(cache, ipv4(1), at(60_000)), Some(DnsResult::Passes));
    cache.handle(ipv4(1), denied(), at(60_000));
    assert_eq!(known(cache, ipv4(1), at(60_000)), Some(DnsResult::Denies));
}

#[test]
fn a_name_that_only_a_new_bundle_wants_is_never_denied_and_is_looked_up_again() {
    let mut cache = DnsCache::new();
    let hosts = looked_up(ipv4(1), Resolver::new(["11.0.0.1 PTR bot.example.net"]));
    let later = [".example.net".parse().unwrap()];
    assert_eq!([hosts.test(&patterns()), hosts.test(&later)], [DnsResult::Denies, DnsResult::Fails]);
    store(&mut cache, ipv4(1), hosts, NOW);
    assert_eq!(known(&mut cache, ipv4(1), at(10_000)), Some(DnsResult::Denies));
    assert_eq!(cache.poll(ipv4(1), &later, at(10_000)), Cached::Start);
}

#[test]
fn a_failed_lookup_for_a_new_bundle_is_not_repeated_at_once() {
    let mut cache = DnsCache::new();
    let zone = ["11.0.0.1 PTR crawl-1.example.org", "11.0.0.1 PTR bot.example.net", "crawl-1.example.org A 11.0.0.1"];
    store(&mut cache, ipv4(1), looked_up(ipv4(1), Resolver::new(zone)), NOW);
    let later = [".example.net".parse().unwrap()];
    assert_eq!(cache.poll(ipv4(1), &later, at(20_000)), Cached::Start);
    cache.handle(ipv4(1), Hosts::failed(), at(20_000));
    assert!(matches!(cache.poll(ipv4(1), &later, at(29_999)), Cached::Known(_)));
    assert_eq!(cache.poll(ipv4(1), &later, at(30_000)), Cached::Start);
}

#[test]
fn a_result_passes_between_caches_whole_or_not_at_all() {
    let hosts = passing(ipv4(1), 600);
    let text = hosts.to_text();
    assert_eq!(Hosts::from_text(text.as_bytes()), Some(hosts));
    assert!((0..text.len()).all(|end| Hosts::from_text(&text.as_bytes()[..end]).is_none()));
}
