//! What is kept of the requests, in bounded memory. They come in the order of the logs, so equal logs give equal tallies.

mod crawlers;
mod paths;
mod refusals;
mod services;
mod visitors;

use std::collections::BTreeMap;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use sailcheck_core::{Bundle, Outcome, Prefix, VerdictKey};

use crate::client::network_of;
use crate::counts::{Counts, Traffic};
use crate::formats::LoggedVerdict;
use crate::judge::{Crawler, Decision};
use crate::reading::{Claim, Digest};
use crate::settle::Settled;
use crate::tally::Tally;
use crate::timeline::Timeline;
use crate::trust::Caveat;
pub use crawlers::{Crawlers, UnknownCrawler, UserAgents, one_line};
pub use paths::{Fetcher, PathCount, Paths};
pub use refusals::Refusals;
pub use services::{Answered, ServiceTally, source_date};
pub use visitors::{FEWEST_FROM_A_BUSY_NETWORK, Visitors};

/// The pairs of a name and a network that are counted exactly.
const MAX_NETWORKS: usize = 100_000;

/// Far more different verdicts than a decision log has. Past this, a line with a new one is judged by the bundle.
const MAX_LOGGED_VERDICTS: usize = 5000;

pub struct Tallies<'b> {
    pub bundle: &'b Bundle,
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
    pub fn new(bundle: &'b Bundle) -> Self {
        Self {
            bundle,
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
            crawlers: Crawlers::new(),
            visitors: Visitors::new(),
            referred: BTreeMap::new(),
        }
    }

    pub fn add_all_but_claims(&mut self, digest: &Digest) {
        self.traffic += digest.traffic;
        digest.times.iter().for_each(|&run| self.timeline.cover(run));
        for user_agent in digest.user_agents.iter().filter(|it| it.unclaimed.requests > 0) {
            self.crawlers.add(&user_agent.header, user_agent.kind, user_agent.unclaimed);
        }
        for visitor in &digest.visitors {
            self.visitors.add(visitor.address, &digest.user_agents[visitor.user_agent].header, visitor.traffic);
        }
        digest.referred.iter().for_each(|&operator| *self.referred.entry(operator).or_default() += 1);
    }

    pub fn add_claim(&mut self, claim: &Claim<'_>, settled: Settled) {
        let Some(index) = self.decision_index(claim.logged, settled.key) else { return };
        let (request, (decision, service)) = (&claim.request, &self.decisions[index]);
        let (service, outcome) = (*service, decision.outcome);
        let tally = &mut self.services[service];
        if decision.is_mere_mention {
            tally.mentions += 1;
            return;
        }
        let is_outside = matches!(outcome, Outcome::Refuted | Outcome::Unconfirmed);
        let is_before_sources = is_outside && !decision.is_logged && tally.is_before_its_sources(request.time);
        let caveat = settled.caveat.or(is_before_sources.then_some(Caveat::TooOld));
        let (is_refuted, is_outdated) = (outcome == Outcome::Refuted, caveat == Some(Caveat::TooOld));
        let was_refused = refusals::was_refused(decision, request.status);

        let answered = tally.claims.entry((index, caveat)).or_default();
        answered.traffic += Traffic::one(request.bytes);
        answered.statuses.add(request.status);
        answered.refused += u64::from(was_refused);
        if was_refused && refusals::is_genuine(decision) {
            self.refusals.add(service, decision, request);
        }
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
        if decision.is_rejected {
            self.rejected.add(request.user_agent, 1, |by_rule| *by_rule |= decision.rule.is_some());
        }
    }

    /// The index in `decisions` of the logged verdict, or else of the bundle's. `None` if it names no crawler.
    fn decision_index(&mut self, logged: Option<&LoggedVerdict>, key: VerdictKey) -> Option<usize> {
        if let Some(verdict) = logged {
            if let Some(&index) = self.logged.get(verdict) {
                return Some(index);
            }
            if self.logged.len() < MAX_LOGGED_VERDICTS {
                let index = self.add_decision(Decision::as_logged(verdict)?);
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
