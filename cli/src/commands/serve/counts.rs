//! What `/verify` has answered. It is counted by name, so the counts outlive a bundle.
//!
//! Counting takes no lock, and allocates only for the first request with its labels.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use papaya::{Equivalent, HashMap};
use sailcheck_core::{Action, DnsResult, Verdict};

/// The labels of a verdict's count. Only the configuration gives their values, so no client can add a series.
pub const LABELS: [&str; 4] = ["outcome", "service", "category", "rule"];

const DNS_RESULTS: [DnsResult; 3] = [DnsResult::Passes, DnsResult::Denies, DnsResult::Fails];

#[derive(Default)]
pub struct Counts {
    /// Most requests, which need no lookup.
    unclaimed: AtomicU64,
    claimed: HashMap<Labels<String>, Count<AtomicU64>>,
    dns: [AtomicU64; DNS_RESULTS.len()],
}

#[derive(Default)]
pub struct Count<N> {
    pub requests: N,
    pub rejections: N,
}

/// The values of [`LABELS`].
#[derive(PartialEq, Eq, Hash)]
struct Labels<S>([S; LABELS.len()]);

impl Counts {
    pub fn note_verdict(&self, verdict: &Verdict<'_>) {
        if verdict.key() == Verdict::NO_CLAIM.key() {
            self.unclaimed.fetch_add(1, Relaxed);
            return;
        }
        let (labels, claimed) = (Labels::of(verdict), self.claimed.pin());
        let first = || claimed.get_or_insert_with(Labels(labels.0.map(String::from)), Count::default);
        let count = claimed.get(&labels).unwrap_or_else(first);
        count.requests.fetch_add(1, Relaxed);
        count.rejections.fetch_add(u64::from(verdict.action() == Action::Reject), Relaxed);
    }

    pub fn note_dns(&self, result: DnsResult) {
        for (_, count) in DNS_RESULTS.iter().zip(&self.dns).filter(|(kind, _)| **kind == result) {
            count.fetch_add(1, Relaxed);
        }
    }

    /// By the values of [`LABELS`].
    pub fn verdicts(&self) -> BTreeMap<[String; LABELS.len()], Count<u64>> {
        let mut all = BTreeMap::new();
        for (labels, Count { requests, rejections }) in &self.claimed.pin() {
            all.insert(
                labels.0.clone(),
                Count { requests: requests.load(Relaxed), rejections: rejections.load(Relaxed) },
            );
        }
        let unclaimed = Labels::of(&Verdict::NO_CLAIM).0.map(String::from);
        all.entry(unclaimed).or_default().requests += self.unclaimed.load(Relaxed);
        all
    }

    pub fn dns_results(&self) -> impl Iterator<Item = (DnsResult, u64)> {
        DNS_RESULTS.into_iter().zip(self.dns.iter().map(|count| count.load(Relaxed)))
    }
}

impl<'b> Labels<&'b str> {
    fn of(verdict: &Verdict<'b>) -> Self {
        let service = verdict.service();
        Self([
            verdict.outcome().as_str(),
            service.map_or("", |service| service.name()),
            service.and_then(|service| service.category()).unwrap_or_default(),
            verdict.rule().map_or("", |rule| rule.name()),
        ])
    }
}

impl Equivalent<Labels<String>> for Labels<&str> {
    fn equivalent(&self, key: &Labels<String>) -> bool {
        self.0 == key.0
    }
}
