//! Counts of the verdicts from `/verify`. They are keyed by name, so they survive a new bundle.
//!
//! Counting takes no lock. It allocates only the first time that a set of labels appears.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use papaya::{Equivalent, HashMap};
use sailcheck_core::{DnsResult, Verdict};

/// The labels of a verdict's count. Only the configuration gives their values, so no client can add a series.
pub const LABELS: [&str; 4] = ["outcome", "service", "category", "rule"];

const DNS_RESULTS: [DnsResult; 3] = [DnsResult::Passes, DnsResult::Denies, DnsResult::Fails];

#[derive(Default)]
pub struct Counts {
    /// Requests without a claim. These are the most common, so they skip the map.
    unclaimed: AtomicU64,
    claimed: HashMap<Labels<String>, AtomicU64>,
    dns: [AtomicU64; DNS_RESULTS.len()],
}

/// The labels that identify one count.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Labels<S> {
    /// The values of [`LABELS`].
    pub values: [S; LABELS.len()],
    /// The HTTP status, if the request was rejected.
    pub status: Option<u16>,
    /// The name of the observed rule.
    pub observed: Option<S>,
}

impl Counts {
    pub fn note_verdict(&self, verdict: &Verdict<'_>) {
        if verdict.key() == Verdict::NO_CLAIM.key() {
            self.unclaimed.fetch_add(1, Relaxed);
            return;
        }
        let (labels, claimed) = (Labels::of(verdict), self.claimed.pin());
        let first = || claimed.get_or_insert_with(labels.to_owned_labels(), AtomicU64::default);
        claimed.get(&labels).unwrap_or_else(first).fetch_add(1, Relaxed);
    }

    pub fn note_dns(&self, result: DnsResult) {
        for (_, count) in DNS_RESULTS.iter().zip(&self.dns).filter(|(kind, _)| **kind == result) {
            count.fetch_add(1, Relaxed);
        }
    }

    pub fn verdicts(&self) -> Vec<(Labels<String>, u64)> {
        let mut all = vec![(Labels::of(&Verdict::NO_CLAIM).to_owned_labels(), self.unclaimed.load(Relaxed))];
        all.extend(self.claimed.pin().iter().map(|(labels, count)| (labels.clone(), count.load(Relaxed))));
        all
    }

    pub fn dns_results(&self) -> impl Iterator<Item = (DnsResult, u64)> {
        DNS_RESULTS.into_iter().zip(self.dns.iter().map(|count| count.load(Relaxed)))
    }
}

impl<'b> Labels<&'b str> {
    fn of(verdict: &Verdict<'b>) -> Self {
        let service = verdict.service();
        let values = [
            verdict.outcome().as_str(),
            service.map_or("", |service| service.name()),
            service.and_then(|service| service.category()).unwrap_or_default(),
            verdict.rule().map_or("", |rule| rule.name()),
        ];
        Self { values, status: verdict.status(), observed: verdict.observed().map(|rule| rule.name()) }
    }

    fn to_owned_labels(&self) -> Labels<String> {
        Labels { values: self.values.map(String::from), status: self.status, observed: self.observed.map(String::from) }
    }
}

impl Equivalent<Labels<String>> for Labels<&str> {
    fn equivalent(&self, key: &Labels<String>) -> bool {
        self.values == key.values && self.status == key.status && self.observed == key.observed.as_deref()
    }
}
