//! What the report says of each crawler.

use std::collections::BTreeMap;

use sailcheck_core::{Outcome, Reason, Service};

use super::{Doubt, ServiceReport, busiest_first, ranked};
use crate::counts::Counts;
use crate::judge::{Crawler, Decision};
use crate::tallies::{Answered, Group, ServiceTally};
use crate::trust::Caveat;

impl ServiceReport {
    /// Its networks, paths and times are added later. `decisions` are those of the tallies.
    pub(super) fn of(
        crawler: &Crawler,
        tally: &ServiceTally<'_>,
        decisions: &[(Decision, usize)],
        asks_dns: bool,
    ) -> Self {
        let mut report = Self {
            origin: crawler.origin.clone(),
            service: crawler.name.clone(),
            category: crawler.category.clone(),
            exhaustive: tally.service.is_some_and(|service| service.is_exhaustive()),
            mentions: tally.mentions,
            ..Self::default()
        };
        for (&(index, caveat), answered) in &tally.claims {
            let decision = &decisions[index].0;
            report.add(decision, caveat, answered);
            report.doubts.extend(why_undecided(decision, caveat, tally.service, asks_dns).map(|why| Doubt {
                outcome: decision.outcome.as_str(),
                why,
                requests: answered.traffic.requests,
                services: vec![crawler.name.clone()],
            }));
        }
        report.doubts = merged(&report.doubts);
        report
    }

    /// Adds requests that are over an enforced limit.
    pub(super) fn add_limited(&mut self, group: &Group, requests: u64) {
        self.limited += requests;
        self.rejected += requests;
        self.own_rejected += if group.is_impostor { 0 } else { requests };
        self.rejected_and_refused += if group.was_refused { requests } else { 0 };
    }

    fn add(&mut self, decision: &Decision, caveat: Option<Caveat>, answered: &Answered) {
        let requests = answered.traffic.requests;
        let rejected = if decision.is_rejected { requests } else { 0 };
        let counts = Counts::of(decision.outcome, caveat == Some(Caveat::TooOld), requests);
        self.counts += counts;
        self.rejected += rejected;
        self.rejected_and_refused += rejected.min(answered.refused);
        if counts.impostors > 0 {
            self.impostors += answered;
        } else {
            self.own += answered;
            self.own_rejected += rejected;
        }
        match caveat {
            Some(Caveat::TooOld) => self.outdated += requests,
            Some(Caveat::Balancer) => self.proxied += requests,
            Some(Caveat::NoneConfirmed) => {
                self.proxied += requests;
                self.doubted += requests;
            }
            Some(Caveat::Masked) => self.masked += requests,
            Some(Caveat::HostName) => self.host_names += requests,
            None if decision.is_logged => {}
            None if decision.has(Reason::NoAddress) => self.addressless += requests,
            None => {}
        }
        decision.reasons.iter().for_each(|reason| *self.reasons.entry(reason.clone()).or_default() += requests);
    }
}

/// Why a claim is neither confirmed nor refuted, as a clause.
fn why_undecided(
    decision: &Decision,
    caveat: Option<Caveat>,
    service: Option<Service<'_>>,
    asks_dns: bool,
) -> Option<&'static str> {
    let skipped_dns = !asks_dns && !decision.is_logged;
    let dns_would_decide =
        service.is_some_and(|service| service.has_complete_evidence() && !service.hosts().is_empty());
    Some(match (decision.outcome, caveat) {
        (Outcome::Confirmed | Outcome::Refuted | Outcome::NoClaim, _) => return None,
        (_, Some(Caveat::TooOld)) => "the request is too old to tell by today's lists and DNS",
        (_, Some(Caveat::Balancer)) => "the address seems to be your load balancer's",
        (_, Some(Caveat::NoneConfirmed)) => "no claim at all is confirmed, so the address may be a proxy's",
        (_, Some(Caveat::Masked)) => "the address is anonymised",
        (_, Some(Caveat::HostName)) => "the log has a host name in place of the address",
        _ if decision.has(Reason::NameOnly) => "its operator publishes no way to verify it",
        (Outcome::Unconfirmed, _) if dns_would_decide && skipped_dns => "reverse DNS would decide, and was not asked",
        (Outcome::Unconfirmed, _) => decision.why_not_refuted.unwrap_or("nothing confirmed it or ruled it out"),
        _ if decision.has(Reason::NoAddress) => "the address is missing, not public, or a proxy's",
        _ if decision.has(Reason::NoDns) && skipped_dns => "only reverse DNS can tell, and was not asked",
        _ if decision.has(Reason::NoDns) => "only reverse DNS can tell, and it gave no answer",
        _ if decision.has(Reason::UnknownService) => "the operator's document does not list the name",
        _ => "the bundle has no usable copy of its list or document",
    })
}

/// One doubt for each reason.
pub fn merged<'d>(doubts: impl IntoIterator<Item = &'d Doubt>) -> Vec<Doubt> {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for doubt in doubts {
        let parts = doubt.services.iter().map(|service| (&**service, doubt.requests));
        by_reason.entry((doubt.outcome, doubt.why)).or_default().extend(parts);
    }
    let doubts = by_reason.into_iter().map(|((outcome, why), parts)| {
        let (requests, services) = ranked(parts);
        Doubt { outcome, why, requests, services }
    });
    busiest_first(doubts, |doubt| doubt.requests)
}
