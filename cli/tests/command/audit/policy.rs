//! A site's whole policy: scripts and unknown crawlers, responses, observed rules, hosts and rate limits.

use serde_json::json;

use super::*;

fn site_with_rules(rules: &str) -> Folder {
    site_with(&format!("{CONFIG}rules = [{rules}]"))
}

fn at(second: usize, address: &str, user_agent: &str) -> String {
    line_at(&format!("01/Dec/2026:10:{:02}:{:02}", second / 60, second % 60), address, "/", user_agent)
}

/// Some fields of each object in a list.
pub fn fields(list: &Value, keys: &[&str]) -> Value {
    let field = |item: &Value, key: &&str| item.pointer(&format!("/{key}")).unwrap().clone();
    list.as_array().unwrap().iter().map(|item| keys.iter().map(|key| field(item, key)).collect::<Value>()).collect()
}

fn others() -> String {
    [
        line(OUT, "curl/8.5.0").repeat(3),
        line(OUT, "curl/7.0").repeat(2),
        line(OUT, "NewBot/1.0 (+https://new.example/) python-requests/2.32").repeat(4),
        line(OUT, "-").repeat(3),
        line(OUT, "GPTBot/1.2").repeat(2),
        line(IN, "ExampleBot/1.0 (curl/8.5.0)"),
        line(OUT, "Mozilla/5.0 (Linux; Android 10; POWER BOT) Chrome/90.0 Mobile"),
        // The log leaves the header out, which does not make the request a script's.
        line(OUT, "-").replace(r#" "-" "-""#, ""),
    ]
    .concat()
}

#[test]
fn scripts_and_unknown_crawlers_are_the_same_whatever_the_rules_say() {
    let ruled = site_with_rules("{ name = 'no-others', categories = ['tool', 'unknown'], action = 'reject' }");
    let [plain, ruled] = [site(), ruled].map(|site| site.write("log", others()).run("audit log --format json").json());
    let crawlers = json!([
        ["curl", "tool", 5, "services = [\"curl\"]"],
        ["NewBot", "unknown", 4, "categories = [\"unknown\"]"],
        ["no-user-agent", "tool", 3, "services = [\"no-user-agent\"]"],
        ["GPTBot", "ai-training", 2, null],
    ]);
    for (report, rules) in [(&plain, json!([])), (&ruled, json!(["no-others"]))] {
        assert_eq!(fields(&report["unknownCrawlers"], &["name", "category", "requests", "selector"]), crawlers);
        assert_eq!(fields(&report["unknownCrawlers"], &["rules"]), json!(vec![[rules]; 4]));
    }
    for key in ["headline", "claims", "categories", "impostors", "doubts", "services", "unknownTraffic", "referrals"] {
        assert_eq!(plain[key], ruled[key], "{key}");
    }
    assert_eq!([&ruled["unknownTraffic"]["requests"], &ruled["claims"]["confirmed"], &plain["rejected"]], [12, 1, 0]);
    assert_eq!([&ruled["rejected"], &ruled["rules"][0]["rejected"]["requests"]], [14, 14]);
}

#[test]
fn the_advised_limit_works_as_printed() {
    let log = line(OUT, "curl/8.5.0").repeat(100) + &line(IN, "ExampleBot");
    let advice = report(&log)["advice"][0].clone();
    let site = site_with(&format!("{CONFIG}{}", advice["setting"].as_str().unwrap()));
    let report = site.write("log", log).run("audit log --format json").json();
    assert_eq!(fields(&report["rules"], &["observed", "requests", "rejected/requests"]), json!([[true, 100, 40]]));
    assert_eq!((&report["rejected"], &report["advice"]), (&json!(0), &json!([])));
}

#[test]
fn responses_observed_rules_and_hosts() {
    let site = site_with_rules(
        "{ name = 'trial', query_keys = ['sort'], action = 'reject', mode = 'observe' },
         { name = 'pay', hosts = ['news.example'], action = 'reject', status = 402 },
         { name = 'moved', paths = ['/old/*'], action = 'reject', redirect = 'https://new.example/' }",
    );
    let request = |path| line_at("01/Dec/2026:10:00:00", IN, path, "ExampleBot");
    let log = [request("/?sort=a"), request("/old/a").replace(" 200 ", " 302 "), request("/")];
    let hosts = ["git.example:443", "git.example:443", "news.example:443"];
    site.write("bare", log.concat());
    site.write("log", hosts.iter().zip(&log).map(|(host, line)| format!("{host} {line}")).collect::<String>());
    let keys = ["status", "observed", "rejected/requests", "refused", "passedOver"];

    let report = site.run("audit log --format json").json();
    let rules = json!([[403, true, 1, 0, 0], [402, false, 1, 0, 0], [302, false, 1, 1, 0]]);
    assert_eq!((fields(&report["rules"], &keys), &report["rejected"], warnings(&report)), (rules, &json!(2), vec![]));
    let text = site.run("audit log").stdout;
    for words in ["only observed; ExampleBot", "status 402; ExampleBot", "moved      redirect"] {
        assert!(text.contains(words), "{text}");
    }

    let report = site.run("audit bare --format json").json();
    assert_eq!(fields(&report["rules"], &keys)[1], json!([402, false, 0, 0, 3]));
    assert_eq!((warnings(&report), &report["advice"]), (vec!["passed-over"], &json!([])));
}

#[test]
fn limits_are_replayed_by_time_in_whatever_order_the_lines_come() {
    let site = site_with_rules(
        "{ name = 'trial', action = 'limit', rate = '2/minute', mode = 'observe' },
         { name = 'slow', action = 'limit', rate = '6/minute', burst = 2 },
         { name = 'welcome', outcomes = ['confirmed'], action = 'allow' }",
    );
    // One request a second for two minutes. Impostors are rejected before a limit counts them.
    let lines: Vec<_> = (0..120).map(|second| at(second, IN, "ExampleBot") + &at(second, OUT, "ExampleBot")).collect();
    site.write("old", lines[..60].concat()).write("new", lines[60..].concat());
    site.write("a", lines.iter().step_by(2).cloned().collect::<String>());
    site.write("b", lines.iter().rev().step_by(2).cloned().collect::<String>());
    for logs in ["old new", "new old", "a b"] {
        let report = site.run(&format!("audit {logs} --format json")).json();
        // The burst passes, and then one in each 30 seconds, or in each 10.
        let rules = json!([[120, 120 - 2 - 3], [120, 120 - 2 - 11], [120, 0]]);
        assert_eq!(fields(&report["rules"], &["requests", "rejected/requests"]), rules, "{logs}");
        let totals = [&report["rejected"], &report["rejectedAsRefuted"]["requests"], &report["services"][0]["limited"]];
        assert_eq!(totals, [120 + 107, 120, 107]);
    }
}

#[test]
fn a_limit_counts_only_what_the_log_can_tell() {
    let site = site_with_rules(
        "{ name = 'slow', categories = ['tool'], action = 'limit', rate = '10/second', burst = 1, per = 'network' }",
    );
    let without_time = json!({"ClientIP": OUT, "ClientRequestUserAgent": "curl/8"}).to_string() + "\n";
    for (log, counted, over, not_replayed) in [
        // Five in one second may well have kept to the rate, but not twenty.
        (line(OUT, "curl/8").repeat(5), 5, 0, 0),
        (line(OUT, "curl/8").repeat(20) + &line(IN, "curl/8"), 21, 10, 0),
        (without_time.repeat(20), 20, 0, 20),
        (line("host.example.com", "curl/8").repeat(20), 20, 0, 20),
    ] {
        let report = site.write("log", &log).run("audit log --format json").json();
        let rules = fields(&report["rules"], &["requests", "rejected/requests", "notReplayed"]);
        assert_eq!(rules, json!([[counted, over, not_replayed]]), "{log}");
        assert!(site.run("audit log").stdout.contains("slow       limit"));
    }
}

#[test]
fn a_429_is_put_down_to_the_limit_that_counts_the_request() {
    let site = site_with_rules("{ name = 'slow', action = 'limit', rate = '1/minute' }");
    site.write("log", line(IN, "ExampleBot") + &line(IN, "ExampleBot").replace(" 200 ", " 429 "));
    let report = site.run("audit log --format json").json();
    assert_eq!(fields(&report["genuineRefused"], &["rule", "status"]), json!([["slow", 429]]));
    assert_eq!(fields(&report["rules"], &["rejected/requests", "refused"]), json!([[1, 1]]));
}

#[test]
fn the_decision_logs_limits_and_scripts_are_taken_as_logged() {
    let site =
        site_with_rules("{ name = 'slow', services = ['ExampleBot', 'curl'], action = 'limit', rate = '1/minute' }");
    let script = json!({
        "time": "2026-12-01T10:00:00Z", "ip": OUT, "host": "a.example", "method": "GET", "path": "/",
        "userAgent": "curl/8", "outcome": "unconfirmed", "origin": null, "service": "curl", "category": "tool",
        "reasons": ["name-only"], "mention": false, "action": "allow", "rule": "slow", "observed": "trial",
    });
    let impostor = json!({
        "time": "2026-12-01T10:00:00Z", "ip": OUT, "host": "a.example", "method": "GET", "path": "/",
        "userAgent": "ExampleBot", "outcome": "refuted", "origin": "https://example.com", "service": "ExampleBot",
        "reasons": [], "mention": false, "action": "reject", "rule": "slow", "status": 403,
    });
    let report = site.write("log", format!("{script}\n{script}\n{impostor}\n")).run("audit log --format json").json();
    let rules = json!([["slow", false, 2, 0], ["trial", true, 2, 2]]);
    assert_eq!(fields(&report["rules"], &["name", "observed", "requests", "rejected/requests"]), rules);
    assert_eq!(
        [&report["rejected"], &report["unknownTraffic"]["requests"], &report["claims"]["unconfirmed"]],
        [1, 2, 0]
    );
}

#[test]
fn of_many_rules_the_first_screen_has_the_busiest() {
    let rule = |number| format!("{{ name = 'rule-{number}', paths = ['/{number}'], action = 'reject' }},");
    let site = site_with_rules(&(0..100).map(rule).collect::<String>());
    let text = site.write("log", line_at("01/Dec/2026:10:00:00", IN, "/77", "ExampleBot")).run("audit log").stdout;
    assert!(text.contains("rule-77") && text.contains("and 92 more"), "{text}");
}
