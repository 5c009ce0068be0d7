//! The built-in entries, held against their sources and against real headers.

use std::collections::{BTreeMap, BTreeSet};

use sailcheck_core::{
    Action, Bundle, CATEGORIES, Catalogue, CatalogueEntry, CheckedUrl, Config, HostPattern, Hosts, Inquiry, ListFormat,
    Outcome, Reason, Request, SourceKind, Space, check_site_pattern, directory_url, is_name,
};
use sailcheck_test_support::needs_shared;

use crate::{NOW, addresses_anywhere, bundle, shared_text, valid, verdict};

const ALL: &str = "policy.mode = 'enforce'\ncatalogue.categories = ['all']\n";
pub const GOOGLE: &str = "https://developers.google.com/static/crawling/ipranges/common-crawlers.json";
pub const OUTSIDE: &str = "9.9.9.9";

/// A configuration's bundle, in which each list holds the one address that it is given.
fn held(site: &str, address_in: impl Fn(&str) -> String) -> Bundle {
    let config = valid(Config::parse(site.as_bytes()));
    let lists = config.sources().iter().filter(|spec| spec.kind == SourceKind::List).map(|spec| {
        let address = address_in(&spec.url);
        let body = match spec.format.unwrap_or_default() {
            ListFormat::Jafar => format!(r#"{{"prefixes": [{{"ipv4Prefix": "{address}"}}]}}"#),
            ListFormat::Json => format!(r#"["{address}"]"#),
            ListFormat::Html => format!(r#"<pre>["{address}"]</pre>"#),
            ListFormat::Text => address,
        };
        (spec.url.as_str(), body)
    });
    let lists: Vec<_> = lists.collect();
    bundle(site, &lists.iter().map(|(url, body)| (*url, body.as_bytes())).collect::<Vec<_>>())
}

fn all_held() -> Bundle {
    held(ALL, |_| "8.8.8.8".into())
}

/// The outcome where the address has this host in DNS, or none.
fn outcome_with_dns(bundle: &Bundle, address: &str, host: Option<&str>, user_agent: &str) -> Outcome {
    let mut inquiry = Inquiry::new(bundle, user_agent.as_bytes());
    let name = host.map(|host| format!("resolves-back {host}\n")).unwrap_or_default();
    inquiry.supply_hosts(Hosts::from_text(format!("sailcheck-hosts/1 60 all\n{name}end\n").as_bytes()).unwrap());
    inquiry.supply_unsigned();
    inquiry.supply_client(address.parse().ok(), NOW);
    inquiry.supply_target(b"", b"/");
    inquiry.verdict().unwrap().outcome()
}

/// The names that a header claims plainly, or mentions if it claims none.
fn claimed<'b>(bundle: &'b Bundle, user_agent: &str) -> Vec<&'b str> {
    let request = Request { address: OUTSIDE.as_bytes(), user_agent: user_agent.as_bytes(), path: b"/", now: NOW };
    let claims = bundle.explain(&request).claims;
    let are_all_mentions = claims.iter().all(|claim| claim.mention);
    claims.iter().filter(|claim| are_all_mentions || !claim.mention).map(|claim| claim.service.name()).collect()
}

/// A host that the entry's first pattern matches.
fn host_of(entry: &CatalogueEntry) -> Option<String> {
    entry
        .hosts
        .first()
        .map(|pattern| format!("{}{}", if pattern.starts_with('.') { "a" } else { "" }, pattern.replace('*', "1")))
}

fn both_files(name: &str) -> String {
    shared_text(&format!("data/user-agents/{name}")) + &shared_text(&format!("data/more/user-agents/{name}"))
}

fn rows(name: &str) -> Vec<csv::StringRecord> {
    let table = shared_text(name);
    csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect()
}

#[test]
fn it_verifies_190_names_of_75_operators() {
    let catalogue = Catalogue::built_in();
    let verifiable = catalogue.entries().iter().filter(|entry| !entry.is_name_only() && entry.retired.is_none());
    // Amazon has three origins.
    let operator = |entry: &CatalogueEntry| entry.origin.as_str().rsplit(['.', '/']).nth(1).unwrap().to_string();
    let (names, operators) = (verifiable.clone().count(), verifiable.map(operator).collect::<BTreeSet<_>>().len());
    println!("Of {} names, {names} of {operators} operators are verifiable.", catalogue.entries().len());
    assert!(names >= 190 && operators >= 75);
}

#[test]
fn every_entry_is_one_that_a_site_could_write() {
    let catalogue = Catalogue::built_in();
    let entries = catalogue.entries();
    assert_eq!(entries.iter().map(|entry| entry.name.to_lowercase()).collect::<BTreeSet<_>>().len(), entries.len());
    let categories: BTreeSet<_> = entries.iter().map(|entry| entry.category.as_str()).collect();
    assert_eq!(categories, CATEGORIES.iter().copied().collect());
    for entry in entries {
        let name = &entry.name;
        assert_eq!(catalogue.omission(name), None);
        for url in entry.urls.iter().chain(&entry.strays_to) {
            assert_eq!(CheckedUrl::parse(url, entry.kind().into(), &[]).unwrap().as_str(), url);
        }
        for pattern in &entry.hosts {
            assert_eq!(check_site_pattern(&pattern.parse::<HostPattern>().unwrap()), Ok(()), "{pattern}");
        }
        assert!(entry.prefixes.iter().all(|&prefix| Space::Public.permits(prefix)), "{name}");
        assert_eq!(entry.prefixes.is_empty(), entry.prefixes_date.is_none(), "{name}");
        assert!(entry.signer.as_deref().is_none_or(|agent| directory_url(agent).is_some()), "{name}");
        assert!(!entry.complete || entry.partial.is_none() && !entry.hosts.is_empty(), "{name}");
    }
    let with_signers = format!("policy.authorities = ['example.com']\n{ALL}");
    assert_eq!(Config::parse(with_signers.as_bytes()).diagnostics, []);
}

/// Sites key their policy on these pairs. Add a line with each new name, and never change one.
#[test]
fn no_name_is_lost_and_no_origin_changes() {
    let catalogue = Catalogue::built_in();
    let pairs: BTreeSet<_> =
        catalogue.entries().iter().map(|entry| format!("{} {}", entry.origin, entry.name)).collect();
    let released: BTreeSet<_> = include_str!("catalogue-pairs.txt").lines().map(String::from).collect();
    assert_eq!(pairs.symmetric_difference(&released).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[needs_shared]
#[test]
fn no_entry_says_more_than_its_sources_do() {
    let catalogue = Catalogue::built_in();
    let mut compared = 0;
    for row in rows("data/operators.csv") {
        let (name, url, note) = (&row[0], &row[2], &row[6]);
        if note.starts_with("shared-cloud") || url.contains("yandex") {
            assert!(catalogue.entries().iter().flat_map(|entry| &entry.urls).all(|used| used != url), "{url}");
        }
        let Some(entry) = catalogue.get(name) else { continue };
        let is_partial = note.starts_with("end-user") || note.starts_with("shared-cloud");
        assert!(entry.partial.is_some() || !is_partial, "{name}");
        compared += 1;
    }
    for row in rows("data/operators-more.csv") {
        let (name, origin, method, value, basis, note) = (&row[0], &row[2], &row[4], &row[5], &row[6], &row[10]);
        let Some(entry) = catalogue.get(name) else { continue };
        assert_eq!(entry.origin.as_str(), origin);
        // It must see what Googlebot sees.
        assert_eq!(entry.category, if name == "Google-InspectionTool" { "search" } else { &row[3] }, "{name}");
        assert!(entry.partial.is_some() || &row[8] != "yes", "{name} runs on people's own machines");
        if method == "rdns" && ["observed", "legacy"].contains(&basis) {
            let can_refute = entry.partial.is_none() && entry.urls.is_empty() && !entry.hosts.is_empty();
            assert!(!entry.complete && !can_refute, "{name}");
        }
        if note.contains("DO NOT CONFIRM") || note.starts_with("ONLY") {
            let mut evidence = entry.prefixes.iter().map(ToString::to_string).chain(entry.urls.clone());
            assert!(evidence.all(|used| used != value), "{name}");
        }
        compared += 1;
    }
    assert!(compared >= 300, "{compared}");
}

/// The lists that the two tables lack, or give under an older URL.
const FROM_OTHER_SOURCES: &[&str] = &[
    "https://adbot.amazon.com/ip-addresses/",
    "https://api.checklyhq.com/v1/static-ipv6s",
    "https://api.seranking.com/backlinks-bot-ips",
    "https://api.seranking.com/backlinks-bot-ips?v=6",
    "https://app.keenable.ai/bot/keenable-user.json",
    "https://app.keenable.ai/bot/keenablebot.json",
    "https://arquivo.pt/crawlerips.json",
    "https://bot.seekport.com/seekportbot_ips.txt",
    "https://help.qwant.com/qwantbot.json",
    "https://ip-ranges.datadoghq.com/synthetics.json",
    "https://www.ibou.com/iboubot-ip-ranges.json",
    "https://www.linkup.so/linkupbot-ips.txt",
];

#[needs_shared]
#[test]
fn every_list_prefix_and_pattern_comes_from_the_sources() {
    let (first, more) = (rows("data/operators.csv"), rows("data/operators-more.csv"));
    let cells = first.iter().map(|row| &row[2]).chain(more.iter().map(|row| &row[5]));
    let given: BTreeSet<_> = cells.flat_map(str::split_whitespace).collect();
    let mut others = BTreeSet::new();
    for entry in Catalogue::built_in().entries() {
        let prefixes = entry.prefixes.iter().map(|prefix| prefix.to_string().replace("/32", ""));
        let evidence = entry.urls.iter().chain(&entry.hosts).cloned().chain(prefixes);
        others.extend(evidence.filter(|used| !given.contains(used.as_str())));
    }
    assert_eq!(Vec::from_iter(others), FROM_OTHER_SOURCES);
}

#[test]
fn entries_that_a_stranger_can_aim_at_any_url_are_shared() {
    let bundle = all_held();
    let is_shared = |name| bundle.service_named(name).unwrap().is_shared();
    let shared = "UptimeRobot Google-Read-Aloud Browserbase Google-InspectionTool ChatGPT-User ChatGPT-Agent \
        facebookexternalhit Stripe AhrefsSiteAudit archive.org_bot YandexUserproxy";
    for name in shared.split(' ') {
        assert!(is_shared(name), "{name}");
    }
    for name in ["Googlebot", "bingbot", "YandexBot", "GPTBot", "OAI-SearchBot", "AhrefsBot"] {
        assert!(!is_shared(name), "{name}");
    }
}

/// A token that the operator never documented may come from anywhere, so it must not be refuted by default.
#[test]
fn no_family_is_complete() {
    let catalogue = Catalogue::built_in();
    assert!(["Qwantbot", "amazon-kendra", "Amazonbot"].iter().all(|name| catalogue.get(name).unwrap().family));
    assert!(catalogue.entries().iter().all(|entry| !(entry.family && entry.complete)));
}

#[test]
fn a_rule_on_ai_training_rejects_its_lesser_known_names() {
    let bundle = bundle(
        &format!(
            "{ALL}[[rules]]
name = 'ai'
categories = ['ai-training']
action = 'reject'"
        ),
        &[],
    );
    for user_agent in [
        "MistralAI-Training/1.0",
        "TerraCotta https://example.com/TerraCotta",
        "Mozilla/5.0 Firefox/72.0 (compatible; img2dataset; +https://example.com)",
    ] {
        assert_eq!(verdict(&bundle, OUTSIDE, user_agent).action(), Action::Reject, "{user_agent}");
    }
}

#[test]
fn each_tool_is_one_token_and_no_entry() {
    let catalogue = Catalogue::built_in();
    let mut seen = BTreeSet::new();
    for tool in catalogue.tools() {
        assert!(is_name(tool) && catalogue.get(tool).is_none() && seen.insert(tool.to_lowercase()), "{tool}");
    }
    assert!(
        ["python-requests", "go-http-client", "curl", "scrapy", "headlesschrome"]
            .iter()
            .all(|&tool| seen.contains(tool))
    );
}

#[needs_shared]
#[test]
fn no_browser_names_a_tool() {
    let tools = Catalogue::built_in().tools();
    let site = format!(
        "[[names]]
origin = 'example.com'
services = {tools:?}"
    );
    let bundle = bundle(&site, &[]);
    assert_eq!(claimed(&bundle, "curl/8.5.0"), ["curl"]);
    let browsers = both_files("browsers.txt");
    assert_eq!(Vec::from_iter(browsers.lines().filter(|browser| !claimed(&bundle, browser).is_empty())), [""; 0]);
}

#[test]
fn names_that_are_borrowed_or_oddly_written_get_their_due() {
    let bundle = all_held();
    let chat = "Mozilla/5.0 Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0";
    assert_eq!(claimed(&bundle, chat), ["facebookexternalhit", "Twitterbot"]);
    assert_eq!(outcome_with_dns(&bundle, OUTSIDE, None, chat), Outcome::Unconfirmed);
    for user_agent in
        ["TelegramBot (like TwitterBot)", "Pingdom.com_bot_version_1.4_(http://www.pingdom.com/)", "Datadog/Synthetics"]
    {
        assert_eq!(verdict(&bundle, "8.8.8.8", user_agent).outcome(), Outcome::Confirmed, "{user_agent}");
    }
    assert_eq!(verdict(&bundle, OUTSIDE, "Slackbot 1.0").reasons(), [Reason::NameOnly]);
}

#[test]
fn a_name_is_not_carried_by_another_operators_list_nor_refuted_on_its_own_operators() {
    let bundle = held(ALL, |url| {
        let part = ["uptimerobot", "special-crawlers"].iter().position(|part| url.contains(part));
        part.map_or("8.8.8.8".into(), |part| format!("11.0.0.{part}"))
    });
    assert_eq!(outcome_with_dns(&bundle, "11.0.0.0", None, "Googlebot/2.1 UptimeRobot/2.0"), Outcome::Refuted);
    for name in ["Google-Site-Verification", "Googlebot"] {
        assert_eq!(outcome_with_dns(&bundle, "11.0.0.1", None, name), Outcome::Unconfirmed, "{name}");
    }
}

#[test]
fn each_kind_of_evidence_confirms_its_names_and_only_complete_tests_refute() {
    let bundle = all_held();
    let mut refuting = BTreeSet::new();
    for entry in Catalogue::built_in().entries().iter().filter(|entry| entry.kind() == SourceKind::List) {
        let user_agent = format!("Mozilla/5.0 (compatible; {}/1.0)", entry.name);
        let header = format!(r#"origin="{}";service="{}";category="{}""#, entry.origin, entry.name, entry.category);
        let built_in = entry.prefixes.iter().map(|prefix| prefix.last().to_string());
        for address in built_in.chain(entry.urls.first().map(|_| "8.8.8.8".into())) {
            assert_eq!(verdict(&bundle, &address, &user_agent).header().to_string(), format!("confirmed;{header}"));
        }
        if let Some(host) = host_of(entry) {
            assert_eq!(outcome_with_dns(&bundle, OUTSIDE, Some(&host), &user_agent), Outcome::Confirmed, "{host}");
        }
        assert_eq!(verdict(&bundle, OUTSIDE, &user_agent).action(), Action::Allow, "{user_agent}");
        let expected = if entry.complete { Outcome::Refuted } else { Outcome::Unconfirmed };
        assert_eq!(outcome_with_dns(&bundle, OUTSIDE, None, &user_agent), expected, "{user_agent}");
        refuting.extend(entry.complete.then(|| entry.origin.as_str().replace("https://", "")));
    }
    assert_eq!(
        Vec::from_iter(refuting),
        ["ahrefs.com", "www.apple.com", "www.bing.com", "www.google.com", "yandex.com"]
    );
}

#[test]
fn a_partial_name_is_never_refuted_even_where_the_site_asks() {
    let catalogue = Catalogue::built_in();
    let partial = catalogue.entries().iter().filter(|entry| entry.partial.is_some());
    let names: Vec<_> = partial.map(|entry| entry.name.as_str()).collect();
    let bundle = held(&format!("catalogue.exhaustive = {names:?}"), |_| "8.8.8.8".into());
    for name in
        ["BingPreview", "adidxbot", "MicrosoftPreview", "Qwantbot", "Qwantbot-news", "Baiduspider"].iter().chain(&names)
    {
        assert_eq!(outcome_with_dns(&bundle, OUTSIDE, None, name), Outcome::Unconfirmed, "{name}");
    }
}

#[test]
fn mediapartners_may_come_from_googles_common_list_even_where_it_is_pinned_alone() {
    let name = "Mediapartners-Google";
    for key in ["names", "exhaustive"] {
        let site = format!("catalogue.{key} = ['{name}']");
        let bundle = held(&site, |url| if url == GOOGLE { "8.8.4.4" } else { "8.8.8.8" }.into());
        let outcomes = ["8.8.8.8", "8.8.4.4", OUTSIDE].map(|address| outcome_with_dns(&bundle, address, None, name));
        assert_eq!(outcomes, [Outcome::Confirmed, Outcome::Unconfirmed, Outcome::Refuted]);
        assert_eq!(verdict(&bundle, "8.8.4.4", name).outcome(), Outcome::Unconfirmed);
    }
}

#[test]
fn googles_proxies_are_never_googlebot() {
    let outcome = |name| outcome_with_dns(&all_held(), OUTSIDE, Some("google-proxy-9-9-9-9.google.com"), name);
    assert_eq!([outcome("Googlebot"), outcome("Google-Agent")], [Outcome::Unconfirmed; 2]);
}

#[needs_shared]
#[test]
fn no_browser_makes_a_claim() {
    let browsers = both_files("browsers.txt");
    let bundle = all_held();
    assert!(browsers.lines().count() > 4900);
    let misfiled_crawlers = ["Mozilla/5.0 (compatible; Yahoo! Slurp)", "amazon-kendra-customer-id-<AccountID>"];
    let browsers = browsers.lines().filter(|line| !misfiled_crawlers.contains(line));
    assert_eq!(Vec::from_iter(browsers.filter(|browser| !claimed(&bundle, browser).is_empty())), [""; 0]);
}

/// Each real header is sent from where each of its names is at home, and no other name is.
#[needs_shared]
#[test]
fn no_real_crawler_is_refuted_by_a_second_name_in_its_header() {
    let bots = both_files("bots.txt");
    let catalogue = Catalogue::built_in();
    let urls: Vec<_> = catalogue.entries().iter().flat_map(|entry| &entry.urls).collect();
    let address_in = |url: &str| {
        let place = urls.iter().position(|&known| known == url).unwrap();
        format!("11.0.{}.{}", place / 256, place % 256)
    };
    let bundle = held(ALL, address_in);
    let others = [
        "Datadog/Synthetics",
        "Mozilla/5.0 Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0",
        "Mozilla/5.0 (compatible; YandexBot/3.0; MirrorDetector; +http://yandex.com/bots)",
    ];
    let (mut recognised, mut with_two_origins) = (0, 0);
    for bot in others.into_iter().chain(bots.lines()) {
        let claimed: Vec<_> = claimed(&bundle, bot).iter().map(|name| catalogue.get(name).unwrap()).collect();
        assert!(!claimed.is_empty() || !others.contains(&bot), "{bot}");
        recognised += usize::from(!claimed.is_empty() && !others.contains(&bot));
        with_two_origins += usize::from(claimed.iter().any(|entry| entry.origin != claimed[0].origin));
        for entry in claimed {
            let built_in = entry.prefixes.first().map(|prefix| prefix.first().to_string());
            let address = entry.urls.first().map(|url| address_in(url)).or(built_in).unwrap_or(OUTSIDE.into());
            let outcome = outcome_with_dns(&bundle, &address, host_of(entry).as_deref(), bot);
            assert_ne!(outcome, Outcome::Refuted, "{bot} as {}", entry.name);
        }
    }
    println!("{recognised} of {} strings are recognised; {with_two_origins} name two origins.", bots.lines().count());
    assert!(recognised >= 400 && with_two_origins >= 1);
}

#[needs_shared]
#[test]
fn real_copies_confirm_their_names() {
    let mut copies = BTreeMap::new();
    for folder in ["data", "data/more"] {
        let sources = shared_text(&format!("{folder}/SOURCES.md"));
        for row in sources.lines().filter(|row| row.starts_with("| `ip-lists/") || row.starts_with("| `sail/")) {
            let cells: Vec<_> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
            if cells[3].starts_with("https://") {
                copies.entry(cells[3].to_string()).or_insert(shared_text(&format!("{folder}/{}", cells[1])));
            }
        }
    }
    let catalogue = Catalogue::built_in();
    for (name, file) in [("NewRelicbot", "newrelic-synthetics"), ("PagerDuty-Webhook", "pagerduty-webhooks")] {
        let copy = shared_text(&format!("data/more/ip-lists/{file}.json"));
        copies.insert(catalogue.get(name).unwrap().urls[0].clone(), copy);
    }
    let bundle = bundle(ALL, &copies.iter().map(|(url, body)| (url.as_str(), body.as_bytes())).collect::<Vec<_>>());
    let mut confirmed = 0;
    for entry in catalogue.entries() {
        let Some(copy) = entry.urls.first().and_then(|url| copies.get(url)) else { continue };
        let (address, _) = addresses_anywhere(copy)[0];
        assert_eq!(verdict(&bundle, &address.to_string(), &entry.name).outcome(), Outcome::Confirmed, "{}", entry.name);
        confirmed += 1;
    }
    let listed = catalogue.entries().iter().filter(|entry| !entry.urls.is_empty()).count();
    println!("Real copies confirm {confirmed} of the {listed} names that have a list or a document.");
    assert!(confirmed >= 55, "{confirmed}");
}

#[test]
fn lists_that_are_grouped_by_place_or_by_probe_are_taken_whole() {
    let catalogue = Catalogue::built_in();
    for (name, list) in [
        ("Datadog", r#"{"synthetics": {"prefixes_ipv4_by_location": {"a": ["11.0.0.1"], "b": ["12.0.0.1"]}}}"#),
        ("StatusCake", r#"{"0": {"ip": "11.0.0.1", "status": "Up"}, "1": {"ip": "12.0.0.1", "status": "Down"}}"#),
        ("NewRelicbot", r#"{"Paris, FR": ["11.0.0.1"], "Dublin, IE": ["12.0.0.1"]}"#),
    ] {
        let bundle = bundle(ALL, &[(&catalogue.get(name).unwrap().urls[0], list.as_bytes())]);
        assert_eq!(verdict(&bundle, "12.0.0.1", name).outcome(), Outcome::Confirmed, "{name}");
    }
}
