//! A bundle of version 2 and its configuration, which every later release must open whole. Never make the fixtures again.

use sailcheck_test_support::dns::Dns;

use crate::support::{Folder, fixture};

const IN_FORCE: &str = "2026-12-01T00:59:59Z";
const EXPIRED: &str = "2026-12-01T01:00:01Z";

/// The time, the address, the header and the path, then the outcome, the action and the rule.
const ROWS: &[[&str; 7]] = &[
    [IN_FORCE, "192.0.2.1", "ExampleBot/1.0", "/", "confirmed", "allow", ""],
    [IN_FORCE, "2001:db8:a::1", "examplebot", "/articles/1", "confirmed", "allow", "full-text"],
    [IN_FORCE, "192.0.2.17", "ExampleBot", "/articles/1", "refuted", "reject", ""],
    [IN_FORCE, "192.0.2.1", "Example-Preview", "/", "refuted", "reject", ""],
    [IN_FORCE, "192.0.2.1", "Example-Preview", "/preview", "refuted", "allow", "previews"],
    [IN_FORCE, "203.0.113.1", "ExampleBot", "/open", "refuted", "allow", ""],
    [IN_FORCE, "203.0.113.1", "SeoTool;ExampleBot", "/", "refuted", "allow", ""],
    [IN_FORCE, "203.0.113.129", "ExampleBot", "/", "indeterminate", "allow", ""],
    [IN_FORCE, "162.158.63.116", "ExampleBot", "/", "indeterminate", "allow", ""],
    [IN_FORCE, "198.51.100.1", "ListedBot", "/", "confirmed", "allow", ""],
    [IN_FORCE, "198.51.100.129", "ListedBot", "/", "confirmed", "allow", ""],
    [IN_FORCE, "198.51.100.65", "ListedBot", "/", "refuted", "reject", ""],
    [IN_FORCE, "203.0.113.1", "Scrapey", "/", "unconfirmed", "reject", "no-training"],
    [IN_FORCE, "192.0.2.1", "Mozilla/5.0", "/articles/1", "no-claim", "allow", ""],
    [EXPIRED, "203.0.113.1", "ExampleBot", "/", "indeterminate", "allow", ""],
];

/// The pinned bundle, one that today's command compiles from the pinned configuration, and the pinned bundle of version 3,
/// whose configuration has the same keys.
const BUNDLES: [&str; 3] = ["sailcheck.bundle", "new.bundle", "version-3.bundle"];

fn with_fixtures() -> Folder {
    let folder = Folder::new();
    for name in ["sailcheck.bundle", "sailcheck.toml", "sail.toml", "list.json", "keys.json", "signed.txt"] {
        folder.write(name, fixture(&format!("v2/{name}")));
    }
    folder.write("version-3.bundle", fixture("v3/sailcheck.bundle"));
    let run = folder.run(&format!("compile --config sailcheck.toml --now {IN_FORCE} --out new.bundle"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    folder
}

#[test]
fn addresses_and_rules_give_their_verdicts() {
    let folder = with_fixtures();
    for bundle in BUNDLES {
        for row @ [now, address, header, path, expected @ ..] in ROWS {
            let request = format!("--now {now} --ip {address} --user-agent {header} --path {path}");
            let verdict = folder.run(&format!("check --bundle {bundle} {request} --no-dns --format json")).json();
            let found = ["outcome", "action", "rule"].map(|field| verdict[field].as_str().unwrap_or_default());
            assert_eq!(&found, expected, "{bundle}: {row:?}");
        }
    }
}

#[test]
fn host_patterns_confirm_and_refute() {
    let Some(dns) = Dns::start(&[
        "11.0.0.1 PTR crawl-1.example.org",
        "crawl-1.example.org A 11.0.0.1",
        "11.0.0.2 PTR a.b.bots.example.org",
        "a.b.bots.example.org A 11.0.0.2",
        "11.0.0.3 PTR www.example.org",
        "www.example.org A 11.0.0.3",
    ]) else {
        return;
    };
    let folder = with_fixtures();
    for bundle in BUNDLES {
        let outcomes = ["11.0.0.1", "11.0.0.2", "11.0.0.3"].map(|address| {
            let request = format!("--now {IN_FORCE} --ip {address} --user-agent NamedBot --resolver {}", dns.address());
            folder.run(&format!("check --bundle {bundle} {request} --format json")).json()["outcome"].take()
        });
        assert_eq!(outcomes, ["confirmed", "confirmed", "refuted"], "{bundle}");
    }
}

#[test]
fn a_signature_counts_for_the_host_that_it_covers() {
    let folder = with_fixtures();
    let headers = String::from_utf8(folder.read("signed.txt")).unwrap();
    for bundle in BUNDLES {
        let outcomes = ["site.example", "app:8080", "www.site.example"].map(|host| {
            let url = format!("https://{host}/");
            let mut args = vec!["check", "--bundle", bundle, "--now", IN_FORCE, "--url", &url, "--format", "json"];
            args.extend(headers.lines().flat_map(|line| ["--header", line]));
            folder.run_with(&args, b"").json()["outcome"].take()
        });
        assert_eq!(outcomes, ["confirmed", "confirmed", "unconfirmed"], "{bundle}");
    }
}
