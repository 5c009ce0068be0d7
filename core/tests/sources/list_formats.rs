//! Each format gives all of its entries and nothing else, or fails whole.

use std::collections::BTreeSet;

use sailcheck_core::{AddressList, ListFormat, Prefix, Space};
use sailcheck_test_support::{needs_shared, shared};

use crate::{addresses_anywhere, faults, parse_list, prefixes, valid};

const BOTH: &str = "192.0.2.0/24 2001:db8::/32";

/// Lists that all hold `BOTH` and draw no warning. 198.51.100.9 is in them too, but is no entry.
const LISTS: &[&str] = &[
    // JAFAR
    r#"{"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}, {"ipv6Prefix": "2001:db8::/32"}]}"#,
    r#"{"prefixes": [{"ip_prefix": "192.0.2.7/24"}, {"ipv6_prefix": " 2001:DB8:0::/32 "}]}"#,
    r#"{"Prefixes": [{"IPv4Prefix": "192.0.2.0\/24"}, {"ip_address": "2001:db8::\u002f32"}]}"#,
    r#"{"prefixes": ["192.0.2.0/24", "2001:db8::/32", "192.0.2.0/24"]}"#,
    r#"{"prefixes": [{"ipv4Prefix": "192.0.2.0/24", "ipv6Prefix": null}, {"ipv4Prefix": "", "ipv6Prefix": "2001:db8::/32"}]}"#,
    r#"{"prefixes": [{"ip_prefix": "192.0.2.0/24"}], "ipv6_prefixes": [{"ipv6_prefix": "2001:db8::/32"}]}"#,
    r#"{"retired": ["198.51.100.9"], "creationTime": 5, "prefixes": [{}, {"next": "198.51.100.9"},
        {"ipv4Prefix": "192.0.2.0/24", "ip_address": "198.51.100.9", "was": {"ipv4Prefix": "198.51.100.9"}},
        {"ipv6Prefix": "2001:db8::/32", "except": ["198.51.100.9"]}], "old": {"prefixes": ["198.51.100.9"]}}"#,
    // Other JSON
    r#"["192.0.2.0/24", "", null, "2001:db8::/32"]"#,
    r#"{"WEBHOOKS": ["192.0.2.0/24", "2001:db8::/32"], "yourIp": "198.51.100.9", "tags": ["a", "1.2"]}"#,
    r#"{"ips": [{"ip_address": "192.0.2.0/24"}, {"ip_address": "2001:db8::/32", "version": "1.2.3"}]}"#,
    r#"{"prefixes": [{"cidr": "192.0.2.0/24"}, {"prefix": "2001:db8::/32", "address": "1 Main Street"}]}"#,
    r#"[{"ip": "192.0.2.0/24", "ipv6": "", "seen": "10:00:05"}, {"ipv6": "2001:db8::/32", "ipv4": false}]"#,
    r#"{"ipv4": {"Ohio": ["192.0.2.0/24"]}, "ipv6": {"ohio": ["2001:db8::/32"]}, "errors": [{"ip": "198.51.100.9"}]}"#,
    r#"{"addresses": ["192.0.2.0/24"], "ipv6_addresses": ["2001:db8::/32"], "status": "ok", "error": null}"#,
    r#"{"probes": {"prefixes_ipv4": ["192.0.2.0/24"], "prefixesIPv6": ["2001:db8::/32"]}}"#,
    r#"[{"cidr": "192.0.2.0/24", "size": 256, "service": "a"}, {"cidr": "2001:db8::/32", "length": 32, "service": "A"}]"#,
    // Pages
    r#"<!doctype html><script>var user = {"ips": ["198.51.100.9"]}, html = '<pre>["198.51.100.9"]</pre>';</script>
       <style>a > b {}</style><!-- <pre>["198.51.100.9"]</pre> --><p title="a > b <pre>">You are 198.51.100.9 < 5</p>
       <code>{ not: json }</code><code>198.51.100.9</code><svg><title/></svg>
       <PRE class='x'><code>{"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}, {"ipv6Prefix": "2001:db8::/32"}]}</code></PRE>"#,
    "<pre>{&quot;prefixes&quot;:&nbsp;[<br>{<b>&#34;ipv4Prefix&#x22;</b>:\u{a0}\"<i>192.0.2.0/24</i>\"}], \
     \"notes\": \"R&amp;D é\"}</pre><h2>IPv6</h2><code>[\"2001:db8::/32\"]</code>",
    "<pre>[&quot;192.0.2.0&#x2F;24&quot;&comma; \"2001&colon;db8&#58;:&sol;32\"]</pre>",
    "<div class=a data-b=it's><!-- -- --><pre>[\"<b>192.0.2.0</b>/24\",<script>1</script> \"2001:db8::/32\"]",
    // Rows
    "\"Rack #4, left\",192.0.2.0/24\nhttps://example.com/a,2001:db8::/32,\"a \"\"b\"\"; c\"\n",
    "192.0.2.0/24,\"Rack 4\n# left, \"\"top\"\"\nrow\"\n\"Hall\n2\",2001:db8::/32\n",
    "192.0.2.0/24,19\" rack # it's \"new\n2001:db8::/32,19\" rack\n",
    "Washington, DC\t192.0.2.0/24\nParis, France;2001:db8::/32\n",
    "\"192.0.2.0/24, 2001:db8::/32\",Ohio",
    "192.0.2.0/24\n2001:db8::/32",
    "192.0.2.0/24\r2001:db8::/32\r",
    "# 198.51.100.9\n; a remark\n// another\n\n  192.0.2.0/24  # since May\n\t2001:db8::/32 // 198.51.100.9\n",
    "192.0.2.0/24\n\u{feff}2001:db8::/32\n",
    "192.0.2.0/24, 2001:db8::/32",
    "192.0.2.0/24 2001:db8::/32",
    "# prefix,country,region,city,postal\n192.0.2.0/24,US,US-TX,Richardson,75080\n,,,,\n2001:db8::/32,,,,\n",
    "\"192.0.2.0/24\";\"FR\";\"Saint-Étienne, Loire\"\n;;\n\"2001:db8::/32\";\"\";\"\"\n",
    "Ohio\t192.0.2.0/24\t25.12.2026 10:00:05\nCork\t2001:db8::/32\t1.2\n",
    "wk1-1.example.com 192.0.2.0/24\n1a.example.com  2001:db8::/32\n",
];

