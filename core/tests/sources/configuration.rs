//! Reading `sailcheck.toml`.

use sailcheck_core::{Action, Checked, Config, LocalCopy, MAX_CONFIG_SIZE, Receipt, SourceKind};

use crate::{NOW, bundle, compiled, faults, valid, verdict};

const FULL: &str = r#"example = true

[policy]
mode = "observe"
exempt_paths = ["/robots.txt"]
exempt_tokens = ["SeoTool"]
proxies = ["203.0.113.0/24", "2001:db8::1"]

[[publishers]]
origin = "https://example.com"
services = ["ExampleBot"]
category = "search"
mode = "enforce"
file = "example.toml"
received = 2026-12-01T00:00:00Z

[[lists]]
origin = "https://example.net"
services = ["OtherBot"]
urls = ["https://example.net/bot.json"]
files = ["more.txt"]
received = "mtime"
select = []
exhaustive = true

[catalogue]
categories = []
names = ["GPTBot"]
exclude = []
exhaustive = ["GPTBot"]

[fetch]
ports = [8443]
proxy = "http://proxy.example:3128"
"#;

fn parse(text: &str) -> Checked<Config> {
    Config::parse(text.as_bytes())
}

fn publisher(keys: &str) -> String {
    format!("[[publishers]]\norigin = 'example.com'\nservices = ['Bot']\n{keys}\n")
}

fn list(keys: &str) -> String {
    format!("[[lists]]\norigin = 'example.com'\nservices = ['Bot']\n{keys}\n")
}

/// The items of an array.
fn numbered(stem: &str, count: usize) -> String {
    (0..count).map(|number| format!("'{stem}{number}',")).collect()
}

#[test]
fn every_key_is_read() {
    assert_eq!(parse(FULL).diagnostics, []);
    let config = valid(parse(FULL));
    let local = |path: &str, received| Some(LocalCopy { path: path.into(), received });
    assert_eq!(
        config.sources().iter().map(|spec| (spec.url.as_str(), spec.kind, spec.local.clone())).collect::<Vec<_>>(),
        [
            ("https://example.com/.well-known/sail", SourceKind::Document, local("example.toml", Receipt::At(NOW))),
            ("https://example.net/bot.json", SourceKind::List, None),
            ("more.txt", SourceKind::List, local("more.txt", Receipt::Mtime)),
            ("https://openai.com/gptbot.json", SourceKind::List, None),
        ]
    );
    assert_eq!(config.fetch().ports, [8443]);
    assert_eq!(config.fetch().proxy.as_deref(), Some("http://proxy.example:3128/"));
}

#[test]
fn an_empty_file_is_valid_with_a_warning() {
    assert_eq!(faults("", &parse("")), [("config-no-effect", "")]);
    assert!(valid(parse("")).sources().is_empty());
}

#[test]
fn the_bundle_does_not_depend_on_how_the_file_was_saved_or_typed() {
    let clean = valid(compiled(FULL, &[]));
    for variant in [
        FULL.replace('\n', "\r\n"),
        format!("\u{feff}{FULL}"),
        FULL.replace('\n', " \t\n\n  ").replace('"', "'"),
        FULL.trim_end().into(),
        FULL.replace("\"observe", "\"Observe").replace("enforce", "ENFORCE").replace("mtime", "MTime"),
        FULL.replace("GPTBot", "gptbot"),
        FULL.replace("\"https://example.com\"", "\"example.com\""),
        FULL.replace("\"https://example.com\"", "\" HTTPS://Example.COM:443/.well-known/sail\""),
        FULL.replace("https://example.net/bot.json", "HTTPS://Example.NET:443/bot.json#top"),
        FULL.replace("2026-12-01T00:00:00Z", "2026-12-01 01:00:00+01:00"),
    ] {
        assert!(valid(compiled(&variant, &[])) == clean, "{variant}");
    }
}

