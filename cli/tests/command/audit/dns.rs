//! Reverse DNS, against a real server.

use sailcheck_test_support::dns::{Behaviour, Dns};
use serde_json::json;

use super::*;

const GENUINE: &str = "198.51.100.1";

/// `ListBot` has a list besides. The tests of both are complete.
const HOSTS: &str = r#"
example = true
lists = [{ origin = "example.com", services = ["ListBot"], files = ["a.txt"], received = 2026-12-01T10:00:00Z }]
hosts = [{ origin = "example.com", services = ["ListBot", "HostBot"], patterns = [".crawl.example.com"], exhaustive = true }]
"#;

fn server() -> Option<Dns> {
    Dns::start(&[
        format!("{GENUINE} PTR a.crawl.example.com"),
        format!("a.crawl.example.com A {GENUINE}"),
        format!("{OUT} PTR b.crawl.example.com"),
    ])
}

fn ask(dns: &Dns, log: &str, options: &str) -> Value {
    let line = format!("audit log --format json --now 2026-12-01T10:00:00Z --resolver {} {options}", dns.address());
    site_with(HOSTS).write("log", log).run(&line).json()
}

fn each_kind() -> String {
    let claims = [GENUINE, OUT].map(|address| line(address, "ListBot") + &line(address, "HostBot")).concat();
    claims + &line(IN, "ListBot") + &line("203.0.113.1", BROWSER) + &line("203.0.113.2", "Reader (like HostBot)")
}

#[test]
fn each_address_that_needs_it_is_looked_up_once_however_long_the_log() {
    let Some(dns) = server() else { return };
    // So many long headers wait that the lookups are made before the log ends.
    let long = line(OUT, &format!("HostBot {}", "x".repeat(100_000))).repeat(150);
    let report = ask(&dns, &(each_kind().repeat(10) + &long + &each_kind().repeat(10)), "");
    assert_eq!(report["claims"], json!({"confirmed": 60, "refuted": 190, "unconfirmed": 0, "indeterminate": 0}));
    assert_eq!(report["dns"], json!({"addresses": 2, "failed": 0, "complete": true}));
    let mut queries = dns.take_queries();
    queries.sort();
    let reverse = ["1.100.51.198.in-addr.arpa", "9.113.0.203.in-addr.arpa"];
    assert_eq!(queries, [reverse[0], reverse[1], "a.crawl.example.com", "b.crawl.example.com"]);
}

#[test]
fn without_an_answer_nothing_is_refuted_and_the_report_says_why() {
    let Some(dns) = server() else { return };
    let undecided = json!({"confirmed": 1, "refuted": 0, "unconfirmed": 2, "indeterminate": 2});
    let report = ask(&dns, &each_kind(), "--no-dns");
    assert_eq!((&report["claims"], warnings(&report), dns.take_queries()), (&undecided, vec![], vec![]));
    assert_eq!(report["doubts"][1]["why"], "reverse DNS would decide, and was not asked");

    dns.behave(Behaviour::ServFail);
    let report = ask(&dns, &each_kind(), "");
    assert_eq!((&report["claims"], warnings(&report)), (&undecided, vec!["no-dns"]));
    assert_eq!(report["doubts"][1]["why"], "reverse DNS, which would decide, gave no answer");
}

#[test]
fn todays_dns_calls_no_old_line_false() {
    let Some(dns) = server() else { return };
    for (time, refuted) in [("01/Nov/2026:10:00:00", 2), ("01/Nov/2026:09:59:59", 0)] {
        let report = ask(&dns, &each_kind().replace("01/Dec/2026:10:00:00", time), "");
        assert_eq!(
            [&report["claims"]["confirmed"], &report["claims"]["refuted"], &report["rejected"]],
            [3, refuted, refuted]
        );
        if refuted == 0 {
            assert_eq!((warnings(&report), &report["services"][1]["outdated"]), (vec!["old-log"], &json!(1)));
            assert_eq!(report["doubts"][0]["why"], "the request is too old to tell by today's lists and DNS");
        }
    }
}

#[test]
fn an_anonymised_address_is_not_looked_up() {
    let Some(dns) = server() else { return };
    let log = ["198.51.100.0", "203.0.113.0", "2001:db8:1::"].map(|address| line(address, "HostBot")).concat();
    let report = ask(&dns, &log, "");
    assert_eq!((&report["claims"]["indeterminate"], dns.take_queries()), (&json!(3), vec![]));
}

#[test]
fn a_crawler_that_dns_confirms_is_no_proxy_however_busy() {
    let Some(dns) = server() else { return };
    assert_eq!(warnings(&ask(&dns, &line(GENUINE, "HostBot").repeat(100), "")), [""; 0]);
}
