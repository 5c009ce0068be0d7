//! The polling state of one bundle, shared by all of a proxy's threads, including when the next poll is due.
//!
//! The due time also serves as a lease. A thread takes the lease by moving the due time past the end of its own poll.
//! If that thread never reports back, the poll simply becomes due again.

use sailcheck_core::Timestamp;
use serde::{Deserialize, Serialize};

use crate::settings::Remote;

/// How long a lease lasts beyond the poll's timeout, so that a busy thread has time to read the response.
const LEASE_GRACE_MILLIS: i64 = 2_000;
/// Without a bundle, the wait after a failure starts here and doubles.
const FIRST_RETRY_MILLIS: i64 = 100;
const LONGEST_RETRY_WITHOUT_BUNDLE_MILLIS: i64 = 1_000;
/// With a long polling period, one failure should not delay the next poll by the whole period.
const LONGEST_RETRY_MILLIS: i64 = 60_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// When a thread may next take the lease, in milliseconds since the epoch.
    due: i64,
    /// When the last good poll ended or, before there was one, when the first began.
    good_at: Option<i64>,
    /// Failed polls since then.
    failures: u32,
    /// Why the last poll failed, if it did.
    pub complaint: Option<String>,
    /// The fingerprint of the published bundle.
    pub generation: Option<u64>,
    /// The fingerprint of the bundle that the server last offered. The published bundle may have extra sources, carried
    /// over from an earlier one.
    pub offered: Option<u64>,
    /// The server's tag for the offered bundle.
    pub etag: Option<String>,
}

impl Ledger {
    /// The ledger with the lease taken, if a poll is due.
    pub fn leased(&self, remote: &Remote, now: Timestamp) -> Option<Self> {
        let lease = remote.timeout_millis + LEASE_GRACE_MILLIS;
        // No wait is this long, so the clock was set back. The factor of two allows for threads reading the clock at
        // different moments.
        let clock_went_back = self.due > later(now, 2 * lease.max(remote.poll_millis));
        (self.due <= now.millis() || clock_went_back).then(|| Self {
            due: later(now, lease),
            good_at: self.good_at.or(Some(now.millis())),
            ..self.clone()
        })
    }

    pub fn succeed(&mut self, remote: &Remote, now: Timestamp) {
        self.due = later(now, remote.poll_millis);
        self.good_at = Some(now.millis());
        self.failures = 0;
        self.complaint = None;
    }

    pub fn fail(&mut self, remote: &Remote, now: Timestamp, complaint: String) {
        let wait = match self.generation {
            Some(_) => LONGEST_RETRY_MILLIS,
            None => (FIRST_RETRY_MILLIS << self.failures.min(8)).min(LONGEST_RETRY_WITHOUT_BUNDLE_MILLIS),
        };
        self.due = later(now, wait.min(remote.poll_millis));
        self.failures = self.failures.saturating_add(1);
        self.complaint = Some(complaint);
    }

    pub fn seconds_since_good_poll(&self, now: Timestamp) -> i64 {
        self.good_at.map_or(0, |at| now.seconds_since(Timestamp::from_millis(at)))
    }
}

fn later(now: Timestamp, millis: i64) -> i64 {
    now.millis().saturating_add(millis)
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: i64 = 1_800_000_000_000;

    fn at(millis: i64) -> Timestamp {
        Timestamp::from_millis(START + millis)
    }

    fn polling_every(poll_millis: i64) -> Remote {
        Remote { cluster: "c".into(), authority: "a".into(), path: "/".into(), poll_millis, timeout_millis: 10_000 }
    }

    #[track_caller]
    fn assert_due(ledger: &Ledger, remote: &Remote, millis: i64) {
        assert_eq!(ledger.leased(remote, at(millis - 1)), None);
        assert!(ledger.leased(remote, at(millis)).is_some());
    }

    #[test]
    fn a_lease_that_is_never_returned_expires() {
        let remote = polling_every(60_000);
        assert_due(&Ledger::default().leased(&remote, at(0)).unwrap(), &remote, 12_000);
    }

    #[test]
    fn failures_are_retried_quickly_until_there_is_a_bundle() {
        let remote = polling_every(60_000);
        let mut ledger = Ledger::default();
        for wait in [100, 200, 400, 800].into_iter().chain([1_000; 100]) {
            ledger.fail(&remote, at(0), "down".into());
            assert_due(&ledger, &remote, wait);
        }
    }

    #[test]
    fn with_a_bundle_a_failure_waits_a_period_or_a_minute() {
        for (period, retry) in [(5_000, 5_000), (3_600_000, 60_000)] {
            let remote = polling_every(period);
            let mut ledger = Ledger { generation: Some(1), ..Ledger::default() };
            ledger.succeed(&remote, at(0));
            assert_due(&ledger, &remote, period);
            ledger.fail(&remote, at(period), "down".into());
            assert_due(&ledger, &remote, period + retry);
            assert_eq!(ledger.seconds_since_good_poll(at(period)), period / 1000);
        }
    }

    #[test]
    fn a_clock_that_is_set_back_does_not_stop_the_polls() {
        let remote = polling_every(60_000);
        let mut ledger = Ledger::default();
        ledger.succeed(&remote, at(0));
        assert_eq!(ledger.leased(&remote, at(-50)), None);
        assert!(ledger.leased(&remote, at(-3_600_000)).is_some());
    }
}
