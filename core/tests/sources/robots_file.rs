//! Reading a robots.txt, and what it forbids to whom.

use base64::prelude::{BASE64_STANDARD, Engine};
use sailcheck_core::{MAX_ROBOTS_SIZE, RobotsFile};
use sailcheck_test_support::needs_shared;

use crate::{faults, shared_text, valid};

fn forbids(file: impl AsRef<[u8]>, (name, category): (&str, &str), target: &str) -> bool {
    valid(RobotsFile::parse(file.as_ref())).robots().crawler(name, category).ruling(target.as_bytes()).disallowed
}

const FOO: (&str, &str) = ("Foo", "other");

/// Where we differ from Google's cases. Each is a request that Google's parser forbids, and that we allow.
const DIFFERENCES: [&str; 12] = [
    // `user-agent FooBot` and `disallow /` have no colon, so they forbid nothing.
    "accepted-mistakes FooBot http://foo.bar/x/y",
    // An empty target is one that we do not know, as in a log without paths. Google reads it as `/`.
    "empty-string FooBot ",
    // The suite expects its caller to encode the URL first. By RFC 9309, `ツ` and `%E3%83%84` are the same.
    "non-ascii-paths FooBot http://foo.bar/foo/bar/ツ",
    "non-ascii-paths FooBot http://foo.bar/foo/bar/ツ",
    // By RFC 9309, `Allow: /foo/bar/%62%61%7A` allows this.
    "non-ascii-paths FooBot http://foo.bar/foo/bar/baz",
    // Google never finds a name with a space, and takes `*`. We find the group `Foo Bar`, which allows this.
    "user-agent-name Foo Bar http://foo.bar/x/y",
    // Names match whole, so a crawler `Foo` need not take `User-agent: Foo Bar` for its own.
    "user-agent-name Foo http://foo.bar/a/b",
    "user-agent-name foo http://foo.bar/a/b",
    "user-agent-name Foo http://foo.bar/a/b",
    "user-agent-name foo http://foo.bar/a/b",
    "user-agent-name Foo http://foo.bar/a/b",
    "user-agent-name foo http://foo.bar/a/b",
];

#[test]
#[needs_shared]
fn googles_cases_hold_but_for_the_listed_differences() {
    let (mut count, mut differences) = (0, Vec::new());
    for line in shared_text("data/robots/google-cases.jsonl").lines() {
        let test: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let file = match test["robotsBase64"].as_str() {
            Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
            None => text(&test["robots"]).into(),
        };
        for case in test["cases"].as_array().unwrap() {
            let (name, url) = (text(&case["name"]), text(&case["url"]));
            let is_forbidden = forbids(&file, (&name, "other"), &url);
            if is_forbidden == (case["allowed"] == true) {
                assert!(!is_forbidden, "Google allows {case}");
                differences.push(format!("{} {name} {url}", text(&test["file"])));
            }
            count += 1;
        }
    }
    assert_eq!(count, 146);
    assert_eq!(differences, DIFFERENCES);
}

#[test]
fn a_crawler_obeys_the_first_of_its_groups_that_exists() {
    let names = ["*", "Googlebot", "GoogleOther", "msnbot", "Yandex", "MJ12bot", "Twitterbot"];
    let file: String = names.iter().map(|name| format!("User-agent: {name}\nDisallow: /\n")).collect();
    let file = valid(RobotsFile::parse(file.as_bytes()));
    for (name, category, group) in [
        ("mj12BOT", "seo", Some("MJ12bot")),
        ("MJ", "seo", Some("*")),
        ("Googlebot-Image", "search", Some("Googlebot")),
        ("Applebot", "search", Some("Googlebot")),
        ("Storebot-Google", "search", Some("*")),
        ("GoogleOther-Video", "other", Some("GoogleOther")),
        ("bingbot", "search", Some("msnbot")),
        ("YandexImages", "search", Some("Yandex")),
        ("AdsBot-Google", "ads", None),
        ("Amzn-SearchBot", "ai-search", None),
        ("ChatGPT-User", "ai-user", None),
        ("Claude-User", "ai-user", Some("*")),
        ("Stripe", "webhook", None),
        ("Slackbot", "preview", None),
        ("Twitterbot", "preview", Some("Twitterbot")),
        ("curl", "tool", None),
        ("NewBot", "unknown", Some("*")),
        ("__usage_ai-training", "ai-training", None),
    ] {
        let ruling = file.robots().crawler(name, category).ruling(b"/a");
        assert_eq!((ruling.group, ruling.disallowed), (group, group.is_some()), "{name}");
    }
}

