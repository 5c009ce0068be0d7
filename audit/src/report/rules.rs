//! What the report says of each rule.

use std::collections::BTreeMap;

use sailcheck_core::{Bundle, Outcome, Rule, RuleAction};
use serde::Serialize;

use super::answers::Effect;
use super::ranked;
use crate::counts::Traffic;
use crate::judge::{Crawler, Decision};
use crate::tallies::{Answered, Group, Replayed, ServiceTally};
use crate::words::{number, some_of};

/// The status of a rejection if the rule sets none.
const USUAL_STATUS: u16 = 403;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleReport {
    pub name: String,
    /// `None` for a rule that only the decision log names, and that rejected nothing.
    pub action: Option<RuleAction>,
    /// The status with which it rejects. `None` for a rule that passes, or that the bundle does not have.
    pub status: Option<u16>,
    /// Whether the rule has its own `mode = "observe"`. If so, the report's `rejected` leaves out this rule's.
    pub observed: bool,
    /// What it matches. For a limit, what it counts.
    #[serde(flatten)]
    pub traffic: Traffic,
    /// The part of `traffic` that the rule would reject. Exempt paths pass.
    pub rejected: Traffic,
    /// The part of `rejected` that the log shows as refused.
    pub refused: u64,
    /// The refuted claims among the requests that this rule decides.
    pub refuted: u64,
    /// Requests under a rate limit that could not be replayed, because the log lacks their time or address.
    pub not_replayed: u64,
    /// Requests of the rule's crawlers whose log line lacks the host or the path that the rule needs.
    pub passed_over: u64,
    /// The crawlers that the rule would reject most, then the other crawlers that it matches most.
    pub services: Vec<String>,
}

/// A rule's report while it is added up.
#[derive(Default)]
struct Sums<'t> {
    report: RuleReport,
    matched: Vec<(&'t str, u64)>,
    rejected: Vec<(&'t str, u64)>,
}

impl<'t> Sums<'t> {
    fn add(&mut self, crawler: &'t Crawler, matched: Traffic, rejected: Traffic, refused: u64) {
        self.report.traffic += matched;
        self.report.rejected += rejected;
        self.report.refused += refused;
        self.matched.push((&crawler.name, matched.requests));
        self.rejected.push((&crawler.name, rejected.requests));
    }

    fn add_decision(&mut self, decision: &'t Decision, answered: &Answered, is_rejected: bool) {
        let (rejected, refused) = if is_rejected { (answered.traffic, answered.refused) } else { Default::default() };
        self.add(&decision.crawler, answered.traffic, rejected, refused);
        self.report.action = self.report.action.or(is_rejected.then_some(RuleAction::Reject));
    }

    fn into_report(self, name: &str) -> RuleReport {
        let (mut services, matched) = (ranked(self.rejected).1, ranked(self.matched).1);
        let others: Vec<_> = matched.into_iter().filter(|name| !services.contains(name)).collect();
        services.extend(others);
        RuleReport { name: name.into(), services, ..self.report }
    }
}

/// What each rule would do, and what is rejected without one. The bundle's rules come first, in their order, and then
/// those that only the decision log names. `services` are in the order of the tallies.
pub fn rules(
    services: &[(&Crawler, &ServiceTally<'_>)],
    decisions: &[(Decision, usize)],
    limits: &[(Group, Replayed)],
    bundle: &Bundle,
) -> (Vec<RuleReport>, Traffic) {
    let configured: Vec<_> = bundle.rules().collect();
    let mut by_rule = BTreeMap::<_, Sums<'_>>::new();
    for (&(index, _), answered) in services.iter().flat_map(|(_, tally)| &tally.claims) {
        let decision = &decisions[index].0;
        let sums = by_rule.entry(decision.rule.as_deref()).or_default();
        sums.add_decision(decision, answered, decision.is_rejected);
        sums.report.refuted += if decision.outcome == Outcome::Refuted { answered.traffic.requests } else { 0 };
        if let Some(name) = &decision.observed {
            let sums = by_rule.entry(Some(name)).or_default();
            sums.add_decision(decision, answered, true);
            sums.report.observed = true;
        }
    }
    for (group, replayed) in limits {
        let sums = by_rule.entry(Some(configured[group.rule].name())).or_default();
        let refused = if group.was_refused { replayed.over.requests } else { 0 };
        sums.add(services[group.service].0, replayed.counted, replayed.over, refused);
        sums.report.not_replayed += replayed.not_replayed;
    }
    let without_rule = by_rule.remove(&None).unwrap_or_default().report.rejected;
    let configured = configured.into_iter().map(|rule| {
        let report = by_rule.remove(&Some(rule.name())).unwrap_or_default().into_report(rule.name());
        let passes = rule.action().is_a_pass();
        RuleReport {
            action: Some(rule.action()),
            status: (!passes).then(|| rule.status()),
            observed: rule.is_observed(),
            rejected: if passes && rule.is_observed() { Traffic::default() } else { report.rejected },
            passed_over: passed_over(rule, services),
            ..report
        }
    });
    let mut rules: Vec<_> = configured.collect();
    rules.extend(by_rule.into_iter().filter_map(|(name, sums)| Some(sums.into_report(name?))));
    (rules, without_rule)
}

fn passed_over(rule: Rule<'_>, services: &[(&Crawler, &ServiceTally<'_>)]) -> u64 {
    let (needs_host, needs_path) = (u64::from(rule.needs_host()), u64::from(rule.needs_path()));
    let lacking = services.iter().filter_map(|(_, tally)| {
        let requests = (needs_host * tally.without_host).max(needs_path * tally.without_path);
        (requests > 0 && rule.is_about(tally.service?)).then_some(requests)
    });
    lacking.sum()
}

impl RuleReport {
    pub(super) fn effect(&self, as_logged: bool) -> Effect<'_> {
        let is_limit = self.action == Some(RuleAction::Limit);
        let traffic = if is_limit || self.action == Some(RuleAction::Reject) { self.rejected } else { self.traffic };
        let passed = self.traffic.requests - traffic.requests;
        let whom = match (&self.services[..], self.passed_over) {
            ([], 0) => Some("matches no request".into()),
            ([], _) => None,
            (services, _) => Some(some_of(services)),
        };
        let status = self.status.filter(|&status| status != USUAL_STATUS && !is_limit);
        let remarks = [
            self.observed.then(|| "only observed".into()),
            status.map(|status| format!("status {status}")),
            whom,
            match passed - self.not_replayed {
                0 => None,
                within if is_limit => Some(format!("{} within the rate", number(within))),
                passed if as_logged => Some(format!("let {} pass", number(passed))),
                exempt => Some(format!("passes {} on exempt paths", number(exempt))),
            },
            (self.not_replayed > 0).then(|| format!("{} lack a time or an address", number(self.not_replayed))),
            (self.passed_over > 0).then(|| format!("cannot be checked for {}", number(self.passed_over))),
        ];
        let action = match (self.action, status) {
            (_, Some(300..400)) => "redirect",
            (action, _) => action.map_or("match", RuleAction::as_str),
        };
        Effect {
            name: &self.name,
            action,
            traffic,
            remark: remarks.into_iter().flatten().collect::<Vec<_>>().join("; "),
        }
    }
}
