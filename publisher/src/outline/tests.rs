use alloc::collections::BTreeSet;
use alloc::{format, string::String, string::ToString, vec::Vec};

use sailcheck_core::{Bundle, Request, Timestamp, compile_document};

use super::map::Block;
use super::reasoning::{Effect, MAX_CLAIMS};
use super::senders::Role;
use super::*;

const HEAD: &str = "schema = \"draft-kelley-webbotauth-sail-00\"\nmodified = 2026-09-02T14:00:00Z\n";
const RECEIVED: Timestamp = Timestamp::from_millis(1_800_000_000_000);

const NESTED: &str = r#"expires_after = 3600
# é😀
prefix_sets = [
  { name = "wide", ipv4_prefixes = ["11.0.0.0/16"], ipv6_prefixes = ["2600::/32"] },
  { name = "cut", exclusive = true, ipv4_prefixes = ["11.0.64.0/18"] },
  { name = "held", exclusive = true, ipv4_prefixes = ["11.0.64.0/24"] },
  { name = "unused", ipv4_prefixes = ["12.0.0.0/8"] },
]
services = [
  { name = "Wide", prefix_sets = ["wide"] },
  { name = "Both", exhaustive = true, prefix_sets = ["wide", "cut"], ipv4_prefixes = ["13.0.0.1"] },
]
"#;

fn outline(body: &str) -> (Outline, Bundle) {
    let text = format!("{HEAD}{body}");
    let document = Document::parse(text.as_bytes(), Space::Public).value.unwrap();
    let bundle = compile_document(text.as_bytes(), &"example.com".parse().unwrap(), RECEIVED, Space::Public, RECEIVED);
    (Outline::new(document, Places::new(text.as_bytes())), Bundle::load(&bundle.value.unwrap()).unwrap())
}

fn with_services(count: usize) -> (Outline, Bundle) {
    let service = |n| format!("[[services]]\nname = \"bot{n}\"\nipv4_prefixes = [\"11.0.{n}.0/24\"]\n");
    outline(&format!("expires_after = 3600\n{}", (0..count).map(service).collect::<String>()))
}

fn request<'a>(address: &'a str, user_agent: &'a str) -> Request<'a> {
    Request { address: address.as_bytes(), user_agent: user_agent.as_bytes(), path: b"/", now: RECEIVED }
}

#[test]
fn places_count_as_an_editor_does() {
    let text = b"\xef\xbb\xbf\xc3\xa9\r\n\xf0\x9f\x98\x80\xe2\x82x";
    let places = Places::new(text);
    assert_eq!(places.of(&(3..5)), Place { from: 0, to: 1 });
    assert_eq!(places.of(&(7..11)), Place { from: 2, to: 4 });
    assert_eq!(places.of(&(13..99)), Place { from: 5, to: 6 });
}

#[test]
fn sets_have_their_roles() {
    let (outline, _) = outline(NESTED);
    let senders = outline.senders("");
    let roles: Vec<_> = senders.sets.iter().map(|set| (set.id, set.role)).collect();
    assert_eq!(roles, [(0, Role::Used), (1, Role::Used), (4, Role::Used), (2, Role::Held), (3, Role::Ignored)]);
    assert_eq!(senders.services[1].sets, [0, 1, 4]);
    assert_eq!(outline.senders(" CUT").services.iter().map(|row| row.name).collect::<Vec<_>>(), ["Both"]);
}

#[test]
fn rows_are_bounded_and_a_search_finds_the_rest() {
    let (full, _) = with_services(MAX_ROWS);
    assert_eq!((full.senders("").services.len(), full.senders("").more_services), (MAX_ROWS, 0));
    let (over, _) = with_services(MAX_ROWS + 1);
    assert_eq!((over.senders("").services.len(), over.senders("").more_services), (MAX_ROWS, 1));
    let last = format!("bot{MAX_ROWS}");
    assert_eq!(over.senders(&last).services[0].name, last);
}