#[test]
fn a_request_as_googlebot_may_be_googlebot_news() {
    let file = "User-agent: Googlebot\nDisallow: /\nUser-agent: Googlebot-News\nDisallow: /old/\n";
    assert!(!forbids(file, ("Googlebot", "search"), "/new/a"));
    assert!(forbids(file, ("Googlebot", "search"), "/old/a"));
    assert!(forbids(file, ("Googlebot-Image", "search"), "/new/a"));
}

#[test]
fn doubt_goes_for_the_crawler() {
    for (lines, allowed, forbidden) in [
        ("disalow: /a\nDisallow: /b", "/a", "/b"),
        ("Disallow /a\nDisallow: /b", "/a", "/b"),
        ("Disallow: a\nDisallow: *b", "/a", "/b"),
        ("Disallow:\u{a0}/a\nDisallow: /b", "/a", "/b"),
        ("Disallow: /\nAllow /a", "/a", "/b"),
        ("Disallow: /b\nUseragent: Other\nDisallow: /", "/a", "/b"),
        ("Disallow: /\nUser agent: Foo\nDisallow: /b", "/a", "/b"),
        ("Disallow: /\nUser-agent: Foo/2.1\nDisallow: /b", "/a", "/b"),
        ("Disallow: /b\nUser-agent: Foo/2.1\nDisallow: /", "/a", "/b"),
        ("Disallow: /\nAllow: /a/index.html", "/a/", "/a/b"),
        ("Disallow: /~a", "/%7Ea", "/~a"),
        ("Disallow: /\nAllow: /~a", "/%7ea", "/%7eb"),
        ("Disallow: /\nAllow: /a?u=https://b", "/a?u=https%3A%2F%2Fb", "/a?u=http"),
        ("Disallow: /\nAllow: /a%2Ab", "/a*b", "/a-b"),
        ("Disallow: /café", "/cafe", "/caf%c3%a9"),
        ("Disallow: /", "/robots.txt", "/robots.txt.bak"),
        ("Disallow: /a$", "/a?b", "https://example.com/a#b"),
        ("Disallow: /a$b", "/a", "/a$b"),
    ] {
        let file = format!("User-agent: *\n{lines}");
        assert!(!forbids(&file, FOO, allowed), "{file}");
        assert!(forbids(&file, FOO, forbidden), "{file}");
    }
}

