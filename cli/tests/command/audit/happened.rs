//! What really happened: statuses, refusals, visitors and the decision log, and the filters that narrow them down.

use serde_json::json;

use super::*;

const RULES: &str = r#"
names = [{ origin = "chat.example", services = ["Unfurler"], category = "preview" }]
rules = [{ name = "members-only", paths = ["/members/*"], action = "reject" }]"#;

fn answered(time: &str, address: &str, path: &str, user_agent: &str, status: u16) -> String {
    line_at(&format!("01/Dec/2026:{time}:00"), address, path, user_agent).replace(" 200 ", &format!(" {status} "))
}

#[test]
fn genuine_crawlers_and_previews_that_were_refused_are_told_with_the_rule() {
    let log = [
        answered("09:00", OUT, "/members/a?key=secret", "Unfurler", 403),
        answered("09:30", OUT, "/members/a", "Unfurler", 403),
        answered("09:40", OUT, "/members/b", "Unfurler", 200),
        answered("09:50", IN, "/", "ExampleBot", 429),
        answered("09:50", IN, "/gone", "ExampleBot", 404),
        answered("09:50", OUT, "/", "ExampleBot", 403),
        answered("09:50", OUT, "/members/a", "OtherBot", 403),
    ];
    let site = site_with(&format!("{CONFIG}{RULES}"));
    let report = site.write("log", log.concat()).run("audit log --format json").json();
    let at = |time| format!("2026-12-01T{time}:00Z");
    let refused = json!([
        {"service": "Unfurler", "rule": "members-only", "status": 403, "requests": 2, "first": at("09:00"),
         "last": at("09:30"), "paths": [{"path": "/members/a", "requests": 2}]},
        {"service": "ExampleBot", "rule": null, "status": 429, "requests": 1, "first": at("09:50"),
         "last": at("09:50"), "paths": [{"path": "/", "requests": 1}]},
    ]);
    assert_eq!(report["genuineRefused"], refused);
    assert_eq!(report["services"][0]["statuses"], json!({"404": 1, "429": 1}));
    assert_eq!(report["impostors"]["statuses"], json!({"403": 1}));
    assert_eq!(
        [&report["rules"][0]["rejected"]["requests"], &report["rules"][0]["refused"], &report["refused"]],
        [4, 3, 5]
    );

    let text = site.run("audit log --since 1h --now 2026-12-01T10:15:00Z").stdout;
    let section = "Genuine, but refused\n  Unfurler: 1 request got 403 by the rule members-only. 2026-12-01 09:30 UTC\n    /members/a (1)";
    assert!(text.contains(section), "{text}");
}

#[test]
fn filters_keep_only_their_requests() {
    let log = [
        format!("a.example:443 {}", answered("08:00", IN, "/", "ExampleBot", 200)),
        format!("A.Example.:80 {}", answered("09:00", IN, "/", "OtherBot", 200)),
        format!("b.example:443 {}", answered("10:00", IN, "/", "GPTBot", 200)),
        answered("11:00", IN, "https://b.example/", "NewBot/1.0", 200),
        format!("b.example:443 {}", answered("12:00", IN, "/", BROWSER, 200)),
    ];
    let site = site();
    site.write("log", log.concat());
    for (options, requests) in [
        ("--since 2026-12-01T09:00:00Z", 4),
        ("--until 2026-12-01T11:00:00+01:00", 2),
        ("--since 3h --until 30m", 3),
        ("--since 2026-12-01", 5),
        ("--host a.example", 2),
        ("--host B.example --since 90m", 2),
        ("--service examplebot", 1),
        ("--service GPTBot", 1),
        ("--service NewBot", 1),
    ] {
        let report = site.run(&format!("audit log --format json --now 2026-12-01T12:00:00Z {options}")).json();
        assert_eq!(
            [&report["lines"], &report["requests"], &report["filtered"]],
            [5, requests, 5 - requests],
            "{options}"
        );
        assert_eq!(warnings(&report), [""; 0], "{options}");
    }
}

