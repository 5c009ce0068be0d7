//! What is kept of the requests, in bounded memory. They come in the order of the logs, so equal logs give equal tallies.

mod crawlers;
mod limits;
mod paths;
mod refusals;
mod robots;
mod services;
mod visitors;

use std::collections::BTreeMap;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use sailcheck_core::{Bundle, Outcome, Prefix, Rule, VerdictKey};

use crate::client::network_of;
use crate::counts::{Counts, Traffic};
use crate::formats::LoggedVerdict;
use crate::headers::Classifier;
use crate::judge::{Crawler, Decision, Request};
use crate::reading::{Claim, Digest};
use crate::settings::Settings;
use crate::settle::{Settled, SourceDates};
use crate::tally::Tally;
use crate::timeline::Timeline;
use crate::trust::Caveat;
pub use crawlers::{Crawlers, UnknownCrawler, UserAgents, one_line};
pub use limits::{Group, Limits, Replayed};
pub use paths::{Fetcher, PathCount, Paths};
pub use refusals::Refusals;
pub use robots::{Conduct, Identity, RobotsReport};
use robots::{RobotsTally, Sender};
pub use services::{Answered, ServiceTally};
pub use visitors::{FEWEST_FROM_A_BUSY_NETWORK, Visitors};

/// The pairs of a name and a network that are counted exactly.
const MAX_NETWORKS: usize = 100_000;

/// Far more different verdicts than a decision log has. Past this, a line with a new one is judged by the bundle.
const MAX_LOGGED_VERDICTS: usize = 5000;

pub struct Tallies<'b> {
    pub bundle: &'b Bundle,
    rules: Vec<Rule<'b>>,
    source_dates: SourceDates,
    pub traffic: Traffic,
    /// Each different verdict once, with the index of its crawler in `services`.
    pub decisions: Vec<(Decision, usize)>,
    /// Both lead to an index in `decisions`.
    judged: HashMap<VerdictKey, usize>,
    logged: HashMap<LoggedVerdict, usize>,
    pub services: IndexMap<Crawler, ServiceTally<'b>, RandomState>,
    /// From where a service's name came without being confirmed.
    pub networks: Tally<(usize, Prefix), NetworkCounts>,
    pub paths: Paths,
    pub timeline: Timeline,
    /// Each with whether a rule has rejected it.
    pub rejected: UserAgents<bool>,
    pub refusals: Refusals,
    pub limits: Limits,
    /// `None` without a robots.txt.
    pub robots: Option<RobotsTally<'b>>,
    pub crawlers: Crawlers,
    pub visitors: Visitors,
    /// The visits that each operator's products sent, by its index among the referrers.
    pub referred: BTreeMap<usize, u64>,
}

#[derive(Default)]
pub struct NetworkCounts {
    pub refuted: u64,
    pub outdated: u64,
    /// Refuted, and not too old to tell.
    pub impostors: u64,
}

impl<'b> Tallies<'b> {
    pub fn new(bundle: &'b Bundle, settings: &'b Settings) -> Self {
        Self {
            bundle,
            rules: bundle.rules().collect(),
            source_dates: SourceDates::of(bundle),
            traffic: Traffic::default(),
            decisions: Vec::new(),
            judged: HashMap::default(),
            logged: HashMap::default(),
            services: IndexMap::default(),
            networks: Tally::new(MAX_NETWORKS),
            paths: Paths::new(),
            timeline: Timeline::default(),
            rejected: UserAgents::new(),
            refusals: Refusals::new(),
            limits: Limits::new(),
            robots: settings.has_robots(bundle).then(|| RobotsTally::new(bundle, settings)),
            crawlers: Crawlers::new(),
            visitors: Visitors::new(),
            referred: BTreeMap::new(),
        }
    }

    pub fn add_all_but_claims(&mut self, digest: &Digest) {
        self.traffic += digest.traffic;
        digest.times.iter().for_each(|&run| self.timeline.cover(run));
        for user_agent in digest.user_agents.iter().filter(|it| it.unclaimed.requests > 0) {
            self.crawlers.add(digest.text_of(user_agent), user_agent.kind, user_agent.unclaimed);
        }
        for visitor in &digest.visitors {
            self.visitors.add(
                visitor.address,
                digest.text_of(&digest.user_agents[visitor.user_agent]),
                visitor.traffic,
            );
        }
        digest.referred.iter().for_each(|&operator| *self.referred.entry(operator).or_default() += 1);
    }

    pub fn add_claim(&mut self, claim: &Claim<'_>, settled: Settled, classifier: &Classifier<'_>) {
        let Some(index) = self.decision_index(claim.logged, settled.key) else {
            return self.add_other_crawler(claim, classifier, false);
        };
        let (decision, service) = &self.decisions[index];
        let tally = &mut self.services[*service];
        if decision.is_mere_mention {
            tally.mentions += 1;
            return self.add_other_crawler(claim, classifier, false);
        }
        let may_be_too_old = matches!(decision.outcome, Outcome::Refuted | Outcome::Unconfirmed) && !decision.is_logged;
        let is_too_old =
            may_be_too_old && tally.service.is_some_and(|it| self.source_dates.are_long_after(it, claim.request.time));
        let settled = Settled { caveat: settled.caveat.or(is_too_old.then_some(Caveat::TooOld)), ..settled };
        let (is_generic, is_rejected) = (decision.crawler.is_generic(), decision.is_rejected);
        self.add_to_rules(index, claim, &settled);
        if is_generic {
            self.add_other_crawler(claim, classifier, is_rejected);
        } else {
            self.add_named_claim(index, &claim.request, settled.caveat == Some(Caveat::TooOld));
        }
    }