#[test]
fn only_a_rule_ends_a_run_of_names() {
    let file = "User-agent: Foo\nCrawl-delay: 10\n\nSitemap: https://example.com/s.xml\nUser-agent: Bar\nDisallow: /\n";
    assert!(forbids(file, FOO, "/"));
    assert_eq!(faults(file, &RobotsFile::parse(file.as_bytes())), [("robots-joined-groups", "User-agent: Bar")]);
    assert!(!forbids(file.replace("10\n", "10\nDisallow:\n"), FOO, "/"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_ruling() {
    let clean = "# Ours\nUser-agent: *\nDisallow: /a\nAllow: /a/b\n";
    for file in [
        clean.as_bytes().to_vec(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{}", clean.trim_end()).into(),
        clean.replace(": ", " :\t").replace('\n', " \t# why\n  ").into(),
        clean.replace("User-agent", "USER-AGENT").replace("Disallow: ", "disallow:").into(),
        [b"# Caf\xe9", &clean.as_bytes()[6..]].concat(),
    ] {
        let checked = RobotsFile::parse(&file);
        assert_eq!(checked.diagnostics, []);
        let file = valid(checked);
        let crawler = file.robots().crawler("Foo", "other");
        let rulings = [&b"/a/c"[..], b"/a/b", b"/b"].map(|target| crawler.ruling(target));
        let found = rulings.map(|ruling| (ruling.disallowed, ruling.line.map(|line| line.number)));
        assert_eq!(found, [(true, Some(3)), (false, Some(4)), (false, None)]);
    }
}

#[test]
fn each_faulty_line_is_named() {
    let lines = ["Disallow: /early", "User-agent: A, B", "disalow: /", "Disallow: admin", "Allow: /a /b", "hello"];
    let file = lines.join("\r") + "\rContent-Signal: search=yes";
    let checked = RobotsFile::parse(file.as_bytes());
    assert_eq!(faults(&file, &checked).iter().map(|&(_, text)| text).collect::<Vec<_>>(), lines);
    assert_eq!(checked.diagnostics.iter().map(|found| found.line).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn what_is_no_robots_txt_is_an_error() {
    let utf16: Vec<u8> = "\u{feff}User-agent: *\nDisallow: /".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, code) in [
        (&b"\n<!DOCTYPE html>\n<pre>\nUser-agent: *\nDisallow: /\n</pre>"[..], "robots-html"),
        (b"<head><title>Just a moment</title></head>", "robots-html"),
        (&utf16, "robots-not-text"),
    ] {
        assert_eq!(RobotsFile::parse(file).errors().map(|error| error.code).collect::<Vec<_>>(), [code]);
    }
    assert!(forbids("<br /><b>Warning</b> in index.php\nUser-agent: *\nDisallow: /", FOO, "/"));
}

#[test]
fn a_line_that_the_limit_cuts_forbids_nothing() {
    let (start, kept) = ("User-agent: *\nDisallow: /a\n#", "\nDisallow: /");
    let file = format!("{start}{}{kept}b\n", " ".repeat(MAX_ROBOTS_SIZE - start.len() - kept.len()));
    assert_eq!(RobotsFile::parse(file.as_bytes()).diagnostics[0].code, "robots-too-large");
    assert_eq!(["/a", "/b", "/c"].map(|target| forbids(&file, FOO, target)), [true, false, false]);
    assert!(forbids(&file[..MAX_ROBOTS_SIZE], FOO, "/c"));
}

#[test]
fn many_names_and_many_groups_are_merged() {
    let each = |line: &dyn Fn(usize) -> String| (0..3000).map(line).collect::<String>();
    let shared = each(&|n| format!("User-agent: Bot{n}\n")) + &each(&|n| format!("Disallow: /all/{n}/\n"));
    let pairs = each(&|n| format!("User-agent: Foo\nUser-agent: Bot{n}\nDisallow: /pair/{n}/\n"));
    let file = valid(RobotsFile::parse((shared + &pairs).as_bytes()));
    let forbids = |name, target: &str| file.robots().crawler(name, "other").ruling(target.as_bytes()).disallowed;
    let targets = ["/all/2999/", "/pair/7/", "/pair/2999/"];
    assert_eq!(targets.map(|target| forbids("Bot7", target)), [true, true, false]);
    assert_eq!(targets.map(|target| forbids("Foo", target)), [false, true, true]);
}

#[test]
fn mistakes_in_the_configuration_are_named() {
    for (text, code, marked) in [
        ("robots = [{ hosts = ['a.example'] }]", "config-missing-key", "{ hosts = ['a.example'] }"),
        ("robots = [{ url = 'https://a.example' }]", "config-bad-value", "'https://a.example'"),
        ("robots = [{ file = 'https://a.example/robots.txt' }]", "config-bad-value", "'https://a.example/robots.txt'"),
        ("robots = [{ file = 'a' }, { file = 'b' }]", "config-source-conflict", "{ file = 'b' }"),
        (
            "rules = [{ name = 'a', robots_txt = 'disallowed', action = 'reject' }]",
            "config-missing-key",
            "'disallowed'",
        ),
        ("rules = [{ name = 'a', robots_txt = 'allowed', action = 'reject' }]", "config-bad-value", "'allowed'"),
    ] {
        assert_eq!(faults(text, &sailcheck_core::Config::parse(text.as_bytes())), [(code, marked)]);
    }
}