#[test]
fn a_filter_that_keeps_nothing_says_why() {
    let without_time = json!({"ClientIP": IN, "ClientRequestUserAgent": "ExampleBot"}).to_string();
    for (log, options, code) in [
        (line(IN, "ExampleBot"), "--service Typo", "no-match"),
        (line(IN, "ExampleBot"), "--host a.example", "no-hosts"),
        (without_time, "--since 1h", "no-times"),
    ] {
        assert_eq!(warnings(&audit(log, &format!("--format json {options}")).json()), [code]);
    }
    for (options, cause) in [
        ("--since yesterday", "or a span such as"),
        ("--since 2026-12-01T10:00:00", "with its zone"),
        ("--since 1h --until 2h", "must be before --until"),
        ("--host https://a.example/", "takes one host"),
    ] {
        let run = audit("", options);
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn the_decision_log_is_read_with_its_verdicts_as_logged() {
    // Today's bundle would refute the first, and knows neither the second crawler nor its rule.
    let signed = json!({
        "time": "2026-12-01T10:00:00.123Z", "ip": OUT, "host": "a.example", "method": "GET", "path": "/a",
        "userAgent": "ExampleBot", "outcome": "confirmed", "origin": "https://example.com", "service": "ExampleBot",
        "category": null, "reasons": [], "mention": false, "action": "allow", "evidence": "signature", "rule": null,
    });
    let rejected = json!({
        "time": "2026-12-01T10:01:00Z", "ip": null, "host": "a.example", "method": "GET", "path": "/b",
        "userAgent": "Gone", "outcome": "unconfirmed", "origin": null, "service": "Gone", "category": "preview",
        "reasons": ["name-only"], "mention": false, "action": "reject", "rule": "old-rule", "status": 404,
    });
    let log = format!("{signed}\n{signed}\n{rejected}\n");
    let report = audit(&log, "--format json --host a.example").json();
    assert_eq!(report["claims"], json!({"confirmed": 2, "refuted": 0, "unconfirmed": 1, "indeterminate": 0}));
    assert_eq!((&report["logs"][0]["formats"], warnings(&report)), (&json!(["decision-log"]), vec![]));
    let refusal = &report["genuineRefused"][0];
    assert_eq!([&refusal["service"], &refusal["rule"], &report["rules"][0]["name"]], ["Gone", "old-rule", "old-rule"]);
    assert_eq!(report["services"][1]["statuses"], json!({"404": 1}));
    assert!(audit(&log, "").stdout.contains("sailcheck rejected 1 request"));

    let hostile = log.replace("Gone", r"\u001b[2J<b>").replace("old-rule", r"\u001b[2J");
    for format in ["text", "html"] {
        let report = audit(&hostile, &format!("--format {format}")).stdout;
        assert!(report.contains("[2J") && !report.contains('\x1b') && (format == "text" || !report.contains("[2J<b>")));
    }
}

#[test]
fn what_an_operator_took_stands_beside_the_visitors_that_it_sent() {
    let from = |referrer: &str, line: String| line.replace("\"-\"", &format!("\"{referrer}\""));
    let log = [
        line(OUT, "GPTBot/1.2").repeat(6),
        from("https://chatgpt.com/", line(IN, BROWSER)),
        answered("10:00", OUT, "/a?utm_source=chatgpt.com", BROWSER, 200),
        from("https://www.google.de/", line(OUT, BROWSER)),
        // Neither a redirect nor a crawler is a visit.
        from("https://chatgpt.com/", answered("10:00", IN, "/old", BROWSER, 301)),
        from("https://www.google.com/", line(OUT, "NewBot/1.0")),
    ];
    let referrals = json!([
        {"origin": "https://openai.com", "requests": 6, "bytes": 30, "visits": 2},
        {"origin": "https://www.google.com", "requests": 0, "bytes": null, "visits": 1},
    ]);
    assert_eq!(report(log.concat())["referrals"], referrals);
    assert!(audit(log.concat(), "").stdout.contains("Visits are a lower bound"));
}

#[test]
fn a_scraper_with_a_browsers_header_shows_among_the_busiest_networks() {
    let others = visitors(15_000, "Mozilla/5.0");
    let log: String = others
        .lines()
        .zip([1, 1, 0].iter().cycle())
        .map(|(other, &times)| format!("{other}\n{}", line(OUT, BROWSER).repeat(times)))
        .collect();
    let log = log + &line(IN, "ExampleBot") + &line("10.0.0.1", "kube-probe/1.31").repeat(30);
    let busiest = json!([{"network": "203.0.113.0/24", "address": OUT, "requests": 10_000, "bytes": 50_000, "userAgent": BROWSER}]);
    assert_eq!(report(&log)["busyNetworks"], busiest);
    assert!(audit(log, "").stdout.contains("40.0% of all requests come from 203.0.113.0/24"));
}