    /// What the rules and the server did with a request. `index` is that of its decision.
    fn add_to_rules(&mut self, index: usize, claim: &Claim<'_>, &Settled { caveat, limits, .. }: &Settled) {
        let (request, &(ref decision, service)) = (&claim.request, &self.decisions[index]);
        let was_refused = refusals::was_refused(decision, request.status);
        let tally = &mut self.services[service];
        let answered = tally.claims.entry((index, caveat)).or_default();
        answered.traffic += Traffic::one(request.bytes);
        answered.statuses.add(request.status);
        answered.refused += u64::from(was_refused);
        tally.without_host += u64::from(request.host.is_empty() && !decision.is_logged);
        tally.without_path += u64::from(request.target.is_empty() && !decision.is_logged);

        let is_impostor = decision.outcome == Outcome::Refuted && caveat != Some(Caveat::TooOld);
        let has_address = request.address.is_some() && matches!(caveat, None | Some(Caveat::TooOld));
        for (rule, counter) in limits.into_iter().flatten() {
            self.limits.add(Group { rule, service, is_impostor, was_refused }, counter, request, has_address);
        }
        let [observed_limit, limit] = limits.map(|limit| limit.map(|(rule, _)| self.rules[rule].name()));
        if decision.crawler.is_generic() {
            let rules = [decision.rule.as_deref(), limit, decision.observed.as_deref(), observed_limit];
            self.crawlers.add_rules(request.user_agent, claim.kind, rules.into_iter().flatten());
        } else if was_refused && refusals::is_genuine(decision) {
            self.refusals.add(service, decision, limit, request);
        }
        if decision.is_rejected {
            self.rejected.add(request.user_agent, 1, |by_rule| *by_rule |= decision.rule.is_some());
        }
    }

    /// Its traffic is already counted, by its header.
    fn add_other_crawler(&mut self, claim: &Claim<'_>, classifier: &Classifier<'_>, is_rejected: bool) {
        if let Some(robots) = self.robots.as_mut().filter(|_| claim.kind.is_crawler()) {
            let category = classifier.category(claim.kind).unwrap_or_default();
            let sender = Sender { name: claim.name, category, identity: Identity::Unverified, is_configured: false };
            robots.add(&sender, &claim.request, is_rejected);
        }
    }

    /// Where a claim of a configured name came from and went, and when.
    fn add_named_claim(&mut self, index: usize, request: &Request<'_>, is_outdated: bool) {
        let &(ref decision @ Decision { outcome, .. }, service) = &self.decisions[index];
        let is_refuted = outcome == Outcome::Refuted;
        let is_outside = is_refuted || outcome == Outcome::Unconfirmed;
        if let Some(address) = request.address.filter(|_| is_outside) {
            self.networks.add(&(service, network_of(address)), 1, |network| {
                network.refuted += u64::from(is_refuted);
                network.outdated += u64::from(is_outdated);
                network.impostors += u64::from(is_refuted && !is_outdated);
            });
        }
        if !(is_refuted && is_outdated) {
            self.paths.add(if is_refuted { Fetcher::Impostors } else { Fetcher::Service(service) }, request.target);
        }
        if let Some(time) = request.time {
            self.timeline.add(service, time, Counts::of(outcome, is_outdated, 1));
        }
        if let Some(robots) = &mut self.robots {
            let identity = match outcome {
                Outcome::Confirmed => Identity::Confirmed,
                Outcome::Refuted if !is_outdated => Identity::Impostor,
                _ => Identity::Unverified,
            };
            let (name, category) = (decision.crawler.name.as_bytes(), decision.crawler.category.as_deref());
            let sender = Sender { name, category: category.unwrap_or_default(), identity, is_configured: true };
            let is_disallowed = robots.add(&sender, request, decision.is_rejected);
            self.services[service].disallowed += u64::from(is_disallowed && identity != Identity::Impostor);
        }
    }

    /// The index in `decisions` of the logged verdict, or else of the bundle's. `None` if it names no crawler.
    fn decision_index(&mut self, logged: Option<&LoggedVerdict>, key: VerdictKey) -> Option<usize> {
        if let Some(verdict) = logged {
            if let Some(&index) = self.logged.get(verdict) {
                return Some(index);
            }
            if self.logged.len() < MAX_LOGGED_VERDICTS {
                let index = self.add_decision(Decision::as_logged(verdict, self.bundle)?);
                self.logged.insert(verdict.clone(), index);
                return Some(index);
            }
        }
        if let Some(&index) = self.judged.get(&key) {
            return Some(index);
        }
        let index = self.add_decision(Decision::of(&self.bundle.verdict_of(key))?);
        self.judged.insert(key, index);
        Some(index)
    }

    fn add_decision(&mut self, decision: Decision) -> usize {
        let entry = self.services.entry(decision.crawler.clone());
        let service = entry.index();
        entry.or_insert_with(|| ServiceTally::new(&decision.crawler, self.bundle));
        self.decisions.push((decision, service));
        self.decisions.len() - 1
    }
}
