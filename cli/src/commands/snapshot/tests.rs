//! Snapshots of pages from a real server, through the queue.

use std::sync::{Barrier, mpsc};
use std::time::Duration;

use encoding_rs::{BIG5, SHIFT_JIS, WINDOWS_1252};
use sailcheck_core::MAX_PAGE_SIZE;
use sailcheck_holder::FailureKind;
use serde_json::json;

use super::{Record, store, take_all};
use crate::fetcher::SharedState;
use crate::fetcher::rig::{Internet, Reply};
use crate::options::Clock;
use crate::state::State;
use crate::state::jobs::{self, JobKind, JobState};

const URL: &str = "https://example.com/bot";

struct Site {
    internet: Internet,
    folder: tempfile::TempDir,
}

impl Site {
    fn new() -> Self {
        Self { internet: Internet::new(), folder: tempfile::tempdir().unwrap() }
    }

    fn state(&self) -> SharedState {
        SharedState::new(State::open_or_create(&self.folder.path().join("state.db")).unwrap())
    }

    fn take(&self, urls: &[&str]) -> Vec<Record> {
        let (urls, mut records): (Vec<String>, _) = (urls.iter().map(|&url| url.into()).collect(), Vec::new());
        let keep = |record| {
            records.push(record);
            Ok(())
        };
        take_all(&urls, &self.internet.fetcher(), &self.state(), Clock::default(), keep).unwrap();
        records
    }

    fn record(&self, reply: Reply) -> Record {
        self.internet.serve(URL, reply);
        self.take(&[URL]).remove(0)
    }

    fn title(&self, html: &str) -> Option<String> {
        let record = self.record(Reply::html(html));
        assert_eq!(record.state, JobState::Normal);
        record.title
    }
}

#[test]
fn a_record_has_the_final_url_the_title_the_description_and_the_link() {
    let site = Site::new();
    let html = r#"<!doctype html><title>Über ExampleBot</title><meta content="We  crawl &amp; index" NAME=Description>
        <a href="../.well-known/sail">addresses</a>"#;
    site.internet.serve("http://example.com/bot", Reply::redirect(301, "https://www.example.com/about/bot"));
    site.internet.serve("https://www.example.com/about/bot", Reply::html(html).gzipped());
    assert_eq!(
        json!(site.take(&["http://Example.com/bot"])),
        json!([{
            "url": "http://Example.com/bot", "state": "NORMAL", "finalUrl": "https://www.example.com/about/bot",
            "title": "Über ExampleBot", "description": "We crawl & index", "linksToSail": true, "failure": null,
        }])
    );
}

#[test]
fn a_page_is_read_in_its_own_encoding() {
    let site = Site::new();
    // The second bytes of 功 and 表 are a backslash in ASCII.
    for (encoding, label, title) in [
        (BIG5, "Big5", "爬蟲功能說明"),
        (SHIFT_JIS, "Shift_JIS", "クローラー一覧表"),
        (WINDOWS_1252, "iso-8859-1", "“Café” €5"),
    ] {
        let page = |meta: &str| encoding.encode(&format!("<title>{title}</title>{meta}")).0.into_owned();
        let by_header = format!("Text/HTML; Charset=\"{label}\"");
        for reply in [
            Reply::ok(page("<meta charset=utf-8>")).header("Content-Type", &by_header),
            Reply::html(page(&format!("<!-- <meta charset=koi8-r> --><meta charset='{label}'>"))),
            Reply::html(page(&format!("<META HTTP-EQUIV=content-type CONTENT='text/html; charset={label}'>"))),
        ] {
            assert_eq!(site.record(reply).title.unwrap(), title);
        }
    }
}

#[test]
fn a_byte_order_mark_comes_first_and_a_default_last() {
    let site = Site::new();
    let utf_16: Vec<u8> = "\u{feff}<title>Café</title>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for reply in [
        Reply::html(utf_16),
        Reply::ok("\u{feff}<title>Café</title>").header("Content-Type", "text/html; charset=big5"),
        Reply::html("<meta charset=utf-16><title>Café</title>"),
        Reply::html("<meta charset=unheard-of><title>Café</title>"),
        Reply::html(*b"<title>Caf\xe9</title>"),
        Reply::ok("\n<!DOCTYPE html><title>Café</title>"),
    ] {
        assert_eq!(site.record(reply).title.unwrap(), "Café");
    }
}

#[test]
fn the_title_is_the_one_that_a_browser_shows() {
    let site = Site::new();
    for (html, title) in [
        ("<title>\r\n A &amp;\tB &lt;i&gt; &#x4E2D;&eacute &copy; </title>", Some("A & B <i> 中é ©")),
        ("<TITLE lang=en>a <b>c</b></TITLE><title>second</title>", Some("a <b>c</b>")),
        ("<!-- <title>no</title> --><script>'<title>no</title>'</script><title>yes</title>", Some("yes")),
        ("<svg><title>icon</title></svg><template><title>no</title></template><svg/><title>yes</title>", Some("yes")),
        ("<svg><title/><style/></svg><textarea><title>no</title></textarea><title>yes</title>", Some("yes")),
        ("<title>never closed", Some("never closed")),
        ("<title> </title><title>second</title>", None),
        ("<h1>No title</h1>", None),
        ("", None),
    ] {
        assert_eq!(site.title(html).as_deref(), title, "{html}");
    }
}

