//! What `compile` says of a site's rules, and whom the built-in categories cover.

use sailcheck_core::{Config, GenericClients, Inquiry, Message, Outcome, Request};
use sailcheck_test_support::needs_shared;

use crate::{NOW, bundle, faults, shared_text, valid, verdict};

const NAMES: &str = "catalogue.names = ['Googlebot', 'Google-InspectionTool', 'GPTBot', 'AhrefsBot']";

fn site(rules: &str) -> String {
    format!("{NAMES}\nrules = [{rules}]")
}

#[test]
fn a_mistake_in_a_rule_is_marked_and_explained() {
    let long = format!("message = '{}'", "a".repeat(1025));
    for (action, keys, marked, advice) in [
        ("reject", "hosts = ['https://a.example']", "'https://a.example'", "without a scheme"),
        ("reject", "hosts = ['a.example:8080']", "'a.example:8080'", "leave out the port"),
        ("reject", "hosts = ['a.*.example']", "'a.*.example'", "`*.example.com`"),
        ("reject", "hosts = ['bücher.example']", "'bücher.example'", "xn--"),
        ("reject", "hosts = []", "[]", "all or none"),
        ("reject", "paths = ['*.pdf']", "'*.pdf'", "`/*.pdf`"),
        ("reject", "paths = ['/a?sort']", "'/a?sort'", "query_keys"),
        ("reject", "query_keys = ['utm_*']", "'utm_*'", "wildcard"),
        ("allow", "networks = ['10.1.2.3/8']", "'10.1.2.3/8'", "write `10.0.0.0/8`"),
        ("reject", "except = ['Gogglebot']", "'Gogglebot'", "did you mean `Googlebot`"),
        ("reject", "status = 302", "302", "add `redirect`"),
        ("reject", "status = 600", "600", "400 to 599"),
        ("reject", "status = 403, redirect = 'https://b.example/'", "403", "301, 302"),
        ("reject", &long, &long[10..], "1024 bytes"),
        ("reject", "headers = { Content-Length = '0' }", "Content-Length", "the server sets"),
        ("reject", "headers = { Cache-Control = 'public' }", "Cache-Control", "never cached"),
        ("reject", "headers = { Expires = '0' }", "Expires", "never cached"),
        ("reject", "headers = { Sailcheck_Verdict = 'confirmed' }", "Sailcheck_Verdict", "itself"),
        ("reject", "headers = { Link = \"a\\r\\nb: c\" }", "\"a\\r\\nb: c\"", "one line"),
        ("reject", "redirect = 'https://{path}'", "'https://{path}'", "after the host"),
        ("reject", "redirect = '{path}'", "'{path}'", "after the host"),
        ("reject", "redirect = '/{path}'", "'/{path}'", "after the host"),
        ("reject", "redirect = '//b.example'", "'//b.example'", "write a URL"),
        ("reject", "redirect = '/a/{host}'", "'/a/{host}'", "only placeholder"),
        ("reject", "redirect = '/licence'", "'a'", "its own target"),
        ("reject", "paths = ['/a/*'], redirect = '/a/b{path}'", "'a'", "its own target"),
        ("reject", "hosts = ['*.b.example'], redirect = 'https://c.b.example/'", "'a'", "its own target"),
        ("reject", "rate = '1/day'", "'1/day'", "action = \"limit\""),
        ("grant", "status = 402", "402", "action = \"reject\""),
        ("limit", "rate = '60/min'", "'60/min'", "`60/minute`"),
        ("limit", "rate = '0/day'", "'0/day'", "reject"),
        ("limit", "rate = '1/day', burst = 0", "0", "1 to 3650"),
        ("limit", "rate = '1/day', per = 'ip'", "'ip'", "`network`"),
    ] {
        let text = site(&format!("{{ name = 'a', action = '{action}', {keys} }}"));
        let checked = Config::parse(text.as_bytes());
        assert_eq!(faults(&text, &checked), [("config-bad-value", marked)], "{keys}");
        assert!(checked.diagnostics[0].message.contains(advice), "{}", checked.diagnostics[0].message);
    }
}

#[test]
fn an_answer_may_reach_its_limits_but_not_pass_them() {
    let codes = |keys: String| {
        let text = site(&format!("{{ name = 'a', action = 'reject', {keys} }}"));
        Vec::from_iter(Config::parse(text.as_bytes()).errors().map(|error| error.code))
    };
    assert_eq!(codes(format!("message = '{}'", "a".repeat(1024))), [""; 0]);
    // Each header counts as it is sent: the name, a colon, a space, the value and a line break.
    let headers = |size: usize| format!("headers = {{ X-A = 'a', X-B = '{}' }}", "b".repeat(size - 15));
    assert_eq!(codes(headers(1024)), [""; 0]);
    assert_eq!(codes(headers(1025)), ["config-too-many"]);
}

