//! A reader never guesses: ranges, messages that hold an address, and addresses that a list sets apart.

use std::net::{IpAddr, Ipv4Addr};

use sailcheck_core::{AddressList, Space};

use crate::{faults, parse_list, prefixes, valid};

fn error(list: &str) -> &'static str {
    let checked = parse_list(list);
    assert!(checked.value.is_none(), "{list} gives {}", prefixes(list));
    checked.errors().next().unwrap().code
}

#[test]
fn a_range_is_read_as_the_addresses_in_it() {
    for list in [
        "11.0.0.0-11.0.0.255",
        "11.0.0.0 - 11.0.0.255,Ohio",
        "11.0.0.0–255",
        "11.0.0.0/255.255.255.0",
        r#"["11.0.0.0-11.0.0.255"]"#,
        r#"[{"start_ip": "11.0.0.0", "end_ip": "11.0.0.255"}]"#,
        r#"{"ranges": [{"to": "11.0.0.255", "from": "11.0.0.0", "count": 256}]}"#,
        r#"[{"ip": "11.0.0.0", "lastAddress": "11.0.0.255"}]"#,
        r#"[{"network": "11.0.0.0", "prefix_length": 24}]"#,
        r#"[{"PrefixLen": "/24", "ip": "11.0.0.0"}]"#,
        r#"[{"address": "11.0.0.0", "netmask": "255.255.255.0"}]"#,
        r#"[{"ip_address": "11.0.0.0", "prefixLength": 24.0}]"#,
    ] {
        assert_eq!(prefixes(list), "11.0.0.0/24", "{list}");
    }
    assert_eq!(prefixes("11.0.0.112-116"), "11.0.0.112/30 11.0.0.116/32");
    assert_eq!(prefixes("2001:db8::1-2001:db8::3"), "2001:db8::1/128 2001:db8::2/127");
}

#[test]
fn a_range_holds_each_of_its_addresses_once_and_no_other() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..500 {
        let first = random.u32(0x0b00_0000..0x0c00_0000);
        let bits = random.u32(..24);
        let last = first + random.u32(..1 << bits);
        let list = valid(parse_list(format!("{}-{}", Ipv4Addr::from(first), Ipv4Addr::from(last))));
        let mut next = first;
        for prefix in list.prefixes(&[]) {
            assert_eq!(prefix.first(), IpAddr::from(next.to_be_bytes()));
            next += 1 << (32 - prefix.length());
        }
        assert_eq!(next, last + 1);
    }
}

#[test]
fn what_may_be_a_range_is_never_read_as_single_addresses() {
    for list in [
        "11.0.0.0,11.0.0.255",
        "11.0.0.0 11.0.0.255",
        "start;end\n11.0.0.0;11.0.0.255;2001:db8::;2001:db8::ff",
        "11.0.0.0,24",
        "11.0.0.0,US,/24",
        "arin|US|ipv4|11.0.0.0|256",
        "11.0.0.0 0.0.0.255",
        "11.0.0.0/255.0.255.0",
        "11.0.0.9-11.0.0.1",
        "11.0.0.9-256",
        "11.0.0.9-2001:db8::",
        "11.0.0.0 to 11.0.0.9",
        r#"[["11.0.0.0", "11.0.0.255"]]"#,
        r#"[["11.0.0.0", 24]]"#,
        r#"[{"range": ["11.0.0.0", "11.0.0.255"]}]"#,
        r#"[{"a_ip": "11.0.0.0", "b_ip": "11.0.0.255"}]"#,
        r#"[{"start_ip": "11.0.0.0"}]"#,
        r#"[{"network": "11.0.0.0", "cidr_bits": 24}]"#,
        r#"[{"ip": "11.0.0.0", "cidr": 24}]"#,
        r#"[{"ip": "11.0.0.0", "subnet": 9}]"#,
        r#"[{"ip": "11.0.0.0", "length": 16}]"#,
        r#"[{"ip": "11.0.0.0", "count": 256}]"#,
        r#"[{"ipv4": "11.0.0.0", "ipv6": "2001:db8::", "length": 24}]"#,
    ] {
        assert_eq!(error(list), "list-malformed", "{list}");
    }
}

