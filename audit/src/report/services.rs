//! What the report says of each crawler and of each rule.

use std::collections::BTreeMap;

use sailcheck_core::{Bundle, Outcome, Reason, RuleAction, Service};

use super::{Doubt, RuleReport, ServiceReport, busiest_first, ranked};
use crate::counts::Counts;
use crate::judge::{Crawler, Decision};
use crate::tallies::{Answered, ServiceTally};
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
            report.doubts.extend(why_open(decision, caveat, tally.service, asks_dns).map(|why| Doubt {
                outcome: decision.outcome.as_str(),
                why,
                requests: answered.traffic.requests,
                services: vec![crawler.name.clone()],
            }));
        }
        report.doubts = merged(&report.doubts);
        report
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
            Some(Caveat::Masked) => self.masked += requests,
            Some(Caveat::HostName) => self.host_names += requests,
            None if decision.is_logged => {}
            None if decision.has(Reason::NoAddress) => self.addressless += requests,
            None if decision.has(Reason::NameOnly) => {}
            None => self.failed += counts.refuted + counts.unconfirmed,
        }
        decision.reasons.iter().for_each(|reason| *self.reasons.entry(reason.clone()).or_default() += requests);
    }
}

/// Why a claim is neither confirmed nor refuted, as a clause.
fn why_open(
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
        (_, Some(Caveat::Masked)) => "the address is anonymised",
        (_, Some(Caveat::HostName)) => "the log has a host name in place of the address",
        _ if decision.has(Reason::NameOnly) => "its operator publishes nothing by which to tell",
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

/// What each rule would do, and what is done without one. The bundle's rules come first, in their order, and then
/// those that only the decision log names.
pub fn rules<'t>(
    tallies: impl Iterator<Item = &'t ServiceTally<'t>>,
    decisions: &[(Decision, usize)],
    bundle: &Bundle,
) -> (Vec<RuleReport>, RuleReport) {
    let mut by_rule = BTreeMap::<_, (RuleReport, Vec<_>)>::new();
    for (&(index, _), answered) in tallies.flat_map(|tally| &tally.claims) {
        let decision = &decisions[index].0;
        let (rule, services) = by_rule.entry(decision.rule.as_deref()).or_default();
        rule.traffic += answered.traffic;
        rule.refuted += if decision.outcome == Outcome::Refuted { answered.traffic.requests } else { 0 };
        services.push((&*decision.crawler.name, answered.traffic.requests));
        if decision.is_rejected {
            rule.action = Some(RuleAction::Reject);
            rule.rejected += answered.traffic;
            rule.refused += answered.refused;
        }
    }
    let named = |name: &str, (rule, services): (RuleReport, _)| RuleReport {
        name: name.into(),
        services: ranked(services).1,
        ..rule
    };
    let (without_rule, _) = by_rule.remove(&None).unwrap_or_default();
    let configured = bundle.rules().map(|rule| {
        let sums = by_rule.remove(&Some(rule.name())).unwrap_or_default();
        RuleReport { action: Some(rule.action()), ..named(rule.name(), sums) }
    });
    let mut rules: Vec<_> = configured.collect();
    rules.extend(by_rule.into_iter().filter_map(|(name, sums)| Some(named(name?, sums))));
    (rules, without_rule)
}
