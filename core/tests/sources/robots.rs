//! The block in robots.txt asks of a genuine crawler just what the rules would do to it.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use sailcheck_core::{Action, Config, MAX_ROBOTS_SIZE, Request, RobotsBlock, RobotsFile, RobotsHostError, RobotsText};

use crate::{NOW, bundle, valid};

const SITE: &str = "
    policy.mode = 'enforce'
    catalogue.names = ['Googlebot', 'bingbot', 'msnbot', 'GPTBot', 'ClaudeBot', 'ChatGPT-User']
";

const WORDPRESS: &str = "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\nCrawl-delay: 10\n";
const NO_TRAINING: &str = "{ name = 'a', categories = ['ai-training'], action = 'reject' }";

fn config(site: &str, rules: &str) -> Config {
    valid(Config::parse(format!("{site}\nrules = [{rules}]").as_bytes()))
}

fn block(rules: &str) -> RobotsBlock {
    RobotsBlock::new(&config(SITE, rules), None).unwrap()
}

fn text(text: &RobotsText) -> &str {
    str::from_utf8(&text.bytes).unwrap()
}

fn updated(file: &str, rules: &str) -> RobotsText {
    valid(block(rules).update(file.as_bytes()))
}

/// The lines below a name in the last group that has it, joined by `|`.
fn group(robots: &RobotsText, name: &str) -> Option<String> {
    let group = text(robots).rsplit("\n\n").find(|group| group.contains(&format!("User-agent: {name}\n")))?;
    let lines = group.lines().filter(|line| !line.starts_with('#') && !line.starts_with("User-agent"));
    Some(lines.collect::<Vec<_>>().join("|"))
}

fn forbids(file: &[u8], name: &str, target: &str) -> bool {
    valid(RobotsFile::parse(file)).robots().crawler(name, "search").ruling(target.as_bytes()).disallowed
}

#[test]
fn a_new_group_carries_over_what_the_crawler_obeyed() {
    let robots = updated(WORDPRESS, "{ name = 'a', services = ['Googlebot'], paths = ['/cart/*'], action = 'reject' }");
    let carried = "Crawl-delay: 10|Disallow: /wp-admin/|Allow: /wp-admin/admin-ajax.php";
    assert_eq!(group(&robots, "Googlebot").unwrap(), format!("{carried}|Disallow: /cart/"));
    // No rule is about Applebot, which would otherwise follow Googlebot's new group.
    assert_eq!(group(&robots, "Applebot").unwrap(), carried);
    // Googlebot-News sends Googlebot's header, so the rule rejects it too.
    assert_eq!(group(&robots, "Googlebot-News"), group(&robots, "Googlebot"));
    assert_eq!(group(&robots, "bingbot"), None);
    assert!(text(&robots).starts_with(WORDPRESS));
    assert_eq!(group(&updated(WORDPRESS, NO_TRAINING), "GPTBot").unwrap(), "Crawl-delay: 10|Disallow: /");
}

#[test]
fn a_note_names_only_the_fetchers_that_the_wildcard_group_never_bound() {
    let notes = |file, name| {
        let rule = format!("{{ name = 'a', services = ['{name}'], paths = ['/a'], action = 'reject' }}");
        updated(file, &rule).notes.concat()
    };
    assert!(notes(WORDPRESS, "ChatGPT-User").contains("Not bound by the lines for `*`"));
    assert_eq!(notes(WORDPRESS, "GPTBot"), "");
    assert_eq!(notes("User-agent: *\nDisallow:\n", "ChatGPT-User"), "");
}

#[test]
fn a_folder_that_an_allowed_index_page_keeps_open_is_reported() {
    // Some crawlers take this `Allow` to cover `/a/` too, and `Disallow: /a/$` does not beat it.
    let file = "User-agent: *\nDisallow: /b\nAllow: /a/index.html\n";
    let robots = updated(file, "{ name = 'a', services = ['GPTBot'], paths = ['/a/'], action = 'reject' }");
    assert!(!forbids(&robots.bytes, "GPTBot", "/a/"));
    assert!(robots.notes.concat().starts_with("Left out for GPTBot: `Disallow: /a/$`"), "{:?}", robots.notes);
}

#[test]
fn a_folder_that_only_some_crawlers_take_as_open_is_not_opened_to_the_others() {
    // Only some crawlers take the last line to cover `/a/` too. `Allow: /a/$` would open the folder to all of them.
    let file = "User-agent: *\nDisallow: /a\nAllow: /a/?\nAllow: /a/index.html\n";
    let rules = "{ name = 'a', services = ['GPTBot'], paths = ['/a/', '/a/index.html*'], action = 'allow' },
        { name = 'b', services = ['GPTBot'], action = 'reject' }";
    let robots = updated(file, rules);
    assert!(!text(&robots).contains("Allow: /a/$"), "{}", text(&robots));
    assert!(robots.notes.concat().starts_with("Left out for GPTBot"), "{:?}", robots.notes);
}

