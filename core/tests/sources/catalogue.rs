//! The table that selects among the built-in entries.

use std::collections::BTreeSet;

use sailcheck_core::{Action, Bundle, Catalogue, Config, LocalCopy, Outcome, Reason, Receipt};

use crate::catalogue_data::{GOOGLE, OUTSIDE};
use crate::{bundle, compiled, faults, valid, verdict};

fn pinned(text: &str) -> BTreeSet<String> {
    bundle(text, &[]).services().map(|service| service.name().into()).collect()
}

#[test]
fn categories_and_names_select_and_exclude_takes_away() {
    let catalogue = Catalogue::built_in();
    let in_search = catalogue.entries().iter().filter(|entry| entry.category == "search" && entry.name != "Yeti");
    let expected = in_search.map(|entry| entry.name.clone()).chain(["GPTBot".into(), "CCBot".into()]).collect();
    let text = "[catalogue]\ncategories = ['Search']\nnames = ['gptbot']\nexhaustive = ['CCBot']\nexclude = ['YETI']";
    assert_eq!(pinned(text), expected);
    let all_but_one = pinned("catalogue = { categories = 'all', exclude = ['YandexBot', 'WhatsApp'] }");
    assert_eq!(all_but_one.len(), catalogue.entries().len() - 1);
}

#[test]
fn a_shared_list_is_one_source_and_exhaustive_holds_for_one_name() {
    let text = "catalogue = { names = ['Googlebot-Image'], exhaustive = ['Googlebot'], mode = 'enforce' }";
    assert_eq!(valid(Config::parse(text.as_bytes())).sources().len(), 1);
    let bundle = bundle(text, &[(GOOGLE, br#"{"prefixes": [{"ipv4Prefix": "8.8.8.8"}]}"#)]);
    let impostor = verdict(&bundle, OUTSIDE, "Googlebot/2.1");
    assert_eq!((impostor.reasons(), impostor.action()), (&[Reason::AssumedExhaustive][..], Action::Reject));
    assert_eq!(verdict(&bundle, OUTSIDE, "Googlebot-Image/1.0").outcome(), Outcome::Unconfirmed);
}

#[test]
fn an_entry_with_nothing_fetched_is_a_warning() {
    let compiled = compiled("catalogue.exhaustive = ['Googlebot']", &[]);
    assert_eq!(compiled.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), ["not-fetched"]);
    let bundle = Bundle::load(&valid(compiled)).unwrap();
    assert_eq!(verdict(&bundle, OUTSIDE, "Googlebot").reasons(), [Reason::NoDocument]);
}

#[test]
fn the_sites_own_entry_replaces_the_catalogues() {
    let text = "catalogue.names = ['GPTBot']
        lists = [{ origin = 'example.com', services = ['gptbot'], urls = ['https://example.com/a'] }]";
    assert_eq!(valid(Config::parse(text.as_bytes())).sources().len(), 1);
    let bundle = bundle(text, &[("https://example.com/a", b"8.8.8.8")]);
    let header = r#"confirmed;origin="https://example.com";service="gptbot""#;
    assert_eq!(verdict(&bundle, "8.8.8.8", "GPTBot").header().to_string(), header);
}

#[test]
fn a_file_stands_in_for_fetching() {
    for text in [
        "[catalogue]\nnames = ['Claude-Agent']
         copies = [{ url = 'https://claude.com/.well-known/sail', file = 'a', received = 'mtime' }]",
        "catalogue.names = ['Claude-Agent']
         publishers = [{ origin = 'claude.com', services = ['Other'], file = 'a', received = 'mtime' }]",
    ] {
        let config = valid(Config::parse(text.as_bytes()));
        let local: Vec<_> = config.sources().iter().map(|spec| spec.local.clone()).collect();
        assert_eq!(local, [Some(LocalCopy { path: "a".into(), received: Receipt::Mtime })]);
    }
}

#[test]
fn each_fault_has_its_code_its_place_and_a_remedy() {
    let copy = |url: &str| format!("[[catalogue.copies]]\nurl = '{url}'\nfile = 'a'\nreceived = 'mtime'\n");
    let own = "[[lists]]\norigin = 'example.com'\nservices = ['CCBot']\nurls = ['https://example.com/a']";
    for (keys, code, marked, remedy) in [
        ("categories = ['serch']", "config-bad-value", "'serch'", "did you mean `search`?"),
        ("categories = ['ai']", "config-bad-value", "'ai'", "`ai-training`"),
        ("name = ['GPTBot']", "config-unknown-key", "name", "did you mean `names`?"),
        ("names = ['Goglebot']", "config-unknown-name", "'Goglebot'", "did you mean `Googlebot`?"),
        ("exclude = ['NoSuchBot']", "config-unknown-name", "'NoSuchBot'", "`[[lists]]`"),
        ("names = ['Google-Extended']", "config-unknown-name", "'Google-Extended'", "robots.txt"),
        ("exhaustive = ['Claude-User']", "config-not-exhaustive", "'Claude-User'", "people's own machines"),
        ("exhaustive = ['facebookexternalhit']", "config-not-exhaustive", "'facebookexternalhit'", "own machines"),
        ("exhaustive = ['BingPreview']", "config-not-exhaustive", "'BingPreview'", "not known to cover it"),
        ("exhaustive = ['Slackbot']", "config-no-effect", "'Slackbot'", "no list or hosts"),
        ("exhaustive = true", "config-bad-value", "true", "an array"),
        (&copy("https://example.com"), "config-bad-value", "'https://example.com'", "--urls"),
        (&copy(GOOGLE).repeat(2), "config-source-conflict", "[[catalogue.copies]]", "remove one"),
        ("", "config-no-effect", "", "no crawler is configured"),
        ("names = ['CCBot', 'Yeti']\nexclude = ['ccbot']", "config-no-effect", "'CCBot'", "also listed in `exclude`"),
        ("exhaustive = ['Claude-Agent']", "config-no-effect", "'Claude-Agent'", "SAIL document"),
        (&format!("exhaustive = ['ccbot']\n{own}"), "config-no-effect", "'ccbot'", "an entry of its own"),
    ] {
        let text = format!("[catalogue]\n{keys}");
        let checked = Config::parse(text.as_bytes());
        assert_eq!(faults(&text, &checked), [(code, marked)], "{text}");
        assert!(checked.diagnostics[0].message.contains(remedy), "{}", checked.diagnostics[0]);
        assert_eq!(checked.value.is_some(), ["config-no-effect", "config-not-exhaustive"].contains(&code));
    }
}

#[test]
fn a_list_in_another_format_than_the_entrys_is_refused() {
    let compiled = compiled("catalogue.names = ['Googlebot']", &[(GOOGLE, b"8.8.8.8")]);
    assert_eq!(compiled.errors().map(|error| error.code).collect::<Vec<_>>(), ["wrong-format"]);
}

#[test]
fn a_signers_keys_are_fetched_only_for_a_site_with_authorities() {
    let urls = |policy: &str| {
        let config = valid(Config::parse(format!("{policy}\ncatalogue.names = ['ChatGPT-Agent']").as_bytes()));
        config.sources().iter().map(|spec| spec.url.clone()).collect::<Vec<_>>()
    };
    assert_eq!(urls(""), [""; 0]);
    let directory = "https://chatgpt.com/.well-known/http-message-signatures-directory";
    assert_eq!(urls("policy.authorities = ['example.com']"), [directory]);
}
