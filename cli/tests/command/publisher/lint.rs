//! Where each warning starts and stops, and the options of `lint`.

use sailcheck_core::{Document, MAX_DIAGNOSTICS, MAX_DOCUMENT_SIZE, Space};
use sailcheck_publisher as publisher;
use sailcheck_test_support::{needs_shared, shared};

use super::{AS_IN_MANUAL, HEAD, codes, intricate, repeated};
use crate::support::Folder;

const BOT: &str = "[[services]]\nname = 'Bot'\nexhaustive = true\n";

fn found(document: &str) -> Vec<&'static str> {
    let checked = publisher::lint(document.as_bytes(), Space::Example, "2026-12-01T00:00:00Z".parse().unwrap());
    checked.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

/// Each row has the codes that are expected, joined by spaces, and a part of a document.
fn check(rows: &[(&str, &str)], document: impl Fn(&str) -> String) {
    for (expected, part) in rows {
        assert_eq!(&found(&document(part)).join(" "), expected, "{part}");
    }
}

#[needs_shared]
#[test]
fn real_documents_get_only_the_warning_that_is_true_of_them() {
    for name in ["data/sail/claude.com.toml", "data/sail/claude.com-2026-10-22.rebuilt.toml", "spec/example.toml"] {
        let path = shared(name);
        assert_eq!(found(&std::fs::read_to_string(path).unwrap()), ["prefer-expires"], "{name}");
    }
}

#[test]
fn times() {
    let rows = [
        ("expired", "expires = 2026-12-01T00:00:00Z"),
        ("expiry-too-short", "expires = 2026-12-01T00:00:01Z"),
        ("expiry-too-short", "expires = 2026-12-01T00:39:59Z"),
        ("", "expires = 2026-12-01T00:40:00Z"),
        ("", "expires = 2026-12-31T00:05:00Z"),
        ("expiry-too-far", "expires = 2026-12-31T00:05:01Z"),
        ("expiry-too-short", "expires_after = 0"),
        ("expiry-too-short", "expires_after = 2399"),
        ("prefer-expires", "expires_after = 2400"),
        ("prefer-expires", "expires_after = 2_592_000"),
        ("expiry-clamped", "expires_after = 2_592_001"),
        ("both-expiries", "expires = 2030-01-01T00:00:00Z\nexpires_after = 86400"),
        ("expired both-expiries", "expires = 2026-11-30T00:00:00Z\nexpires_after = 86400"),
    ];
    check(&rows, |expiry| HEAD.replace("expires = 2026-12-08T00:00:00Z", expiry) + BOT);
    let rows = [("", "2026-12-01T01:05:00+01:00"), ("modified-in-future", "2026-12-01T00:05:01Z")];
    check(&rows, |modified| HEAD.replace("2026-11-20T09:30:00Z", modified) + BOT);
}

#[test]
fn prefixes() {
    let rows = [
        (
            "",
            "ipv4_prefixes = ['11.0.0.0/8', '192.0.2.7/32', '192.0.2.0/24']\nipv6_prefixes = ['2600::/16', '2600::1']",
        ),
        ("wide-prefix", "ipv4_prefixes = ['12.0.0.0/7']"),
        ("wide-prefix", "ipv6_prefixes = ['2600::/15']"),
        ("host-bits-set", "ipv4_prefixes = ['13.0.0.0/7']"),
        ("host-bits-set", "ipv6_prefixes = ['''2001:DB8::1/48''']"),
        ("host-bits-set", "ipv4_prefixes = ['192.0.2.0/24', '192.0.2.1/24']"),
        ("duplicate-prefix", "ipv4_prefixes = ['192.0.2.7', '192.0.2.7/32']"),
        ("not-canonical", "ipv6_prefixes = ['2001:db8:0:0:0:0:0:1']"),
        ("not-canonical", "ipv6_prefixes = ['2001:db8::1:1:1:1:1']"),
        ("", "ipv6_prefixes = ['2001:db8:0:1:1:1:1:1']"),
    ];
    check(&rows, |lists| format!("{HEAD}{BOT}{lists}\n"));
}

#[test]
fn nested_prefixes() {
    let rows = [
        ("addresses-lost", "['outer']", "['inner']"),
        ("", "['outer', 'inner']", "['inner']"),
        ("", "['outer', 'same']", "['inner']"),
        ("addresses-lost", "['outer', 'inner']", "['outer']"),
        ("", "['outer']", "[]"),
        ("", "['outer']", "['outer']"),
    ];
    for (expected, first, second) in rows {
        let document = format!(
            "{HEAD}prefix_sets = [
                {{ name = 'outer', ipv4_prefixes = ['192.0.2.0/24'] }},
                {{ name = 'inner', ipv4_prefixes = ['192.0.2.0/25'] }},
                {{ name = 'same', ipv4_prefixes = ['192.0.2.0/25'] }},
            ]
            services = [
                {{ name = 'A', exhaustive = true, prefix_sets = {first} }},
                {{ name = 'B', exhaustive = true, prefix_sets = {second} }},
            ]"
        );
        let found: Vec<_> = found(&document).into_iter().filter(|&code| code != "unused-set").collect();
        assert_eq!(found.join(" "), expected, "{first} {second}");
    }
}