#[test]
fn the_block_merges_with_no_group_around_it() {
    let open_run = "User-agent: *\nCrawl-delay: 10";
    for mut file in
        [[open_run.as_bytes(), &block(NO_TRAINING).appendix().bytes].concat(), updated(open_run, NO_TRAINING).bytes]
    {
        file.extend(b"User-agent: bingbot\nDisallow: /b\n");
        assert_eq!(["GPTBot", "Googlebot", "bingbot"].map(|name| forbids(&file, name, "/")), [true, false, false]);
    }
    let appended = [&updated("", NO_TRAINING).bytes[..], b"Allow: /\n"].concat();
    assert!(forbids(&appended, "GPTBot", "/") && forbids(&appended, "__usage_ai-training", "/"));
    assert_eq!(block(NO_TRAINING).update(&appended).diagnostics[0].code, "robots-no-group");
}

#[test]
fn the_block_never_takes_its_own_output_for_the_sites_wish() {
    let other = "{ name = 'a', services = ['GPTBot'], paths = ['/a'], action = 'reject' }";
    let appended = format!("{WORDPRESS}{}", text(&block(NO_TRAINING).appendix()));
    for earlier in [text(&updated(WORDPRESS, NO_TRAINING)), &appended] {
        assert_eq!(text(&updated(earlier, other)), text(&updated(WORDPRESS, other)));
        assert!(!forbids(&updated(earlier, "").bytes, "GPTBot", "/"));
    }
    assert_eq!(text(&updated(WORDPRESS, "")), WORDPRESS);
}

#[test]
fn every_other_byte_stays() {
    let above = b"\xef\xbb\xbf# Caf\xe9\r\nUser-agent: *\r\nDisallow: /a \r\n";
    let below = b"\r\nSitemap: https://example.com/s.xml";
    let first = valid(block(NO_TRAINING).update(above)).bytes;
    let other = block("{ name = 'a', services = ['bingbot'], action = 'reject' }");
    let second = valid(other.update(&[&first[..], below].concat())).bytes;
    assert!(second.starts_with(above) && second.ends_with(below) && forbids(&second, "bingbot", "/"));
    assert!(second.windows(2).all(|pair| pair[1] != b'\n' || pair[0] == b'\r'));
}

#[test]
fn a_file_that_cannot_be_updated_is_an_error() {
    let errors =
        |file: &str| Vec::from_iter(block(NO_TRAINING).update(file.as_bytes()).errors().map(|error| error.code));
    assert_eq!(errors(&text(&updated("", NO_TRAINING)).replace("# END", "#")), ["robots-broken-block"]);
    assert_eq!(errors("<!doctype html>"), ["robots-html"]);
    assert_eq!(errors(&"#".repeat(MAX_ROBOTS_SIZE + 1)), ["robots-no-room"]);
    // The file fits now, but each of its bare blocks would get its frame back.
    let bare_blocks = "\n# BEGIN sailcheck\n# END sailcheck\n".repeat(100);
    assert_eq!(errors(&("#".repeat(MAX_ROBOTS_SIZE - bare_blocks.len()) + &bare_blocks)), ["robots-no-room"]);
}

#[test]
fn plain_output_has_only_what_is_safe_to_append() {
    let partial = "{ name = 'b', services = ['bingbot'], paths = ['/a'], action = 'reject' }";
    let followed = "{ name = 'c', services = ['Googlebot'], action = 'reject' }";
    let robots = block(&format!("{NO_TRAINING}, {partial}, {followed}")).appendix();
    let names: Vec<_> = text(&robots).lines().filter_map(|line| line.strip_prefix("User-agent: ")).collect();
    assert_eq!(
        names,
        ["Applebot-Extended", "ClaudeBot", "Google-Extended", "Googlebot-News", "GPTBot", "__usage_ai-training"]
    );
    assert_eq!(group(&robots, "__usage_ai-training").unwrap(), "Disallow: /");
    assert!(text(&robots).contains("Gemini"));
    let is_noted = |name| robots.notes.iter().any(|note| note.contains(name) && note.contains("--update"));
    assert!(is_noted("bingbot") && is_noted("Googlebot"), "{:?}", robots.notes);
}