#[test]
fn each_fault_has_its_code_its_place_and_a_remedy() {
    const BAD: &str = "config-bad-value";
    const MISSING: &str = "config-missing-key";
    const UNKNOWN: &str = "config-unknown-key";
    const TWICE: &str = "config-pinned-twice";
    let urls = |url: &str| list(&format!("urls = ['{url}']"));
    let file = |received: &str| publisher(&format!("file = 'a'\nreceived = {received}"));
    let cases: Vec<(String, &str, &str, &str)> = vec![
        ("policy.mode = observe".into(), "config-syntax", "observe", "not valid TOML"),
        (r#"{"example": true}"#.into(), "config-syntax", "{", "this is JSON"),
        ("[Policy]".into(), UNKNOWN, "Policy", "did you mean `policy`?"),
        ("[catalog]".into(), UNKNOWN, "catalog", "did you mean `catalogue`?"),
        ("policy.exempt-paths = []".into(), UNKNOWN, "exempt-paths", "did you mean `exempt_paths`?"),
        ("fetch.timeout = 5".into(), UNKNOWN, "timeout", "takes `ports`, `proxy`"),
        ("[policy]\nexample = true".into(), UNKNOWN, "example", "above the first table"),
        ("mode = 'enforce'".into(), UNKNOWN, "mode", "under `[policy]`"),
        (publisher("exhaustive = true"), UNKNOWN, "exhaustive", "takes `origin`"),
        (urls("https://example.com/a") + "exhaustve = true", UNKNOWN, "exhaustve", "did you mean `exhaustive`?"),
        ("example = 'yes'".into(), BAD, "'yes'", "`true` or `false`"),
        ("policy = 5".into(), BAD, "5", "a table"),
        ("[publishers]".into(), BAD, "[publishers]", "`[[tables]]`"),
        ("policy.mode = 'block'".into(), BAD, "'block'", "`enforce`"),
        ("policy.exempt_paths = ['robots.txt']".into(), BAD, "'robots.txt'", "starts with `/`"),
        ("policy.exempt_paths = ['/a?b']".into(), BAD, "'/a?b'", "no query"),
        ("policy.exempt_paths = ['/a b']".into(), BAD, "'/a b'", "%20"),
        ("policy.exempt_paths = ['/feeds/*']".into(), BAD, "'/feeds/*'", "wildcard"),
        ("policy.exempt_tokens = ['Tool/1']".into(), BAD, "'Tool/1'", "contains '/'"),
        ("policy.proxies = '10.0.0.0/8'".into(), BAD, "'10.0.0.0/8'", "an array"),
        ("policy.proxies = ['10.1']".into(), BAD, "'10.1'", "a whole address"),
        ("policy.proxies = ['::ffff:8.8.8.0/120']".into(), BAD, "'::ffff:8.8.8.0/120'", "as IPv4"),
        ("fetch.ports = [1, 65535, 0]".into(), BAD, "0", "1 to 65535"),
        ("fetch.ports = [65536]".into(), BAD, "65536", "1 to 65535"),
        ("fetch.proxy = 'proxy.example:3128'".into(), BAD, "'proxy.example:3128'", "`http://host:port`"),
        ("fetch.proxy = 'http://me@proxy.example'".into(), BAD, "'http://me@proxy.example'", "without a user"),
        ("[[publishers]]\nservices = ['Bot']".into(), MISSING, "[[publishers]]", "`origin` is missing"),
        ("[[publishers]]\norigin = 'example.com'".into(), MISSING, "[[publishers]]", "`services` is missing"),
        (publisher("").replace("['Bot']", "[]"), BAD, "[]", "`services` is empty"),
        (publisher("").replace("Bot", "My Bot"), BAD, "'My Bot'", "contains ' '"),
        (publisher("").replace("example.com", "http://a.example"), BAD, "'http://a.example'", "`https://`"),
        (publisher("").replace("example.com", "a.example/bot"), BAD, "'a.example/bot'", "only the scheme and the host"),
        (publisher("category = 'AI search'"), BAD, "'AI search'", "hyphens"),
        (publisher("file = 'a'"), MISSING, "'a'", "needs `received`"),
        (publisher("received = 'mtime'"), BAD, "'mtime'", "works only with `file`"),
        (file("'2026-12-01T00:00:00Z'"), BAD, "'2026-12-01T00:00:00Z'", "without quotes"),
        (file("2026-12-01"), BAD, "2026-12-01", "`Z` stands for UTC"),
        (file("'mtime'").replace("'a'", r#""lists\new""#), BAD, r#""lists\new""#, "single quotes"),
        (list(""), MISSING, "[[lists]]", "names no list"),
        (list("urls = []"), MISSING, "[[lists]]", "names no list"),
        (urls("bot.json"), BAD, "'bot.json'", "under `files`"),
        (urls("http://a.example/"), BAD, "'http://a.example/'", "only over `https`"),
        (urls("https://me@a.example/"), BAD, "'https://me@a.example/'", "user name"),
        (urls("https://0x8080808/"), BAD, "'https://0x8080808/'", "different ways"),
        (urls("https://a.example/.well-known/sail"), BAD, "'https://a.example/.well-known/sail'", "`[[publishers]]`"),
        (list("files = ['https://a.example']\nreceived = 'mtime'"), BAD, "'https://a.example'", "under `urls`"),
        (publisher("") + &publisher("").replace("com", "net").replace("Bot", "BOT"), TWICE, "'BOT'", "example.com"),
        (
            publisher("mode = 'observe'") + &publisher("mode = 'enforce'"),
            TWICE,
            "'Bot'",
            "a different origin, category or mode",
        ),
        (publisher("") + &urls("https://example.com/a"), TWICE, "'Bot'", "cannot also have lists"),
        (file("'mtime'") + &publisher("").replace("Bot", "Two"), "config-source-conflict", "'example.com'", "agree"),
    ];
    for (text, code, marked, remedy) in cases {
        let checked = parse(&text);
        assert_eq!(faults(&text, &checked), [(code, marked)], "{text}");
        assert!(checked.value.is_none() && checked.diagnostics[0].message.contains(remedy), "{checked:?}");
    }
}

#[test]
fn all_faults_are_reported_at_once_by_line_and_column() {
    let checked = parse("\u{feff}exmple = true\r\n[policy]\r\nmode = 'é' # é\r\nproxies = ['é', 5]\r\n");
    let places: Vec<_> = checked.diagnostics.iter().map(|found| (found.line, found.column)).collect();
    assert_eq!(places, [(1, 1), (3, 8), (4, 12), (4, 17)]);
    assert!(Config::parse(b"\xff\xfe[\x00").diagnostics[0].message.contains("UTF-8"));
}

#[test]
fn a_source_that_the_fetcher_would_refuse_is_a_warning() {
    let odd_port = list("urls = ['https://example.com:8443/a']");
    for text in [&odd_port, &list("urls = ['https://192.0.2.1/a']"), &publisher("").replace(".com", ".com:8443")] {
        let checked = parse(text);
        assert_eq!(checked.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), ["config-not-fetchable"]);
        assert!(checked.value.is_some());
    }
    assert_eq!(parse(&(odd_port + "[fetch]\nports = [8443]")).diagnostics, []);
}

#[test]
fn entries_on_the_same_terms_are_joined() {
    let text =
        list("urls = ['https://example.com/a']") + &list("urls = ['https://example.com/b', 'https://example.com/a']");
    assert_eq!(valid(parse(&text)).sources().len(), 2);
    let bundle = bundle(&text, &[("https://example.com/a", b"8.8.8.8"), ("https://example.com/b", b"9.9.9.9")]);
    for address in ["8.8.8.8", "9.9.9.9"] {
        assert_eq!(
            verdict(&bundle, address, "bot").header().to_string(),
            r#"confirmed;origin="https://example.com";service="Bot""#
        );
    }
}

#[test]
fn an_entrys_mode_overrides_the_policy() {
    for (policy, entry, action) in [
        ("", "", Action::Allow),
        ("mode = 'enforce'", "", Action::Reject),
        ("mode = 'enforce'", "mode = 'observe'", Action::Allow),
        ("", "mode = 'enforce'", Action::Reject),
    ] {
        let text = list(&format!("urls = ['https://example.com/a']\nexhaustive = true\n{entry}\n[policy]\n{policy}"));
        assert_eq!(
            verdict(&bundle(&text, &[("https://example.com/a", b"8.8.8.8")]), "9.9.9.9", "Bot").action(),
            action
        );
    }
}

#[test]
fn each_limit_is_exact() {
    type Make = fn(usize) -> String;
    let limits: [(usize, &str, Make); 6] = [
        (MAX_CONFIG_SIZE, "config-too-large", |size| {
            let entry = publisher("");
            "#".repeat(size - entry.len() - 1) + "\n" + &entry
        }),
        (128, "config-bad-value", |length| publisher("").replace("Bot", &"x".repeat(length))),
        (64, "config-too-many", |lists| list(&format!("urls = [{}]", numbered("https://a.example/", lists)))),
        (16, "config-too-many", |labels| {
            list(&format!("urls = ['https://a.example']\nselect = [{}]", numbered("", labels)))
        }),
        (64, "config-too-many", |selections| {
            let entry = |number| list(&format!("urls = ['https://a.example']\nselect = ['{number}']"));
            (0..selections).map(|number| entry(number).replace("Bot", &format!("Bot{number}"))).collect()
        }),
        // With 50 lists each, these are 500,000 pairs.
        (10_000, "config-too-many", |names| {
            list(&format!("urls = [{}]", numbered("https://a.example/", 50))).replace("'Bot'", &numbered("Bot", names))
        }),
    ];
    for (limit, code, make) in limits {
        assert_eq!(parse(&make(limit)).diagnostics, [], "{limit}");
        assert_eq!(parse(&make(limit + 1)).errors().map(|error| error.code).collect::<Vec<_>>(), [code], "{limit}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_compiles_to_a_bundle_that_loads() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut accepted = 0;
    for _ in 0..400 {
        let mut text = FULL.to_string();
        let at = random.usize(..text.len());
        text.replace_range(at..=at, random.choice(["", "é", "\\\"", "\\t", " ", "A", "%", "/", ":", "*"]).unwrap());
        let checked = parse(&text);
        assert_eq!(checked.value.is_none(), checked.errors().next().is_some(), "{text}");
        if checked.value.is_some() {
            bundle(&text, &[]);
            accepted += 1;
        }
    }
    assert!(accepted > 20);
}