#[test]
fn addresses_that_can_be_no_range_are_read() {
    assert_eq!(prefixes("11.0.0.1, 11.0.0.2"), "11.0.0.1/32 11.0.0.2/32");
    assert_eq!(prefixes("11.0.0.1, 52.0.0.9"), "11.0.0.1/32 52.0.0.9/32");
    assert_eq!(prefixes(r#"["11.0.0.1", "11.0.0.9"]"#), "11.0.0.1/32 11.0.0.9/32");
    assert_eq!(prefixes("24,11.0.0.0,443\n25,11.0.0.9,443"), "11.0.0.0/32 11.0.0.9/32");
}

#[test]
fn ranges_are_bounded() {
    assert_eq!(prefixes("11.0.0.0-11.255.255.255"), "11.0.0.0/8");
    for wide in ["11.0.0.0-12.0.0.0", "0.0.0.0-255.255.255.255", "2a00::-2a01::", "11.0.0.0/254.0.0.0"] {
        assert_eq!(error(wide), "list-too-wide");
    }
    for at_the_end in ["255.255.255.1-255", "ffff::1-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"] {
        assert!(parse_list(at_the_end).value.is_none());
    }
    // Each row comes to 64 prefixes.
    let rows = |count: usize| "2a00::1-2a00::ffff:ffff:ffff:ffff\n".repeat(count);
    assert!(parse_list(rows(1024)).value.is_some());
    assert_eq!(error(&rows(1025)), "list-too-large");
}

#[test]
fn a_message_that_holds_an_address_is_no_list() {
    for body in [
        r#"{"status": "blocked", "client": {"ip": "8.8.4.4"}}"#,
        r#"{"data": {"ip": "8.8.4.4"}}"#,
        r#"{"status": "blocked", "ips": ["8.8.4.4", "9.9.9.9"]}"#,
        r#"{"code": 429, "ips": ["8.8.4.0/24"]}"#,
        r#"{"success": false, "seen": [{"ip": "8.8.4.4"}]}"#,
        r#"[{"message": "slow down", "ip": "8.8.4.4"}]"#,
        r#"{"blocked": ["8.8.4.4"]}"#,
        r#"<pre>{"who": {"ip": "8.8.4.4"}}</pre>"#,
        "Rate limit exceeded; 8.8.4.4",
        "Rate limit exceeded; 8.8.4.0/24; 9.9.9.9",
        "Zu viele Anfragen; 8.8.4.4",
        "8.8.4.4, slow down",
        "Too many requests\n8.8.4.4\n",
    ] {
        assert!(["list-unreadable", "list-empty"].contains(&error(body)), "{body}");
    }
}

#[test]
fn a_list_of_one_address_is_a_list() {
    for list in [
        "8.8.4.4 # Ohio",
        "IP address,Place\n8.8.4.4",
        "8.8.4.4,US,US-CA,Mountain View,",
        "probe.example.com 8.8.4.4",
        r#"{"WEBHOOKS": ["8.8.4.4"]}"#,
        r#"{"status": 200, "ips": [{"ip_address": "8.8.4.4"}]}"#,
    ] {
        assert_eq!(prefixes(list), "8.8.4.4/32", "{list}");
    }
}

#[test]
fn a_list_that_sets_addresses_apart_needs_a_selection() {
    for list in [
        r#"{"ours": ["11.0.0.0/24"], "retired": ["12.0.0.0/24"]}"#,
        r#"{"hooks": ["12.0.0.0/24"], "ours": {"ipv4": ["11.0.0.0/24"], "old": ["13.0.0.0/24"]}}"#,
        r#"{"eu": {"ours": ["11.0.0.0/24"], "mail": ["12.0.0.0/24"]}}"#,
        r#"[{"product": "ours", "ips": ["11.0.0.0/24"]}, {"cidr": "12.0.0.0/24", "product": "mail"}]"#,
        r#"{"ci": ["12.0.0.0/24"], "ours": ["11.0.0.0/24"], "actions": ["13.0.0.0/16"]}"#,
        r#"{"Columbus, OH": ["12.0.0.0/24"], "ours": ["11.0.0.0/24"]}"#,
        r#"{"ipv4": {"ours": ["11.0.0.0/24"]}, "ipv6": {"mail": ["2600::/32"]}}"#,
        r#"[{"ours": ["11.0.0.0/24"]}, "12.0.0.0/24"]"#,
        r#"{"ours": {"cidr": "11.0.0.0/24"}, "client": {"ip": "12.0.0.1"}}"#,
        r#"[{"ours": "11.0.0.0/24", "old_ip": "12.0.0.1"}]"#,
        r#"[{"cidr": "11.0.0.0/24", "status": "ours"}, {"cidr": "12.0.0.0/24", "status": "sold"}]"#,
        r#"<pre>{"ours": ["11.0.0.0/24"]}</pre><pre>{"mail": ["12.0.0.0/24"]}</pre>"#,
        "Prefix,Service\n11.0.0.0/24,ours\n12.0.0.0/24,",
        "Prefix,Note,Service\n11.0.0.0/24,,ours\n12.0.0.0/24,ours,mail",
    ] {
        assert_eq!(error(list), "list-needs-select", "{list}");
        assert!(parse_list(list).errors().next().unwrap().message.contains("`ours`"), "{list}");
        let select = ["OURS".into()];
        let taken = valid(AddressList::parse(list.as_bytes(), Space::Public, &select)).prefixes(&select);
        assert_eq!(taken, ["11.0.0.0/24"].map(|text| sailcheck_core::parse_prefix(text).unwrap()), "{list}");
    }
}

#[test]
fn retired_entries_are_skipped_with_a_warning() {
    for (list, marked) in [
        (r#"[{"cidr": "11.0.0.0/24"}, {"ips": ["12.0.0.0/24"], "status": "Retired"}]"#, r#""Retired""#),
        (r#"[{"cidr": "11.0.0.0/24", "active": true}, {"active": false, "cidr": "12.0.0.0/24"}]"#, r#""active""#),
        (r#"[{"cidr": "12.0.0.0/24", "deprecated": true}, {"cidr": "11.0.0.0/24"}]"#, r#""deprecated""#),
        ("11.0.0.0/24,Old Saybrook\n12.0.0.0/24,retired", "retired"),
    ] {
        assert_eq!(faults(list, &parse_list(list)), [("list-skipped", marked)]);
        assert_eq!(prefixes(list), "11.0.0.0/24");
    }
}

#[test]
fn a_star_takes_every_entry_that_is_in_use() {
    let all = ["*".into()];
    for list in [
        "11.0.0.0/24\n12.0.0.0/24",
        r#"{"Ohio": ["11.0.0.0/24"], "Cork": ["12.0.0.0/24"], "retired": ["13.0.0.0/24"]}"#,
        r#"{"0": {"ip": "11.0.0.0/24", "status": "Up"}, "1": {"egress": "12.0.0.0/24", "status": "Down"}}"#,
    ] {
        let taken = valid(AddressList::parse(list.as_bytes(), Space::Public, &all)).prefixes(&all);
        assert_eq!(Vec::from_iter(taken.iter().map(ToString::to_string)), ["11.0.0.0/24", "12.0.0.0/24"], "{list}");
    }
}

#[test]
fn no_word_inside_a_key_has_a_meaning() {
    for field in [r#""subnet_id": 9"#, r#""keyBits": 16"#, r#""probe_count": 8"#, r#""old_agent": true"#] {
        assert_eq!(prefixes(format!(r#"[{{"ip": "11.0.0.1", {field}}}]"#)), "11.0.0.1/32", "{field}");
    }
    assert_eq!(prefixes(r#"{"old_town": ["11.0.0.1"]}"#), "11.0.0.1/32");
}

#[test]
fn in_jafar_no_other_field_changes_a_prefix() {
    for field in [r#""subnetId": 10"#, r#""prefixLength": 24"#, r#""end_ip": "11.0.0.9""#, r#""deprecated": true"#] {
        let list = format!(r#"{{"prefixes": [{{"ipv4Prefix": "11.0.0.1", {field}}}]}}"#);
        assert_eq!((prefixes(&list).as_str(), faults(&list, &parse_list(&list))), ("11.0.0.1/32", vec![]), "{field}");
    }
}