#[test]
fn the_names_that_only_robots_txt_has_can_be_named_and_left_out() {
    let excepted = config(SITE, &NO_TRAINING.replace("action", "except = ['google-extended'], action"));
    let excluded = config(&format!("{SITE}catalogue.exclude = ['Google-Extended']"), NO_TRAINING);
    for config in [excepted, excluded] {
        let robots = valid(RobotsBlock::new(&config, None).unwrap().update(b""));
        assert_eq!(group(&robots, "Google-Extended").unwrap(), "Allow: /");
        assert_eq!(group(&robots, "__usage_ai-training").unwrap(), "Disallow: /");
    }
    let rule = "{ name = 'a', services = ['Applebot-Extended'], action = 'reject' }";
    assert_eq!(text(&block(rule).appendix()).matches("User-agent").count(), 1);
    assert!(!is_rejected(&bundle(&format!("{SITE}rules = [{rule}]"), &[]), "GPTBot", "/"));
    // `*` never stands in for the shared name.
    assert_eq!(
        group(&updated("User-agent: *\nDisallow: /\n", NO_TRAINING), "__usage_ai-training").unwrap(),
        "Disallow: /"
    );
}

#[test]
fn wildcards_query_keys_and_limits_carry_over() {
    for (name, keys, lines) in [
        (
            "GPTBot",
            "paths = ['/*/commit/*', '/*.pdf', '/$/*'], action = 'reject'",
            "Disallow: /*/commit/|Disallow: /*.pdf$|Disallow: /*.pdf?|Disallow: /%24/",
        ),
        ("GPTBot", "query_keys = ['sort'], action = 'reject'", "Disallow: /*?sort=|Disallow: /*?*&sort="),
        ("bingbot", "action = 'limit', rate = '25/minute'", "Crawl-delay: 3|Allow: /"),
        ("ClaudeBot", "action = 'limit', rate = '10/second'", "Crawl-delay: 1|Allow: /"),
    ] {
        let robots = updated("", &format!("{{ name = 'a', services = ['{name}'], {keys} }}"));
        assert_eq!(group(&robots, name).unwrap(), lines);
    }
    // The site's own, longer delay stands.
    assert_eq!(text(&updated(WORDPRESS, "{ name = 'a', action = 'limit', rate = '1/second' }")), WORDPRESS);
}

#[test]
fn what_robots_txt_cannot_say_is_reported() {
    for keys in [
        "action = 'reject', networks = ['8.8.8.0/24']",
        "action = 'reject', mode = 'observe'",
        "action = 'limit', rate = '1/minute', paths = ['/a']",
        "action = 'limit', rate = '1/minute', services = ['GPTBot']",
    ] {
        let robots = updated("", &format!("{{ name = 'odd-one', {keys} }}"));
        assert!(robots.bytes.is_empty() && robots.notes[0].contains("`odd-one`"), "{robots:?}");
    }
    let rule = "{ name = 'a', services = ['GPTBot'], paths = ['/a'], action = 'reject' }";
    let unclear = "User-agent: *\nDisallow: /b\nUser-agent: GPTBot/1.0\nDisallow: /c\n";
    let robots = updated(unclear, rule);
    assert!(text(&robots) == unclear && robots.notes[0].contains("GPTBot"), "{robots:?}");
    // Closing the whole site is safe however the file is read.
    assert_eq!(group(&updated(unclear, NO_TRAINING), "GPTBot").unwrap(), "Disallow: /");
}

#[test]
fn a_rule_that_rejects_no_genuine_crawler_asks_nothing() {
    for rules in [
        "{ name = 'a', action = 'grant' }",
        "{ name = 'a', outcomes = ['refuted'], action = 'reject' }",
        "{ name = 'a', action = 'allow' }, { name = 'b', action = 'reject' }",
    ] {
        assert_eq!(text(&updated("", rules)), "");
    }
}

#[test]
fn each_host_gets_its_own_rules() {
    let config = config(SITE, &NO_TRAINING.replace("action", "hosts = ['*.example.com'], action"));
    let is_closed = |host| RobotsBlock::new(&config, host).map(|block| !block.appendix().bytes.is_empty());
    assert_eq!([Some("News.example.com:443"), Some("example.com")].map(is_closed), [Ok(true), Ok(false)]);
    assert_eq!(is_closed(None), Err(RobotsHostError::Missing("a".into())));
    assert_eq!(is_closed(Some("https://example.com/")), Err(RobotsHostError::Invalid));
}