#[test]
fn the_map_shows_nesting_and_who_loses_a_carve_out() {
    let (outline, _) = outline(NESTED);
    let map = outline.map(None);
    assert_eq!(map.iter().map(|region| region.extent.to_string()).collect::<Vec<_>>(), ["8.0.0.0/5", "2600::/32"]);
    assert_eq!(map[0].prefixes, 4, "an ignored set is not on the map");

    let cut = &map[0].blocks[0].blocks[0];
    assert_eq!(
        (cut.prefix.to_string().as_str(), cut.start, cut.size, cut.exclusive),
        ("11.0.64.0/18", 0.25, 0.25, true)
    );
    let listed = cut.listed.as_ref().unwrap();
    assert_eq!(
        (&cut.services.as_ref().unwrap().shown[..], &listed.carved_from.shown[..]),
        (&["Both"][..], &["Wide"][..])
    );
    let held = cut.blocks[0].listed.as_ref().unwrap();
    assert_eq!((cut.blocks[0].services.as_ref().unwrap().total, &held.carved_from.shown[..]), (0, &["Both"][..]));

    let Place { from, to } = listed.place.unwrap();
    let units: Vec<u16> = format!("{HEAD}{NESTED}").encode_utf16().collect();
    assert_eq!(String::from_utf16(&units[from as usize..to as usize]).unwrap(), "\"11.0.64.0/18\"");
}

