//! Who ignores robots.txt.

use serde_json::json;

use super::policy::fields;
use super::*;

const ROBOTS: &str = "User-agent: *\nDisallow: /private/\nAllow: /private/open\nDisallow: /*?sort=\n\n\
    User-agent: OtherBot\nDisallow: /news\n";

fn log() -> String {
    let request = |address, path, user_agent| line_at("01/Dec/2026:10:00:00", address, path, user_agent);
    [
        request(IN, "/robots.txt", "ExampleBot"),
        request(IN, "/private/open", "ExampleBot"),
        request(IN, "/private/a?key=secret", "ExampleBot").repeat(2),
        request(IN, "/list?sort=up", "ExampleBot"),
        request(OUT, "/private/b", "ExampleBot").repeat(5),
        // Its own group replaces that of `*`.
        request(OUT, "/private/a", "OtherBot"),
        request(OUT, "/news", "OtherBot").repeat(2),
        request(OUT, "/private/a", "NewBot/1.0"),
        // Neither a person, a link preview nor a script is bound by `*`.
        [BROWSER, "Twitterbot/1.0", "curl/8"].map(|user_agent| request(OUT, "/private/a", user_agent)).concat(),
    ]
    .concat()
}

#[test]
fn each_crawler_answers_only_for_its_own_requests() {
    let site = site();
    site.write("log", log()).write("robots.txt", ROBOTS);
    let report = site.run("audit log --robots robots.txt --format json").json();
    assert_eq!(fields(&report["services"], &["service", "disallowed"]), json!([["ExampleBot", 3], ["OtherBot", 2]]));
    let crawlers = &report["robots"]["crawlers"];
    let expected = json!([
        ["ExampleBot", "impostor", 5, 5, 0],
        ["ExampleBot", "confirmed", 5, 3, 1],
        ["OtherBot", "unverified", 3, 2, 0],
        ["NewBot", "unverified", 1, 1, 0],
        ["Twitterbot", "unverified", 1, 0, 0],
        ["curl", "unverified", 1, 0, 0],
    ]);
    assert_eq!(fields(crawlers, &["service", "identity", "requests", "disallowed", "fetches"]), expected);
    let lines = json!([[2, "Disallow: /private/", 2], [4, "Disallow: /*?sort=", 1]]);
    assert_eq!(fields(&crawlers[1]["lines"], &["number", "text", "requests"]), lines);
    assert_eq!(fields(&crawlers[1]["paths"], &["path"]), json!([["/private/a"], ["/list"]]));

    let without = site.run("audit log --format json").json();
    assert_eq!([&without["services"][0]["disallowed"], &without["robots"]], [&Value::Null; 2]);
    for key in ["headline", "claims", "categories", "unknownCrawlers"] {
        assert_eq!(report[key], without[key], "{key}");
    }
    for format in ["text", "html"] {
        let report = site.run(&format!("audit log --robots robots.txt --format {format}")).stdout;
        assert!(report.contains("forbids 11 requests: impostors of ExampleBot 5, ExampleBot 3,"), "{report}");
        assert!(report.contains("judged by today's robots.txt"));
    }
}

#[test]
fn the_file_is_read_as_people_save_it_and_its_text_stays_text() {
    let site = site();
    site.write("log", log());
    let run = |file: &str, format| site.write("r", file).run(&format!("audit log --robots r --format {format}"));
    let saved = format!("\u{feff}{}", ROBOTS.replace('\n', "\r\n"));
    assert_eq!(run(&saved, "json").json(), run(ROBOTS, "json").json());

    let page = run("<!DOCTYPE html><html></html>", "json");
    assert!(page.status == 2 && page.stderr.contains("cannot use r as robots.txt"), "{page:?}");

    site.write("log", line_at("01/Dec/2026:10:00:00", IN, r"/<b>\x1b[2J", "ExampleBot"));
    for format in ["text", "html"] {
        let report = run("User-agent: *\nDisallow: /<b>\n", format).stdout;
        assert!(
            report.contains("line 2") && !report.contains('\x1b') && (format == "text" || !report.contains("/<b>"))
        );
    }
}

#[test]
fn the_advised_rule_rejects_just_what_the_file_forbids_to_configured_names() {
    let site = site();
    site.write("log", log()).write("robots.txt", ROBOTS);
    let advised =
        |report: &Value| report["advice"].as_array().unwrap().iter().find(|it| it["code"] == "robots").cloned();
    let before = site.run("audit log --robots robots.txt --format json").json();
    site.write("sailcheck.toml", format!("{CONFIG}{}", advised(&before).unwrap()["setting"].as_str().unwrap()));
    assert_eq!(site.run("compile --config sailcheck.toml --out sailcheck.bundle --now 2026-12-01T10:00:00Z").status, 0);

    let after = site.run("audit log --format json").json();
    assert_eq!([&after["robots"]["disallowed"], &after["rejected"]], [11, 10]);
    assert_eq!(advised(&after), None);
}

#[test]
fn each_host_has_its_own_file_in_the_bundle() {
    let site = site();
    site.write("sailcheck.toml", format!("{CONFIG}robots = [{{ hosts = ['a.example'], file = 'robots.txt' }}]"));
    site.write("robots.txt", ROBOTS)
        .run("compile --config sailcheck.toml --out sailcheck.bundle --now 2026-12-01T10:00:00Z");
    let request = line_at("01/Dec/2026:10:00:00", IN, "/private/a", "ExampleBot");
    site.write(
        "log",
        ["A.example:443 ", "b.example:443 ", "", "a.example:80 "].map(|host| host.to_owned() + &request).concat(),
    );
    let report = site.run("audit log --format json").json();
    assert_eq!([&report["services"][0]["disallowed"], &report["robots"]["notJudged"]], [2, 2]);
    assert_eq!(warnings(&report), ["no-robots"]);
}
