//! What the report says.

use serde_json::json;

use super::*;

const RULES: &str = r#"
names = [{ origin = "scraper.example", services = ["Scrapey"], category = "ai-training" }]
rules = [
  { name = "no-training", categories = ["ai-training"], action = "reject" },
  { name = "full-text", services = ["ExampleBot"], paths = ["/articles/*"], action = "grant" },
  { name = "idle", services = ["OtherBot"], paths = ["/api/*"], action = "reject" },
]"#;

fn audit_with_rules(format: &str) -> Run {
    let at = |path, address, user_agent| line_at("01/Dec/2026:10:01:00", address, path, user_agent);
    let log = [
        varied_log(),
        at("/articles/1?key=secret", IN, "ExampleBot").repeat(4),
        at("/articles/2", OUT, "ExampleBot"),
        at("/articles/2", OUT, "Scrapey").repeat(2),
        at("/robots.txt", OUT, "Scrapey"),
        "Half a li\n".into(),
    ];
    site_with(&format!("{CONFIG}{RULES}")).run_with(&["audit", "-", "--format", format], log.concat().as_bytes())
}

#[test]
fn counts_outcomes_networks_and_what_enforce_mode_would_reject() {
    let report = report(varied_log());
    assert_eq!([&report["lines"], &report["skipped"], &report["rejected"]], [15, 0, 3]);
    assert_eq!(
        report["services"][0],
        json!({
            "origin": "https://example.com", "service": "ExampleBot", "category": null, "exhaustive": true,
            "requests": 3, "bytes": 15, "confirmed": 3, "refuted": 5, "unconfirmed": 0, "indeterminate": 0,
            "reasons": {"assumed-exhaustive": 5}, "rejected": 3, "mentions": 1, "outdated": 0, "proxied": 0,
            "masked": 0, "hostNames": 0, "statuses": {"200": 3}, "refused": 0, "limited": 0, "disallowed": null,
            "networkCount": 2,
            "networks": [
                {"network": "203.0.113.0/24", "refuted": 4, "unconfirmed": 0, "outdated": 0},
                {"network": "2001:db8:1::/48", "refuted": 1, "unconfirmed": 0, "outdated": 0},
            ],
            "folders": [], "paths": [{"path": "/", "requests": 3}],
            "peak": {"start": "2026-12-01T10:00:00Z", "requests": 3},
            "timeline": {"confirmed": [3, 0, 0], "refuted": [4, 0, 1], "unconfirmed": [0, 0, 0], "indeterminate": [0, 0, 0]},
        })
    );
    assert_eq!([&report["services"][1]["unconfirmed"], &report["services"][1]["rejected"]], [1, 0]);
    assert_eq!(report["rejectedUserAgents"], json!([{"userAgent": "ExampleBot/1.0", "requests": 3}]));
    assert_eq!(warnings(&report), [""; 0]);
}

#[test]
fn the_text_report() {
    insta::assert_snapshot!(audit_with_rules("text").stdout);
}

#[test]
fn says_what_each_category_took_and_what_each_rule_would_do() {
    let run = audit_with_rules("json");
    let report = run.json();
    assert_eq!(report["categories"][1], json!({"category": "ai-training", "requests": 4, "bytes": 20, "confirmed": 0}));
    let rule = |name, action, requests: u64, rejected: u64, services: &[&str]| {
        let bytes = |requests| (requests > 0).then_some(5 * requests);
        let rejected = json!({"requests": rejected, "bytes": bytes(rejected)});
        json!({
            "name": name, "action": action, "status": (action == "reject").then_some(403), "observed": false,
            "requests": requests, "bytes": bytes(requests), "rejected": rejected, "refused": 0, "refuted": 0,
            "notReplayed": 0, "passedOver": 0, "services": services,
        })
    };
    let rules = [
        rule("no-training", "reject", 3, 2, &["Scrapey"]),
        rule("full-text", "grant", 4, 0, &["ExampleBot"]),
        rule("idle", "reject", 0, 0, &[]),
    ];
    assert_eq!(report["rules"], json!(rules));
    assert_eq!([&report["rejectedAsRefuted"]["requests"], &report["rejected"]], [4, 6]);
    assert_eq!(report["services"][0]["folders"], json!([{"path": "/articles/*", "requests": 4}]));
    assert!(!run.stdout.contains("secret"));
}

#[test]
fn a_log_without_sizes_has_no_bytes_rather_than_none_at_all() {
    let report = report(json!({"ClientIP": IN, "ClientRequestUserAgent": "ExampleBot"}).to_string());
    assert_eq!([&report["bytes"], &report["categories"][0]["bytes"]], [&Value::Null; 2]);
}

#[test]
fn feed_readers_that_liken_themselves_to_a_crawler_are_no_impostors() {
    let report =
        report(line(IN, "ExampleBot") + &visitors(50, "FeedBot/1.0 (like ExampleBot; +https://reader.example)"));
    assert_eq!(report["headline"], "Crawlers sent 100% of 51 requests. 50 of those are not confirmed.");
    let service = &report["services"][0];
    assert_eq!([&service["mentions"], &service["refuted"], &service["timeline"]["refuted"][0]], [50, 0, 0]);
    assert_eq!([&report["impostors"]["requests"], &report["unknownCrawlers"][0]["requests"]], [0, 50]);
}

