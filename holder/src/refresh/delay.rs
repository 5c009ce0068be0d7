//! How long a holder waits before it asks again. All figures are seconds.

/// The least time between two requests while the held copy is unexpired (Section 5).
pub(super) const MIN_INTERVAL: i64 = 1800;

/// The least time between two requests for a document that lives under [`MIN_INTERVAL`].
pub(super) const SHORT_LIVED_INTERVAL: i64 = 600;

/// The time between two requests for a list that is held back.
pub(super) const HELD_BACK_INTERVAL: i64 = 3600;

/// The most time between two requests.
pub(super) const MAX_INTERVAL: i64 = 86_400;

/// The longest time from a source being due until the edge uses its new copy. It covers a cron period of five minutes,
/// the fetch, KV's cache and the guard's polling, with some margin.
pub(super) const DELIVERY: i64 = 600;

const MIN_BACKOFF: i64 = 60;
const MAX_BACKOFF: i64 = 6 * 3600;

/// A random number from the caller. It keeps many holders from fetching from a publisher at the same moment.
#[derive(Clone, Copy, Debug)]
pub struct Jitter(pub u16);

impl Jitter {
    fn between(self, least: i64, most: i64) -> i64 {
        least + (most - least).max(0) * i64::from(self.0) / i64::from(u16::MAX)
    }
}

/// The wait after a copy with that lifetime arrived: about half of it, which leaves the other half for retries.
pub(super) fn renewal(lifetime: i64, jitter: Jitter) -> i64 {
    let half = (lifetime / 2).max(MIN_INTERVAL);
    let latest = (half + half / 10).min(lifetime.min(MAX_INTERVAL) - DELIVERY);
    jitter.between((latest - latest / 11).max(MIN_INTERVAL), latest)
}

/// The wait after a key directory arrived. It is the minimum, because a new key works only once it is fetched.
pub(super) fn key_renewal(jitter: Jitter) -> i64 {
    jitter.between(MIN_INTERVAL, MIN_INTERVAL + MIN_INTERVAL / 10)
}

/// The wait after a robots.txt arrived: just under an hour.
pub(super) fn robots_renewal(jitter: Jitter) -> i64 {
    jitter.between(3300, 3600)
}

/// The wait after that many attempts in a row brought no copy in force.
pub(super) fn backoff(setbacks: u32, retry_after: Option<i64>, jitter: Jitter) -> i64 {
    let doubled = MIN_BACKOFF << setbacks.saturating_sub(1).min(16);
    let least = doubled.min(MAX_BACKOFF - MAX_BACKOFF / 6);
    let least = least.max(retry_after.unwrap_or(0)).min(MAX_BACKOFF);
    jitter.between(least, (least + least / 5).min(MAX_BACKOFF))
}
