//! Rate limits, by the generic cell rate algorithm (GCRA).
//!
//! A counter is one time: when it will be idle again. Each request that passes moves that time on by the rate's
//! interval, and a request is refused if that would put it more than a burst ahead of now. So in any span of time no
//! more pass than the burst plus the rate times that span.

use alloc::collections::{BTreeMap, BTreeSet};
use core::net::IpAddr;
use core::{fmt, mem};

use xxhash_rust::xxh64::xxh64;
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use crate::verify::address::Client;
use crate::{Bundle, Outcome, Rule, RuleAction, Service, Timestamp};

/// The longest that a request waits for a shared store of counters, in milliseconds.
pub const COUNTER_TIME_LIMIT_MS: u32 = 100;

/// The header in which a front end names the [`Counter`] that another should count on.
pub const COUNTER_HEADER: &str = "sailcheck-counter";

/// A counter can be further ahead than its burst allows after the rate was raised or the clock was set back. If it is
/// more than this too far ahead, it is reset to a spent burst. A smaller lead can come from clocks that differ.
const MAX_LEAD_MICROS: i64 = 60_000_000;

/// Set in the lower half of every key that is not a network's.
const NOT_A_NETWORK: u64 = 1 << 63;

/// Who shares a counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub enum Per {
    /// All requests of one service, from any address.
    #[default]
    Service,
    /// Those of all services of one origin.
    Operator,
    /// All that the rule matches.
    Rule,
    /// Those from one /24, or one /48.
    Network,
}

/// A counter, with the rate that it is held to. It is the same in every bundle that has a rule of that name.
///
/// It is displayed as `KEY/INTERVAL/BURST`, which [`parse`](Self::parse) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter {
    /// The upper half is a hash of the rule's name. The lower half says who shares the counter: a network, or a hash
    /// of a service's name or origin.
    pub key: u128,
    /// The time between two requests at the steady rate, in microseconds.
    pub interval_micros: u64,
    /// How many requests may come at once.
    pub burst: u32,
}

/// The result of counting a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// It is within the limit, and has used up its share.
    Within,
    /// It is over the limit, and has used up nothing.
    Over {
        /// In how many milliseconds a request would pass. It is at least 1.
        wait_ms: u64,
    },
}

impl Count {
    /// Reads what [`wait_ms`](Self::wait_ms) gives.
    pub fn from_wait_ms(wait_ms: u64) -> Self {
        if wait_ms == 0 { Self::Within } else { Self::Over { wait_ms } }
    }

    /// The count as one number, which is how a store answers. It is zero within the limit.
    pub fn wait_ms(self) -> u64 {
        match self {
            Self::Within => 0,
            Self::Over { wait_ms } => wait_ms,
        }
    }
}

impl Rule<'_> {
    /// Confirmed requests have a counter of their own, so that an impostor cannot spend a genuine crawler's allowance.
    pub(crate) fn counter(&self, service: Service<'_>, outcome: Outcome, client: &Client) -> Counter {
        let sharer = match (self.record.per, client.address) {
            (Per::Service, _) => sharer_named(service.name()),
            (Per::Operator, _) => sharer_named(service.origin()),
            (Per::Rule, _) => NOT_A_NETWORK,
            (Per::Network, Some(IpAddr::V4(address))) => 1 << 48 | u64::from(address.to_bits() >> 8),
            (Per::Network, Some(IpAddr::V6(address))) => 2 << 48 | (address.to_bits() >> 80) as u64,
            (Per::Network, None) => 3 << 48,
        };
        self.counter_of(outcome == Outcome::Confirmed, sharer)
    }

    fn counter_of(&self, is_confirmed: bool, sharer: u64) -> Counter {
        let key = u128::from(xxh64(self.name().as_bytes(), u64::from(is_confirmed))) << 64 | u128::from(sharer);
        Counter { key, interval_micros: self.record.interval_micros.get(), burst: self.record.burst.get() }
    }
}

fn sharer_named(name: &str) -> u64 {
    NOT_A_NETWORK | xxh64(name.as_bytes(), 0)
}

/// The counters that a bundle's rules can ask for. A server that counts for others takes no other.
#[derive(Clone, Debug)]
pub struct KnownCounters {
    /// By the upper half of a key.
    rules: BTreeMap<u64, (Counter, Per)>,
    /// The lower halves that stand for a service or an operator.
    sharers: BTreeSet<u64>,
}

impl KnownCounters {
    /// The counters of this bundle.
    pub fn of(bundle: &Bundle) -> Self {
        let limits = bundle.rules().filter(|rule| rule.action() == RuleAction::Limit);
        let counters = limits.flat_map(|rule| [false, true].map(|it| (rule.counter_of(it, 0), rule.record.per)));
        Self {
            rules: counters.map(|(counter, per)| ((counter.key >> 64) as u64, (counter, per))).collect(),
            sharers: bundle
                .services()
                .flat_map(|service| [service.name(), service.origin()])
                .map(sharer_named)
                .collect(),
        }
    }

    /// The counter with that key, at the rate that this bundle gives it.
    pub fn get(&self, asked: Counter) -> Option<Counter> {
        let &(counter, per) = self.rules.get(&((asked.key >> 64) as u64))?;
        let is_known = match per {
            Per::Service | Per::Operator => self.sharers.contains(&(asked.key as u64)),
            Per::Rule => asked.key as u64 == NOT_A_NETWORK,
            Per::Network => asked.is_of_network(),
        };
        is_known.then_some(Counter { key: asked.key, ..counter })
    }
}

