//! One run of a scheduled holder on a key-value store, without any I/O.

mod budget;
mod fetching;
mod idle;
mod ledger;
mod publishing;

use alloc::collections::VecDeque;
use alloc::{string::String, string::ToString, vec::Vec};
use core::{fmt, mem};

use sailcheck_core::{Config, Severity, SourceSpec, Timestamp};
use serde::Serialize;

use super::{Jitter, Record, StoredCopy};
pub use budget::Limits;
use fetching::Fetch;
pub use idle::IdleCheck;
use ledger::Ledger;
pub use ledger::NewerState;
pub use publishing::Publication;

/// How long a run that is fetching keeps others out, in seconds: a little less than a cron period.
const LOCK_TIME: i64 = 270;

/// One run. The store holds the copies, the state and the bundle, and cannot compare and swap.
///
/// Unless an [`IdleCheck`] shows that there is nothing to do, the caller goes through these steps, and writes what
/// each gives:
///
/// 1. [`handle_copy`](Self::handle_copy) for each source;
/// 2. [`plan`](Self::plan);
/// 3. [`poll_fetch`](Self::poll_fetch) until it gives nothing, and each fetch that it gives;
/// 4. [`publish`](Self::publish) and [`finish`](Self::finish).
///
/// A source is named by its place in [`Config::sources`].
pub struct Run {
    config: Config,
    limits: Limits,
    /// One value for the whole run, so that sources fetched together fall due together and share a run's writes.
    jitter: Jitter,
    /// The state as the store has it. `None` if it is damaged.
    stored: Option<Ledger>,
    /// The current state, except for the records, which are in `slots`.
    ledger: Ledger,
    slots: Vec<Slot>,
    queue: VecDeque<usize>,
    /// The requests made, and those that the fetches under way may yet make.
    subrequests: usize,
    /// The bundle in the store, once it is known to be compiled from the current copies.
    current_bundle: Option<Vec<u8>>,
    notes: Vec<Note>,
}

struct Slot {
    record: Record,
    copy: Option<StoredCopy>,
    fetch: Option<Fetch>,
}

/// A line for the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// `None` for an informational line.
    pub severity: Option<Severity>,
    /// What happened.
    pub message: String,
}

impl Note {
    fn new(severity: impl Into<Option<Severity>>, message: impl fmt::Display) -> Self {
        Self { severity: severity.into(), message: message.to_string() }
    }
}

impl Run {
    /// Starts from the stored state. Gives `None` while another run is fetching.
    pub fn start(
        config: Config,
        limits: Limits,
        state: Option<&[u8]>,
        now: Timestamp,
        jitter: Jitter,
    ) -> Result<Option<Self>, NewerState> {
        let stored = state.map_or(Ok(Some(Ledger::default())), Ledger::read)?;
        let mut ledger = stored.clone().unwrap_or_default();
        if ledger.fetching_since.take().is_some_and(|since| (-LOCK_TIME..LOCK_TIME).contains(&now.seconds_since(since)))
        {
            return Ok(None);
        }
        let mut records = mem::take(&mut ledger.sources);
        let slot =
            |spec: &SourceSpec| Slot { record: records.remove(&spec.url).unwrap_or_default(), copy: None, fetch: None };
        let slots = config.sources().iter().map(slot).collect();
        let damage =
            || Note::new(Severity::Warning, "the key `state` is damaged, so it is rebuilt from the held copies");
        let notes = stored.is_none().then(damage).into_iter().collect();
        Ok(Some(Self {
            config,
            limits,
            jitter,
            stored,
            ledger,
            slots,
            queue: VecDeque::new(),
            subrequests: 0,
            current_bundle: None,
            notes,
        }))
    }

    /// The configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Supplies what the store has for a source.
    ///
    /// Call it again after fetching, to pick up what another run stored meanwhile. A copy is then replaced only by a
    /// later one, because the store may answer from a stale cache.
    pub fn handle_copy(&mut self, source: usize, body: Option<Vec<u8>>, received: Option<Timestamp>, now: Timestamp) {
        let Some((spec, slot)) = self.config.sources().get(source).zip(self.slots.get_mut(source)) else { return };
        if slot.copy.as_ref().is_some_and(|copy| body.is_none() || received <= copy.received || received > Some(now)) {
            return;
        }
        slot.copy = body.map(|body| StoredCopy::new(&spec.url, body, received));
        slot.record.observe(spec, slot.copy.as_ref(), now, self.jitter);
    }

    /// The state to store, if it changed, with any stamp for an [`IdleCheck`].
    pub fn finish(&mut self, now: Timestamp) -> Option<(String, Option<String>)> {
        self.ledger.fetching_since = None;
        let mut ledger = self.whole_ledger();
        (self.stored.as_ref() != Some(&ledger)).then(|| {
            ledger.writes.add(1, now);
            let state = ledger.to_json();
            let stamp = self.stamp(&state, now);
            (state, stamp)
        })
    }

    /// What there is to log since the last call.
    pub fn take_notes(&mut self) -> Vec<Note> {
        mem::take(&mut self.notes)
    }

    fn whole_ledger(&self) -> Ledger {
        let mut ledger = self.ledger.clone();
        ledger.sources.clear();
        ledger.sources.extend(self.sources().map(|(spec, slot)| (spec.url.clone(), slot.record.clone())));
        ledger
    }

    fn sources(&self) -> impl Iterator<Item = (&SourceSpec, &Slot)> {
        self.config.sources().iter().zip(&self.slots)
    }
}