#[test]
fn long_text_is_cut_by_characters() {
    let site = Site::new();
    for more in [0, 1] {
        let (title, description) = ("&#x1F577;".repeat(300 + more), "é".repeat(1000 + more));
        let html = format!("<title>{title}</title><meta property=og:description content={description}>");
        let record = site.record(Reply::html(html));
        assert_eq!((record.title.unwrap(), record.description.unwrap()), ("🕷".repeat(300), "é".repeat(1000)));
    }
}

#[test]
fn only_a_real_link_to_the_well_known_path_counts() {
    let site = Site::new();
    for (html, links) in [
        ("<link rel=sail href='https://other.example/.well-known/sail'>", true),
        ("<A HREF=' /.well-known/s&#97;il#top '>", true),
        ("<a href=sail></a><base href=/.well-known/>", true),
        ("<noscript><a href=/.well-known/sail></noscript>", true),
        ("<a href=sail>", false),
        ("<a href=/docs/.well-known/sail>", false),
        ("<a href=/.well-known/sailing>", false),
        ("<a href='/?next=/.well-known/sail'>", false),
        ("<p>https://example.com/.well-known/sail <!-- <a href=/.well-known/sail> -->", false),
    ] {
        assert_eq!(site.record(Reply::html(html)).links_to_sail, Some(links), "{html}");
    }
}

#[test]
fn what_is_not_html_or_too_large_fails_as_content_and_the_held_snapshot_stays() {
    let site = Site::new();
    let padded = |size: usize| format!("<title>Large</title>{}", " ".repeat(size - 20));
    assert_eq!(site.title(&padded(MAX_PAGE_SIZE)).unwrap(), "Large");
    for (reply, words) in [
        (Reply::html(padded(MAX_PAGE_SIZE + 1)), "larger than the limit of 1048576 bytes"),
        (
            Reply::ok("<title>x</title>").header("Content-Type", "text/plain"),
            "not HTML: its media type is `text/plain`",
        ),
        (Reply::ok("%PDF-1.7"), "not HTML: it has no media type"),
    ] {
        let record = site.record(reply);
        let failure = record.failure.unwrap();
        assert_eq!((record.state, record.title, failure.kind), (JobState::Failed, None, FailureKind::Content));
        assert!(failure.message.contains(words), "{failure}");
    }
    let job = site.state().read(|file| jobs::find(file, JobKind::Snapshot, URL)).unwrap().unwrap();
    assert_eq!(job.state, JobState::Failed);
    assert_eq!(site.state().read(|file| store::page(file, job.id)).unwrap().title.unwrap(), "Large");
}

#[test]
fn a_refused_url_is_a_failed_job_that_keeps_no_password() {
    let site = Site::new();
    site.internet.serve(URL, Reply::html("<title>x</title>"));
    let records = site.take(&["http://10.0.0.1/", URL, "https://user:secret@example.com/", "example.com"]);
    let kinds: Vec<_> = records.iter().map(|record| record.failure.as_ref().map(|failure| failure.kind)).collect();
    assert_eq!(kinds, [Some(FailureKind::Policy), None, Some(FailureKind::Policy), Some(FailureKind::Policy)]);
    assert_eq!(site.internet.dialled().len(), 1);
    let jobs = site.state().read(|file| jobs::list(file, JobKind::Snapshot)).unwrap();
    assert_eq!(jobs.iter().filter(|job| job.state == JobState::Failed).count(), 3);
    assert!(!format!("{jobs:?}").contains("secret"));
}

#[test]
fn a_title_cannot_steer_a_terminal() {
    let record = Site::new().record(Reply::html("<title>a\x1b[2J\u{9b}b&#7;\u{202e}c</title>"));
    assert_eq!(record.title.as_deref(), Some("a\u{fffd}[2J\u{fffd}b\u{fffd}\u{202e}c"));
    let mut text = anstream::StripStream::new(Vec::new());
    record.write_text(&mut text).unwrap();
    let expected = "https://example.com/bot\n  Title          a�[2J�b�\\u{202e}c\n  Links to SAIL  no\n\n";
    assert_eq!(String::from_utf8(text.into_inner()).unwrap(), expected);
}

#[test]
fn pages_are_fetched_side_by_side_and_reported_in_order() {
    let site = Site::new();
    let both = Barrier::new(2);
    site.internet.serve_all(move |seen| {
        both.wait();
        Reply::html(format!("<title>{}</title>", seen.url))
    });
    let urls = ["https://a.example/", "https://b.example/", "https://A.example/#again"];
    let titles: Vec<_> = site.take(&urls).into_iter().map(|record| record.title.unwrap()).collect();
    assert_eq!(titles, [urls[0], urls[1], urls[0]]);
    assert_eq!(site.internet.requests().len(), 2);
}

#[test]
fn a_page_that_another_process_is_fetching_is_waited_for() {
    let site = Site::new();
    let other = site.state();
    let store::Turn::Ours(lease) = other.write(|file| store::turn(file, URL)).unwrap() else { panic!("not claimed") };
    let (sender, requested) = mpsc::channel();
    site.internet.serve_all(move |_| Reply::status(if sender.send(()).is_ok() { 404 } else { 500 }));
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| site.take(&[URL, "https://example.com/other"]));
        // By now both URLs are queued.
        requested.recv_timeout(Duration::from_secs(120)).unwrap();
        let page = crate::fetcher::Page {
            final_url: URL.into(),
            title: Some("Theirs".into()),
            description: None,
            links_to_sail: false,
        };
        other.write(|file| store::finish(file, &lease, &Ok(page), Clock::default().now())).unwrap();
        assert_eq!(waiting.join().unwrap()[0].title.as_deref(), Some("Theirs"));
    });
    assert_eq!(site.internet.requested_urls(), ["https://example.com/other"]);
}
