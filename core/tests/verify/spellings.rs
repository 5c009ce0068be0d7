//! Odd spellings of a path, a host or a query, against the ways in which servers read them.

use std::collections::BTreeMap;

use fastrand::Rng;
use percent_encoding::percent_decode_str;
use sailcheck_core::{Bundle, Inquiry, Request};
use sailcheck_test_support::model::{fits, resolved};

use crate::{NOW, compiled, request};

const PIECES: &[&str] = &[
    "/", "/", "/", "/", "/api/", "/open/", "api", "API", "%61pi", "open", "Open", "%6Fpen", "x", ".", "..", "/..",
    "%2e%2E", "%2F", "%252F", "\\", "%5C", ";a", "?", "%3F", "#",
];

/// What a proxy, a router or a file server may take the path for.
fn readings(sent: &str) -> Vec<String> {
    let decoded = |path: &str| percent_decode_str(path).decode_utf8_lossy().into_owned();
    let standard = |path: &str| url::Url::parse(&format!("https://example.com{path}")).unwrap().path().to_owned();
    let servlet = |path: &str| path.split('/').filter_map(|part| part.split(';').next()).collect::<Vec<_>>().join("/");
    let path = sent.split('?').next().unwrap();
    vec![
        path.into(),
        decoded(path),
        resolved(path),
        resolved(&decoded(path)),
        resolved(&decoded(&decoded(path))),
        resolved(&decoded(&servlet(path))),
        standard(sent),
        decoded(&standard(sent)),
        standard(&resolved(&decoded(path))),
    ]
}

#[test]
fn no_spelling_slips_past_a_rejection_or_earns_a_grant() {
    let config = r#"
        lists = [{ origin = "example.com", services = ["Bot"], prefixes = ["8.8.8.8"] }]
        rules = [
            { name = "closed", paths = ["/api/*"], action = "reject" },
            { name = "open", paths = ["/open/*"], action = "grant" },
        ]
    "#;
    let bundle = Bundle::load(&compiled(config, &[])).unwrap();
    let rng = &mut Rng::with_seed(14);
    let mut counts = BTreeMap::new();
    for _ in 0..10_000 {
        let start = rng.choice(["/", "/", "/open/"]).unwrap();
        let path: String = [start].into_iter().chain((0..rng.u8(..6)).map(|_| *rng.choice(PIECES).unwrap())).collect();
        let verdict = bundle.verify(&Request { path: path.as_bytes(), ..request("8.8.8.8", "Bot") });
        let (rule, readings) = (verdict.rule().map(|rule| rule.name()), readings(&path));
        if readings.iter().any(|read| read.to_lowercase().starts_with("/api/")) {
            assert_eq!(rule, Some("closed"), "{path}");
        }
        if rule == Some("open") {
            assert!(readings.iter().all(|read| read.starts_with("/open/")), "{path}: {readings:?}");
        }
        *counts.entry(rule).or_insert(0) += 1;
    }
    assert!(counts.len() == 3 && counts.values().all(|&count| count > 300), "{counts:?}");
}

fn site_with(rules: &str) -> Bundle {
    let lists = r#"lists = [{ origin = "example.com", services = ["Bot"], prefixes = ["8.8.8.8"] }]"#;
    Bundle::load(&compiled(&format!("policy.mode = 'enforce'\n{lists}\nrules = [{rules}]"), &[])).unwrap()
}

fn inquiry<'b>(bundle: &'b Bundle, host: &[u8], target: &[u8]) -> Inquiry<&'b Bundle> {
    let mut inquiry = Inquiry::new(bundle, b"Bot");
    inquiry.supply_client("8.8.8.8".parse().ok(), NOW);
    inquiry.supply_target(host, target);
    inquiry
}

fn rule_of<'b>(bundle: &'b Bundle, host: &str, target: &str) -> Option<&'b str> {
    let key = inquiry(bundle, host.as_bytes(), target.as_bytes()).verdict().unwrap().key();
    bundle.verdict_of(key).rule().map(|rule| rule.name())
}

#[test]
fn no_spelling_of_a_host_slips_past_a_rejection_or_earns_a_grant() {
    let bundle = site_with(
        "{ name = 'open', hosts = ['open.example', '*.open.example'], action = 'grant' },
         { name = 'closed', hosts = ['closed.example'], action = 'reject' }",
    );
    let pieces = [
        "open.example",
        "closed.example",
        "CLOSED.example",
        "x",
        ".",
        ".",
        ":80",
        ":",
        "@",
        ", ",
        " ",
        "%2e",
        "/",
        "\\",
        "#",
        "\u{3002}",
    ];
    let (rng, mut counts) = (&mut Rng::with_seed(2), BTreeMap::new());
    for _ in 0..20_000 {
        let sent: String = (0..rng.u8(1..4)).map(|_| rng.choice(pieces).unwrap()).collect();
        let standard =
            url::Url::parse(&format!("https://{sent}/")).ok().and_then(|url| Some(url.host_str()?.to_owned()));
        let others = [sent.split(':').next(), sent.split(',').next(), sent.rsplit(", ").next()]
            .map(|host| host.unwrap().split(':').next().unwrap().to_lowercase());
        let readings: Vec<_> =
            others.into_iter().chain(standard).map(|host| host.trim().trim_end_matches('.').to_owned()).collect();
        let rule = rule_of(&bundle, &sent, "/");
        if readings.iter().any(|host| host == "closed.example") {
            assert_eq!(rule, Some("closed"), "{sent}");
        }
        if rule == Some("open") {
            assert!(readings.iter().all(|host| host == "open.example" || host.ends_with(".open.example")), "{sent}");
        }
        *counts.entry(rule).or_insert(0) += 1;
    }
    assert!(counts.len() == 3 && counts.values().all(|&count| count > 300), "{counts:?}");
    // A target that is a whole URL names a host too, and servers differ in which one they take.
    assert_eq!(rule_of(&bundle, "open.example", "http://closed.example/"), Some("closed"));
    assert_eq!(rule_of(&bundle, "open.example", "http://other.example/"), None);
    assert_eq!(rule_of(&bundle, "", "/"), None);
}

