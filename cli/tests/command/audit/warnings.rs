//! Logs whose counts would mislead.

use serde_json::json;

use super::*;

#[test]
fn warns_of_what_makes_the_counts_mislead() {
    let at = |time, address| line_at(time, address, "/", "ExampleBot");
    let spread = |network: &str, user_agent| {
        (0..10).map(|host| line(&format!("{network}.{host}"), user_agent)).collect::<String>()
    };
    let none_confirmed = spread("203.0.113", "ExampleBot") + &spread("203.0.113", "OtherBot");
    let envoy = r#"[2026-12-01T10:00:00Z] "GET / HTTP/2" 200 - 0 0 1 - "192.0.2.1" "ExampleBot" "-" "-" "-""#;
    for (log, expected) in [
        (String::new(), &["no-requests"][..]),
        (line(IN, "-").replace(r#" "-" "-""#, ""), &["no-user-agent"]),
        (line(IN, "-"), &["no-user-agent"]),
        (line(IN, "-") + &line(IN, BROWSER), &[]),
        (line("10.0.0.1", BROWSER), &["proxy-addresses"]),
        (line("198.51.100.200", "ExampleBot"), &["proxy-addresses"]),
        (line("crawler.example.com", "ExampleBot"), &["host-names"]),
        (spread("172.68.1", "ExampleBot"), &["proxy-addresses"]),
        (line(OUT, BROWSER).repeat(20), &["proxy-addresses"]),
        (line(IN, "ExampleBot").repeat(20), &[]),
        (none_confirmed.clone(), &["proxy-addresses"]),
        (none_confirmed + &line(IN, "ExampleBot"), &[]),
        (envoy.into(), &["forwarded-for"]),
        (visitors(19, BROWSER) + "other\n", &[]),
        (visitors(18, BROWSER) + "other\n", &["skipped-lines"]),
        (line(IN, "LostBot"), &["missing-sources"]),
        (at("01/Nov/2026:10:00:00", OUT), &[]),
        (at("01/Nov/2026:09:59:59", OUT), &["old-log"]),
        (at("01/Nov/2026:09:59:59", OUT) + &line(IN, BROWSER), &["old-log"]),
        (at("31/Dec/2026:10:00:00", IN), &[]),
        (at("31/Dec/2026:10:00:01", IN), &["old-sources"]),
    ] {
        assert_eq!(warnings(&report(&log)), expected, "{log}");
    }
}

#[test]
fn what_makes_the_counts_worthless_is_the_headline() {
    for (log, headline) in [
        (String::new(), "The log holds no request."),
        ("other\n".into(), "No line could be read."),
        (line(IN, "ExampleBot").repeat(21) + &"other\n".repeat(79), "79.0% of the lines could not be read."),
        (line(IN, "-").replace(r#" "-" "-""#, ""), "The log has no User-Agent."),
        (line("10.0.0.1", "ExampleBot"), "The addresses look like a proxy's."),
    ] {
        assert_eq!(audit(&log, "").stdout.lines().next(), Some(headline));
        assert!(audit(&log, "--format html").stdout.contains(&format!(">{headline}</h1>")), "{headline}");
    }
}

#[test]
fn a_few_direct_requests_do_not_make_a_balancer_an_impostor() {
    let through = |balancer| line(balancer, BROWSER).repeat(9) + &line(balancer, "ExampleBot");
    let direct = line(IN, "ExampleBot").repeat(2) + &line("2001:db8::1", "ExampleBot");
    for balanced in [through(OUT).repeat(1000), (through(OUT) + &through("3fff::1") + &through("3fff::2")).repeat(300)]
    {
        let report = report(direct.clone() + &balanced);
        assert_eq!(
            (&report["headline"], warnings(&report)),
            (&json!("The addresses look like a proxy's."), vec!["proxy-addresses"])
        );
        let networks = json!([{"network": "2001:db8::/48", "requests": 1, "services": ["ExampleBot"]}]);
        assert_eq!((&report["impostors"]["requests"], &report["impostors"]["networks"]), (&json!(1), &networks));
        assert_eq!(report["services"][0]["networkCount"], 1);
    }
}

#[test]
fn a_busy_impostor_a_monitor_or_a_test_on_the_server_is_no_proxy() {
    let usual = visitors(100, BROWSER) + &line(IN, "ExampleBot");
    for (more, impostors) in [
        (line(OUT, "ExampleBot").repeat(13_000), 13_000),
        (line(OUT, "Monitor/1").repeat(13_000), 0),
        (line("10.0.0.1", "kube-probe/1.31").repeat(13_000), 0),
        (visitors(13_000, BROWSER) + &line("127.0.0.1", "ExampleBot"), 0),
    ] {
        let report = report(usual.clone() + &more);
        assert_eq!((warnings(&report), &report["impostors"]["requests"]), (vec![], &json!(impostors)), "{more:.100}");
    }
}

#[test]
fn every_built_in_cdn_is_known_for_a_proxy_and_refutes_nobody() {
    for cdn in sailcheck_core::cdns() {
        let log: String = cdn.prefixes.iter().map(|prefix| line(&prefix.last().to_string(), "ExampleBot")).collect();
        let report = report(log);
        assert_eq!(report["claims"]["indeterminate"], cdn.prefixes.len());
        assert!(report["warnings"][0]["message"].as_str().unwrap().contains(cdn.name), "{report}");
    }
}