#[test]
fn a_redirect_that_ends_is_valid() {
    let redirect = "{ name = 'a', categories = ['ai-training'], action = 'reject', redirect = '/licence' }";
    for text in [
        site(&format!("{{ name = 'b', paths = ['/licence'], action = 'allow' }}, {redirect}")),
        site(redirect) + "\npolicy.exempt_paths = ['/licence']",
        site("{ name = 'a', paths = ['/paid/*'], action = 'reject', redirect = '/pay?from={path}' }"),
        site("{ name = 'a', hosts = ['a.example'], action = 'reject', redirect = 'https://b.example{path}' }"),
        site("{ name = 'a', action = 'reject', redirect = 'https://elsewhere.example/' }"),
    ] {
        assert_eq!(Config::parse(text.as_bytes()).diagnostics, [], "{text}");
    }
}

#[test]
fn a_setting_that_is_likely_unwanted_gets_a_warning() {
    let limit = "name = 'a', action = 'limit', rate = '1/day'";
    for (text, expected) in [
        (site(&format!("{{ {limit} }}")), Some("config-limits-search")),
        (site(&format!("{{ {limit}, except = ['search'] }}")), None),
        (site(&format!("{{ {limit}, outcomes = ['unconfirmed'] }}")), None),
        (
            site("{ name = 'a', categories = ['search'], except = ['Googlebot'], action = 'grant' }"),
            Some("config-no-effect"),
        ),
        (
            site(
                "{ name = 'a', paths = ['/*/b*'], action = 'reject' }, { name = 'b', paths = ['/a/b/*'], action = 'allow' }",
            ),
            Some("config-no-effect"),
        ),
        (site("{ name = 'a', hosts = ['a.example'], action = 'reject' }, { name = 'b', action = 'allow' }"), None),
        (site("{ name = 'a', mode = 'observe', action = 'reject' }, { name = 'b', action = 'allow' }"), None),
        ("names = [{ origin = 'a.example', services = ['Bot*'] }]".into(), Some("config-no-effect")),
        ("names = [{ origin = 'a.example', services = ['chrome'] }]".into(), Some("config-bad-value")),
    ] {
        let codes: Vec<_> = Config::parse(text.as_bytes()).diagnostics.iter().map(|found| found.code).collect();
        assert_eq!(codes, Vec::from_iter(expected), "{text}");
    }
}

#[test]
fn the_mode_is_summed_up_in_one_line() {
    let summary = |policy: &str, name: &str, rule: &str| {
        let text = format!(
            "policy = {{ {policy} }}
             names = [{{ origin = 'https://a.example', services = ['A'] }},
                      {{ origin = 'https://b.example', services = ['B'] {name} }}]
             rules = [{{ name = 'all', action = 'reject' {rule} }}]"
        );
        valid(Config::parse(text.as_bytes())).mode_summary()
    };
    assert_eq!(summary("", "", ""), "The mode is observe: nothing is rejected.");
    assert_eq!(summary("mode = 'enforce'", "", ""), "The mode is enforce.");
    assert!(summary("", "", ", mode = 'enforce'").contains("only the rules that are always enforced"));
    assert!(summary("", ", mode = 'enforce'", "").contains("enforce for 1 of 2 names"));
}

#[test]
fn a_message_names_the_rule_or_the_crawler_that_was_meant() {
    let first_message = |rules: &str| Config::parse(site(rules).as_bytes()).diagnostics.remove(0).message;
    let shadowed = "{ name = 'wide', categories = ['seo'], action = 'reject' }, { name = 'b', services = ['GPTBot'], action = 'allow' },
                    { name = 'narrow', categories = ['seo'], paths = ['/a'], action = 'reject' }";
    assert!(first_message(shadowed).ends_with("move it above wide"));
    let shortened = "{ name = 'a', services = ['GPT'], action = 'reject' }";
    assert!(first_message(shortened).ends_with("did you mean `GPTBot`?"));
}

#[test]
fn each_rule_is_summed_up_in_one_line() {
    let text = site(
        "{ name = 'a', hosts = ['git.example'], except = ['seo'], action = 'reject', status = 402, mode = 'observe' },
         { name = 'b', services = ['GPTBot'], categories = ['tool'], action = 'limit', rate = '1/day', per = 'network' },
         { name = 'c', categories = ['search'], paths = ['/a/*', '/b'], action = 'grant' }",
    );
    let expected = [
        "Rule a (only observed) rejects, with status 402, every known crawler, except the category seo (1 name), where \
         the host is git.example. Browsers are not among them.",
        "Rule b limits, to 1/day for each network, the category tool and GPTBot.",
        "Rule c grants its privilege to the category search (2 names), if confirmed, where the path falls under one of \
         /a/* and /b. It leaves out Google-InspectionTool: anyone can make a shared crawler fetch a page, so a grant \
         applies to one only if `services` names it.",
    ];
    assert_eq!(valid(Config::parse(text.as_bytes())).rule_summaries(), expected);
}

