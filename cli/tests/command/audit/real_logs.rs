//! `sailcheck audit` on real logs, against the operators' real lists.

use std::fs;
use std::net::IpAddr;
use std::path::Path;

use sailcheck_test_support::{needs_shared, shared};

use crate::support::{Folder, Run};
use ipnet::IpNet;
use serde_json::{Value, json};

const LISTS: [(&str, &str, &str); 2] = [
    ("https://www.google.com", "Googlebot", "ip-lists/google-common-crawlers.json"),
    ("https://www.bing.com", "bingbot", "ip-lists/bing-bingbot.json"),
];

fn site(data: &Path, exhaustive: bool) -> Folder {
    let entry = |(origin, name, list)| {
        let file = json!(data.join(list));
        format!(
            "[[lists]]\norigin = '{origin}'\nservices = ['{name}']\nfiles = [{file}]\nexhaustive = {exhaustive}\n\
             received = 2026-12-01T00:00:00Z\n"
        )
    };
    let folder = Folder::new();
    let run = folder
        .write("c.toml", LISTS.map(entry).concat())
        .run("compile --config c.toml --out b --now 2026-12-01T00:00:00Z");
    assert_eq!(run.status, 0, "{run:?}");
    folder
}

fn audit(site: &Folder, log: &Path, format: &str) -> Run {
    site.run_with(&["audit", log.to_str().unwrap(), "--bundle", "b", "--format", format], b"")
}

fn service<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["services"].as_array().unwrap().iter().find(|service| service["service"] == name).unwrap()
}

/// The requests with `name/` in their header from inside and outside a list, by none of the product's code.
fn independent_count(log: &Path, name: &str, list: &Path) -> (usize, usize) {
    let list = fs::read_to_string(list).unwrap();
    let prefixes: Vec<IpNet> = list.split('"').filter_map(|text| text.parse().ok()).collect();
    let log = fs::read_to_string(log).unwrap();
    let claims = log.lines().filter(|line| line.split('"').nth(5).unwrap().contains(&format!("{name}/")));
    let addresses = claims.map(|line| line.split(' ').next().unwrap().parse::<IpAddr>().unwrap());
    let (inside, outside): (Vec<_>, Vec<_>) =
        addresses.partition(|address| prefixes.iter().any(|prefix| prefix.contains(address)));
    (inside.len(), outside.len())
}

#[needs_shared]
#[test]
fn the_counts_agree_with_an_independent_count() {
    let data = shared("data");
    let log = data.join("logs/apache-combined.log");
    for (exhaustive, outcome) in [(false, "unconfirmed"), (true, "refuted")] {
        let report = audit(&site(&data, exhaustive), &log, "json").json();
        assert_eq!([&report["lines"], &report["skipped"]], [5000, 0]);
        for (_, name, list) in LISTS {
            let (inside, outside) = independent_count(&log, name, &data.join(list));
            let service = service(&report, name);
            assert_eq!([&service["confirmed"], &service[outcome], &service["indeterminate"]], [inside, outside, 0]);
        }
    }
}

#[needs_shared]
#[test]
fn the_retired_ranges_of_bingbot_are_not_called_impostors() {
    let data = shared("data");
    let log = data.join("logs/apache-combined.log");
    let report = audit(&site(&data, false), &log, "json").json();
    let bingbot = service(&report, "bingbot");
    assert_eq!(
        [&bingbot["refuted"], &bingbot["unconfirmed"], &bingbot["outdated"], &report["rejected"]],
        [0, 28, 28, 0]
    );

    for exhaustive in [false, true] {
        let text = audit(&site(&data, exhaustive), &log, "text").stdout;
        assert!(text.contains("The log is too old to identify impostors\n  The log ends 11 years before"), "{text}");
        let rows: Vec<_> = text.lines().filter(|row| row.contains(" 157.5")).collect();
        assert!(
            !rows.is_empty()
                && !text.contains("came from impostors")
                && rows.iter().all(|row| row.ends_with("too old to tell")),
            "{text}"
        );
    }
}

#[needs_shared]
#[test]
fn the_other_real_logs_are_read_whole() {
    let data = shared("data");
    let site = site(&data, false);
    for (log, format, lines, confirmed, warnings) in [
        ("iis-w3c.log", "w3c", 28, 10, &["old-log"][..]),
        ("caddy.jsonl", "caddy", 4, 0, &["proxy-addresses", "old-log"]),
        ("cloudflare-logpush.jsonl", "cloudflare", 1, 0, &["no-user-agent", "proxy-addresses", "old-log"]),
    ] {
        let report = audit(&site, &data.join("logs").join(log), "json").json();
        assert_eq!(report["logs"][0]["formats"], json!([format]));
        assert_eq!([&report["lines"], &report["skipped"], &report["claims"]["confirmed"]], [lines, 0, confirmed]);
        let codes: Vec<_> = report["warnings"].as_array().unwrap().iter().map(|warning| &warning["code"]).collect();
        assert_eq!(json!(codes), json!(warnings), "{log}");
    }
}

#[needs_shared]
#[test]
fn each_of_cloudflares_networks_is_known_for_a_proxy() {
    let data = shared("data");
    let site = site(&data, true);
    for family in ["v4", "v6"] {
        let list = fs::read_to_string(data.join(format!("ip-lists/cloudflare-proxy-ips-{family}.txt"))).unwrap();
        for network in list.lines() {
            let last = network.parse::<IpNet>().unwrap().broadcast();
            site.write("log", json!({"ClientIP": last, "ClientRequestUserAgent": "Googlebot"}).to_string());
            assert!(audit(&site, Path::new("log"), "text").stdout.contains("the CDN cloudflare"), "{network}");
        }
    }
}

#[needs_shared]
#[test]
fn the_layouts_that_people_have_reported_are_read() {
    let data = shared("data");
    let site = site(&data, true);
    for log in ["openlitespeed", "w3c-quoted", "hestia", "timings-first", "host-names"] {
        let report = audit(&site, &data.join(format!("more/log-formats/{log}.log")), "json").json();
        let (confirmed, warnings) = (&report["claims"]["confirmed"], super::warnings(&report));
        assert_eq!(confirmed, u64::from(log != "host-names"), "{log}");
        assert!(warnings.contains(&"host-names") == (log == "host-names") && !warnings.contains(&"proxy-addresses"));
        let service = &report["services"][0];
        assert_eq!((&service["paths"][0]["path"], &service["statuses"]), (&json!("/a"), &json!({"200": 1})), "{log}");
    }
}

#[needs_shared]
#[test]
fn each_sample_of_a_format_is_one_confirmed_request() {
    let data = shared("data");
    let site = site(&data, true);
    let files = fs::read_dir(data.join("log-formats")).unwrap().map(|file| file.unwrap().path());
    let logs: Vec<_> = files.filter(|file| file.extension().is_some_and(|end| end == "log")).collect();
    assert!(logs.len() >= 12);
    for log in logs {
        let report = audit(&site, &log, "json").json();
        assert_eq!([&report["lines"], &report["claims"]["confirmed"]], [1, 1], "{log:?}");
        assert_eq!(report["period"]["first"], "2026-12-28T20:20:07Z", "{log:?}");
        assert_eq!(
            (&report["services"][0]["paths"][0]["path"], &report["warnings"]),
            (&json!("/a"), &json!([])),
            "{log:?}"
        );
    }
}
