//! What release 0.2.0 stores: a bundle of version 3, its configuration, a decision log and a block in robots.txt.
//! Every later release must open them whole. Never make the fixtures again.

use sailcheck_core::{Bundle, Inquiry, Need, Response, client_address};

use crate::support::{Folder, fixture};

const NOW: &str = "2026-12-01T00:59:59Z";

/// The address, the header and the URL after `https://`. Then the service, the rule, the observed rule and the status.
const ROWS: &[[&str; 4]] = &[
    ["192.0.2.1", "ExampleBot", "a.news.site.example/", "ExampleBot licence null 402"],
    ["192.0.2.1", "ExampleBot", "news.site.example/", "ExampleBot null null null"],
    ["192.0.2.1", "Example-Preview", "a.news.site.example/", "Example-Preview null null 403"],
    ["198.51.100.225", "ListedBot", "a.news.site.example/", "ListedBot licence null 402"],
    ["198.51.100.225", "curl/8.5.0", "site.example/", "curl office null null"],
    ["2001:db8:ff::1", "curl/8.5.0", "site.example/", "curl office null null"],
    ["192.0.2.1", "ExampleBot", "site.example/a/commit/1", "ExampleBot history null 308"],
    ["192.0.2.1", "ExampleBot", "site.example/?sort=new", "ExampleBot null sorting null"],
    ["192.0.2.1", "ExampleBot", "docs.site.example/admin/users", "ExampleBot obey null 403"],
    ["192.0.2.1", "ExampleBot", "docs.site.example/admin/ajax", "ExampleBot null null null"],
    ["192.0.2.1", "ExampleBot", "site.example/admin/users", "ExampleBot null null null"],
    ["198.51.100.1", "ListedBot", "docs.site.example/admin/users", "ListedBot null null null"],
    ["198.51.100.1", "ListedBot", "docs.site.example/a.pdf", "ListedBot obey null 403"],
    ["203.0.113.1", "curl/8.5.0", "site.example/", "curl scripts null null"],
    ["203.0.113.1", "NewBot/1.0", "site.example/", "unknown-crawler scripts null null"],
    ["203.0.113.1", "Qwantbot-prod51071/1.0", "site.example/", "Qwantbot null null null"],
];

/// The pinned bundle, and one that today's command compiles from the pinned configuration.
const BUNDLES: [&str; 2] = ["sailcheck.bundle", "new.bundle"];

fn with_fixtures() -> Folder {
    let folder = Folder::new();
    for name in ["sail.toml", "list.json", "keys.json"] {
        folder.write(name, fixture(&format!("v2/{name}")));
    }
    for name in ["sailcheck.bundle", "sailcheck.toml", "robots.txt", "robots-with-block.txt", "decisions.jsonl"] {
        folder.write(name, fixture(&format!("v3/{name}")));
    }
    let run = folder.run(&format!("compile --now {NOW} --out new.bundle"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    folder
}

#[test]
fn the_conditions_of_rules_give_their_verdicts() {
    let folder = with_fixtures();
    for bundle in BUNDLES {
        for row @ [address, header, url, expected] in ROWS {
            let request = format!("--now {NOW} --ip {address} --user-agent {header} --url https://{url}");
            let verdict = folder.run(&format!("check --bundle {bundle} {request} --no-dns --format json")).json();
            let found = ["service", "rule", "observed", "status"].map(|field| verdict[field].to_string());
            assert_eq!(&found.join(" ").replace('"', ""), expected, "{bundle}: {row:?}");
        }
    }
}

#[test]
fn answers_and_rates_are_kept() {
    let folder = with_fixtures();
    for name in BUNDLES {
        let bundle = Bundle::load(&folder.read(name)).unwrap();
        let inquiry = |header: &str, url: &str| {
            let mut inquiry = Inquiry::new(&bundle, header.as_bytes());
            inquiry.supply_unsigned();
            inquiry.supply_client(client_address(b"192.0.2.1"), NOW.parse().unwrap());
            inquiry.supply_target(b"", url.as_bytes());
            inquiry
        };
        let answer = |url: &str, header: &str| match inquiry("ExampleBot", url).response() {
            Response::Reject { headers, body, .. } => (headers.into_iter().find(|it| it.0 == header).unwrap().1, body),
            other => panic!("{name}: {other:?}"),
        };
        let (link, body) = answer("https://a.news.site.example/", "link");
        assert_eq!([link, body], ["<https://site.example/licence>; rel=\"license\"", "Ask for a licence.\n"]);
        assert_eq!(answer("/a/commit/1", "location").0, "https://archive.example/a/commit/1");
        let Err(Need::Count(counter)) = inquiry("curl/8.5.0", "/").verdict() else { panic!("{name} counts nothing") };
        assert_eq!((counter.interval_micros, counter.burst, counter.is_of_network()), (2_000_000, 5, true));
    }
}

#[test]
fn the_decision_log_is_read_with_its_verdicts() {
    let report = with_fixtures().run(&format!("audit decisions.jsonl --now {NOW} --no-dns --format json")).json();
    let counts = [&report["lines"], &report["claims"]["confirmed"], &report["claims"]["refuted"], &report["rejected"]];
    assert_eq!(counts, [10, 3, 1, 3]);
}

#[test]
fn the_block_in_robots_txt_is_found_and_replaced() {
    let folder = with_fixtures();
    let files = ["robots.txt", "robots-with-block.txt"].map(|name| {
        let run = folder.run(&format!("robots --host docs.site.example --update {name}"));
        assert_eq!(run.status, 0, "{}", run.stderr);
        String::from_utf8(folder.read(name)).unwrap()
    });
    assert!(files[0].contains("User-agent: Scrapey"));
    assert_eq!(files[0], files[1]);
}
