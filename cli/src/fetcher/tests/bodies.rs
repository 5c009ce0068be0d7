//! Bodies that are too large, cut short or endless.

use std::time::Duration;

use sailcheck_core::{Document, Resource, Space};
use sailcheck_holder::FailureKind::{Content, Network};

use super::{URL, assert_fails, fetch};
use crate::fetcher::rig::{Ending, Framing, Internet, Reply, gzip};

const FRAMINGS: [Framing; 3] = [Framing::Length, Framing::Chunks, Framing::Close];

const FIRST_PART: &str = r#"schema = "draft-kelley-webbotauth-sail-00"
modified = 2026-09-02T14:00:00Z
expires_after = 3600
[[services]]
name = "ExampleBot"
exhaustive = true
"#;

/// Without its last line it is still valid, and refutes all of the crawler's traffic.
fn document() -> String {
    assert!(Document::parse(FIRST_PART.as_bytes(), Space::Public).value.is_some());
    format!("{FIRST_PART}ipv4_prefixes = [\"11.0.0.0/24\"]\n")
}

fn labelled_gzip(bytes: impl Into<Vec<u8>>) -> Reply {
    Reply::ok(bytes).header("Content-Encoding", "gzip")
}

/// A gzip stream with that many empty blocks, of five bytes each, after its header.
fn with_empty_blocks(packed: &[u8], count: usize) -> Reply {
    labelled_gzip([&packed[..10], &[0, 0, 0, 0xff, 0xff].repeat(count), &packed[10..]].concat())
}

#[test]
fn each_size_limit_holds_to_the_byte() {
    let internet = Internet::new();
    for (resource, limit) in [
        (Resource::Document, 512 << 10),
        (Resource::Discovery, 512 << 10),
        (Resource::Page, 1 << 20),
        (Resource::List, 4 << 20),
    ] {
        let ways: [fn(Reply) -> Reply; 3] = [|reply| reply, |reply| reply.framing(Framing::Chunks), Reply::gzipped];
        for way in ways {
            internet.serve(URL, way(Reply::ok(vec![b'#'; limit])));
            assert_eq!(internet.fetcher().fetch_blocking(URL, resource).unwrap().body.len(), limit);
            internet.serve(URL, way(Reply::ok(vec![b'#'; limit + 1])));
            assert_fails(internet.fetcher().fetch_blocking(URL, resource), Content, &format!("{limit} bytes"));
        }
    }
}

#[test]
fn a_gzip_stream_may_be_twice_as_long_as_the_limit_on_its_content() {
    let internet = Internet::new();
    let packed = gzip(b"#");
    let padded = |length: usize| with_empty_blocks(&packed, (length - packed.len()) / 5);
    internet.serve(URL, padded(1 << 20));
    assert_eq!(fetch(&internet, URL).unwrap().body, b"#");
    internet.serve(URL, padded((1 << 20) + 10));
    assert_fails(fetch(&internet, URL), Content, "larger than the limit of 524288 bytes");
}

/// None of these bodies ever ends properly, so a reader that went on would fail with another kind.
#[test]
fn reading_stops_at_the_limit() {
    let internet = Internet::new();
    for reply in [
        Reply::ok(vec![b'#'; 600_000]).ending(Ending::CutAt(0)),
        Reply::ok(vec![b'#'; 600_000]).ending(Ending::Drip),
        labelled_gzip(gzip(&vec![0; 1 << 20]).repeat(400)).ending(Ending::CutAt(2000)),
        with_empty_blocks(&gzip(b"")[..10], 220_000).framing(Framing::Close),
    ] {
        internet.serve(URL, reply);
        assert_fails(fetch(&internet, URL), Content, "larger than the limit of 524288 bytes");
    }
}

#[test]
fn a_body_cut_where_it_still_parses_is_a_failure() {
    let internet = Internet::new();
    for framing in FRAMINGS {
        internet.serve(URL, Reply::ok(document()).framing(framing).ending(Ending::CutAt(FIRST_PART.len())));
        assert_fails(fetch(&internet, URL), Network, "cut short: the connection ended before");
    }
}

#[test]
fn a_gzip_stream_cut_at_any_byte_is_a_failure_though_the_transport_is_whole() {
    let internet = Internet::new();
    let packed = gzip(document().as_bytes());
    for length in 0..packed.len() {
        internet.serve(URL, labelled_gzip(&packed[..length]).framing(FRAMINGS[length % 3]));
        assert_fails(fetch(&internet, URL), Network, "cut short");
    }
}

#[test]
fn any_one_proof_of_the_end_is_enough() {
    let internet = Internet::new();
    let abrupt = Reply::ok(document()).ending(Ending::Abrupt);
    for reply in [
        abrupt.clone(),
        abrupt.clone().framing(Framing::Chunks),
        abrupt.clone().framing(Framing::Close).gzipped(),
        Reply::ok(document()).framing(Framing::Close),
    ] {
        internet.serve(URL, reply);
        assert_eq!(fetch(&internet, URL).unwrap().body, document().as_bytes());
    }
    internet.serve(URL, abrupt.framing(Framing::Close));
    assert_fails(fetch(&internet, URL), Network, "TLS close");
}

#[test]
fn all_members_of_a_gzip_stream_count() {
    let internet = Internet::new();
    let (first, second) = (gzip(b"first "), gzip(b"second"));
    let reply = Reply::ok([&first[..], &second].concat()).header("Content-Encoding", "X-Gzip");
    internet.serve(URL, reply.clone());
    assert_eq!(fetch(&internet, URL).unwrap().body, b"first second");
    internet.serve(URL, reply.ending(Ending::CutAt(first.len())));
    assert_fails(fetch(&internet, URL), Network, "cut short");
}

#[test]
fn a_body_in_another_coding_than_it_should_be_is_a_failure() {
    let internet = Internet::new();
    internet.serve(URL, labelled_gzip(document()));
    assert_fails(fetch(&internet, URL), Content, "not valid gzip");
    internet.serve(URL, Reply::ok(document()).header("Content-Encoding", "br"));
    assert_fails(fetch(&internet, URL), Content, "the content coding is `br`");
}

#[test]
fn a_drip_fed_body_meets_the_time_limit() {
    let internet = Internet::new();
    internet.serve(URL, Reply::ok(document()).ending(Ending::Drip));
    let fetcher = internet.fetcher().with_time_limit(Duration::from_millis(500));
    assert_fails(fetcher.fetch_blocking(URL, Resource::Document), Network, "timed out");
}
