//! What a run fetches, and what becomes of each answer.

use alloc::{collections::BinaryHeap, string::String, vec::Vec};

use sailcheck_core::{Severity, SourceKind, SourceSpec, Timestamp};

use super::budget::RUN_OVERHEAD;
use super::{LOCK_TIME, Note, Run, Slot};
use crate::fetch::{Failure, FailureKind, Head, JOB_SECONDS, MAX_REDIRECTS, Route, Step};
use crate::refresh::{Arrival, Record, StoredCopy, stand_in};

/// How long a run starts new fetches, in seconds, so that the last is stored within [`LOCK_TIME`].
const FETCHING_TIME: i64 = LOCK_TIME - 2 * JOB_SECONDS as i64;

/// A key directory that has not been fetched for this many seconds is fetched early, together with one that is due.
const KEY_PAUSE: i64 = 900;

/// A fetch under way.
pub(super) struct Fetch {
    route: Route,
    body: Vec<u8>,
    /// Whether the body counts as empty, whatever arrives.
    drops_body: bool,
    /// The record and the time of receipt that apply once the store has saved the body.
    accepted: Option<(Record, Timestamp)>,
}

impl Run {
    /// Chooses what to fetch. If there is anything, returns a state that the caller must store before fetching. That
    /// state marks each fetch as failed, in case the run dies.
    pub fn plan(&mut self, now: Timestamp) -> Option<String> {
        let fetched = self.sources().enumerate().filter(|(_, (spec, _))| spec.local.is_none());
        // Each run that fetches writes the state twice. Fetching the key directories together saves runs, and so
        // writes.
        let can_join = |spec: &SourceSpec, slot: &Slot| {
            spec.kind == SourceKind::Keys && slot.record.is_healthy_and_idle_for(KEY_PAUSE, now)
        };
        let is_key_round = self.sources().any(|(spec, slot)| can_join(spec, slot) && slot.record.due(now) <= now);
        let due =
            fetched.filter(|(_, (spec, slot))| slot.record.due(now) <= now || (is_key_round && can_join(spec, slot)));
        let due: BinaryHeap<_> = due.map(|(source, (_, slot))| (slot.record.urgency(now), source)).collect();
        let due = due.into_sorted_vec();
        let affordable = self.ledger.writes.affordable(due.len(), self.limits, now);
        if affordable < due.len() {
            let (waiting, daily) = (due.len() - affordable, self.limits.writes_per_day);
            let message =
                format_args!("{waiting} of the sources that are due must wait, to keep within {daily} writes a day");
            self.notes.push(Note::new(Severity::Warning, message));
        }
        let reachable = (self.limits.subrequests_per_run as usize).saturating_sub(MAX_REDIRECTS);
        self.queue = due.into_iter().map(|(_, source)| source).take(affordable.min(reachable)).collect();
        if self.queue.is_empty() {
            return None;
        }
        self.ledger.fetching_since = Some(now);
        let mut interim = self.whole_ledger();
        interim.writes.add(self.queue.len() as u32 + RUN_OVERHEAD, now);
        for spec in self.queue.iter().filter_map(|&source| self.config.sources().get(source)) {
            let failure = Failure::new(FailureKind::Network, "the run that started this fetch has not finished");
            interim.sources.entry(spec.url.clone()).or_default().presume_failed(failure, LOCK_TIME, now, self.jitter);
        }
        self.ledger.writes.add(1, now);
        Some(self.stored.insert(interim).to_json())
    }

    /// Starts the next fetch, if the limits leave room for it and all its redirects.
    ///
    /// Request its [`route`](Self::route), and call [`handle_head`](Self::handle_head),
    /// [`handle_chunk`](Self::handle_chunk), [`handle_end`](Self::handle_end) and
    /// [`handle_stored`](Self::handle_stored) for as long as each says to go on, or else
    /// [`handle_failure`](Self::handle_failure).
    pub fn poll_fetch(&mut self, now: Timestamp) -> Option<usize> {
        let has_time = self.ledger.fetching_since.is_some_and(|since| now.seconds_since(since) < FETCHING_TIME);
        while has_time && self.subrequests + MAX_REDIRECTS < self.limits.subrequests_per_run as usize {
            let source = self.queue.pop_front()?;
            let (spec, slot) = self.config.sources().get(source).zip(self.slots.get_mut(source))?;
            slot.record.begin(now);
            match Route::start(&spec.url, spec.kind.into(), self.config.fetch()) {
                Ok(route) => {
                    slot.fetch = Some(Fetch { route, body: Vec::new(), drops_body: false, accepted: None });
                    self.subrequests += 1 + MAX_REDIRECTS;
                    return Some(source);
                }
                Err(failure) => self.handle_failure(source, failure, now),
            }
        }
        None
    }

