//! The URL, address and redirect rules as tables. Nothing here opens a socket.

use std::net::{IpAddr, Ipv4Addr};

use sailcheck_core::{CheckedUrl, FetchSettings, Host, MAX_URL_LENGTH, Refusal, Resource, Timestamp};
use sailcheck_holder::{FailureKind, Head, MAX_DESTINATIONS, RetryAfter, Route, ShownUrl, http_date};

fn check(url: &str) -> Result<String, Refusal> {
    CheckedUrl::parse(url, Resource::Document, &[]).map(|url| url.to_string())
}

#[allow(clippy::unwrap_used, reason = "a test fails by panicking")]
fn route() -> Route {
    Route::start("https://example.com/a/b?c", Resource::Document, &FetchSettings::default()).unwrap()
}

fn redirect(location: &[u8]) -> Result<String, FailureKind> {
    let mut route = route();
    let step = route.handle_head(Head { status: 302, location: Some(location), retry_after: None });
    step.map(|_| route.url().to_string()).map_err(|failure| failure.kind)
}

#[test]
fn ordinary_urls_pass_in_serialized_form() {
    for (written, checked) in [
        ("HTTPS://Example.COM", "https://example.com/"),
        ("https://example.com:443/a/../b?c=d@e:f#g", "https://example.com/b?c=d@e:f"),
        ("https://example.com./", "https://example.com./"),
        ("https://my_host.example/é%20", "https://my_host.example/%C3%A9%20"),
        ("https://Bücher.example/", "https://xn--bcher-kva.example/"),
        ("https://xn--bcher-kva.example/", "https://xn--bcher-kva.example/"),
        ("https://0x7f.example/", "https://0x7f.example/"),
        ("https://11.0.0.1:443/", "https://11.0.0.1/"),
        ("https://[3000:0:0::A]/", "https://[3000::a]/"),
    ] {
        assert_eq!(check(written).as_deref(), Ok(checked));
    }
}

#[test]
fn what_parsers_read_differently_is_refused() {
    for (refusal, urls) in [
        (Refusal::Spelling, &["https://184549377/", "https://0xb000001/", "https://013.0.0.1/", "https://11.1/"][..]),
        (
            Refusal::Spelling,
            &["https://11.0.0.1./", "https://１１.0.0.1/", "https://11。0。0。1/", "https://%31%31.0.0.1/"],
        ),
        (Refusal::Spelling, &["https://ex%61mple.com/", "https://exam\u{ad}ple.com/", "https://ｅxample.com/"]),
        (Refusal::Spelling, &["https://example.com:0443/", "https://example.com:/", "https:///example.com/"]),
        (Refusal::UserInformation, &["https://a:b@example.com/", "https://@example.com/", "https://a@b@example.com"]),
        (Refusal::Malformed, &["", "example.com", "//example.com/", "https://", "https:example.com", "https:/x.com"]),
        (Refusal::Malformed, &["https://a..example/", "https://a*.example/", "https://1.2.3.4.5/", "https://.../"]),
        (Refusal::Malformed, &["https://example.com:65536/", "https://[fe80::1%25eth0]/", "https://[3000::1/"]),
        (Refusal::Character(' '), &[" https://example.com/", "https://example.com/ ", "https://example.com/a b"]),
        (Refusal::Character('\\'), &["https://example.com\\.other.example/", "https:\\\\example.com"]),
        (Refusal::Character('\r'), &["https://example.com/\r\nHost: other"]),
        (Refusal::Character('\0'), &["https://example.com\0.other.example/"]),
        (Refusal::Character('\u{a0}'), &["https://example.com/\u{a0}"]),
        (Refusal::Scheme(Resource::Document), &["http://example.com/", "wss://example.com/", "data:,x", "file:///x"]),
        (Refusal::Port(80), &["https://example.com:80/"]),
        (Refusal::Port(0), &["https://example.com:0/"]),
    ] {
        for url in urls {
            assert_eq!(check(url), Err(refusal), "{url:?}");
        }
    }
}

