//! What a holder knows of one source, apart from the bytes of its copy.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::Xxh64;

use sailcheck_core::{CLOCK_TOLERANCE, Content, Diagnostic, Severity, SourceKind, SourceSpec, Timestamp};

use super::delay::{self, DELIVERY, HELD_BACK_INTERVAL, Jitter, MAX_INTERVAL, MIN_INTERVAL, SHORT_LIVED_INTERVAL};
use super::{Doubt, StoredCopy, keys};
use crate::fetch::{Failure, FailureKind, Redirect};

/// The schedule of one source. Holders store it as JSON, so its fields are a stored format.
///
/// An attempt is [`begin`](Self::begin), then the fetch, then [`handle_body`](Self::handle_body) or
/// [`handle_failure`](Self::handle_failure). Store the record before the fetch as well as after it:
/// a request counts even if the holder dies before the answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    held: Option<Validity>,
    /// A digest of the stored copy that `held` was read from.
    seen: Option<String>,
    /// When the last attempt ended, or began if it never did.
    attempted: Option<Timestamp>,
    /// The seconds to wait after that attempt, before the draft's minimum interval is applied.
    wait: i64,
    /// How many attempts in a row brought no copy in force.
    setbacks: u32,
    failure: Option<Failure>,
    /// Why the last bundle was compiled without the held copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<Failure>,
    redirected_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_back: Option<Doubt>,
    /// How version 1 marked a held-back list. Such a list's day of waiting starts at the next fetch.
    #[serde(rename = "doubt", skip_serializing_if = "Option::is_none")]
    shrunken: Option<Vec<usize>>,
}

/// From when until when a copy counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Validity {
    /// When it was received.
    pub received: Timestamp,
    /// Its effective expiry.
    pub expires: Timestamp,
    /// When the publisher says that it last changed.
    pub modified: Option<Timestamp>,
}

/// The body of a 200.
#[derive(Clone, Copy, Debug)]
pub struct Arrival<'a> {
    /// Its bytes, without any content coding.
    pub body: &'a [u8],
    /// The redirects that led to it.
    pub redirects: &'a [Redirect],
    /// Its `Content-Type`.
    pub media_type: Option<&'a [u8]>,
}

impl Validity {
    fn new(content: &Content, received: Timestamp) -> Self {
        Self { received, expires: content.effective_expiry(received), modified: content.modified() }
    }

    fn lifetime(self) -> i64 {
        self.expires.seconds_since(self.received)
    }
}

impl Record {
    /// The held copy, expired or not.
    pub fn held(&self) -> Option<Validity> {
        self.held
    }

    /// The held copy, if it is in force.
    pub fn in_force(&self, now: Timestamp) -> Option<Validity> {
        self.held.filter(|held| !is_future(held.received, now) && now < held.expires)
    }

    /// When the source was last asked.
    pub fn attempted(&self) -> Option<Timestamp> {
        self.attempted
    }

