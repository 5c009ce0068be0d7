//! Which server a lookup asks, when it believes a denial, and what it makes of JSON.

use sailcheck_core::DnsResult::{Denies, Fails, Passes};
use sailcheck_core::{DnsReply, DnsResult, DnsServers, HostStatus, Lookup};
use serde_json::{Value, json};

use super::resolver::{HEALTH_TESTS, Resolver, Run, look_up};
use super::{at, ipv4, looked_up, patterns, round_trip};
use crate::NOW;

const REVERSE: &str = "1.0.0.11.in-addr.arpa";
const HOST: &str = "crawl-1.example.org";

fn health_tests(run: &Run) -> usize {
    run.sent.iter().filter(|(_, name, _)| HEALTH_TESTS.contains(&name.as_str())).count()
}

#[test]
fn servers_are_asked_in_order_and_one_at_a_time() {
    // The server and the timeout in seconds of each packet.
    type Packets = &'static [(usize, u32)];
    let rows: [(&[&str], DnsResult, Packets); 9] = [
        (&[], Fails, &[]),
        (&["honest", "denying"], Passes, &[(0, 1), (0, 1)]),
        (&["servfail", "honest"], Passes, &[(0, 1), (1, 1), (1, 1)]),
        (&["referral", "dead", "honest"], Passes, &[(0, 1), (1, 1), (2, 1), (2, 1)]),
        (&["denying", "honest"], Passes, &[(0, 1), (0, 1), (0, 1), (1, 1), (1, 1)]),
        (&["refused", "refused", "refused", "honest"], Fails, &[(0, 1), (1, 1), (2, 1)]),
        (&["dead"], Fails, &[(0, 1), (0, 2), (0, 4)]),
        (&["lying"], Fails, &[(0, 1), (0, 2), (0, 4)]),
        (&["dead", "dead"], Fails, &[(0, 1), (1, 1), (0, 2), (1, 2), (0, 4), (1, 4), (0, 4)]),
    ];
    for (behaviours, result, expected) in rows {
        let resolvers: Vec<_> = behaviours.iter().map(|how| round_trip(ipv4(1), 60).behaving(how, "")).collect();
        let run = look_up(ipv4(1), &patterns(), &resolvers, &mut DnsServers::over_udp(resolvers.len()), NOW);
        let sent: Vec<_> = run.sent.iter().map(|&(server, _, timeout_ms)| (server, timeout_ms / 1000)).collect();
        assert_eq!((run.hosts.test(&patterns()), sent.as_slice()), (result, expected), "{behaviours:?}");
    }
}

#[test]
fn a_server_that_failed_one_question_is_asked_the_next() {
    let resolvers = [REVERSE, HOST].map(|name| round_trip(ipv4(1), 60).behaving("servfail", name));
    let run = look_up(ipv4(1), &patterns(), &resolvers, &mut DnsServers::over_udp(2), NOW);
    assert_eq!(run.hosts.test(&patterns()), Passes);
}

#[test]
fn a_denial_counts_once_the_server_has_named_a_well_known_address() {
    for (first, second, result, tests, warnings) in [
        ("honest", "denying", Denies, 1, 0),
        ("denying", "honest", Denies, 2, 0),
        ("dead", "honest", Denies, 2, 0),
        ("denying", "servfail", Fails, 2, 0),
        ("denying", "denying", Fails, 2, 1),
        ("empty", "empty", Fails, 2, 1),
    ] {
        let resolver = Resolver::empty().behaving(first, "8.8.8.8").behaving(second, "1.1.1.1");
        let run = look_up(ipv4(1), &patterns(), &[resolver], &mut DnsServers::over_udp(1), NOW);
        let found = (run.hosts.test(&patterns()), health_tests(&run), run.warnings);
        assert_eq!(found, (result, tests, warnings), "{first} {second}");
    }
}

#[test]
fn a_working_server_is_believed_for_an_hour_and_a_denying_one_is_tested_again_after_a_minute() {
    let servers = &mut DnsServers::over_udp(1);
    for (millis, behaviour, address, result, tests) in [
        (0, "honest", ipv4(1), Passes, 0),
        (3_599_999, "honest", ipv4(2), Denies, 0),
        (3_600_000, "denying", ipv4(1), Fails, 2),
        (3_659_999, "honest", ipv4(2), Fails, 0),
        (3_660_000, "honest", ipv4(2), Denies, 1),
        (3_660_001, "honest", ipv4(2), Denies, 0),
    ] {
        let resolver = round_trip(ipv4(1), 60).behaving(behaviour, "");
        let run = look_up(address, &patterns(), &[resolver], servers, at(millis));
        assert_eq!((run.hosts.test(&patterns()), health_tests(&run)), (result, tests), "{millis}");
    }
}

#[test]
fn neither_another_server_nor_the_name_of_a_private_address_vouches_for_a_server() {
    let private = "10.0.0.1".parse().unwrap();
    let servers = &mut DnsServers::over_udp(2);
    look_up(private, &patterns(), &[round_trip(private, 60)], servers, NOW);
    let resolvers = [Resolver::empty().behaving("refused", ""), round_trip(ipv4(1), 60)];
    look_up(ipv4(1), &patterns(), &resolvers, servers, NOW);
    assert_eq!(health_tests(&look_up(ipv4(2), &patterns(), &[Resolver::empty()], servers, NOW)), 1);
}