#[test]
fn each_resource_has_its_own_schemes_and_ports() {
    let resources = [Resource::Document, Resource::List, Resource::Page, Resource::Discovery];
    for (url, allowed) in [
        ("https://example.com/.well-known/sail", [true, true, true, true]),
        ("http://example.com/.well-known/sail", [false, false, true, false]),
        ("https://example.com:8443/.well-known/sail", [true, true, true, false]),
        ("http://example.com:8443/", [false, false, true, false]),
        ("http://example.com:443/", [false, false, false, false]),
        ("https://example.com:8444/", [false, false, false, false]),
        ("https://example.com/.well-known/sail?", [true, true, true, false]),
        ("https://11.0.0.1/.well-known/sail", [true, true, true, false]),
        ("https://intranet./.well-known/sail", [true, true, true, false]),
    ] {
        assert_eq!(resources.map(|resource| CheckedUrl::parse(url, resource, &[8443]).is_ok()), allowed, "{url}");
    }
}

#[test]
fn lengths_are_bounded() {
    let path = |length: usize| format!("https://example.com/{}", "a".repeat(length - 20));
    assert!(check(&path(MAX_URL_LENGTH)).is_ok());
    assert_eq!(check(&path(MAX_URL_LENGTH + 1)), Err(Refusal::TooLong));
    assert_eq!(check(&format!("https://example.com/{}", "é".repeat(2000))), Err(Refusal::TooLong));

    let host = |last: usize| format!("https://{0}.{0}.{0}.{1}/", "a".repeat(63), "a".repeat(last));
    assert!(check(&host(61)).is_ok());
    assert_eq!(check(&host(62)), Err(Refusal::Malformed));
    assert_eq!(check(&format!("https://{}.example/", "a".repeat(64))), Err(Refusal::Malformed));
}

#[test]
fn each_block_is_refused_to_its_edges_and_through_nat64() {
    let passes = |address: IpAddr| route().destinations(&[address]).is_ok();
    for (first, last) in [
        ([10, 0, 0, 0], [10, 255, 255, 255]),
        ([100, 64, 0, 0], [100, 127, 255, 255]),
        ([127, 0, 0, 0], [127, 255, 255, 255]),
        ([169, 254, 0, 0], [169, 254, 255, 255]),
        ([172, 16, 0, 0], [172, 31, 255, 255]),
        ([192, 168, 0, 0], [192, 168, 255, 255]),
        ([198, 18, 0, 0], [198, 19, 255, 255]),
        ([203, 0, 113, 0], [203, 0, 113, 255]),
    ] {
        let [first, last] = [first, last].map(u32::from_be_bytes);
        for (bits, is_public) in [(first - 1, true), (first, false), (last, false), (last + 1, true)] {
            let address = Ipv4Addr::from_bits(bits);
            assert_eq!(passes(address.into()), is_public, "{address}");
            assert_eq!(passes(format!("64:ff9b::{address}").parse().unwrap()), is_public, "{address}");
            for embedding in ["::", "::ffff:", "::ffff:0:", "64:ff9b:1::", "64:ff9b::1:"] {
                assert!(!passes(format!("{embedding}{address}").parse().unwrap()), "{embedding}{address}");
            }
        }
    }
    for tunnel in ["2002:b00:1::", "2001::1"] {
        assert!(!passes(tunnel.parse().unwrap()));
    }
}

#[test]
fn all_of_a_long_answer_is_tested_and_few_are_tried() {
    let mut answer: Vec<IpAddr> = (1..=20).flat_map(|last| [[11, 0, 0, last].into(); 2]).collect();
    answer.push("3000::1".parse().unwrap());
    let tried = route().destinations(&answer).unwrap();
    let tried: Vec<String> = tried.into_iter().map(|tried| tried.socket_address().to_string()).collect();
    assert_eq!(tried.len(), MAX_DESTINATIONS);
    assert_eq!(tried[..3], ["11.0.0.1:443", "[3000::1]:443", "11.0.0.2:443"]);

    answer.push("64:ff9b::a00:1".parse().unwrap());
    assert_eq!(
        route().destinations(&answer).unwrap_err().to_string(),
        "https://example.com/a/b?c: only public addresses are fetched, and 64:ff9b::a00:1 leads through NAT64 to \
         10.0.0.1, which is in the private block 10.0.0.0/8 [policy]"
    );
    assert_eq!(route().destinations(&[]).unwrap_err().kind, FailureKind::Network);
}