#[test]
fn every_network_of_impostors_is_counted() {
    let text = audit(line(IN, "ExampleBot") + &visitors(1500, "ExampleBot"), "").stdout;
    assert!(text.contains("1,500 requests under 1 name, from 1,500 networks."), "{text}");
    assert!(text.contains("and 1,495 networks with 1,495 requests."), "{text}");
}

#[test]
fn a_name_of_the_catalogue_shows_though_it_is_not_configured() {
    let log = line(OUT, "Mozilla/5.0 (compatible; GoogleOther)").repeat(2) + &line(OUT, "googleother");
    let crawler = &report(&log)["unknownCrawlers"][0];
    assert_eq!([&crawler["name"], &crawler["category"]], ["GoogleOther", "other"]);
    assert_eq!((&crawler["requests"], &crawler["inCatalogue"]), (&json!(3), &json!(true)));
    assert!(audit(log, "").stdout.contains("GoogleOther"));
}

#[test]
fn a_line_of_1971_changes_no_column_and_a_burst_is_told_with_its_time() {
    let hour = |hour: usize| line_at(&format!("01/Dec/2026:{hour:02}:30:00"), IN, "/", "ExampleBot");
    let day = (0..24).map(hour).collect::<String>() + &hour(14).repeat(40);
    let with_stray = line_at("01/Jan/1971:00:00:00", OUT, "/", "ExampleBot") + &day;
    let (clean, report) = (report(&day), report(&with_stray));
    assert_eq!(report["services"][0]["timeline"], clean["services"][0]["timeline"]);
    assert_eq!((&report["period"]["strays"], warnings(&report)), (&json!(1), vec![]));
    let text = audit(with_stray, "").stdout;
    assert!(text.contains("peaked at 41 requests in the 15 minutes from 2026-12-01 14:30 UTC"), "{text}");
}

#[test]
fn unknown_crawlers_come_out_as_discover_reads_them() {
    let log = varied_log() + &line(OUT, r"Two\nLines\x1b[2J (+https://two.example)");
    assert_eq!(
        audit(&log, "--format user-agents").stdout,
        "Mozilla/5.0 (compatible; NewBot/1.0; +http://New.example/bot)\n\
         Reader/1.0 (like ExampleBot; +https://reader.example/about)\n\
         Two Lines [2J (+https://two.example)\n"
    );
    let crawlers = &report(log)["unknownCrawlers"];
    assert_eq!((&crawlers[0]["hosts"], &crawlers[0]["requests"]), (&json!(["new.example"]), &json!(3)));
    assert_eq!((&crawlers[1]["name"], &crawlers[1]["inCatalogue"]), (&json!("GPTBot"), &json!(true)));
}

#[test]
fn the_first_screen_adds_up() {
    let log = varied_log() + &line_at("01/Dec/2026:10:01:00", OUT, "/api/a", "ExampleBot");
    let rule = "rules = [{ name = 'no-api', services = ['ExampleBot'], paths = ['/api/*'], action = 'reject' }]";
    let text = site_with(&format!("{CONFIG}{rule}")).run_with(&["audit", "-"], log.as_bytes()).stdout;
    // All but two requests are a crawler's, and GPTBot is not configured.
    assert!(text.starts_with("Crawlers sent 87.5% of 16 requests. 6 came from impostors."), "{text}");
    assert!(text.contains("\n  ai-training            1 "), "{text}");
    assert!(text.contains("impostors  reject         3   15 B  6 minus 1 under a rule and 2 exempt"), "{text}");
}

#[test]
fn a_name_that_only_impostors_use_has_a_row() {
    assert!(audit(line(OUT, "ExampleBot"), "").stdout.contains("\n  ExampleBot      –          0        1 "));
}

#[test]
fn the_impostors_peak_leaves_out_what_is_too_old_to_tell() {
    let old = line_at("01/Oct/2026:10:00:00", OUT, "/", "ExampleBot").repeat(9);
    let log = old + &line(OUT, "ExampleBot").repeat(3) + &line(IN, "ExampleBot");
    let impostors = &report(&log)["impostors"];
    assert_eq!([&impostors["requests"], &impostors["peak"]["requests"]], [3, 3]);
    let page = audit(log, "--format html").stdout;
    assert!(page.contains("<dt>refuted</dt><dd><b>3</b>") && page.contains("<dt>too old to tell</dt><dd><b>9</b>"));
}

#[test]
fn expiry_is_set_aside() {
    let log = line_at("01/Jan/2030:00:00:00", IN, "/", "ExampleBot");
    let report = audit(log, "--format json --now 2040-01-01T00:00:00Z").json();
    assert_eq!([&report["claims"]["confirmed"], &report["sources"][0]["daysAfterLog"]], [1, -1126]);
}