impl Counter {
    /// Counts a request, for a store that keeps each counter's `idle_at`: microseconds since the epoch, or zero for a
    /// new counter. The store may forget a counter once that time has passed.
    pub fn count(&self, idle_at: &mut i64, now: Timestamp) -> Count {
        let (now, interval, span) = (micros(now), self.interval(), self.span());
        if idle_at.saturating_sub(now) > span.saturating_add(MAX_LEAD_MICROS) {
            *idle_at = now.saturating_add(span);
        }
        let next = now.max(*idle_at).saturating_add(interval);
        match u64::try_from(next.saturating_sub(now).saturating_sub(span)) {
            Ok(excess @ 1..) => Count::Over { wait_ms: excess.div_ceil(1000) },
            _ => {
                *idle_at = next;
                Count::Within
            }
        }
    }

    /// The refusal, if a front end's own `idle_at` shows that the counter is spent, so that no store need be asked.
    pub fn spent(&self, idle_at: &mut i64, now: Timestamp) -> Option<Count> {
        let mut after = *idle_at;
        let refusal = Some(self.count(&mut after, now)).filter(|&count| count != Count::Within)?;
        *idle_at = after;
        Some(refusal)
    }

    /// Notes in a front end's own `idle_at` what a shared store has answered.
    pub fn record(&self, idle_at: &mut i64, count: Count, now: Timestamp) {
        match count {
            Count::Within => _ = self.count(idle_at, now),
            Count::Over { wait_ms } => {
                let wait = i64::try_from(wait_ms.saturating_mul(1000)).unwrap_or(i64::MAX);
                let lead = wait.saturating_add(self.span().saturating_sub(self.interval()));
                *idle_at = micros(now).saturating_add(lead);
            }
        }
    }

    /// Whether it is one network's. Clients can make any number of those, so a store keeps them apart from the others.
    pub fn is_of_network(&self) -> bool {
        self.key as u64 & NOT_A_NETWORK == 0
    }

    /// Reads what it displays as.
    pub fn parse(text: &str) -> Option<Self> {
        let (key, rate) = text.split_once('/')?;
        let (interval, burst) = rate.split_once('/')?;
        let key = u128::from_str_radix(key, 16).ok()?;
        Some(Self { key, interval_micros: interval.parse().ok()?, burst: burst.parse().ok()? })
    }

    fn interval(&self) -> i64 {
        self.interval_micros.try_into().unwrap_or(i64::MAX)
    }

    /// How far ahead a whole burst puts it.
    fn span(&self) -> i64 {
        self.interval().saturating_mul(self.burst.into())
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}/{}/{}", self.key, self.interval_micros, self.burst)
    }
}

fn micros(time: Timestamp) -> i64 {
    time.millis().saturating_mul(1000)
}

/// Counters in memory. They outlive a bundle.
///
/// A front end without a shared store only calls [`count`](Self::count). With one, it asks [`spent`](Self::spent),
/// then the store, and then calls [`record`](Self::record), or `count` if the store failed.
#[derive(Clone, Debug)]
pub struct Counters {
    /// Apart, so that a flood of networks cannot evict a service's counter.
    services: Generations,
    networks: Generations,
    generation_size: usize,
}

/// When the newer map is full it replaces the older. A counter that is in use always moves to the newer.
#[derive(Clone, Debug, Default)]
struct Generations {
    newer: BTreeMap<[u64; 2], i64>,
    older: BTreeMap<[u64; 2], i64>,
}

impl Default for Counters {
    fn default() -> Self {
        Self::new(Self::DEFAULT_CAPACITY)
    }
}

impl Counters {
    /// How many networks are remembered by default. They take about 10 MB.
    pub const DEFAULT_CAPACITY: usize = 200_000;

    /// Remembers at most that many networks, and as many other counters. At least the half that was used last is kept.
    pub fn new(capacity: usize) -> Self {
        let (services, networks) = Default::default();
        Self { services, networks, generation_size: capacity.div_ceil(2) }
    }

    /// Counts a request here.
    pub fn count(&mut self, counter: Counter, now: Timestamp) -> Count {
        counter.count(self.idle_at(counter), now)
    }

    /// The refusal, if the counter is known to be spent, so that no store need be asked.
    pub fn spent(&mut self, counter: Counter, now: Timestamp) -> Option<Count> {
        counter.spent(self.idle_at(counter), now)
    }

    /// Notes what a shared store has answered.
    pub fn record(&mut self, counter: Counter, count: Count, now: Timestamp) {
        counter.record(self.idle_at(counter), count, now);
    }

    fn idle_at(&mut self, counter: Counter) -> &mut i64 {
        let key = [(counter.key >> 64) as u64, counter.key as u64];
        let Generations { newer, older } =
            if counter.is_of_network() { &mut self.networks } else { &mut self.services };
        let known = older.remove(&key);
        if newer.len() >= self.generation_size && !newer.contains_key(&key) {
            *older = mem::take(newer);
        }
        newer.entry(key).or_insert(known.unwrap_or(0))
    }
}