#[test]
fn a_location_may_be_relative_and_is_checked_in_full() {
    for (location, to) in [
        ("d", "https://example.com/a/d"),
        ("../d?e=https://f@g", "https://example.com/d?e=https://f@g"),
        ("?d", "https://example.com/a/b?d"),
        ("/https://d", "https://example.com/https://d"),
        ("//Other.example:443", "https://other.example/"),
    ] {
        assert_eq!(redirect(location.as_bytes()).as_deref(), Ok(to));
    }
    let odd: [&[u8]; 7] =
        [b"https:d", b"https:/d", b"///d.example", b"//0xb.1", b"//a@d.example", b"/\xff", b"//[::1]"];
    for location in odd {
        assert_eq!(redirect(location), Err(FailureKind::Policy), "{}", location.escape_ascii());
    }
    assert_eq!(redirect(b""), Err(FailureKind::Http));
}

/// Whatever passes is stable: a front end that parses the result again reaches the same place.
#[test]
fn no_jumble_of_url_parts_gets_a_private_address_or_a_second_reading_past_the_rules() {
    let parts = [
        "https:", "http:", "//", "//", "/", ":", "@", ".", "?", "#", "[", "]", "%2e", "%40", "443", "0", "0x", "127",
        "::1", "10.0.0.1", "11.0.0.1", "example", "。", "①", "ß", "xn--",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let mut passed = 0;
    for _ in 0..20_000 {
        let start = ["", "//", "https://"][random.usize(..3)];
        let rest: String = (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect();
        let Ok(url) = redirect(format!("{start}{rest}").as_bytes()) else { continue };
        let again = CheckedUrl::parse(&url, Resource::Document, &[]).unwrap();
        assert_eq!((again.as_str(), again.port()), (url.as_str(), 443));
        if let Host::Address(address) = again.host() {
            assert!(rest.contains(&address.to_string()) && route().destinations(&[address]).is_ok(), "{rest}");
        }
        passed += 1;
    }
    assert!(passed > 1000);
}

#[test]
fn a_refusal_keeps_its_status_and_its_retry_after() {
    let failure = route().handle_head(Head { status: 429, location: None, retry_after: Some(b"900") }).unwrap_err();
    assert_eq!((failure.status, failure.retry_after), (Some(429), Some(RetryAfter::Seconds(900))));
}

#[test]
fn a_message_is_short_and_shows_no_password_and_no_control_character() {
    let shown = |url: &str| ShownUrl(url).to_string();
    assert_eq!(shown("https://user:se@cret@example.com/a@b"), "https://…@example.com/a@b");
    assert_eq!(shown("https://example.com/\x1b[2J\u{202e}"), "https://example.com/\\u{1b}[2J\\u{202e}");
    assert_eq!(shown(&"é".repeat(201)), "é".repeat(200) + "…");

    let message = |cause: String| route().failure(FailureKind::Network, cause).message;
    assert!(message(r#"no "a\b" isn't"#.into()).ends_with(r#": no "a\b" isn't"#));
    assert!(message("x".repeat(599) + "\n").ends_with("x\\n"));
    assert!(message("x".repeat(601)).ends_with(&format!(" {}…", "x".repeat(600))));
}

#[test]
fn retry_after_is_read_in_every_form() {
    let now: Timestamp = "1994-11-06T08:48:37.500Z".parse().unwrap();
    let wait = |value: &str| RetryAfter::parse(value.as_bytes()).map(|retry| retry.seconds_from(now));
    for date in ["Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"] {
        assert_eq!(http_date(date.as_bytes()), "1994-11-06T08:49:37Z".parse().ok());
        assert_eq!(wait(date), Some(60));
    }
    assert_eq!(wait(" 120 "), Some(120));
    assert_eq!(wait("99999999999999999999"), Some(u32::MAX.into()));
    assert_eq!(wait("Sat, 01 Jan 1994 00:00:00 GMT"), Some(0));
    for nonsense in ["", "-1", "+1", "1.5", "soon", "Sun, 31 Nov 1994 08:49:37 GMT"] {
        assert_eq!(wait(nonsense), None, "{nonsense}");
    }
}