    /// Why the last attempt that ended failed, or else why its copy is not in the bundle.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref().or(self.left_out.as_ref())
    }

    /// Where the last body came from, if not from the source's own URL.
    pub fn redirected_to(&self) -> Option<&str> {
        self.redirected_to.as_deref()
    }

    /// The value for [`StoredCopy::doubted`].
    pub fn is_doubted(&self) -> bool {
        self.held_back.is_some() || self.shrunken.is_some()
    }

    /// When to ask next. It is `now` or earlier if the source is due.
    pub fn due(&self, now: Timestamp) -> Timestamp {
        let Some(attempted) = self.attempted else { return now };
        let in_force = self.in_force(now);
        if in_force.is_none() && is_future(attempted, now) {
            return now;
        }
        let is_short_lived = self.held.is_some_and(|held| held.lifetime() < MIN_INTERVAL);
        let wait = self.wait.clamp(if is_short_lived { SHORT_LIVED_INTERVAL } else { 0 }, MAX_INTERVAL);
        let floor = in_force.map(|held| attempted.plus_seconds(MIN_INTERVAL).min(held.expires));
        attempted.plus_seconds(wait).max(floor.unwrap_or(Timestamp::EARLIEST))
    }

    /// Whether the source is due, or [`settle_clock`](Self::settle_clock) has work to do.
    pub fn needs_turn(&self, now: Timestamp) -> bool {
        self.due(now) <= now || self.attempted.is_some_and(|attempted| is_future(attempted, now))
    }

    /// Whether the last attempt worked and its copy is in force.
    pub fn is_healthy(&self, now: Timestamp) -> bool {
        self.failure.is_none() && self.is_in_use(now)
    }

    /// Whether the held copy is in force, and was not left out of the bundle.
    pub fn is_in_use(&self, now: Timestamp) -> bool {
        self.left_out.is_none() && self.in_force(now).is_some()
    }

    /// The source's status as one line for a log. It may contain untrusted text.
    pub fn summary<'a>(&'a self, url: &'a str, now: Timestamp) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            match (self.failure(), &self.redirected_to) {
                (Some(failure), _) if failure.message.starts_with(url) => write!(f, "{failure}; ")?,
                (Some(failure), _) => write!(f, "{url}: {failure}; ")?,
                (None, Some(target)) => write!(f, "{url}: redirects to {target}; ")?,
                (None, None) => write!(f, "{url}: ")?,
            }
            match self.held {
                Some(_) if self.left_out.is_some() => f.write_str("the copy is left out")?,
                Some(held) if is_future(held.received, now) => f.write_str("the copy is stamped in the future")?,
                Some(held) if now < held.expires => {
                    write!(f, "the copy is in force until {}", whole_seconds(held.expires))?
                }
                Some(held) => write!(f, "the copy expired at {}", whole_seconds(held.expires))?,
                None => f.write_str("no copy is held")?,
            }
            write!(f, "; next attempt at {}", whole_seconds(self.due(now).max(now)))
        })
    }

    /// A sort key for due sources, the most urgent first. A copy about to expire comes before a missing copy. A source
    /// that keeps failing comes after others of the same urgency.
    pub fn urgency(&self, now: Timestamp) -> impl Ord + use<> {
        let needed = self.in_force(now).map_or(now, |held| held.expires.plus_seconds(-2 * DELIVERY));
        (needed.plus_seconds(self.setbacks.into()), self.attempted)
    }

    /// Brings the record in line with the copy that is stored and with the clock. Call it before the rest.
    ///
    /// Someone may have put the copy there or removed it, the configuration may now read it another
    /// way, or the clock may have been set back. Only a copy that is new to the record is parsed.
    pub fn observe(&mut self, spec: &SourceSpec, copy: Option<&StoredCopy>, now: Timestamp, jitter: Jitter) {
        let seen = copy.map(|copy| digest(spec, &copy.body, copy.received));
        if seen != self.seen {
            let held = copy.and_then(|copy| Some(Validity::new(&spec.read(&copy.body).value?, copy.received?)));
            match held {
                Some(held) if self.attempted.is_none_or(|attempted| attempted <= held.received) => {
                    self.renew(spec.kind, held, jitter);
                }
                // A lost copy may still be in a bundle, so the draft's minimum interval still applies.
                _ => self.wait = if self.in_force(now).is_some() { MIN_INTERVAL } else { self.wait },
            }
            if self.held.map(|held| held.received) != held.map(|held| held.received) {
                (self.held_back, self.shrunken) = (None, None);
            }
            (self.held, self.seen) = (held, seen);
        }
        self.settle_clock(now);
    }

    /// Handles a clock that was set back. The age of the last attempt is then unknown, so it counts as just now.
    pub fn settle_clock(&mut self, now: Timestamp) {
        if self.in_force(now).is_some() && self.attempted.is_some_and(|attempted| is_future(attempted, now)) {
            (self.attempted, self.wait) = (Some(now), MIN_INTERVAL);
        }
    }

    /// Records whether a compilation left the copy out. Returns whether the record changed.
    pub fn note_compiled(&mut self, url: &str, found: &[Diagnostic]) -> bool {
        let error =
            found.iter().find(|found| found.severity == Severity::Error && found.source.as_deref() == Some(url));
        let left_out = error.map(|error| Failure::new(FailureKind::Content, &error.message));
        core::mem::replace(&mut self.left_out, left_out) != self.left_out
    }

    /// Cancels the back-off, for `sync --retry`. The minimum intervals of the draft and for short-lived documents still
    /// apply.
    pub fn forgive(&mut self) {
        if self.setbacks > 0 {
            self.wait = 0;
        }
    }

    /// Accepts the held-back list, for `sync --accept`. The source is due at once, and the list is used if it has not
    /// changed again.
    pub fn accept(&mut self, now: Timestamp) {
        if self.is_doubted() {
            (self.held_back, self.attempted) = (Some(Doubt::accepted(self.held_back.take(), now)), None);
        }
    }

    /// Notes that the source is being asked.
    pub fn begin(&mut self, now: Timestamp) {
        (self.attempted, self.wait) = (Some(now), 0);
        self.setbacks = self.setbacks.saturating_add(1);
    }

    /// Records a failure in advance, for an attempt that starts within `within` seconds.
    pub(super) fn presume_failed(&mut self, failure: Failure, within: i64, now: Timestamp, jitter: Jitter) {
        self.begin(now);
        self.handle_failure(failure, now, jitter);
        if self.in_force(now).is_some() {
            self.wait = self.wait.max(MIN_INTERVAL + within);
        }
    }

    /// Notes a failed fetch. The held copy stays.
    pub fn handle_failure(&mut self, failure: Failure, now: Timestamp, jitter: Jitter) {
        let retry_after = failure.retry_after.map(|retry_after| retry_after.seconds_from(now));
        self.attempted = Some(now);
        self.wait = delay::backoff(self.setbacks, retry_after, jitter);
        self.failure = Some(failure);
    }

    /// Checks the body of a 200. On success, the caller must store it instead of `held_body`, as received `now`.
    ///
    /// An accepted body may come with a warning for the log.
    pub fn handle_body(
        &mut self,
        spec: &SourceSpec,
        held_body: Option<&[u8]>,
        Arrival { body, redirects, media_type }: Arrival<'_>,
        now: Timestamp,
        jitter: Jitter,
    ) -> Result<Option<String>, Failure> {
        self.redirected_to = redirects.last().map(|redirect| redirect.to.clone());
        let read = spec.read(body);
        let Some(content) = &read.value else {
            let failure = Failure::invalid(self.redirected_to().unwrap_or(&spec.url), &read);
            return Err(self.refuse(failure, 0, now, jitter));
        };
        let held = Validity::new(content, now);
        if held.expires <= now {
            let message =
                format_args!("{}: the fetched copy had already expired at {}", spec.url, whole_seconds(held.expires));
            return Err(self.refuse(Failure::new(FailureKind::Content, message), SHORT_LIVED_INTERVAL, now, jitter));
        }
        // Compare only with a copy that is in force or doubted. A copy that simply expired is too old to compare with.
        let is_comparable = self.in_force(now).is_some() || self.is_doubted();
        let baseline = held_body.filter(|&held| is_comparable && held != body);
        if let Some((doubt, cause)) =
            baseline.and_then(|held| Doubt::weigh(spec, held, content, self.held_back.as_ref(), now))
        {
            let (url, until) = (&spec.url, whole_seconds(doubt.until()));
            let message = format_args!(
                "{url}: the new list is held back until {until} or `sync --accept`, because {cause}; until \
                 then the previous list still confirms requests, but refutes none"
            );
            let failure = Failure::new(FailureKind::Content, message);
            (self.held_back, self.shrunken, self.failure) = (Some(doubt), None, Some(failure.clone()));
            (self.attempted, self.wait, self.setbacks) = (Some(now), HELD_BACK_INTERVAL, 1);
            return Err(failure);
        }
        let modified = self.held.and_then(|before| before.modified).zip(held.modified);
        let rollback = modified.filter(|(before, after)| after < before).map(|(before, after)| {
            format!(
                "{} went back from the version of {before} to the older version of {after}; the older version is \
                 now in use",
                spec.url
            )
        });
        self.renew(spec.kind, held, jitter);
        (self.held, self.seen) = (Some(held), Some(digest(spec, body, Some(now))));
        (self.held_back, self.shrunken, self.left_out) = (None, None, None);
        Ok(rollback.or_else(|| keys::media_type_warning(spec, media_type)))
    }

    /// Takes the schedule from `judged`, which accepted a new body, but keeps the stored copy, which is equivalent.
    pub(super) fn keep_copy(&mut self, judged: Self) {
        *self = Self { held: self.held, seen: self.seen.take(), left_out: self.left_out.take(), ..judged };
    }

    /// Whether it is healthy, and was last asked that many seconds ago or more.
    pub(super) fn is_healthy_and_idle_for(&self, pause: i64, now: Timestamp) -> bool {
        self.is_healthy(now) && self.attempted.is_some_and(|attempted| now.seconds_since(attempted) >= pause)
    }

    /// Whether the record has a time in the future. Its meaning then changes when that time comes.
    pub(super) fn is_ahead_of(&self, now: Timestamp) -> bool {
        self.held.map(|held| held.received).into_iter().chain(self.attempted).any(|time| is_future(time, now))
    }

    /// A digest of all that the record brings to a bundle.
    pub(super) fn hash_into(&self, hasher: &mut Xxh64, now: Timestamp) {
        let is_credible = self.held.is_some_and(|held| !is_future(held.received, now));
        hasher.update(self.seen.as_deref().unwrap_or_default().as_bytes());
        hasher.update(&[is_credible.into(), self.is_doubted().into()]);
    }

    fn refuse(&mut self, failure: Failure, least_wait: i64, now: Timestamp, jitter: Jitter) -> Failure {
        self.handle_failure(failure.clone(), now, jitter);
        self.wait = self.wait.max(least_wait);
        failure
    }

    /// Schedules the next fetch after a copy arrived. A copy that was already expired when stored leads to a back-off.
    fn renew(&mut self, kind: SourceKind, held: Validity, jitter: Jitter) {
        (self.attempted, self.failure) = (Some(held.received), None);
        if held.expires > held.received {
            self.setbacks = 0;
        }
        self.wait = match held.lifetime() {
            _ if kind == SourceKind::Keys => delay::key_renewal(jitter),
            _ if kind == SourceKind::Robots => delay::robots_renewal(jitter),
            MIN_INTERVAL.. => delay::renewal(held.lifetime(), jitter),
            _ => delay::backoff(self.setbacks, None, jitter),
        };
    }
}

/// Without its milliseconds, for people.
fn whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_millis(0).plus_seconds(time.millis().div_euclid(1000))
}

fn is_future(time: Timestamp, now: Timestamp) -> bool {
    time > now.plus_seconds(CLOCK_TOLERANCE)
}

/// A digest of everything that decides how a copy is read, including sailcheck's version.
fn digest(spec: &SourceSpec, body: &[u8], received: Option<Timestamp>) -> String {
    let reading = (env!("CARGO_PKG_VERSION"), spec.kind, spec.space, &spec.selections, received);
    let mut hasher = Xxh64::new(0);
    hasher.update(format!("{reading:?}").as_bytes());
    hasher.update(body);
    format!("{:016x}", hasher.digest())
}
