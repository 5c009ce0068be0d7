//! One thread's rate limits: its calls to `sailcheck serve`, and the requests that wait for them.
//!
//! The process's own counters record each answer. So they can reject a request over the limit without a call, and can
//! take over if `serve` fails.

use std::collections::BTreeMap;
use std::rc::Rc;

use sailcheck_core::{Bundle, COUNTER_HEADER, COUNTER_TIME_LIMIT_MS, Count, Counter, Inquiry, Timestamp};

use crate::call::{Call, Reply};
use crate::counters::ProcessCounters;
use crate::settings::Endpoint;
use crate::timer::millis_left;

/// How long to stop calling a server that has failed. After that, one request tries it again.
const PAUSE_MILLIS: u64 = 1000;

/// How long to stop calling a server that is not `sailcheck serve`. It may be upgraded in the meantime.
const ABSENCE_MILLIS: u64 = 60_000;

/// An answer is one number.
const MAX_ANSWER_SIZE: usize = 20;

#[derive(Default)]
pub struct Limits {
    /// `None` with an inline bundle, unless the configuration names a cluster.
    endpoint: Option<Endpoint>,
    counters: ProcessCounters,
    /// Set while the server is failing: when it was last tried, and how many milliseconds to wait before trying again.
    pause: Option<(Timestamp, u64)>,
    /// Keyed by the request's context ID.
    waiters: BTreeMap<u32, Waiter>,
    /// The requests that were counted here because the server failed, since the plug-in last took this count.
    pub fallbacks: i64,
    /// Why the server failed. The plug-in takes this message and logs it.
    pub complaint: Option<String>,
}

/// A paused request, whose inquiry lacks a count.
pub struct Waiter {
    pub inquiry: Inquiry<Rc<Bundle>>,
    pub counter: Counter,
    pub call: u32,
    /// When it first needed a count. A request that is counted twice has one time limit for both.
    pub since: Timestamp,
}

pub enum Asked {
    Counted(Count),
    /// The request should [`wait`](Limits::wait) for this call.
    Calling(u32),
}

impl Limits {
    pub fn new(endpoint: Option<Endpoint>, plugin: &str) -> Self {
        Self { endpoint, counters: ProcessCounters::new(plugin), ..Self::default() }
    }

    pub fn ask(&mut self, counter: Counter, since: Timestamp, now: Timestamp) -> Asked {
        let Some(Endpoint { cluster, authority, path }) = &self.endpoint else {
            return Asked::Counted(self.count_here(counter, now));
        };
        if let Some(refusal) = self.counters.update(counter, |idle_at| counter.spent(idle_at, now)) {
            return Asked::Counted(refusal);
        }
        let timeout_millis = millis_left(since, COUNTER_TIME_LIMIT_MS.into(), now);
        if timeout_millis == 0 || self.pause.is_some_and(|(tried, pause)| millis_left(tried, pause, now) > 0) {
            return Asked::Counted(self.fall_back(counter, now));
        }
        // Other requests do not wait while this one tries a server that has failed.
        self.pause = self.pause.map(|(_, pause)| (now, pause));
        let header = Some((COUNTER_HEADER, &*counter.to_string()));
        match (Call { method: "POST", cluster, authority, path, header, timeout_millis }).send() {
            Ok(call) => Asked::Calling(call),
            Err(complaint) => Asked::Counted(self.fail(counter, complaint, PAUSE_MILLIS, now)),
        }
    }

    pub fn wait(&mut self, context: u32, waiter: Waiter) {
        self.waiters.insert(context, waiter);
    }

    pub fn take(&mut self, context: u32) -> Option<Waiter> {
        self.waiters.remove(&context)
    }

    /// The request that waits for this call.
    pub fn context_of(&self, call: u32) -> Option<u32> {
        self.waiters.iter().find(|(_, waiter)| waiter.call == call).map(|(&context, _)| context)
    }

    pub fn handle_reply(&mut self, counter: Counter, reply: Option<&Reply>, now: Timestamp) -> Count {
        match read(reply) {
            Ok(count) => {
                self.pause = None;
                self.counters.update(counter, |idle_at| counter.record(idle_at, count, now));
                count
            }
            Err((complaint, pause)) => self.fail(counter, complaint, pause, now),
        }
    }

    fn fail(&mut self, counter: Counter, complaint: &str, pause: u64, now: Timestamp) -> Count {
        let cluster = self.endpoint.as_ref().map_or("", |endpoint| &endpoint.cluster);
        self.complaint = Some(format!("counting at cluster {cluster}: {complaint}"));
        self.pause = Some((now, pause));
        self.fall_back(counter, now)
    }

    fn fall_back(&mut self, counter: Counter, now: Timestamp) -> Count {
        self.fallbacks += 1;
        self.count_here(counter, now)
    }

    fn count_here(&self, counter: Counter, now: Timestamp) -> Count {
        self.counters.update(counter, |idle_at| counter.count(idle_at, now))
    }
}

/// The count, or why there is none and how long to leave the server alone.
fn read(reply: Option<&Reply>) -> Result<Count, (&'static str, u64)> {
    let wait_ms = || str::from_utf8(&reply?.body(MAX_ANSWER_SIZE)?).ok()?.parse().ok();
    match reply.map(Reply::status) {
        // The proxy writes 503 and 504 itself.
        None | Some(408 | 429 | 500..) => Err(("the server cannot be reached, or is too slow", PAUSE_MILLIS)),
        Some(409) => Err(("the server does not have this rule", PAUSE_MILLIS)),
        status => (wait_ms().filter(|_| status == Some(200)).map(Count::from_wait_ms))
            .ok_or(("the server is not `sailcheck serve`; name one in `dns.cluster`", ABSENCE_MILLIS)),
    }
}