#[test]
fn one_fault_gives_one_diagnostic() {
    let document = super::diagnostics::document();
    for (right, wrong, code) in [
        ("[[prefix_sets]]", "[[prefix_set]]", "unknown-set"),
        ("[[prefix_sets]]", "[prefix_sets]", "wrong-type"),
        ("[[services]]", "[[service]]", "misspelt-key"),
        ("[[services]]", "[[services]", "toml-syntax"),
        ("name = \"crawl\"", "nmae = \"crawl\"", "missing-key"),
        ("name = \"crawl\"", "name = \"my crawl\"", "bad-name"),
        ("expires =", "Expires =", "no-expiry"),
        ("exhaustive = true", "exclusive = true", "misplaced-key"),
        ("exclusive = true", "exhaustive = true", "misplaced-key"),
        ("prefix_sets = [\"crawl\"]", "prefixes = [\"192.0.2.0/24\"]", "misspelt-key"),
        ("[\"192.0.2.0/24\"]", "[\n\"192.0.2.0/24,\n\"192.0.2.1\",\n]", "toml-syntax"),
        (document, "\n# nothing yet\n", "missing-key"),
    ] {
        assert_eq!(found(&document.replace(right, wrong)), [code], "{wrong}");
    }
    let (expiry, shared_set) = ("expires = 2026-12-08T00:00:00Z\n", document.replace("exclusive = true\n", ""));
    assert_eq!(found(&(document.replace(expiry, "") + expiry)), ["no-expiry"]);
    assert_eq!(found(&shared_set.replace("prefix_sets = ", "prefixSets = ")), ["misspelt-key"]);
}

#[test]
fn a_value_that_takes_no_quotes_gets_the_same_advice_with_them_and_without() {
    let document = format!("{HEAD}{BOT}");
    let lint = |text: &str| publisher::lint(text.as_bytes(), Space::Example, "2026-12-01T00:00:00Z".parse().unwrap());
    let expires = "expires = 2026-12-08T00:00:00Z";
    for (line, key, written, advice) in [
        (expires, "expires", "10 Jan 2027", "a time such as `2026-12-01T09:30:00Z`, without quotes"),
        (expires, "expires", "2027-01-10", "a time such as `2026-12-01T09:30:00Z`, without quotes"),
        (expires, "expires_after", "7 days", "a whole number of seconds, without quotes"),
        ("exhaustive = true", "exhaustive", "Yes", "`true` or `false`, without quotes"),
    ] {
        for quote in ["", "\""] {
            let found = lint(&document.replace(line, &format!("{key} = {quote}{written}{quote} # a = b"))).diagnostics;
            assert!(found.len() == 1 && found[0].message.contains(advice), "{written}: {found:?}");
        }
    }
}

#[test]
fn a_syntax_error_names_its_cause() {
    let document = format!("{HEAD}{BOT}");
    for (text, line, cause) in [
        (format!("```toml\n{document}```\n"), 1, "Markdown"),
        ("# Ours\r\n\r\n192.0.2.0/24\r\n".into(), 3, "`sailcheck import` converts it"),
        ("\u{feff}\n{\"prefixes\": []}".into(), 2, "JSON"),
        (document.replace("name =", "name\u{a0}="), 5, "U+00A0"),
        (document.replace("'Bot'", "“Bot”"), 5, "U+201C"),
        (format!("{document}ipv4_prefixes = [192.0.2.1] # é\n"), 7, "need quotes"),
        (format!("{document}ipv4_prefixes = [\n'192.0.2.1,\n'192.0.2.2',\n]\n"), 8, "expected `'`"),
        (format!("{document}ipv4_prefixes = [\n'192.0.2.1',\n\n{BOT}"), 7, "never closed"),
    ] {
        let found = Document::parse(text.as_bytes(), Space::Example).diagnostics;
        assert!(matches!(&found[..], [error] if error.line == line && error.message.contains(cause)), "{found:?}");
    }
}

#[test]
fn keys_of_a_publishers_own_get_no_warning() {
    let own = "name = 'Example'\ndescription = 'x'\ncontact = 'x'\nurl = 'x'\nnote = 'x'\nversion = 1\n";
    assert_eq!(found(&format!("{HEAD}{own}{BOT}user_agent = 'x'\npurpose = 'x'\nnote = 'x'\n")), [""; 0]);
}

