//! An imported document is valid, and gives the verdicts of its lists.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use std::net::Ipv4Addr;

use sailcheck_core::{Bundle, Document, MAX_DOCUMENT_SIZE, Outcome, Space, compile_document};
use sailcheck_publisher::{Expiry, Import, ImportError};

use sailcheck_core::{AddressList, Checked, Request, Timestamp, Verdict};
use sailcheck_test_support::{addresses_anywhere, needs_shared, shared};

/// 2026-12-01T00:00:00Z
const NOW: Timestamp = Timestamp::from_millis(1_796_083_200_000);

fn parse_list(body: impl AsRef<[u8]>) -> Checked<AddressList> {
    AddressList::parse(body.as_ref(), Space::Example, &[])
}

fn valid<T>(checked: Checked<T>) -> T {
    checked.value.unwrap_or_else(|| panic!("{:#?}", checked.diagnostics))
}

fn verdict<'b>(bundle: &'b Bundle, address: &str, user_agent: &str) -> Verdict<'b> {
    bundle.verify(&Request { address: address.as_bytes(), user_agent: user_agent.as_bytes(), path: b"/", now: NOW })
}

fn import(names: &[&str]) -> Import {
    Import::new(names.iter().map(ToString::to_string).collect())
}

fn document(import: &Import, lists: &[&str]) -> Result<String, ImportError> {
    import.document(&lists.iter().map(|list| valid(parse_list(list))).collect::<Vec<_>>(), NOW)
}

fn bundle(document: &str) -> Bundle {
    let compiled = compile_document(document.as_bytes(), &"example.com".parse().unwrap(), NOW, Space::Example, NOW);
    assert_eq!(compiled.diagnostics, []);
    Bundle::load(&valid(compiled)).unwrap()
}

/// Single addresses from 8.0.0.0 on, that far apart.
fn addresses(count: u32, step: u32) -> String {
    (0..count).map(|place| format!("{}\n", Ipv4Addr::from((8 << 24) + place * step))).collect()
}

#[test]
fn each_service_sends_from_the_union_and_asserts_only_what_was_asked() {
    let mut import = import(&["FirstBot", "SecondBot"]);
    for (exhaustive, outside) in [(false, Outcome::Unconfirmed), (true, Outcome::Refuted)] {
        import.exhaustive = exhaustive;
        let bundle = bundle(&document(&import, &["2001:db8::/32", "192.0.2.0/24\n2001:db8::/32"]).unwrap());
        for name in ["FirstBot", "SecondBot"] {
            let outcomes =
                ["192.0.2.255", "2001:db8::1", "198.51.100.1"].map(|at| verdict(&bundle, at, name).outcome());
            assert_eq!(outcomes, [Outcome::Confirmed, Outcome::Confirmed, outside]);
        }
    }
}

#[test]
fn modified_is_the_latest_creation_time_that_is_known_and_past() {
    let dated = |year: u32| format!(r#"{{"creationTime": "{year}-01-02T03:04:05.678", "prefixes": ["192.0.2.1"]}}"#);
    let modified = |lists: &[&str]| {
        let text = document(&import(&["Bot"]), lists).unwrap();
        valid(Document::parse(text.as_bytes(), Space::Example)).modified().to_string()
    };
    assert_eq!(modified(&[&dated(2024), &dated(2025)]), "2025-01-02T03:04:05Z");
    assert_eq!(modified(&[&dated(2024), "192.0.2.2"]), NOW.to_string());
    assert_eq!(modified(&[&dated(2099)]), NOW.to_string());
}

#[test]
fn prefixes_are_merged_only_where_the_document_needs_it() {
    let import = import(&["Bot"]);
    assert!(document(&import, &[&addresses(2, 1)]).unwrap().contains("\"8.0.0.1/32\""));
    let merged = document(&import, &[&addresses(32_769, 1)]).unwrap();
    assert!(merged.contains("[\n  \"8.0.0.0/17\",\n  \"8.0.128.0/32\",\n]"), "{merged}");
    let error = document(&import, &[&addresses(32_769, 2)]).unwrap_err();
    assert!(matches!(error, ImportError::TooLarge { size } if size > MAX_DOCUMENT_SIZE));
}

#[test]
fn what_would_make_the_document_invalid_is_refused() {
    let error = |import: &Import| document(import, &["192.0.2.1"]).err();
    assert_eq!(error(&import(&[])), Some(ImportError::NoService));
    assert_eq!(error(&import(&["Bot", "BOT"])), Some(ImportError::NamedTwice("BOT".into())));
    for name in ["", "Bot/1.0", "a\"b", &"x".repeat(129)] {
        assert_eq!(error(&import(&[name])), Some(ImportError::BadName(name.into())));
    }
    let mut import = import(&[&"x".repeat(128)]);
    for (seconds, is_refused) in [(0, true), (1, false), (2_592_000, false), (2_592_001, true)] {
        import.expiry = Expiry::After(seconds);
        assert_eq!(error(&import), is_refused.then_some(ImportError::BadLifetime));
    }
    assert_eq!(document(&Import::new(vec!["Bot".into()]), &[]), Err(ImportError::NoPrefix));
}

const LABELLED: &str = r#"{"creationTime": "last week", "prefixes": [
    {"ipv4Prefix": "11.0.0.0/24", "services": ["crawl"]},
    {"ipv4Prefix": "12.0.0.0/24", "services": ["crawl", "ads"]},
    {"ipv4Prefix": "13.0.0.0/24", "services": ["ads"]}
]}"#;

#[test]
fn a_service_with_a_label_is_confirmed_only_from_that_labels_addresses() {
    let bundle = bundle(&document(&import(&["Crawler=crawl", "AnyBot", "AdsBot=ADS"]), &[LABELLED]).unwrap());
    let confirmed = |name| {
        ["11.0.0.1", "12.0.0.1", "13.0.0.1"].map(|at| verdict(&bundle, at, name).outcome() == Outcome::Confirmed)
    };
    assert_eq!(["Crawler", "AnyBot", "AdsBot"].map(confirmed), [[true, true, false], [true; 3], [false, true, true]]);
    assert_eq!(document(&import(&["Bot=mail"]), &[LABELLED]), Err(ImportError::UnusedLabel("mail".into())));
}

#[needs_shared]
#[test]
fn every_real_list_becomes_a_document_that_confirms_all_of_it() {
    let folder = shared("data/ip-lists");
    for file in std::fs::read_dir(folder).unwrap() {
        let list = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let bundle = bundle(&document(&import(&["Bot"]), &[&list]).unwrap());
        for (address, _) in addresses_anywhere(&list) {
            assert_eq!(verdict(&bundle, &address.to_string(), "Bot").outcome(), Outcome::Confirmed, "{address}");
        }
    }
}