#[test]
fn every_format_gives_its_entries_and_nothing_else() {
    for list in LISTS {
        assert_eq!(faults(list, &parse_list(list)), [], "{list}");
        assert_eq!(prefixes(list), BOTH, "{list}");
    }
}

#[test]
fn every_format_survives_how_it_was_saved() {
    for list in LISTS {
        let saved = format!("\u{feff}\n \n{list}\n\n").replace('\n', " \r\n");
        assert_eq!(prefixes(&saved), BOTH, "{saved}");
    }
}

#[test]
fn titles_above_the_first_entry_are_skipped_with_a_warning() {
    let list = "Our addresses (2026-12-01)\nPrefix,Country\n192.0.2.0/24,US\n2001:db8::/32,US\n";
    let skipped = [("list-skipped", "Our addresses (2026-12-01)"), ("list-skipped", "Prefix,Country")];
    assert_eq!(faults(list, &parse_list(list)), skipped);
    assert_eq!(prefixes(list), BOTH);

    let titled = |rows: usize| parse_list("Title\n".repeat(rows) + "192.0.2.0/24");
    assert!(titled(5).value.is_some() && titled(6).value.is_none());
}

#[test]
fn a_jafar_entry_with_both_families_is_ignored() {
    let list =
        r#"{"prefixes": [{"ipv4Prefix": "198.51.100.9", "ipv6Prefix": "3fff::1"}, {"ipv4Prefix": "192.0.2.1"}]}"#;
    assert_eq!(faults(list, &parse_list(list)), [("list-skipped", r#""3fff::1""#)]);
    assert_eq!(prefixes(list), "192.0.2.1/32");
}

#[test]
fn one_malformed_entry_fails_the_list_and_is_marked() {
    for (list, marked) in [
        (r#"{"notes": "a \" b", "prefixes": [{"ipv4Prefix": "192.0.2.1"}, {"ipv4Prefix": "x\/8"}]}"#, r#""x\/8""#),
        (r#"{"prefixes": [{"ipv4Prefix": "192.0.2.1"}, {"ipv4Prefix": ""}]}"#, r#""""#),
        (r#"{"prefixes": [{"ipv4Prefix": "192.0.2.1"}, {"ipv6Prefix": 5}]}"#, r#""ipv6Prefix""#),
        (r#"{"prefixes": [{"ipv4Prefix": "192.0.2.1"}, {"ipv6Prefix": ["3fff::1"]}]}"#, r#""ipv6Prefix""#),
        (r#"{"prefixes": [{"ipv4Prefix": "192.0.2.1"}, 5]}"#, r#""192.0.2.1""#),
        (r#"["oops", "192.0.2.1"]"#, r#""oops""#),
        (r#"{"a": ["192.0.2.1"], "b": ["192.0.2.256"]}"#, r#""192.0.2.256""#),
        (r#"[{"ip": "192.0.2.1"}, {"ip": "soon"}]"#, r#""soon""#),
        (r#"[{"ip": "192.0.2.1"}, {"IP": 3221225986}]"#, r#""IP""#),
        ("<p>é</p><pre>[&quot;192.0.2.1&quot;, \"192.0.2.0/33\"]</pre>", "\"192.0.2.0/33\""),
        ("192.0.2.1\nsoon\n", "soon"),
        ("192.0.2\n192.0.2.1\n", "192.0.2"),
        ("192.0.2.999,US\n192.0.2.1,US\n", "192.0.2.999"),
        ("192.0.2.1\n192.0.2.010\n", "192.0.2.010"),
        ("192.0.2.1\n192.0.2.*\n", "192.0.2.*"),
        ("192.0.2.1\n192.0.2.0/\n", "192.0.2.0/"),
        ("192.0.2.1\n192.0.2.0 /24\n", "/24"),
        ("192.0.2.1\n192.0.2.8,192.0.2.15,US\n", "192.0.2.8,192.0.2.15,US"),
        ("192.0.2.1\n192.0.2.0 255.255.255.0\n", "255.255.255.0"),
        ("192.0.2.1\n2001:db8::g\n", "2001:db8::g"),
        ("Yours: 198.51.100.9\n192.0.2.1\n", "Yours: 198.51.100.9"),
        ("IPv4:192.0.2.1, 192.0.2.2\n", "IPv4:192.0.2.1"),
        ("198.51.100.9 is yours\n", "198.51.100.9 is yours"),
    ] {
        let checked = parse_list(list);
        assert_eq!(faults(list, &checked), [("list-malformed", marked)], "{list}");
        assert!(checked.value.is_none());
    }
}

#[test]
fn what_is_no_list_fails_with_its_cause() {
    let challenge = "<!DOCTYPE html><title>Just a\u{1b}moment</title><p>Your address is <code>198.51.100.9</code></p>";
    for (body, code, cause) in [
        ("", "list-empty", "no entries"),
        ("\u{feff} \n# none today\n", "list-empty", "no entries"),
        (r#"{"prefixes": []}"#, "list-empty", "no entries"),
        (r#"{"prefixes": [], "contact": ["198.51.100.9"]}"#, "list-empty", "no entries"),
        (r#"{"message": "slow down", "ip": "198.51.100.9"}"#, "list-empty", "no entries"),
        (r#"{"error": {"ip": "198.51.100.9"}}"#, "list-empty", "no entries"),
        (challenge, "list-unreadable", "HTML page titled `Just a\\u{1b}moment`"),
        ("Access denied for 198.51.100.9\nTry later\n", "list-unreadable", "starts with `Access denied"),
        (r#"{"prefixes": [{"ipv4Prefix": "192.0.2.1"},"#, "list-unreadable", "cut short"),
        (r#"<pre>["192.0.2.1"]</pre><pre>["192.0.2.2", "#, "list-unreadable", "cut short"),
        (r#"["192.0.2.1",]"#, "list-unreadable", "not valid JSON: trailing comma"),
        (r#"["192.0.2.1"] ["192.0.2.2"]"#, "list-unreadable", "not valid JSON"),
        ("// exported today\n[\"192.0.2.1\"]", "list-unreadable", "no comment or title above it"),
        ("schema = \"draft-kelley-webbotauth-sail-00\"\n", "list-unreadable", "SAIL document"),
    ] {
        let checked = parse_list(body);
        let [only] = checked.diagnostics.as_slice() else { panic!("{body}: {:?}", checked.diagnostics) };
        assert!(checked.value.is_none() && only.code == code && only.message.contains(cause), "{body}: {only}");
    }
    assert!(parse_list(b"\xff\xfe1\x009\x002\x00").diagnostics[0].message.contains("UTF-8"));
}

#[test]
fn each_format_is_told_from_the_others() {
    for (list, format) in [
        (r#"{"prefixes": [{"ip_prefix": "192.0.2.1"}]}"#, "jafar"),
        (r#"{"ips": ["192.0.2.1"]}"#, "json"),
        (r#"<pre>{"prefixes": [{"ipv4Prefix": "192.0.2.1"}]}</pre>"#, "html"),
        ("192.0.2.1,US", "text"),
    ] {
        assert_eq!(Ok(valid(parse_list(list)).format()), format.parse());
    }
    assert!("csv".parse::<ListFormat>().unwrap_err().contains("`text`"));
}

#[test]
fn a_syntax_error_has_its_place() {
    let found = &parse_list("\u{feff}\n<pre>[\"192.0.2.1\",\r\n \"é\" oops]</pre>").diagnostics[0];
    assert_eq!((found.line, found.column), (3, 6));
}

#[test]
fn json_that_is_cut_short_is_never_a_list() {
    for list in LISTS.iter().filter(|list| list.starts_with(['{', '['])) {
        for length in 0..list.len() {
            assert!(parse_list(&list.as_bytes()[..length]).value.is_none(), "{}", &list[..length]);
        }
    }
}

#[test]
fn a_damaged_list_gives_a_value_or_an_error_within_the_input() {
    let mut random = fastrand::Rng::with_seed(5);
    let alphabet = "\"\\{}[]<>&#;:,./ \n\r\té1a".as_bytes();
    for _ in 0..5000 {
        let mut body = random.choice(LISTS).unwrap().as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=body.len());
            let end = body.len().min(start + random.usize(..4));
            body.splice(start..end, random.choice(alphabet).copied());
        }
        let checked = parse_list(&body);
        let shown = String::from_utf8_lossy(&body);
        assert_eq!(checked.value.is_none(), checked.errors().next().is_some(), "{shown}");
        assert!(checked.diagnostics.iter().all(|found| body.get(found.span.clone()).is_some()), "{shown}");
    }
}

#[needs_shared]
#[test]
fn every_real_list_is_read_whole() {
    let data = shared("data");
    let folders = ["ip-lists", "more/ip-lists", "proxies"].map(|folder| std::fs::read_dir(data.join(folder)).unwrap());
    let files: Vec<_> = folders.into_iter().flatten().map(|file| file.unwrap().path()).collect();
    assert!(files.len() >= 34);
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let found = addresses_anywhere(&text).into_iter().map(|(address, length)| Prefix::around(address, length));
        let is_by_place = file.ends_with("newrelic-synthetics.json");
        let checked =
            AddressList::parse(text.as_bytes(), Space::Public, &Vec::from_iter(is_by_place.then(|| "*".into())));
        assert_eq!(checked.diagnostics, [], "{file:?}");
        let list = valid(checked);
        assert_eq!(list.prefixes(&[]), Vec::from_iter(BTreeSet::from_iter(found)), "{file:?}");
        assert_eq!(list.created().is_some(), text.contains("creationTime"), "{file:?}");
    }
}
