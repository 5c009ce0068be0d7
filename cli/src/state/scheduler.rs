//! Fetches sources in parallel into the state file.

use std::collections::{BTreeMap, VecDeque};

use hyper::header::CONTENT_TYPE;
use sailcheck_core::{Config, SourceSpec, Timestamp};
use sailcheck_holder::{Arrival, Failure, Record};
use tokio::task::JoinSet;

use super::State;
use super::jobs::{self, JobState, Lease};
use super::sources::{self, SourceStatus, Turn};
use crate::fetcher::{Fetched, Fetcher};
use crate::options::Clock;

/// High enough that in practice no source waits for a slow one.
const MAX_CONCURRENT_FETCHES: usize = 64;

/// A worker that fetches sources. When dropped, it releases its unfinished jobs.
pub struct Scheduler {
    pub state: State,
    pub fetcher: Fetcher,
    clock: Clock,
    queue: VecDeque<SourceSpec>,
    /// The sources that another worker was already fetching.
    taken: Vec<SourceSpec>,
    leases: BTreeMap<String, Lease>,
    fetches: JoinSet<(SourceSpec, Result<Fetched, Failure>, Timestamp)>,
}

/// A fetch that has ended and is stored.
pub struct Attempt {
    pub url: String,
    pub record: Record,
    pub warning: Option<String>,
}

impl Scheduler {
    pub fn new(state: State, fetcher: Fetcher, clock: Clock) -> Self {
        Self {
            state,
            fetcher,
            clock,
            queue: VecDeque::new(),
            taken: Vec::new(),
            leases: BTreeMap::new(),
            fetches: JoinSet::new(),
        }
    }

    /// Fills the queue with the sources that are due or that another worker is fetching, the most urgent first.
    /// `statuses` comes from [`sources::of`].
    pub fn plan(&mut self, config: &Config, statuses: &[SourceStatus]) {
        let now = self.clock.now();
        let mut wanted: Vec<_> = sources::fetched(config)
            .zip(statuses)
            .filter(|(spec, _)| !self.leases.contains_key(&spec.url))
            .filter(|(_, SourceStatus { state, record, .. })| *state == JobState::Pending || record.needs_turn(now))
            .collect();
        wanted.sort_by_key(|(_, status)| status.record.urgency(now));
        self.queue = wanted.into_iter().map(|(spec, _)| spec.clone()).collect();
        self.taken.clear();
    }

    /// Queues again the sources that other workers had, in case one of those died.
    pub fn requeue(&mut self) {
        self.queue.extend(self.taken.drain(..));
    }

    /// How many of the planned sources have not been dealt with.
    pub fn remaining(&self) -> usize {
        self.queue.len() + self.taken.len() + self.leases.len()
    }

    /// How many of the planned sources other workers are fetching.
    pub fn taken(&self) -> usize {
        self.taken.len()
    }

    /// Starts as many fetches from the queue as there is room for.
    pub fn start_fetches(&mut self) -> anyhow::Result<()> {
        let room = MAX_CONCURRENT_FETCHES - self.leases.len();
        if room == 0 || self.queue.is_empty() {
            return Ok(());
        }
        let granted = self.state.write(|file| {
            let mut granted = Vec::new();
            while granted.len() < room
                && let Some(spec) = self.queue.pop_front()
            {
                match sources::take_turn(file, &spec.url, self.clock.now())? {
                    Turn::Ours(lease) => granted.push((spec, lease)),
                    Turn::Theirs => self.taken.push(spec),
                    Turn::NotDue => {}
                }
            }
            Ok(granted)
        })?;
        for (spec, lease) in granted {
            let (fetcher, clock) = (self.fetcher.clone(), self.clock);
            self.leases.insert(spec.url.clone(), lease);
            self.fetches.spawn(async move {
                let fetched = fetcher.fetch(&spec.url, spec.kind.into()).await;
                (spec, fetched, clock.now())
            });
        }
        Ok(())
    }

    /// Waits for fetches to end, and stores their results. Never returns if no fetch is running. It is safe to cancel.
    pub async fn ended(&mut self) -> anyhow::Result<Vec<Attempt>> {
        let Some(first) = self.fetches.join_next().await else { return std::future::pending().await };
        let ended = std::iter::once(first).chain(std::iter::from_fn(|| self.fetches.try_join_next()));
        let mut leased = Vec::new();
        for joined in ended {
            let (spec, fetched, now) = joined?;
            leased.extend(self.leases.remove(&spec.url).map(|lease| (spec, lease, fetched, now)));
        }
        // If this write fails, the leases are left to expire. That delay keeps a holder with a full disk from fetching
        // in a tight loop.
        self.state.write(|file| {
            let mut attempts = Vec::new();
            for (spec, lease, fetched, now) in leased {
                let arrival = fetched.as_ref().map(|Fetched { body, redirects, headers, .. }| Arrival {
                    body,
                    redirects,
                    media_type: headers.get(CONTENT_TYPE).map(|value| value.as_bytes()),
                });
                let concluded = sources::conclude(file, &spec, &lease, arrival, now)?;
                attempts.extend(concluded.map(|(record, warning)| Attempt { url: spec.url, record, warning }));
            }
            Ok(attempts)
        })
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        if !self.leases.is_empty() {
            // If this fails, the leases run out by themselves.
            let _ = self.state.write(|file| self.leases.values().try_for_each(|lease| jobs::release(file, lease)));
        }
    }
}
