//! Replays the site's rate limits by the logs' own times.
//!
//! Logs come in any order: the newest file first, several servers' after one another, a slow request after a later
//! one. So the counted requests are collected, sorted by time, and only then put to the core's counters.

use std::mem;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use sailcheck_core::{Count, Counter, Counters, Timestamp};

use crate::counts::Traffic;
use crate::judge::Request;
use crate::words::{MINUTE, timestamp};

/// The requests that are sorted together. They take 5 MB, and as much again while they are sorted.
const BATCH_SIZE: usize = 125_000;

/// The networks whose counters are kept.
const MAX_NETWORKS: usize = 50_000;

/// A request that is at most this much older than the end of the last batch is counted at that end.
const MAX_LATENESS: i64 = MINUTE;

const MICROS_IN_A_SECOND: u64 = 1_000_000;

/// Requests that the report need not tell apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Group {
    /// The index of the limit among the rules.
    pub rule: usize,
    /// The index of the crawler among the tallies.
    pub service: usize,
    pub is_impostor: bool,
    /// Whether the log shows them as refused.
    pub was_refused: bool,
}

#[derive(Default)]
pub struct Replayed {
    /// All that the limit matches and that no other rule rejects.
    pub counted: Traffic,
    pub over: Traffic,
    /// Those that lack a time, or the address that the limit counts by.
    pub not_replayed: u64,
}

struct Event {
    time: i64,
    /// The halves of the counter's key. A `u128` would need padding.
    key: [u64; 2],
    bytes: u64,
    has_bytes: bool,
    group: u32,
}

pub struct Limits {
    groups: IndexMap<Group, Replayed, RandomState>,
    /// One counter of each group, for its rate.
    rates: Vec<Counter>,
    batch: Vec<Event>,
    batch_size: usize,
    replay: Replay,
    is_exact: bool,
}

/// Counters, and the time up to which they have counted.
struct Replay {
    counters: Counters,
    clock: i64,
}

impl Replay {
    fn new() -> Self {
        Self { counters: Counters::new(MAX_NETWORKS), clock: i64::MIN }
    }
}

impl Limits {
    pub fn new() -> Self {
        let (groups, rates, batch) = Default::default();
        Self { groups, rates, batch, batch_size: BATCH_SIZE, replay: Replay::new(), is_exact: true }
    }

    /// `has_address` is whether the request's address is known to be its client's.
    pub fn add(&mut self, group: Group, counter: Counter, request: &Request<'_>, has_address: bool) {
        let entry = self.groups.entry(group);
        let (group, replayed) = (entry.index() as u32, entry.or_default());
        if replayed.counted.requests == 0 {
            self.rates.push(counter);
        }
        replayed.counted += Traffic::one(request.bytes);
        let key = [(counter.key >> 64) as u64, counter.key as u64];
        let Some(time) = request.time.filter(|_| has_address || !counter.is_of_network()) else {
            replayed.not_replayed += 1;
            return;
        };
        let (bytes, has_bytes) = (request.bytes.unwrap_or(0), request.bytes.is_some());
        self.batch.push(Event { time, key, bytes, has_bytes, group });
        if self.batch.len() >= self.batch_size {
            self.replay_batch();
        }
    }

    /// Also gives whether all requests were replayed in the order of their times. If not, `over` is a lower bound.
    pub fn finish(mut self) -> (Vec<(Group, Replayed)>, bool) {
        self.replay_batch();
        (self.groups.into_iter().collect(), self.is_exact)
    }

    /// Requests from before an earlier batch get new counters, since a counter cannot go back in time.
    fn replay_batch(&mut self) {
        let mut batch = mem::take(&mut self.batch);
        batch.sort_by_key(|event| event.time);
        let mut replay = mem::replace(&mut self.replay, Replay::new());
        let (earlier, later) = batch.split_at(batch.partition_point(|event| event.time + MAX_LATENESS < replay.clock));
        let mut restarted = Replay::new();
        self.count(earlier, &mut restarted);
        self.count(later, &mut replay);
        self.is_exact &= earlier.is_empty();
        // The next batch probably goes on from where most of this one lay.
        self.replay = if earlier.len() > later.len() { restarted } else { replay };
        batch.clear();
        self.batch = batch;
    }

    fn count(&mut self, events: &[Event], replay: &mut Replay) {
        for second in events.chunk_by(|one, other| one.time == other.time) {
            replay.clock = replay.clock.max(second[0].time);
            let start = timestamp(replay.clock).millis();
            // By counter: its requests in this second so far, and in all.
            let mut shares = HashMap::<_, (i64, i64)>::default();
            for event in second.iter().filter(|event| is_finer_than_a_second(self.counter(event))) {
                shares.entry(event.key).or_default().1 += 1;
            }
            for event in second {
                let offset = shares.get_mut(&event.key).map_or(0, |(before, all)| {
                    *before += 1;
                    (*before - 1) * 1000 / *all
                });
                if replay.counters.count(self.counter(event), Timestamp::from_millis(start + offset)) != Count::Within {
                    self.groups[event.group as usize].over += Traffic::one(event.has_bytes.then_some(event.bytes));
                }
            }
        }
    }

    fn counter(&self, event: &Event) -> Counter {
        Counter { key: u128::from(event.key[0]) << 64 | u128::from(event.key[1]), ..self.rates[event.group as usize] }
    }
}

/// Times are whole seconds. If a burst is less than a second's worth of the rate, requests that keep to the rate would
/// seem to exceed the burst. So they are spread evenly over their second.
fn is_finer_than_a_second(counter: Counter) -> bool {
    // The interval is rounded, so a second's worth may lack a microsecond for each request.
    (counter.interval_micros + 1).saturating_mul(counter.burst.into()) < MICROS_IN_A_SECOND
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: i64 = 1_800_000_000;

    /// How many are over one request in ten seconds with a burst of five, and whether that count is exact.
    fn over(times: &[i64], batch_size: usize) -> (u64, bool) {
        let mut limits = Limits { batch_size, ..Limits::new() };
        let group = Group { rule: 0, service: 0, is_impostor: false, was_refused: false };
        let counter = Counter { key: u128::MAX, interval_micros: 10_000_000, burst: 5 };
        for &time in times {
            limits.add(group, counter, &Request { time: Some(time), ..Request::default() }, true);
        }
        let (groups, is_exact) = limits.finish();
        (groups[0].1.over.requests, is_exact)
    }

    #[test]
    fn logs_past_one_batch_are_exact_in_order_and_a_close_lower_bound_out_of_order() {
        let times: Vec<_> = (START..START + 3000).collect();
        // The burst, and one for each ten seconds after the first request.
        let expected = 3000 - 5 - 299;
        assert_eq!([over(&times, 5000), over(&times, 100)], [(expected, true); 2]);

        let newest_first: Vec<_> = times.chunks(750).rev().flatten().copied().collect();
        let with_a_stray = [&times[..150], &[2 * START], &times[150..]].concat();
        for log in [newest_first, with_a_stray] {
            assert_eq!(over(&log, 5000), (expected, true));
            let (over, is_exact) = over(&log, 100);
            assert!(!is_exact && (expected - 50..=expected).contains(&over), "{over}");
        }
    }
}