#[test]
fn a_group_that_crawlers_would_not_read_to_its_end_is_left_out() {
    let rules = |count| {
        let paths: String = (0..count).map(|n| format!("'/p/{n}/*',")).collect();
        format!("{NO_TRAINING}, {{ name = 'b', services = ['bingbot'], paths = [{paths}], action = 'reject' }}")
    };
    assert!(forbids(&updated(WORDPRESS, &rules(5_000)).bytes, "bingbot", "/p/4999/"));
    let robots = updated(WORDPRESS, &rules(30_000));
    assert!(group(&robots, "bingbot").is_none() && group(&robots, "GPTBot").is_some());
    assert!(robots.notes[0].contains("bingbot") && robots.notes[0].contains("500 KiB"), "{:?}", robots.notes);
}

#[test]
fn a_nearly_full_file_never_grows_past_the_limit() {
    let paths: String = (0..200).map(|n| format!("'/p/{n}/*',")).collect();
    let sizes_after = |name: &str| {
        let block = block(&format!("{{ name = 'a', services = ['{name}'], paths = [{paths}], action = 'reject' }}"));
        let size_after = |room: usize| {
            let file = format!("{WORDPRESS}{}\n", "#".repeat(MAX_ROBOTS_SIZE - room)).replace('\n', "\r\n");
            block.update(file.as_bytes()).value.map(|robots| robots.bytes.len())
        };
        Vec::from_iter((3000..7000).step_by(100).map(size_after))
    };
    // A group that does not fit is left out.
    assert!(sizes_after("GPTBot").iter().all(|size| size.is_some_and(|size| size <= MAX_ROBOTS_SIZE)));
    // The groups that protect Googlebot's followers cannot be left out, so the update may fail instead.
    assert!(sizes_after("Googlebot").iter().flatten().all(|&size| size <= MAX_ROBOTS_SIZE));
}

/// Each crawler with the groups that it looks for. Applebot is not configured.
const CRAWLERS: [&[&str]; 7] = [
    &["Googlebot", "*"],
    &["Applebot", "Googlebot", "*"],
    &["bingbot", "msnbot", "*"],
    &["msnbot", "*"],
    &["GPTBot", "*"],
    &["ChatGPT-User"],
    &["OtherBot", "*"],
];

const TARGETS: [&str; 22] = [
    "/",
    "/?s=1",
    "/a",
    "/a?s=1",
    "/a?x=1&s=2",
    "/a?x=1",
    "/ab",
    "/a/",
    "/a/b",
    "/a/b?s=1",
    "/a/b/c",
    "/a/b/c.pdf",
    "/a/index.html",
    "/a/open",
    "/a/open?s=1",
    "/a/x.pdf",
    "/c",
    "/c/",
    "/c/b/d",
    "/c/x.pdf",
    "/c/x.pdf?s=1",
    "/d",
];

fn random_file(random: &mut Rng) -> String {
    let names = ["*", "*", "*", "Googlebot", "msnbot", "GPTBot", "chatgpt-user", "Applebot"];
    let values = [
        "/",
        "/$",
        "/a",
        "/a/",
        "/a$",
        "/a/b",
        "/a/b/c",
        "/a/index.html",
        "/*.pdf$",
        "/*?s=",
        "/*?",
        "/*/b",
        "/c/",
        "",
    ];
    let mut file = String::new();
    for _ in 0..random.usize(..4) {
        (0..random.usize(1..3)).for_each(|_| file += &format!("User-agent: {}\n", random.choice(names).unwrap()));
        for _ in 0..random.usize(..5) {
            let keys = ["Allow", "Allow", "Allow", "Disallow", "Disallow", "Disallow", "Disallow", "disalow"];
            file += &format!("{}: {}\n", random.choice(keys).unwrap(), random.choice(values).unwrap());
        }
        file += random.choice(["", "\n", "\n", "Crawl-delay: 10\n", "Sitemap: https://example.com/s.xml\n"]).unwrap();
    }
    file
}