#[test]
fn scripts_exist_only_where_a_rule_names_them() {
    let claimed = |text: &str| {
        let bundle = bundle(text, &[]);
        ["curl/8", "Wget/1", "", "FooBot/1"].map(|header| verdict(&bundle, "8.8.8.8", header).service().is_some())
    };
    let rule = |keys| site(&format!("{{ name = 'a', action = 'reject', {keys} }}"));
    assert_eq!(claimed(&rule("paths = ['/']")), [false; 4]);
    assert_eq!(claimed(&rule("categories = ['tool']")), [true, true, true, false]);
    assert_eq!(claimed(&rule("categories = ['unknown']")), [false, false, false, true]);
    assert_eq!(claimed(&rule("services = ['curl']")), [true, false, false, false]);
    let own_category = "\nnames = [{ origin = 'a.example', services = ['Wget'], category = 'tool' }]";
    assert_eq!(claimed(&(rule("categories = ['tool']") + own_category)), [false, true, false, false]);
}

#[test]
fn a_known_crawler_is_not_also_an_unknown_one() {
    let rule = "{ name = 'a', categories = ['unknown'], action = 'reject' }";
    let bundle = bundle(&(site(rule) + "\npolicy.mode = 'enforce'"), &[]);
    let status = |header| verdict(&bundle, "8.8.8.8", header).status();
    assert_eq!(status("Foo-Crawler/1.0"), Some(403));
    assert_eq!(status("GPTBot/1.2 Foo-Crawler/1.0"), None);
    let claims = |user_agent| bundle.explain(&Request { address: b"8.8.8.8", user_agent, path: b"/", now: NOW }).claims;
    assert_eq!(claims(b"Foo-Crawler/1.0").len(), 1);
    assert_eq!(claims(b"Foo-Crawler/1.0 GPTBot/1.2").len(), 1);
}

#[test]
fn a_script_or_a_crawler_is_named_by_its_token() {
    let header = b"Mozilla/5.0 (compatible; Foo-Crawler/2.0) python-requests/2.31";
    let found = GenericClients::default();
    let found = found.found_in(header).into_iter().map(|(service, span)| (service.category().unwrap(), &header[span]));
    assert_eq!(Vec::from_iter(found), [("tool", &b"python-requests"[..]), ("unknown", b"Foo-Crawler")]);
}

#[needs_shared]
#[test]
fn most_bots_raise_a_claim_and_no_browser_does() {
    let rules = "rules = [{ name = 'a', categories = ['tool', 'unknown'], action = 'reject' }]";
    let bundle = bundle(&format!("catalogue.categories = 'all'\n{rules}"), &[]);
    for folder in ["data/user-agents", "data/more/user-agents"] {
        let service_of = |header: &&str| verdict(&bundle, "8.8.8.8", header).service();
        let [bots, browsers] = ["bots", "browsers"].map(|name| shared_text(&format!("{folder}/{name}.txt")));
        let (claiming, all) = (bots.lines().filter_map(|header| service_of(&header)).count(), bots.lines().count());
        println!("{folder}: {claiming} of {all} bots");
        assert!(100 * claiming >= 55 * all, "{folder}: {claiming} of {all}");
        let taken = browsers.lines().filter(|header| service_of(header).is_some_and(|service| service.is_generic()));
        assert_eq!(Vec::from_iter(taken), [""; 0]);
    }
}

#[test]
fn a_rule_on_an_agent_that_only_signs_never_lapses() {
    let site = "signers = [{ origin = 'a.example', services = ['Agent'], agent = 'https://a.example' }]
        rules = [{ name = 'no', services = ['Agent'], action = 'reject' }]
        policy.mode = 'enforce'";
    // Without `authorities` no signature is checked, and with them no key has been fetched.
    for authorities in ["", "policy.authorities = ['example.com']"] {
        let bundle = bundle(&format!("{site}\n{authorities}"), &[]);
        for url in ["https://example.com/", "http://example.com/", "https://www.example.com/"] {
            let headers = [(&b"signature-agent"[..], &b"\"https://a.example\""[..])];
            let mut inquiry = Inquiry::new(&bundle, b"Mozilla/5.0");
            inquiry.supply_message(&Message::from_url(b"GET", url.as_bytes(), &headers), NOW);
            inquiry.supply_client(None, NOW);
            inquiry.supply_target(b"", url.as_bytes());
            let verdict = inquiry.verdict().unwrap();
            assert_eq!((verdict.outcome(), verdict.status()), (Outcome::Unconfirmed, Some(403)), "{url}");
        }
    }
}