#[test]
fn a_whole_url_without_a_path_asks_for_the_root() {
    let bundle = site_with(
        "{ name = 'closed', paths = ['/api/*'], action = 'reject' }, { name = 'root', paths = ['/'], action = 'grant' }",
    );
    assert_eq!(rule_of(&bundle, "a.example", "http://a.example"), Some("root"));
}

#[test]
fn no_spelling_of_a_query_slips_past_a_rejection_or_earns_a_grant() {
    let pieces = [
        "sort", "sort", "SORT", "%73ort", "%2573ort", "x", "=", "=", "&", "&", ";", "[]", "[a]", "%5B%5D", "+", "%00",
        "#", "?",
    ];
    let [closed, open] = ["reject", "grant"]
        .map(|action| site_with(&format!("{{ name = 'a', query_keys = ['sort'], action = '{action}' }}")));
    let keys = |query: &str| {
        url::form_urlencoded::parse(query.as_bytes()).map(|(key, _)| key.into_owned()).collect::<Vec<_>>()
    };
    let php = |key: &String| key.trim_start().split(['[', '\0']).next().unwrap().to_owned();
    let (rng, mut counts) = (&mut Rng::with_seed(3), BTreeMap::new());
    for _ in 0..20_000 {
        let sent: String = (0..rng.u8(1..5)).map(|_| rng.choice(pieces).unwrap()).collect();
        let readings = [
            keys(&sent),
            keys(sent.split('#').next().unwrap()),
            keys(&sent.replace(';', "&")),
            keys(&sent.to_lowercase()),
            keys(&sent).iter().map(php).collect(),
            keys(&sent).iter().map(|key| percent_decode_str(key).decode_utf8_lossy().into()).collect(),
        ];
        let seen = readings.map(|keys| keys.iter().any(|key| key == "sort"));
        let [is_rejected, is_granted] =
            [&closed, &open].map(|bundle| rule_of(bundle, "", &format!("/?{sent}")).is_some());
        assert!(is_rejected || !seen.contains(&true), "{sent}");
        assert!(!is_granted || !seen.contains(&false), "{sent}");
        *counts.entry((is_rejected, is_granted)).or_insert(0) += 1;
    }
    assert!(counts.len() == 3 && counts.values().all(|&count| count > 300), "{counts:?}");
    assert_eq!([&closed, &open].map(|bundle| rule_of(bundle, "", "/a%3Fsort=1")), [Some("a"), None]);
}

#[test]
fn no_target_adds_a_header_or_changes_the_host_of_a_redirect() {
    let pieces: [&[u8]; 14] =
        [b"/", b"/", b"//", b"\\", b"@", b"evil.example", b".", b":", b"\r\n", b"\xff", b"?", b"&a=", b"#", b"http://"];
    let base = url::Url::parse("https://to.example/").unwrap();
    for redirect in ["https://to.example{path}", "https://to.example:443{path}.html", "/to{path}", "/to?from={path}"] {
        let bundle = site_with(&format!(
            "{{ name = 'in', hosts = ['to.example'], action = 'allow' }}, {{ name = 'a', action = 'reject', redirect = '{redirect}' }}"
        ));
        let rng = &mut Rng::with_seed(4);
        for round in 0..3000 {
            let sent = (0..if round == 0 { 2000 } else { rng.usize(..6) })
                .map(|_| rng.choice(pieces).unwrap())
                .collect::<Vec<_>>()
                .concat();
            let (name, location) = inquiry(&bundle, b"from.example", &sent).own_header().unwrap();
            assert!(
                name == "location" && location.len() < 1100 && location.bytes().all(|byte| byte.is_ascii_graphic())
            );
            let url = base.join(&location).unwrap();
            assert_eq!((url.origin(), url.username()), (base.origin(), ""), "{location}");
            assert!(!redirect.contains('?') || url.query_pairs().count() == 1, "{location}");
        }
    }
}

#[test]
fn a_large_set_of_patterns_matches_as_each_would_alone() {
    let rng = &mut Rng::with_seed(5);
    let mut text = |letters: &str, most| {
        format!(
            "/{}",
            String::from_iter(
                (0..rng.usize(..most)).map(|_| rng.choice(letters.as_bytes()).map(|&byte| byte as char).unwrap())
            )
        )
    };
    let patterns: Vec<String> =
        (0..400).map(|_| text("aaabbbccc*", 12)).filter(|pattern| pattern.replace('*', "").len() > 4).collect();
    let rules = patterns
        .iter()
        .enumerate()
        .map(|(index, path)| format!("{{ name = '{index}', paths = ['{path}'], action = 'allow' }}"));
    let bundle = site_with(&Vec::from_iter(rules).join(","));
    let mut matched = 0;
    for path in (0..5000).map(|_| text("abc", 14)) {
        let first = patterns.iter().position(|pattern| fits(pattern.as_bytes(), path.as_bytes()));
        assert_eq!(rule_of(&bundle, "", &path).map(|name| name.parse().unwrap()), first, "{path}");
        matched += usize::from(first.is_some());
    }
    assert!((1000..4000).contains(&matched), "{matched}");
}
