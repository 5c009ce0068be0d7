//! Logs whose addresses are not their clients'.

use std::ops::Range;

use serde_json::json;

use super::*;

/// Each hour has visitors, the genuine crawler and an impostor. `logged` gives the address that the log shows, by the
/// hour, the number of the line and the client.
fn week(logged: impl Fn(usize, usize, &str) -> String) -> String {
    let request = |number: usize| {
        let (hour, visitor) = (number / 20, format!("2001:db8:{number:x}::1"));
        let (client, user_agent) = match number % 20 {
            0 => (OUT, "ExampleBot"),
            1..=4 => (IN, "ExampleBot"),
            _ => (&*visitor, BROWSER),
        };
        let time = format!("{:02}/Dec/2026:{:02}:00:00", 1 + hour / 24, hour % 24);
        line_at(&time, &logged(hour, number, client), "/", user_agent)
    };
    (0..7 * 24 * 20).map(request).collect()
}

fn advises_enforcing(report: &Value) -> bool {
    report["advice"].as_array().unwrap().iter().any(|advice| advice["code"] == "enforce")
}

#[test]
fn the_lines_behind_a_balancer_are_undecided_everywhere() {
    let direct = report(week(|_, _, client| client.into()));
    assert!(direct["impostors"]["requests"] == 168 && warnings(&direct).is_empty() && advises_enforcing(&direct));

    // The hours behind the balancer, and how many addresses it has.
    for (hours, addresses) in [(84..168, 1), (84..168, 13), (0..84, 3), (48..72, 1), (160..168, 1), (0..168, 101)] {
        let balancer = |number| format!("3fff::{:x}", 1 + number % addresses);
        let log = week(|hour, number, client| if hours.contains(&hour) { balancer(number) } else { client.into() });
        let (report, hidden, seen) = (report(&log), hours.len(), 168 - hours.len());
        let claims = json!({"confirmed": 4 * seen, "refuted": seen, "unconfirmed": 0, "indeterminate": 5 * hidden});
        assert_eq!((&report["claims"], warnings(&report)), (&claims, vec!["proxy-addresses"]), "{hours:?}");
        assert_eq!([&report["impostors"]["requests"], &report["rejected"]], [seen, seen]);
        let refuted = report["services"][0]["timeline"]["refuted"].as_array().unwrap();
        assert_eq!(refuted.iter().filter_map(Value::as_u64).sum::<u64>(), seen as u64);
        assert!(!advises_enforcing(&report) && report["busyNetworks"] == json!([]));

        // The visitors that the filter leaves out still show the balancer.
        assert_eq!(audit(&log, "--format json --service examplebot").json()["claims"], claims);
    }
}

#[test]
fn private_addresses_before_the_filters_time_raise_no_warning() {
    let log = week(|hour, _, client| if hour < 144 { "10.0.0.1".into() } else { client.into() });
    assert_eq!(warnings(&report(&log)), ["proxy-addresses"]);
    let one_impostor = log + &line_at("08/Dec/2026:00:00:00", OUT, "/", "ExampleBot");
    let recent = audit(&one_impostor, "--format json --since 2026-12-08").json();
    assert!(recent["impostors"]["requests"] == 1 && warnings(&recent).is_empty(), "{recent}");
}

#[test]
fn an_impostor_that_comes_past_twelve_balancers_is_still_one() {
    let is_direct = |number| [0, 1, 5].contains(&(number % 400));
    let balancer = |number: usize| format!("3fff:{}::1", 1 + (number + number / 20) % 12);
    let report = report(week(|_, number, client| if is_direct(number) { client.into() } else { balancer(number) }));
    assert_eq!(report["claims"], json!({"confirmed": 9, "refuted": 9, "unconfirmed": 0, "indeterminate": 822}));
}

#[test]
fn a_scanner_that_changes_its_header_is_no_balancer() {
    let scan = ["ExampleBot", BROWSER].map(|header| line_at("03/Dec/2026:10:30:00", OUT, "/.env", header)).concat();
    let report = report(week(|_, _, client| client.into()) + &scan.repeat(1000));
    assert_eq!((&report["impostors"]["requests"], warnings(&report)), (&json!(1168), vec![]));
}

#[test]
fn a_scraper_that_dominates_for_hours_is_no_balancer() {
    let direct = week(|_, _, client| client.into());
    let scrape = |hours: Range<usize>, headers: &[&str]| -> String {
        let at = |hour: usize| format!("{:02}/Dec/2026:{:02}:30:00", 1 + hour / 24, hour % 24);
        let requests =
            |hour| headers.iter().map(|header| line_at(&at(hour), "3fff::1", "/", header)).collect::<String>();
        hours.map(|hour| requests(hour).repeat(50)).collect()
    };
    let like_a_site = ["ExampleBot", "OtherBot", BROWSER, BROWSER, BROWSER];
    for (hours, headers) in [(48..60, &["ExampleBot", BROWSER][..]), (156..168, &like_a_site)] {
        let report = report(direct.clone() + &scrape(hours, headers));
        assert_eq!((&report["impostors"]["requests"], warnings(&report)), (&json!(168 + 600), vec![]));
    }
    // With scripts among them, the requests may be those of another site, whose log was added.
    let report = report(direct + &scrape(156..168, &[&like_a_site[..], &["curl/8"]].concat()));
    assert_eq!((&report["impostors"]["requests"], warnings(&report)), (&json!(168), vec!["proxy-addresses"]));
}

#[test]
fn where_not_one_claim_is_confirmed_nobody_is_an_impostor() {
    let log = visitors(10, "ExampleBot") + &visitors(10, "OtherBot");
    let counts = |report: Value| ["refuted", "indeterminate"].map(|outcome| report["claims"][outcome].clone());
    assert_eq!(counts(report(&log)), [0, 20]);
    assert_eq!(counts(audit(&log, "--format json --service ExampleBot").json()), [0, 10]);
    assert_eq!(counts(report(log + &line(IN, "ExampleBot"))), [10, 0]);
    assert_eq!(counts(report(visitors(10, "ExampleBot") + &visitors(9, "OtherBot"))), [10, 0]);
}

#[test]
fn an_anonymised_address_makes_nobody_an_impostor() {
    let masked = |client: &str| match client.rsplit_once('.') {
        Some((network, _)) => format!("{network}.0"),
        None => client.trim_end_matches('1').into(),
    };
    let report_since =
        |start| report(week(|hour, _, client| if hour < start { client.into() } else { masked(client) }));
    for (start, report) in [0, 120].map(|start| (start, report_since(start))) {
        // The list holds the genuine crawler's whole network.
        let claims = json!({"confirmed": 672, "refuted": start, "unconfirmed": 0, "indeterminate": 168 - start});
        assert_eq!((&report["claims"], warnings(&report)), (&claims, vec!["masked-addresses"]));
        assert!(!advises_enforcing(&report));
    }
    // OtherBot's list holds only half of this network.
    for address in ["198.51.100.0", "198.51.100.xxx"] {
        let report = report(line(address, "OtherBot"));
        assert_eq!((&report["claims"]["indeterminate"], warnings(&report)), (&json!(1), vec!["masked-addresses"]));
    }
}

#[test]
fn one_client_whose_address_ends_in_zero_is_not_anonymised() {
    let report = report(week(|_, _, client| client.replace(OUT, "203.0.113.0")));
    assert_eq!((&report["impostors"]["requests"], warnings(&report)), (&json!(168), vec![]));
}
