//! The counters of `limit` rules: in this process, and in Redis or Valkey if there is one.

mod endpoint;
mod redis;
#[cfg(test)]
#[cfg(unix)]
mod script_tests;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sailcheck_core::{COUNTER_TIME_LIMIT_MS, Count, Counter, Counters};

pub use self::redis::Redis;
use crate::options::Clock;
pub use endpoint::answer;

/// Each shard has its own lock, so that requests on different counters rarely wait for each other.
const SHARDS: usize = 16;

const TIME_LIMIT: Duration = Duration::from_millis(COUNTER_TIME_LIMIT_MS as u64);

pub struct Limits {
    /// With Redis, these local counters mirror its answers. They can then refuse a request without asking Redis, and
    /// take over if Redis fails.
    shards: [Mutex<Counters>; SHARDS],
    redis: Option<Redis>,
    clock: Clock,
    /// By [`Store`], the counts that were within and over their limit.
    tally: [[AtomicU64; 2]; STORE_NAMES.len()],
}

/// Where a request was counted.
#[derive(Clone, Copy)]
enum Store {
    Memory,
    Redis,
    /// Memory, because Redis failed.
    Fallback,
}

const STORE_NAMES: [&str; 3] = ["memory", "redis", "fallback"];

/// How much longer a request may wait for Redis. A request that is counted twice has one time limit for both.
pub struct WaitBudget(Duration);

impl WaitBudget {
    pub fn of_request() -> Self {
        Self(TIME_LIMIT)
    }

    /// For a front end's call. The front end has the same timeout, so leave time for the answer to reach it.
    fn of_front_end() -> Self {
        Self(TIME_LIMIT * 4 / 5)
    }
}

impl Limits {
    pub fn new(redis: Option<Redis>, clock: Clock) -> Self {
        let shards = std::array::from_fn(|_| Mutex::new(Counters::new(Counters::DEFAULT_CAPACITY / SHARDS)));
        Self { shards, redis, clock, tally: Default::default() }
    }

    pub async fn count(&self, counter: Counter, wait_budget: &mut WaitBudget) -> Count {
        let (store, count) = match &self.redis {
            // Boxed, so that this large future does not enlarge the future of every request.
            Some(redis) => Box::pin(self.count_shared(redis, counter, wait_budget)).await,
            None => (Store::Memory, self.count_here(counter)),
        };
        self.tally[store as usize][usize::from(count != Count::Within)].fetch_add(1, Relaxed);
        count
    }

    /// Runs as long as the server does.
    pub async fn stay_connected(&self) {
        if let Some(redis) = &self.redis {
            redis.stay_connected().await;
        }
    }

    /// `None` without `--redis`.
    pub fn is_redis_up(&self) -> Option<bool> {
        self.redis.as_ref().map(Redis::is_up)
    }

    /// How many counts each store has given, by their result.
    pub fn tally(&self) -> impl Iterator<Item = (&'static str, &'static str, u64)> {
        STORE_NAMES.into_iter().zip(&self.tally).flat_map(|(store, [within, over])| {
            [(store, "within", within.load(Relaxed)), (store, "over", over.load(Relaxed))]
        })
    }

    async fn count_shared(&self, redis: &Redis, counter: Counter, wait_budget: &mut WaitBudget) -> (Store, Count) {
        if let Some(refusal) = self.shard(counter).spent(counter, self.clock.now()) {
            return (Store::Memory, refusal);
        }
        let asked = Instant::now();
        let answer = redis.count(counter, wait_budget.0).await;
        wait_budget.0 = wait_budget.0.saturating_sub(asked.elapsed());
        let Some(count) = answer else { return (Store::Fallback, self.count_here(counter)) };
        self.shard(counter).record(counter, count, self.clock.now());
        (Store::Redis, count)
    }

    fn count_here(&self, counter: Counter) -> Count {
        let now = self.clock.now();
        self.shard(counter).count(counter, now)
    }

    fn shard(&self, counter: Counter) -> MutexGuard<'_, Counters> {
        let shard = &self.shards[(counter.key >> 64 ^ counter.key) as usize % SHARDS];
        shard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