/// Notes the prefixes of these blocks, opens those that hide others, and returns how many were drawn.
fn visit(outline: &Outline, blocks: &[Block<'_>], reached: &mut BTreeSet<Prefix>) -> usize {
    let mut drawn = blocks.len();
    for block in blocks {
        assert!(block.start + block.size <= 1.0 + f64::EPSILON);
        reached.extend(block.listed.as_ref().map(|_| block.prefix));
        drawn += visit(outline, &block.blocks, reached);
        if block.inside > 0 && block.blocks.is_empty() {
            explore(outline, Some(&block.prefix.to_string()), reached);
        }
    }
    drawn
}

fn explore(outline: &Outline, within: Option<&str>, reached: &mut BTreeSet<Prefix>) {
    for region in outline.map(within) {
        assert!(visit(outline, &region.blocks, reached) <= MAX_BLOCKS);
    }
}

#[test]
fn every_prefix_can_be_reached_through_bounded_maps() {
    let mut random = fastrand::Rng::with_seed(6);
    for count in [1, 16, 17, 41, 300, 2000] {
        let mut list = |prefix: fn(&mut fastrand::Rng) -> String| (0..count).map(|_| prefix(&mut random)).collect();
        let ipv4: String = list(|r| format!("\"11.{}.{}.{}/{}\",", r.u8(..), r.u8(..4), r.u8(..), r.u8(14..=32)));
        let ipv6: String = list(|r| format!("\"2600:{:x}::{:x}/{}\",", r.u16(..40), r.u16(..), r.u8(30..=128)));
        let body = format!(
            "expires_after = 1\n[[services]]\nname = \"a\"\nipv4_prefixes = [{ipv4}]\nipv6_prefixes = [{ipv6}]"
        );
        let (outline, _) = outline(&body);
        let mut reached = BTreeSet::new();
        explore(&outline, None, &mut reached);
        assert_eq!(reached, outline.resolved.iter().map(|entry| entry.prefix).collect());
    }
}

#[test]
fn the_names_on_a_block_are_confirmed_from_all_of_it() {
    let mut random = fastrand::Rng::with_seed(17);
    let mut service = |n: u8| {
        let prefixes: String =
            (0..60).map(|_| format!("'11.{}.{}.1',", random.u8(n * 3..n * 3 + 5), random.u8(..))).collect();
        format!("[[services]]\nname = 'bot{n}'\nexhaustive = true\nipv4_prefixes = [{prefixes}]\n")
    };
    let (outline, bundle) = outline(&format!("expires_after = 60\n{}{}", service(0), service(1)));
    let blocks = &outline.map(None)[0].blocks;
    assert!(blocks.iter().any(|block| block.services.is_none()));
    assert!(blocks.iter().any(|block| block.services.is_some() && block.inside > 1));
    for block in blocks {
        // A box shows the names of its first block.
        let Some(names) = &blocks[block.box_index].services else { continue };
        assert_eq!(outline.roll(&block.prefix.to_string()).unwrap().services, names.shown);
        for entry in outline.resolved.iter().filter(|entry| block.prefix.contains(entry.prefix)) {
            for name in ["bot0", "bot1"] {
                let outcome = bundle.verify(&request(&entry.prefix.first().to_string(), name)).outcome();
                assert_eq!(outcome.as_str() == "confirmed", names.shown.contains(&name), "{}", entry.prefix);
            }
        }
    }
}

#[test]
fn the_earliest_term_decides() {
    for (keys, deciding) in [
        ("expires_after = 2592000", Some("expires_after")),
        ("expires = 2099-01-01T00:00:00Z", None),
        ("expires = 2026-10-01T00:00:00Z\nexpires_after = 60", Some("expires")),
    ] {
        let lifetime = outline(keys).0.lifetime(RECEIVED);
        let decided: Vec<_> =
            lifetime.terms.iter().filter(|term| term.decides).map(|term| (term.key, term.ends)).collect();
        assert_eq!(decided, [(deciding, lifetime.effective_expiry)]);
    }
}

#[test]
fn the_steps_of_each_sample_lead_to_its_verdict() {
    let (outline, bundle) = outline(NESTED);
    let samples = outline.samples(&bundle);
    let kinds: Vec<_> =
        samples.iter().map(|sample| format!("{} {}", sample.outcome, sample.reasons.join("+"))).collect();
    assert_eq!(
        kinds,
        ["confirmed ", "refuted exclusive", "refuted exhaustive", "refuted exhaustive+exclusive", "unconfirmed "]
    );
    for sample in samples {
        let reasoning = outline.reasoning(&bundle, &request(&sample.address, &sample.user_agent));
        let count = |effect| reasoning.claims[0].steps.iter().filter(|step| step.effect == effect).count();
        assert_eq!(reasoning.outcome, sample.outcome);
        assert_eq!(count(Effect::Refutes), sample.reasons.len());
        assert_eq!(count(Effect::Confirms), usize::from(sample.outcome == "confirmed"));
    }
}

#[test]
fn the_reasoning_names_the_prefix_that_is_overridden() {
    let (outline, bundle) = outline(NESTED);
    let reasoning = outline.reasoning(&bundle, &request("11.0.65.1", "é😀 Wide/2"));
    assert_eq!(reasoning.claims[0].place, Place { from: 4, to: 8 });
    assert_eq!(
        reasoning.claims[0].steps[1].text,
        "`11.0.64.0/18` is the longest prefix that contains the address, so `11.0.0.0/16` does not apply here. \
         It is listed for `Both`."
    );
}

#[test]
fn claims_are_bounded_but_the_deciding_one_is_kept() {
    let (outline, bundle) = with_services(20);
    let header = |count| (0..count).map(|n| format!("bot{n} ")).collect::<String>();
    assert_eq!(outline.reasoning(&bundle, &request("11.0.19.1", &header(MAX_CLAIMS))).more_claims, 0);
    assert_eq!(outline.reasoning(&bundle, &request("11.0.19.1", &header(MAX_CLAIMS + 1))).more_claims, 1);
    let reasoning = outline.reasoning(&bundle, &request("11.0.19.1", &header(20)));
    assert_eq!((reasoning.outcome, reasoning.claims.len()), ("confirmed", MAX_CLAIMS + 1));
    assert!(reasoning.claims[MAX_CLAIMS].decides);
}
