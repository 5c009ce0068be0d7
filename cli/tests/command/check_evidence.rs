//! What `check` says of DNS, rules and an address alone. `tests/conformance` holds it to every verdict.

use sailcheck_test_support::dns::{Behaviour, Dns};
use serde_json::json;

use crate::support::{Folder, Run};

/// What `init` writes, in enforce mode and with its rules, and Google's list in place of a `sync`.
fn new_site() -> Folder {
    let folder = Folder::new();
    let starter = folder.run("init --out -").stdout.replace(r#"mode = "observe""#, r#"mode = "enforce""#);
    let more = r#"
        [[catalogue.copies]]
        url = "https://developers.google.com/static/crawling/ipranges/common-crawlers.json"
        file = "google.json"
        received = "mtime"
        [[rules]]
        name = "full-text"
        categories = ["search"]
        paths = ["/articles/*"]
        action = "grant"
        [dns]
        wait_ms = 5000
    "#;
    folder.write("google.json", r#"{"prefixes": [{"ipv4Prefix": "66.249.66.0/27"}]}"#);
    let run = folder.write("sailcheck.toml", starter + more).run("compile --out sailcheck.bundle");
    assert_eq!(run.status, 0, "{run:?}");
    folder
}

fn assert_says(run: &Run, phrases: &[&str]) {
    assert!(run.status == 0 && phrases.iter().all(|phrase| run.stdout.contains(phrase)), "{phrases:?}: {run:#?}");
}

#[test]
fn a_new_site_tells_googlebot_from_impostors_and_says_which_names_count() {
    let Some(dns) = Dns::start(&[
        "11.0.0.1 PTR router.example.net",
        "11.0.0.1 PTR crawl-11-0-0-1.googlebot.com",
        "crawl-11-0-0-1.googlebot.com A 11.0.0.1",
        "11.0.0.2 PTR crawl-11-0-0-1.googlebot.com",
        "11.0.0.3 PTR crawl-11-0-0-3.googlebot.com",
        "11.0.0.4 PTR 11-0-0-4.spider.yandex.com",
        "11-0-0-4.spider.yandex.com A 11.0.0.4",
        "11.0.0.5 PTR google-proxy-11-0-0-5.google.com",
        "google-proxy-11-0-0-5.google.com A 11.0.0.5",
    ]) else {
        return;
    };
    let folder = new_site();
    let check =
        |ip: &str, rest: &str| folder.run(&format!("check --resolver {} --ip {ip} --user-agent {rest}", dns.address()));
    assert_says(&check("66.249.66.1", "Googlebot"), &["confirmed: Googlebot"]);
    assert_says(&check("11.0.0.9", "Googlebot --no-dns"), &["unconfirmed: Googlebot", "not asked"]);
    assert_eq!(dns.take_queries(), [""; 0]);

    let counts = "crawl-11-0-0-1.googlebot.com counts: it matches crawl-*.googlebot.com";
    for (ip, name, phrases) in [
        (
            "11.0.0.1",
            "Googlebot",
            [counts, "router.example.net does not count: it matches none of", "evidence=\"dns\""],
        ),
        ("11.0.0.2", "Googlebot", ["refuted: Googlebot", "but resolves to other addresses", "status 403"]),
        ("11.0.0.3", "Googlebot", ["refuted: Googlebot", "but does not resolve to an address", "failed-verification"]),
        ("11.0.0.9", "Googlebot", ["refuted: Googlebot", "has no name for the address", "status 403"]),
        ("11.0.0.4", "YandexBot", ["confirmed: YandexBot", "yandex.com counts", "evidence=\"dns\""]),
        ("11.0.0.5", "Googlebot", ["unconfirmed: Googlebot", "does not count", "another of the operator's crawlers"]),
        ("11.0.0.5", "GoogleImageProxy", ["confirmed: GoogleImageProxy", "is shared", "google.com counts"]),
    ] {
        assert_says(&check(ip, name), &phrases);
    }
    let names = json!([{ "name": "crawl-11-0-0-1.googlebot.com", "status": "resolves-elsewhere" }]);
    assert_eq!(check("11.0.0.2", "Googlebot --format json").json()["dns"], json!({ "answered": true, "names": names }));

    dns.behave(Behaviour::ServFail);
    assert_says(&check("11.0.0.9", "Googlebot"), &["unconfirmed: Googlebot", "Reverse DNS failed"]);
}

#[test]
fn the_rule_that_matches_is_named_with_its_grounds() {
    let folder = new_site();
    let check = |rest: &str| folder.run(&format!("check --ip 66.249.66.1 {rest}"));
    let grounds = ["The rule full-text (grant)", "Googlebot is in the category search", "falls under /articles/*"];
    assert_says(&check("--user-agent Googlebot --path /articles/1"), &grounds);
    assert_says(&check("-H User-Agent:Googlebot --url https://example.com/articles/1?page=2"), &grounds);
    assert_says(&check("--user-agent Googlebot"), &["Rules that depend on the path were skipped"]);
    assert!(!check("--user-agent Googlebot --url https://example.com").stdout.contains("ule"));
    assert_says(
        &check("--url https://example.com -H Signature-Input:a=()"),
        &["No signature was checked", "authorities"],
    );
}

#[test]
fn an_address_alone_gives_the_lists_that_hold_it_and_no_verdict() {
    let folder = new_site();
    let listed = folder.run("check --ip ::ffff:66.249.66.1");
    assert_says(&listed, &["66.249.66.1 lies in 66.249.66.0/27, which https://www.google.com lists for Googlebot, "]);
    assert!(!listed.stdout.contains("confirmed") && listed.stdout.contains("Could not search"), "{listed:?}");
    assert_says(&folder.run("check --ip 66.249.66.32"), &["on none of"]);
    assert_says(&folder.run("check --ip 66.249.66.1 --now 2100-01-01T00:00:00Z"), &["on none of"]);

    let report = |ip| folder.run(&format!("check --ip {ip} --format json")).json();
    let google = report("66.249.66.1");
    assert_eq!((&google["listings"][0]["services"][0], google.get("outcome")), (&json!("Googlebot"), None));
    assert_eq!(
        ["66.249.66.1", "162.158.63.116", "10.0.0.1"].map(|ip| report(ip)["proxy"] == true),
        [false, true, true]
    );
}