#[test]
fn limits() {
    let document = format!("{HEAD}{BOT}");
    let padded = |size: usize| format!("{document}{}", "#".repeat(size - document.len()));
    let nested = |depth| format!("x = {}{}\n{document}", "[".repeat(depth), "]".repeat(depth));
    let dotted = |depth| format!("{}x = 1\n{document}", "x.".repeat(depth));
    let tables = |count: usize| format!("x = [{}]\n{document}", "{},".repeat(count - 1));
    let named = |length| document.replace("Bot", &"x".repeat(length));
    let faults = |count| format!("{document}ipv4_prefixes = [{}]", "'x',".repeat(count));
    type OfSize<'a> = &'a dyn Fn(usize) -> String;
    let limits: [(OfSize<'_>, usize, &str); 7] = [
        (&padded, MAX_DOCUMENT_SIZE, "too-large"),
        (&nested, 64, "too-deep"),
        (&dotted, 64, "too-deep"),
        (&tables, 50_000, "too-many-tables"),
        (&named, 128, "bad-name"),
        (&faults, MAX_DIAGNOSTICS, "too-many-diagnostics"),
        (&intricate, 1413, "too-intricate"),
    ];
    for (document, limit, code) in limits {
        let [within, beyond] = [limit, limit + 1].map(|size| found(&document(size)));
        assert!(within.iter().all(|&code| code == "bad-prefix"), "{code}: {within:?}");
        assert_eq!(beyond.last(), Some(&code));
    }
    let slip_after =
        |keys| format!("{}{document}exhaustve = true", repeated(keys, |number| format!("k{number} = 1\n")));
    assert_eq!([999, 1000].map(|keys| found(&slip_after(keys)).len()), [1, 0]);
}

#[test]
fn a_file_from_windows_gets_the_same_report() {
    let document = HEAD.replace("schema", "shema") + BOT + "ipv4_prefixes = ['x'] # é\n";
    let folder = Folder::new();
    let [clean, windows] = [document.clone(), format!("\u{feff}{}", document.replace('\n', "\r\n"))].map(|text| {
        folder.write("sail.toml", text);
        ["text", "json", "github"].map(|format| folder.run(&format!("lint sail.toml --format {format}")).stdout)
    });
    assert_eq!(clean, windows);
    assert!(clean[0].contains("sail.toml:1:1") && clean[0].contains("sail.toml:7:18"), "{}", clean[0]);
}

#[test]
fn warnings_fail_only_on_request() {
    let folder = Folder::new();
    folder.write("sail.toml", format!("{HEAD}[[services]]\nname = 'Chrome'\n"));
    let lint = |options| folder.run(&format!("lint sail.toml {AS_IN_MANUAL} --format json {options}"));
    assert_eq!(lint("").status, 0);
    let denied = lint("--deny-warnings --allow not-exhaustive");
    assert_eq!(
        (denied.status, codes(&denied.json()), &denied.json()["valid"]),
        (1, vec!["browser-name"], &true.into())
    );
    assert_eq!(lint("--deny-warnings --allow not-exhaustive,browser-name").status, 0);
    let mistyped = lint("--allow not-exhaustve");
    assert!(mistyped.status == 2 && mistyped.stderr.contains("'not-exhaustive'"), "{mistyped:?}");
    assert_eq!(lint("--allow not-public").status, 2);
}

#[test]
fn annotations_keep_a_strangers_text_on_their_line() {
    let folder = Folder::new();
    let prefixes = "ipv4_prefixes = ['%0A', \"\\n::error::\\u001b\"]\nipv6_prefixes = '''\nx'''\nexhaustve = 1\n";
    folder.write("a,b%.toml", format!("{HEAD}{BOT}{prefixes}"));
    let run = folder.run("lint ./a,b%.toml --format github");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_strangers_text_cannot_steer_the_terminal() {
    let document = format!("{HEAD}{BOT}ipv4_prefixes = ['\u{9b}2J\u{202e}'] # \u{2066}\n");
    for text in [document.clone(), document.replace('\u{9b}', "\u{1b}]0;")] {
        let run = Folder::new().run_with(&["lint", "-"], text.as_bytes());
        assert!(run.stdout.contains("2J"), "{}", run.stdout);
        assert!(!run.stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{2066}']), "{:?}", run.stdout);
    }
}

#[test]
fn a_missing_file_is_unreadable() {
    let run = Folder::new().run("lint sail.toml");
    assert!(run.status == 2 && run.stderr.starts_with("error: cannot read sail.toml"), "{run:?}");
}