fn random_config(random: &mut Rng) -> String {
    let rules = (0..random.usize(1..5)).map(|place| {
        let mut one_of = |choices: &[&'static str]| *random.choice(choices).unwrap();
        let whom =
            one_of(&["", "services = ['Googlebot'],", "services = ['msnbot', 'GPTBot'],", "except = ['search'],"]);
        let paths = [
            "'/*'",
            "'/a'",
            "'/a*'",
            "'/a/*'",
            "'/a/b'",
            "'/a/b*'",
            "'/c*'",
            "'/*.pdf'",
            "'/*/b/*'",
            "'/a/index.html'",
        ];
        let paths = format!("paths = [{}, {}],", one_of(&paths), one_of(&paths));
        let (query, action) = (one_of(&["", "", "", "query_keys = ['s'],"]), one_of(&["reject", "reject", "allow"]));
        format!(
            "{{ name = 'r{place}', {whom} {} {query} action = '{action}' }}",
            if random.u8(..4) > 0 { &paths } else { "" }
        )
    });
    let rules = rules.collect::<Vec<_>>().join(",\n");
    format!("{SITE}{}\nrules = [{rules}]", if random.u8(..4) == 0 { "policy.exempt_paths = ['/a/open']" } else { "" })
}

/// For each file and crawler, a `1` for each target that Protego lets it fetch.
fn ask_protego(files: &[&str]) -> Option<Vec<String>> {
    let python = std::env::var("SAILCHECK_TOOLS").unwrap_or_default() + "/protego/bin/python";
    let mut command = Command::new(python);
    command.args(["-c", include_str!("robots_judge.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let Ok(mut judge) = command.spawn() else { return sailcheck_test_support::skip("Protego (`make setup-protego`)") };
    let question = serde_json::json!({ "files": files, "crawlers": CRAWLERS, "targets": TARGETS });
    judge.stdin.take().unwrap().write_all(question.to_string().as_bytes()).unwrap();
    let answer = String::from_utf8(judge.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answer.lines().count(), files.len() * CRAWLERS.len());
    Some(answer.lines().map(String::from).collect())
}

fn is_rejected(bundle: &sailcheck_core::Bundle, name: &str, target: &str) -> bool {
    let request = Request { address: b"8.8.8.8", user_agent: name.as_bytes(), path: target.as_bytes(), now: NOW };
    bundle.verify(&request).action() == Action::Reject
}

#[test]
fn after_an_update_no_crawler_gains_a_path_and_none_loses_one_that_the_rules_admit() {
    let mut random = Rng::with_seed(25);
    let count = std::env::var("ROBOTS_CASES").map_or(300, |count| count.parse().unwrap());
    let cases = Vec::from_iter((0..count).map(|_| {
        let (before, config) = (random_file(&mut random), random_config(&mut random));
        let block = RobotsBlock::new(&valid(Config::parse(config.as_bytes())), None).unwrap();
        let after = valid(block.update(before.as_bytes()));
        assert_eq!(text(&valid(block.update(&after.bytes))), text(&after), "a second run changes nothing");
        let appended = format!("{before}{}", text(&block.appendix()));
        (before, after, appended, config)
    }));
    let files = Vec::from_iter(cases.iter().flat_map(|(before, after, appended, _)| [before, text(after), appended]));
    let Some(answers) = ask_protego(&files) else { return };

    let (mut closed, mut left_open) = (0, 0);
    for ((before, after, _, config), answers) in cases.iter().zip(answers.chunks(3 * CRAWLERS.len())) {
        let (bundle, ours) = (bundle(config, &[]), valid(RobotsFile::parse(&after.bytes)));
        for (crawler, &[name, ..]) in CRAWLERS.iter().map(|groups| groups.first_chunk::<1>().unwrap()).enumerate() {
            let ours = ours.robots().crawler(name, if name == "ChatGPT-User" { "ai-user" } else { "search" });
            for (place, target) in TARGETS.into_iter().enumerate() {
                let [had, has, has_appended] =
                    [0, 1, 2].map(|file| answers[file * CRAWLERS.len() + crawler].as_bytes()[place] == b'1');
                let case = || format!("{name} {target}\n{config}\n{}\n{:?}\n{before:?}", text(after), after.notes);
                assert!(had || !(has || has_appended), "gained: {}", case());
                if !is_rejected(&bundle, name, target) {
                    // Where the whole site is closed, an exempt path is opened only if that is safe.
                    assert!(
                        !had || has && has_appended || target.starts_with("/a/open") && config.contains("exempt"),
                        "lost: {}",
                        case()
                    );
                } else if has {
                    assert!(
                        after.notes.iter().any(|note| note.starts_with("Left out")) || target == "/a/",
                        "left open in silence: {}",
                        case()
                    );
                    left_open += 1;
                } else {
                    closed += usize::from(had);
                }
                // Unlike the standard, Protego ends a group at `Crawl-delay`, and counts a `?` as three characters.
                let is_accused = has && ours.ruling(target.as_bytes()).disallowed;
                assert!(!is_accused || before.contains("Crawl-delay") || target.contains('?'), "accused: {}", case());
            }
        }
    }
    println!("{closed} rejected requests were closed, and {left_open} left open");
    assert!(closed > 10 * count && left_open * 10 < closed, "{closed} {left_open}");
}