    /// Where a fetch stands. `None` once it has ended.
    pub fn route(&self, source: usize) -> Option<&Route> {
        Some(&self.slots.get(source)?.fetch.as_ref()?.route)
    }

    /// Takes the head of a response. `None` ends the fetch.
    pub fn handle_head(&mut self, source: usize, head: Head<'_>, now: Timestamp) -> Option<Step> {
        let step = self.fetch(source)?.route.handle_head(head);
        let step = step.map_err(|failure| self.handle_failure(source, failure, now)).ok()?;
        self.fetch(source)?.drops_body = step == Step::TakeAsEmpty;
        Some(if step == Step::Request { step } else { Step::ReadBody })
    }

    /// Takes a piece of the body, and says whether to go on reading.
    pub fn handle_chunk(&mut self, source: usize, chunk: &[u8], now: Timestamp) -> bool {
        let Some(Fetch { route, body, drops_body, .. }) = self.fetch(source) else { return false };
        let chunk = if *drops_body { &[] } else { chunk };
        let added = route.check_size(body.len() + chunk.len()).map(|()| body.extend_from_slice(chunk));
        added.map_err(|failure| self.handle_failure(source, failure, now)).is_ok()
    }

    /// Call this when the body is known to be complete. Returns the body if the caller must store it, as received
    /// `now`.
    pub fn handle_end(&mut self, source: usize, media_type: Option<&[u8]>, now: Timestamp) -> Option<&[u8]> {
        let spec = self.config.sources().get(source)?;
        let Slot { record, copy, fetch: Some(fetch) } = self.slots.get_mut(source)? else { return None };
        let arrival = Arrival { body: &fetch.body, redirects: fetch.route.redirects(), media_type };
        let mut judged = record.clone();
        let stored = copy.as_ref().map(|copy| &*copy.body);
        match judged.handle_body(spec, stored, arrival, now, self.jitter) {
            Ok(warning) => {
                self.notes.extend(warning.map(|warning| Note::new(Severity::Warning, warning)));
                let in_force = record.in_force(now).zip(stored);
                if in_force.is_some_and(|(held, stored)| stand_in::stands_in(spec, held, stored, &fetch.body, now)) {
                    record.keep_copy(judged);
                    self.end_fetch(source, now);
                } else {
                    fetch.accepted = Some((judged, now));
                    self.ledger.writes.add(1, now);
                }
            }
            Err(_) => {
                *record = judged;
                self.end_fetch(source, now);
            }
        }
        Some(&self.fetch(source)?.body)
    }

    /// Call this once the store has saved the body. Only saved copies go into a bundle.
    pub fn handle_stored(&mut self, source: usize, now: Timestamp) {
        if let Some(spec) = self.config.sources().get(source)
            && let Some(Slot { record, copy, fetch: Some(fetch) }) = self.slots.get_mut(source)
            && let Some((judged, received)) = fetch.accepted.take()
        {
            *record = judged;
            *copy = Some(StoredCopy::new(&spec.url, core::mem::take(&mut fetch.body), Some(received)));
            self.end_fetch(source, now);
        }
    }

    /// Ends a fetch that failed.
    pub fn handle_failure(&mut self, source: usize, failure: Failure, now: Timestamp) {
        if let Some(slot) = self.slots.get_mut(source) {
            slot.record.handle_failure(failure, now, self.jitter);
            self.end_fetch(source, now);
        }
    }

    fn fetch(&mut self, source: usize) -> Option<&mut Fetch> {
        self.slots.get_mut(source)?.fetch.as_mut()
    }

    fn end_fetch(&mut self, source: usize, now: Timestamp) {
        let Some((spec, slot)) = self.config.sources().get(source).zip(self.slots.get_mut(source)) else { return };
        if let Some(fetch) = slot.fetch.take() {
            self.subrequests -= MAX_REDIRECTS - fetch.route.redirects().len();
        }
        let severity = (!slot.record.is_healthy(now)).then_some(Severity::Warning);
        self.notes.push(Note::new(severity, slot.record.summary(&spec.url, now)));
    }
}
