use sailcheck_core::{HeldCopy, SourceSpec, compile};
use sailcheck_holder::{Arrival, Failure, FailureKind, Jitter, Record, RetryAfter, StoredCopy};

use crate::*;

pub struct Source {
    spec: SourceSpec,
    pub record: Record,
    held: Option<Vec<u8>>,
    jitter: Jitter,
}

impl Source {
    pub fn new(config: &Config, jitter: u16) -> Self {
        Self { spec: config.sources()[0].clone(), record: Record::default(), held: None, jitter: Jitter(jitter) }
    }

    pub fn receive(&mut self, at: i64, body: Vec<u8>) -> Result<Option<String>, Failure> {
        self.record.begin(time(at));
        let arrival = Arrival { body: &body, redirects: &[], media_type: None };
        let warning = self.record.handle_body(&self.spec, self.held.as_deref(), arrival, time(at), self.jitter)?;
        self.held = Some(body);
        Ok(warning)
    }

    /// Gives the wait that follows.
    fn fail(&mut self, at: i64, retry_after: Option<u32>) -> i64 {
        let mut failure = Failure::new(FailureKind::Http, "503");
        failure.retry_after = retry_after.map(RetryAfter::Seconds);
        self.record.begin(time(at));
        self.record.handle_failure(failure, time(at), self.jitter);
        self.wait(at)
    }

    pub fn wait(&self, at: i64) -> i64 {
        self.record.due(time(at)).seconds_since(time(at))
    }
}

fn holding_document(lifetime: i64, jitter: u16) -> Source {
    let mut source = Source::new(&config(1, 0), jitter);
    source.receive(0, document(0, lifetime)).unwrap();
    source
}

#[test]
fn a_copy_is_renewed_ahead_of_its_expiry_with_jitter_and_at_least_daily() {
    let windows = [
        (599, [600, 600]),
        (1799, [1799, 1799]),
        (1800, [1800, 1800]),
        (2400, [1800, 1800]),
        (HOUR, [1800, 1980]),
        (DAY, [43_200, 47_520]),
        (30 * DAY, [78_000, 85_800]),
    ];
    for (lifetime, window) in windows {
        assert_eq!([0, u16::MAX].map(|jitter| holding_document(lifetime, jitter).wait(0)), window, "{lifetime}");
    }
}

#[test]
fn without_a_copy_the_wait_doubles_from_a_minute_to_six_hours() {
    let waits = |jitter| {
        let mut source = Source::new(&config(1, 0), jitter);
        (0..100).map(|_| source.fail(0, None)).collect::<Vec<_>>()
    };
    assert_eq!(waits(0)[..11], [60, 120, 240, 480, 960, 1920, 3840, 7680, 15_360, 18_000, 18_000]);
    assert_eq!(waits(u16::MAX).last(), Some(&(6 * HOUR)));
}

#[test]
fn retry_after_is_honoured_within_those_bounds() {
    for (asked, wait) in [(0, 60), (59, 60), (61, 61), (21_599, 21_599), (21_601, 21_600), (u32::MAX, 21_600)] {
        assert_eq!(Source::new(&config(1, 0), 0).fail(0, Some(asked)), wait);
    }
}

#[test]
fn after_a_failure_the_floor_holds_for_as_long_as_the_copy_does() {
    assert_eq!(holding_document(DAY, 0).fail(50_000, Some(5)), 1800);
    assert_eq!(holding_document(HOUR, 0).fail(1900, None), 1700);
    assert_eq!(holding_document(HOUR, 0).fail(3600, None), 60);
    assert_eq!(holding_document(900, 0).fail(900, None), 600);

    let mut source = holding_document(DAY, 0);
    source.fail(50_000, Some(9000));
    source.record.forgive();
    assert_eq!(source.wait(50_000), 1800);
}

#[test]
fn a_document_that_arrives_expired_fails_and_displaces_nothing() {
    let mut source = holding_document(DAY, 0);
    let lapsed =
        String::from_utf8(document(0, 0)).unwrap().replace("expires_after = 0", "expires = 2026-12-01T12:00:00Z");
    for body in [document(0, 0), lapsed.into()] {
        assert!(source.receive(12 * HOUR, body).unwrap_err().message.contains("had already expired"));
        assert_eq!(source.record.in_force(time(12 * HOUR)).unwrap().expires, time(DAY));
    }

    let mut source = Source::new(&config(1, 0), 0);
    let waits: Vec<_> = (0..20).map(|_| (source.receive(0, document(0, 0)).unwrap_err(), source.wait(0)).1).collect();
    assert_eq!((waits[0], waits[19]), (600, 18_000));
}

#[test]
fn a_clock_that_was_set_back_stalls_nothing() {
    // The receipt now lies in the future, so the copy counts as expired.
    assert_eq!(holding_document(DAY, 0).wait(-301), 0);
    assert!(holding_document(DAY, 0).wait(-300) > 1800);

    let mut source = holding_document(DAY, 0);
    source.fail(365 * DAY, None);
    assert!(source.record.needs_turn(time(100)));
    source.record.settle_clock(time(100));
    assert_eq!(source.wait(100), 1800);
}

#[test]
fn an_older_version_is_taken_with_a_warning() {
    let older = String::from_utf8(document(0, DAY)).unwrap().replace("2026-09", "2026-08");
    let warning = holding_document(HOUR, 0).receive(1800, older.into()).unwrap().unwrap();
    assert!(
        warning.contains("from the version of 2026-09-02T14:00:00Z to the older version of 2026-08-02T14:00:00Z"),
        "{warning}"
    );
}

#[test]
fn a_copy_that_someone_put_there_counts_from_its_receipt() {
    let body = document(0, HOUR);
    for (received, wait) in [(Some(-600), 1200), (Some(-HOUR), -1800), (Some(301), 0), (None, 0)] {
        let mut source = Source::new(&config(1, 0), 0);
        let copy = StoredCopy::new(&source.spec.url, body.clone(), received.map(time));
        source.record.observe(&source.spec, Some(&copy), time(0), Jitter(0));
        assert_eq!(source.wait(0), wait, "{received:?}");
    }
}

#[test]
fn a_summary_names_the_source_once() {
    let url = "https://l.example/0";
    for message in ["503".to_owned(), format!("{url}: 503")] {
        let mut record = Record::default();
        record.handle_failure(Failure::new(FailureKind::Http, message), time(0), Jitter(0));
        assert!(record.summary(url, time(0)).to_string().starts_with("https://l.example/0: 503 ["));
    }
}

#[test]
fn an_error_in_one_copy_marks_no_other_source_as_left_out() {
    let (good, bad) = ("https://l.example/0", "https://l.example/1");
    let held = [HeldCopy::new(good, b"192.0.2.1", Some(time(0))), HeldCopy::new(bad, b"<html>", Some(time(0)))];
    let found = compile(&config(0, 2), &held, time(0)).diagnostics;
    assert_eq!([good, bad].map(|url| Record::default().note_compiled(url, &found)), [false, true]);
}