#[test]
fn further_names_are_denied_only_if_all_that_were_resolved_are_false() {
    let both = ["crawl-*.example.org", "bot.example.net"].map(|pattern| pattern.parse().unwrap());
    for (address, result) in [("11.0.0.2", Denies), ("11.0.0.1", Fails)] {
        let names = ["crawl-1.example.org", "crawl-2.example.org", "crawl-3.example.org", "bot.example.net"];
        let records =
            names.map(|name| format!("11.0.0.1 PTR {name}")).into_iter().chain([format!("{HOST} A {address}")]);
        let run = look_up(ipv4(1), &both, &[Resolver::new(records)], &mut DnsServers::over_udp(1), NOW);
        assert_eq!(run.hosts.test(&both[1..]), result);
    }
}

#[test]
fn a_reply_past_the_size_limit_fails() {
    for (count, is_answered) in [(1000, true), (2000, false)] {
        let resolver = Resolver::new((0..count).map(|number| format!("11.0.0.1 PTR host-{number}.example.com")));
        assert_eq!(looked_up(ipv4(1), resolver).is_answered(), is_answered);
    }
}

fn record(name: &str, kind: u16, data: &str) -> Value {
    json!({ "name": format!("{name}."), "type": kind, "TTL": 900, "data": data })
}

/// A lookup whose reverse question has been answered with [`HOST`].
fn at_forward_question(servers: &mut DnsServers) -> Lookup {
    let mut lookup = Lookup::new(ipv4(1), 0, servers);
    let reply = json!({ "Status": 0, "Answer": [record(REVERSE, 12, "Crawl-1.Example.ORG.")] }).to_string();
    lookup.handle(DnsReply::Bytes(reply.as_bytes()), servers, &patterns(), NOW);
    lookup
}

#[test]
fn a_lookup_that_is_finished_early_has_failed() {
    let hosts = at_forward_question(&mut DnsServers::over_json()).finish();
    assert_eq!((hosts.names().next(), hosts.lifetime()), (Some((HOST, HostStatus::Unanswered)), 10));
}

#[test]
fn json_means_what_the_packet_would() {
    let a = |address| record(HOST, 1, address);
    let (own, soa) = ([a("11.0.0.1")], record("example.org", 6, "ns. admin. 1 2 3 4 120"));
    let (ns, alias) = (record("example.org", 2, "ns.example.org."), record(HOST, 5, "gone.example.org."));
    for (reply, result, lifetime) in [
        (json!({ "Status": 0, "Answer": own, "Comment": "Response from 192.0.2.1." }), Passes, 900),
        (json!({ "Status": 0, "Answer": own, "Comment": ["EDE(10): RRSIGs Missing"] }), Passes, 900),
        (json!({ "Status": 0, "Answer": [a("11.0.0.2")] }), Denies, 900),
        (json!({ "Status": 0, "Authority": [ns, soa] }), Denies, 120),
        (json!({ "Status": 0 }), Denies, 900),
        (json!({ "Status": 3, "Answer": [alias], "Authority": [soa] }), Denies, 120),
        (json!({ "Status": 3, "Comment": ["EDE(29): Synthesized"] }), Denies, 900),
        (json!({ "Status": 3, "Comment": ["EDE(0): Other"] }), Fails, 10),
        (json!({ "Status": 3, "extended_dns_errors": [{ "info_code": 16 }] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [a("11.0.0.2")], "Comment": ["EDE(17): Filtered"] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [a("11.0.0.2"), a("10.0.0.1")] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [a("127.0.0.1")] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [record("other.example", 1, "11.0.0.1")], "Authority": [soa] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [record(HOST, 16, "text")] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [record(HOST, 5, HOST)] }), Fails, 10),
        (json!({ "Status": 0, "Answer": [record(HOST, 5, "a&b.example")] }), Fails, 10),
        (json!({ "Status": 0, "Authority": [ns] }), Fails, 10),
        (json!({ "Status": 3, "Answer": own }), Fails, 10),
        (json!({ "Status": 3, "RA": false, "Authority": [soa] }), Fails, 10),
        (json!({ "Status": 3, "TC": true }), Fails, 10),
        (json!({ "error": "quota" }), Fails, 10),
    ] {
        let servers = &mut DnsServers::over_json();
        let mut lookup = at_forward_question(servers);
        lookup.handle(DnsReply::Bytes(reply.to_string().as_bytes()), servers, &patterns(), NOW);
        assert_eq!(lookup.poll(), None, "{reply}");
        let hosts = lookup.finish();
        assert_eq!((hosts.test(&patterns()), hosts.lifetime()), (result, lifetime), "{reply}");
    }
}

#[test]
fn cloudflare_is_not_tested_and_no_subrequest_is_repeated() {
    for (mut servers, reply, next) in [
        (DnsServers::cloudflare(), DnsReply::Bytes(br#"{"Status": 3}"#), None),
        (DnsServers::over_json(), DnsReply::Bytes(br#"{"Status": 3}"#), Some("8.8.8.8.in-addr.arpa.")),
        (DnsServers::over_json(), DnsReply::Timeout, None),
    ] {
        let mut lookup = Lookup::new(ipv4(1), 0, &servers);
        lookup.handle(reply, &mut servers, &patterns(), NOW);
        assert_eq!(lookup.poll().map(|question| question.name), next);
    }
}
