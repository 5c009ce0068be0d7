//! Keeping within a store's daily writes.

use sailcheck_core::Timestamp;
use serde::{Deserialize, Serialize};

use crate::fetch::MAX_REDIRECTS;

/// In milliseconds. Cloudflare counts writes by the day in UTC.
const DAY: i64 = 86_400_000;

/// The writes of a run besides its sources: the state before and after, and the bundle.
pub(super) const RUN_OVERHEAD: u32 = 3;

/// When writes are scarce, a run waits until it can store this many sources. Otherwise the overhead of many small runs
/// would use up the budget.
const MIN_BATCH: u32 = 8;

/// What the platform allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(super) writes_per_day: u32,
    pub(super) subrequests_per_run: u32,
}

impl Limits {
    /// Takes the writes to the store in a day, and the requests to publishers in one run, redirects
    /// included. The error names a limit under which nothing could be fetched.
    pub fn new(writes_per_day: Option<u32>, subrequests_per_run: Option<u32>) -> Result<Self, &'static str> {
        let limits = Self {
            writes_per_day: writes_per_day.unwrap_or(Self::default().writes_per_day),
            subrequests_per_run: subrequests_per_run.unwrap_or(Self::default().subrequests_per_run),
        };
        if limits.writes_per_day < 50 {
            Err("the limit on writes per day must be 50 or more")
        } else if limits.subrequests_per_run as usize <= MAX_REDIRECTS {
            Err("the limit on subrequests per run must be 6 or more, to allow one fetch and its redirects")
        } else {
            Ok(limits)
        }
    }
}

impl Default for Limits {
    /// Cloudflare's free plan, with 100 of its 1,000 writes left for the site's own.
    fn default() -> Self {
        Self { writes_per_day: 900, subrequests_per_run: 50 }
    }
}

/// The writes of the latest day that had any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Writes {
    day: i64,
    count: u32,
}

impl Writes {
    pub(super) fn add(&mut self, count: u32, now: Timestamp) {
        *self = Self { day: now.millis().div_euclid(DAY), count: self.today(now).saturating_add(count) };
    }

    /// How many of the due sources a run may store.
    ///
    /// A quarter of the day's writes is available at midnight, and the rest accrues through the day. So a configuration
    /// that needs too many writes is refreshed all day, instead of only until noon.
    pub(super) fn affordable(self, due: usize, limits: Limits, now: Timestamp) -> usize {
        let daily = i64::from(limits.writes_per_day);
        let accrued = daily / 4 + (daily - daily / 4) * now.millis().rem_euclid(DAY) / DAY;
        let left = accrued - i64::from(self.today(now)) - i64::from(RUN_OVERHEAD);
        let left = usize::try_from(left.max(0)).unwrap_or(usize::MAX);
        if left < due.min(MIN_BATCH as usize) { 0 } else { left.min(due) }
    }

    fn today(self, now: Timestamp) -> u32 {
        if self.day == now.millis().div_euclid(DAY) { self.count } else { 0 }
    }
}
