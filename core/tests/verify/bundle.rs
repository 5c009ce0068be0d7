//! Loading a bundle: it is taken whole or refused whole.

use fastrand::Rng;
use sailcheck_core::{Bundle, BundleError, MAX_BUNDLE_SIZE, Outcome};

use crate::{NOW, request, small_bundle, small_site};

const HEADER: usize = 24;

/// Makes the header fit the content again.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let (length, checksum) = (bytes.len() as u32, xxhash_rust::xxh64::xxh64(&bytes[HEADER..], 0));
    bytes[12..16].copy_from_slice(&length.to_le_bytes());
    bytes[16..HEADER].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn section(tag: &str, flags: u32, body: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &flags.to_le_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

fn refusal(bytes: &[u8]) -> Option<BundleError> {
    Bundle::load(bytes).err()
}

#[test]
fn any_damage_is_refused() {
    let bytes = small_site();
    for at in 0..bytes.len() {
        assert!(refusal(&bytes[..at]).is_some(), "cut at {at}");
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        assert!(refusal(&damaged).is_some(), "flipped at {at}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let bytes = small_site();
    let with = |at: usize, byte| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    for (damaged, words) in [
        (b"<!doctype html><title>502</title>".to_vec(), "not a sailcheck bundle"),
        (with(8, 4), "format version 4"),
        (bytes[..100].to_vec(), "it has 100 bytes"),
        (with(HEADER, 0), "checksum"),
        (sealed(bytes[..100].to_vec()), "malformed"),
    ] {
        let message = refusal(&damaged).unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_unknown_section_is_skipped_only_if_it_is_optional() {
    let bytes = small_site();
    for at in [HEADER, bytes.len()] {
        let with = |section: Vec<u8>| sealed([&bytes[..at], &section, &bytes[at..]].concat());
        let bundle = Bundle::load(&with(section("NEXT", 1, b"new"))).unwrap();
        assert_eq!(bundle.verify(&request("192.0.2.1", "ExampleBot")).outcome(), Outcome::Confirmed);
        assert_eq!(refusal(&with(section("NEXT", 2, b"new"))), Some(BundleError::UnknownSection));
        assert_eq!(refusal(&with(section("SETS", 1, &[0; 4]))), Some(BundleError::Malformed));
    }
}

#[test]
fn the_size_limit_is_exact() {
    let bytes = small_site();
    let of_size = |size: usize| sealed([bytes.clone(), section("FILL", 1, &vec![0; size - bytes.len() - 12])].concat());
    assert_eq!(MAX_BUNDLE_SIZE, 8_388_608);
    assert_eq!(refusal(&of_size(MAX_BUNDLE_SIZE)), None);
    assert_eq!(refusal(&of_size(MAX_BUNDLE_SIZE + 1)), Some(BundleError::TooLarge));
}

/// One service with one range, written by the layout of version 1.
#[derive(Clone, Copy)]
struct Handmade<'a> {
    sets: &'a [u32],
    starts: &'a [u32],
    prefixes: &'a [u32],
    origin: &'a str,
    category: &'a str,
    name: &'a str,
    terms: u32,
    bindings: &'a [[u32; 2]],
    trailing: &'a [u8],
}

impl Handmade<'_> {
    fn bytes(self) -> Vec<u8> {
        let count = |count: usize| (count as u32).to_le_bytes().to_vec();
        let numbers = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
        let list = |items: &[u32]| [count(items.len()), numbers(items)].concat();
        let text = |text: &str| [count(text.len()), text.into()].concat();
        let times = [NOW.millis(), i64::MIN, NOW.millis() + 1].map(i64::to_le_bytes).concat();
        let source = [count(1), text("u"), vec![1], times, list(self.starts), list(self.prefixes), vec![0; 8]];
        let bindings = [count(self.bindings.len()), numbers(self.bindings.as_flattened())].concat();
        let service = [count(1), text(self.name), numbers(&[self.terms]), vec![2], bindings, self.trailing.into()];
        let parts = [
            [b"SAILBNDL", &count(1)[..], &[0; 12]].concat(),
            section("PLCY", 0, &[0; 25]),
            section("SETS", 0, &[count(1), list(self.sets)].concat()),
            section("SRCS", 0, &source.concat()),
            section("PROF", 0, &[count(1), text(self.origin), text(self.category), vec![0]].concat()),
            section("SRVC", 0, &service.concat()),
        ];
        sealed(parts.concat())
    }
}

#[test]
fn invalid_tables_of_version_1_are_refused_though_the_checksum_fits() {
    let sound = Handmade {
        sets: &[0],
        starts: &[0x0808_0808],
        prefixes: &[32],
        origin: "https://example.com",
        category: "a-1",
        name: "Bot",
        terms: 0,
        bindings: &[[0, 0]],
        trailing: &[],
    };
    let bundle = Bundle::load(&sound.bytes()).unwrap();
    let outcomes = ["8.8.8.8", "8.8.8.9"].map(|address| bundle.verify(&request(address, "Bot")).outcome());
    assert_eq!(outcomes, [Outcome::Confirmed, Outcome::Refuted]);

    let unsound = [
        Handmade { sets: &[1, 1], ..sound },
        Handmade { sets: &[1, 0], ..sound },
        Handmade { starts: &[2, 1], prefixes: &[32, 32], ..sound },
        Handmade { prefixes: &[], ..sound },
        Handmade { prefixes: &[33], ..sound },
        Handmade { prefixes: &[32 | 1 << 9], ..sound },
        Handmade { origin: "https://a\"", ..sound },
        Handmade { origin: "https://a\\", ..sound },
        Handmade { origin: "https://a\r\n", ..sound },
        Handmade { category: "A", ..sound },
        Handmade { name: "", ..sound },
        Handmade { name: "a\"", ..sound },
        Handmade { terms: 1, ..sound },
        Handmade { bindings: &[], ..sound },
        Handmade { bindings: &[[1, 0]], ..sound },
        Handmade { bindings: &[[0, 1]], ..sound },
        Handmade { trailing: &[0], ..sound },
    ];
    for (row, tables) in unsound.into_iter().enumerate() {
        assert_eq!(refusal(&tables.bytes()), Some(BundleError::Malformed), "row {row}");
    }
}

#[test]
fn whatever_loads_gives_well_formed_verdicts() {
    let (bytes, rng) = (small_site(), &mut Rng::with_seed(1));
    let mut loaded = 0;
    for _ in 0..5000 {
        let mut damaged = bytes.clone();
        for _ in 0..rng.u8(1..3) {
            damaged[rng.usize(HEADER..bytes.len())] = rng.choice([0, 1, 2, 34, 128, 255]).unwrap();
        }
        let Ok(bundle) = Bundle::load(&sealed(damaged)) else { continue };
        loaded += 1;
        for address in ["192.0.2.1", "2001:db8::1", "203.0.113.1"] {
            let json = bundle.explain(&request(address, "ExampleBot SideBot Unlisted ListBot LateBot")).to_json();
            serde_json::from_str::<serde_json::Value>(&json).unwrap();
        }
    }
    assert!(loaded > 500);
}

#[test]
fn a_bundle_describes_its_services_and_sources() {
    let bundle = small_bundle();
    let services = bundle.services().map(|service| (service.index(), service.name(), service.is_exhaustive()));
    let expected = [
        (0, "ExampleBot", true),
        (1, "SideBot", false),
        (2, "Unlisted", false),
        (3, "ListBot", true),
        (4, "LateBot", false),
    ];
    assert_eq!(services.collect::<Vec<_>>(), expected);

    let [document, list, missing] = Vec::from_iter(bundle.sources())[..] else { panic!("three sources") };
    let (hour, week) = (NOW.plus_seconds(3600), NOW.plus_seconds(7 * 86_400 - 60));
    assert_eq!((document.is_held(), document.received(), document.expires()), (true, Some(NOW), Some(hour)));
    assert_eq!(document.modified().unwrap().to_string(), "2026-01-01T00:00:00Z");
    assert_eq!((list.url(), list.modified(), list.expires()), ("https://example.net/a", None, Some(week)));
    assert_eq!((missing.is_held(), missing.received(), missing.expires()), (false, None, None));
    assert_eq!([NOW, hour, week].map(|now| bundle.next_expiry(now)), [Some(hour), Some(week), None]);
}
